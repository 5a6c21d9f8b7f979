"""The answer and the full report as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from dossier.core.events import Event
from dossier.core.results import Block, Grid, Heading, Map, Note, Paragraph, Result
from dossier.render import wording
from dossier.render.citations import Citations, Reference
from dossier.render.maps import map_text
from dossier.render.safe import code, escape, fence, web_link
from dossier.render.trace import rejected_text, trace_text, trace_warning
from dossier.text.phrases import say

# An audit of a saved report checks what lies between these, in whatever language the headings are.
ANSWER_START, ANSWER_END = "<!-- answer -->", "<!-- end of answer -->"


def answer_markdown(result: Result) -> str:
    """The checked body alone, with its citation markers."""
    if result.status == "no_evidence":
        return ""
    return _body(Citations(result), [block for block in result.body if not isinstance(block, Map)])


def brief_markdown(result: Result) -> str:
    """What a pipe gets: the answer, what failed, and the sources without their quotations."""
    cites = Citations(result)
    parts = [_body(cites, result.body), *_warnings(result), *_claim_lists(cites)]
    parts += _section(say(cites.lang, "Sources"), map(_entry, cites.references))
    if result.figures or result.job.kind in ("audit", "refresh"):
        parts += _section(say(cites.lang, "Summary"), [wording.summary(result), _pairs(result.figures)])
    return _join(parts) + "\n"


def report_markdown(result: Result, events: Sequence[Event]) -> str:
    cites, lang = Citations(result), result.job.lang
    parts = [f"# {escape(wording.title(result))}", *_warnings(result)]
    if result.job.kind in ("audit", "refresh"):
        parts.append(wording.summary(result))
    parts += [ANSWER_START, _body(cites, result.body), ANSWER_END, *_claim_lists(cites)]
    parts += _section(say(lang, "Sources"), _sources(cites))
    parts += _section(
        say(lang, "Read but not cited"),
        [_bullets(f"{escape(source.title)} {_address(source.source)}".strip() for source in cites.uncited())],
    )
    parts += _section(
        say(lang, "Could not be read"),
        [_bullets(f"{code(item.source)} ({item.failure}): {escape(item.reason)}" for item in result.unread)],
    )
    parts += _section(say(lang, "Queries that left this machine"), [_bullets(map(escape, result.queries))])
    parts += _section(
        say(lang, "Queries withheld to keep your files private"), [_bullets(map(escape, result.withheld))]
    )
    parts += _section(say(lang, "Citation audit (final answer)"), _audit(cites))
    if result.rejected:
        parts += _section(say(lang, "Rejected findings"), [trace_warning(lang), fence(rejected_text(result))])
    shared = [trace_warning(lang), fence(result.shared_context)] if result.shared_context else [say(lang, "None.")]
    parts += _section(say(lang, "Shared context"), shared)
    parts += _section(say(lang, "Usage"), [_pairs(wording.usage(result))])
    if trace := trace_text(events, lang):
        parts += _section(say(lang, "Trace"), [trace_warning(lang), fence(trace)])
    return _join(parts) + "\n"


def _join(parts: Iterable[str]) -> str:
    return "\n\n".join(part for part in parts if part)


def _section(heading: str, parts: Iterable[str]) -> list[str]:
    content = _join(parts)
    return [f"## {heading}", content] if content else []


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return _bullets(f"{escape(label)}: {escape(value)}" for label, value in pairs)


def _warnings(result: Result) -> list[str]:
    return [f"> {escape(warning)}" for warning in wording.warnings(result)]


def _body(cites: Citations, blocks: Sequence[Block]) -> str:
    pieces, in_list = [], False
    for block in blocks:
        if text := _block(cites, block):
            bullet = isinstance(block, Paragraph | Note) and block.bullet
            pieces += ["\n" if bullet and in_list else "\n\n", f"- {text}" if bullet else text]
            in_list = bullet
    return "".join(pieces[1:])


def _block(cites: Citations, block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * min(max(block.level, 2), 6)} {escape(block.text)}"
        case Paragraph():
            return " ".join(_marked(cites, cites.result.claims[index].text, [index]) for index in block.claims)
        case Note():
            return escape(block.text)
        case Grid():
            rows = [[_marked(cites, cell.text, cell.claims, cell=True) for cell in row] for row in block.rows]
            return _join([_caption(block.caption), _table([escape(name) for name in block.header], rows)])
        case Map():
            return _join([_caption(block.caption), fence(map_text(block))]) if block.pins else ""


def _caption(text: str) -> str:
    return f"**{escape(text)}**" if text.strip() else ""


def _marked(cites: Citations, text: str, indexes: Sequence[int], *, cell: bool = False) -> str:
    parts = [escape(text), cites.markers(*indexes)]
    parts += [
        f"**({escape(mark)})**" if bad else f"*({escape(mark)})*"
        for mark, bad in cites.marks(indexes, cell=cell).items()
    ]
    return " ".join(part for part in parts if part)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, [header, *rows]))
    lines = ([*row, *[""] * (width - len(row))] for row in [header, ["---"] * width, *rows])
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _claim_lists(cites: Citations) -> Iterator[str]:
    for heading, indexes in cites.lists():
        yield from _section(heading, [_bullets(_judged(cites, index) for index in indexes)])


def _judged(cites: Citations, index: int) -> str:
    claim, lang = cites.result.claims[index], cites.lang
    lines = [f"**{wording.outcome(claim, lang)}:** {escape(claim.text)} {cites.markers(index)}".rstrip()]
    labelled = [(say(lang, "Why"), wording.reason(claim, lang)), *wording.details(claim, lang), *cites.passages(index)]
    return "\n  - ".join(lines + [f"{label}: {escape(text)}" for label, text in labelled])


def _address(address: str) -> str:
    link = web_link(address)
    return f"<{link}>" if link else code(address)


def _entry(reference: Reference) -> str:
    title = f"{escape(reference.title)}: " if reference.title else ""
    return f"[{reference.number}] {title}{_address(reference.address)}"


def _sources(cites: Citations) -> Iterator[str]:
    for reference in cites.references:
        yield f"{_entry(reference)}\n({escape(cites.provenance(reference))})"
        yield "\n>\n".join(f"> {escape(cites.quoted(evidence))}" for evidence in reference.quotes.values())


def _audit(cites: Citations) -> Iterator[str]:
    result, lang = cites.result, cites.lang
    yield f"{wording.summary(result)} {wording.caveat(lang)}"
    yield _pairs(result.figures)
    order = list(enumerate(cites.placed + cites.unplaced, 1))
    if result.claim_blocks:
        yield from (_claim_block(cites, number, index) for number, index in order)
    elif order:
        header = ["#", say(lang, "Claim"), say(lang, "Verdict"), say(lang, "Sources"), say(lang, "Why")]
        rows = [
            [
                str(number),
                escape(result.claims[index].text),
                _verdict(cites, index),
                cites.markers(index),
                _why(cites, index),
            ]
            for number, index in order
        ]
        yield _table(header, rows)


def _verdict(cites: Citations, index: int) -> str:
    claim, labels = cites.result.claims[index], wording.labels(cites.lang)
    return labels[claim.verdict] + (f", {labels[claim.change]}" if claim.change else "")


def _why(cites: Citations, index: int) -> str:
    claim = cites.result.claims[index]
    details = [f"{label}: {text}" for label, text in wording.details(claim, cites.lang)]
    return escape(" · ".join([wording.reason(claim, cites.lang), *details]))


def _claim_block(cites: Citations, number: int, index: int) -> str:
    lines = [f"[CLAIM {number}] {escape(cites.result.claims[index].text)}"]
    for citation in cites.of(index):
        evidence = citation.evidence
        if evidence.quote:
            lines.append(f'[QUOTE {number}] "{escape(evidence.quote)}"')
        page = f" ({cites.page(evidence)})" if evidence.page else ""
        lines.append(f"[SRC {number}] {_address(citation.reference.address)}{page}")
    lines.append(f"[VERDICT {number}] {_verdict(cites, index)}: {_why(cites, index)}")
    return "  \n".join(lines)
