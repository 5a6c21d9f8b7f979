"""What a document for paper holds, in order. The PDF and DOCX writers only set it in type."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from dossier.core.results import Block, Grid, Heading, Map, Note, Paragraph, Result
from dossier.render import wording
from dossier.render.citations import Citation, Citations
from dossier.render.maps import legend, map_svg, map_text
from dossier.render.safe import one_line, passage_link
from dossier.text.phrases import say


@dataclass(frozen=True)
class Run:
    """Words in one style. A citation has its source's `number`, and the paragraphs of its footnote."""

    text: str
    style: Literal["plain", "strong", "italic", "mark", "warning", "citation"] = "plain"
    link: str | None = None
    number: int | None = None
    footnote: tuple["Line", ...] = ()


Line = tuple[Run, ...]


@dataclass(frozen=True)
class Text:
    """Only `heading`, `body`, `bullet` and `caption` are part of the answer."""

    kind: Literal["title", "heading", "body", "bullet", "caption", "section", "aside", "entry", "detail", "quote"]
    runs: Line
    number: int | None = None  # a heading's level, or the number of the source that an entry lists


@dataclass(frozen=True)
class Table:
    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[Line, ...], ...]
    kind: Literal["table"] = "table"


@dataclass(frozen=True)
class Picture:
    svg: str
    legend: str
    characters: str  # the same map and legend, for a format that shows no SVG
    kind: Literal["picture"] = "picture"


Item = Text | Table | Picture


def outline(result: Result) -> list[Item]:
    cites, lang = Citations(result), result.job.lang
    items: list[Item] = [Text("title", _words(wording.title(result)))]
    byline = " · ".join(part for part in (result.started_at[:10], *result.models) if part)
    items += [Text("aside", _words(text)) for text in (byline, *wording.warnings(result)) if text]
    for block in result.body:
        items += _block(cites, block)
    for heading, indexes in cites.lists():
        items += _section(heading, (item for index in indexes for item in _judged(cites, index)))
    items += _section(say(lang, "Sources"), _sources(cites))
    unread = [f"{item.source} ({item.failure}): {item.reason}" for item in result.unread]
    items += _section(say(lang, "Could not be read"), (Text("aside", _words(line)) for line in unread))
    checks = [f"{wording.summary(result)} {wording.caveat(lang)}", *map(": ".join, result.figures)]
    in_prose = {index for block in result.body if isinstance(block, Paragraph) for index in block.claims}
    in_cells = cites.claims([index for index in cites.placed if index not in in_prose])
    checks += [f"{claim.text} ({wording.mark(claim, lang)})" for claim in in_cells if claim.formula]
    return items + _section(
        say(lang, "Citation audit (final answer)"), (Text("aside", _words(line)) for line in checks)
    )


def _words(text: str) -> Line:
    return (Run(one_line(text)),)


def _section(heading: str, items: Iterable[Item]) -> list[Item]:
    content = list(items)
    return [Text("section", _words(heading)), *content] if content else []


def _block(cites: Citations, block: Block) -> Iterator[Item]:
    match block:
        case Heading():
            yield Text("heading", _words(block.text), min(max(block.level - 1, 1), 4))
        case Note():
            yield Text("bullet" if block.bullet else "body", (Run(one_line(block.text), "italic"),))
        case Paragraph():
            sentences = (_marked(cites, cites.result.claims[index].text, [index]) for index in block.claims)
            runs = tuple(run for sentence in sentences for run in (Run(" "), *sentence))
            yield Text("bullet" if block.bullet else "body", runs[1:])
        case Grid():
            rows = [[_marked(cites, cell.text, cell.claims, cell=True) for cell in row] for row in block.rows]
            if width := max([len(block.header), *map(len, rows)]):
                header = (*map(one_line, block.header), *[""] * (width - len(block.header)))
                yield Table(one_line(block.caption), header, tuple((*row, *[()] * (width - len(row))) for row in rows))
        case Map() if block.pins:
            yield Text("caption", _words(block.caption))
            key = " · ".join(f"{symbol}\xa0{one_line(pin.label)}" for symbol, pin in legend(block))
            yield Picture(map_svg(block), key, map_text(block))


def _marked(cites: Citations, text: str, indexes: Sequence[int], *, cell: bool = False) -> Line:
    marks = (Run(f" ({mark})", "warning" if bad else "mark") for mark, bad in cites.marks(indexes, cell=cell).items())
    return (Run(one_line(text)), *(_citation(cites, citation) for citation in cites.distinct(*indexes)), *marks)


def _citation(cites: Citations, citation: Citation) -> Run:
    reference, evidence = citation.reference, citation.evidence
    name = ", ".join(part for part in (reference.title, cites.page(evidence)) if part)
    entry = Run(f"[{reference.number}] {name}: " if name else f"[{reference.number}] ")
    lines: list[Line] = [(entry, Run(one_line(reference.address), link=reference.link and passage_link(evidence)))]
    if evidence.quote:
        lines.append((Run(f"“{one_line(evidence.quote, 300)}”", "italic"),))
    return Run(f"[{citation.label}]", "citation", number=reference.number, footnote=tuple(lines))


def _judged(cites: Citations, index: int) -> Iterator[Text]:
    claim, lang = cites.result.claims[index], cites.lang
    yield Text("entry", _words(f"{claim.text} {cites.markers(index)}"))
    yield Text("detail", (Run(f"{wording.outcome(claim, lang)}: ", "warning"), *_words(wording.reason(claim, lang))))
    yield from (Text("quote", _words(f"{label}: {quote}")) for label, quote in cites.passages(index))


def _sources(cites: Citations) -> Iterator[Text]:
    for reference in cites.references:
        name = Run(f"{reference.title}: " if reference.title else "")
        address = Run(one_line(reference.address), link=reference.link)
        yield Text("entry", (Run(f"[{reference.number}] ", "strong"), name, address), reference.number)
        yield Text("detail", _words(cites.provenance(reference)))
        yield from (Text("quote", _words(cites.quoted(evidence))) for evidence in reference.quotes.values())
