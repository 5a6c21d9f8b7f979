"""The report as one HTML file that loads nothing."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.resources import files
from itertools import groupby
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from dossier.core.events import Event
from dossier.core.results import Cell, Claim, Evidence, Grid, Result
from dossier.render import wording
from dossier.render.citations import Citations, needs_attention
from dossier.render.maps import legend, map_svg
from dossier.render.safe import one_line, passage_link, plain, web_link
from dossier.render.trace import clock, rejected_text, timeline, trace_text, trace_warning
from dossier.text.phrases import say

Texts = Callable[[str], str | None]
_CONTEXT = 220  # characters on each side of a passage


def stylesheet() -> str:
    return _asset("report.css")


def report_html(result: Result, events: Sequence[Event], texts: Texts) -> str:
    """`texts` gives a saved source by its hash. Without one, its passages are shown out of context."""
    lang, saved = result.job.lang, cache(texts)
    style, script = stylesheet(), _asset("report.js")
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    stretches = timeline(events)
    return _template().render(
        result=result,
        lang=lang,
        words=_words(lang),
        cites=Citations(result),
        groups=[(key, list(run)) for key, run in groupby(result.body, lambda block: getattr(block, "bullet", False))],
        tally=_tally(result),
        context=partial(_in_context, saved),
        stretches=stretches,
        total=max([stretch.end for stretch in stretches] + [0.001]),
        rejected=rejected_text(result),
        trace=trace_text(events, lang),
        policy=f"{policy}; base-uri 'none'; form-action 'none'",
        style=Markup(style),
        script=Markup(script),
    )


def _asset(name: str) -> str:
    return (files("dossier.render") / "templates" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _printable(value: object) -> object:
    return plain(value) if type(value) is str else value


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("dossier.render"),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (
        clock,
        legend,
        map_svg,
        needs_attention,
        one_line,
        passage_link,
        web_link,
        _mood,
        _site,
        _numeric,
        _sort_key,
    )
    named = {helper.__name__.lstrip("_"): helper for helper in helpers}
    return environment.get_template("report.html", globals={"wording": wording, **named})


def _mood(*claims: Claim) -> str:
    if any(map(needs_attention, claims)):
        return "bad"
    return "good" if all(claim.passed for claim in claims) else "doubt"


def _site(address: str) -> str:
    return (urlsplit(address).hostname or "").removeprefix("www.") if web_link(address) else address


def _numeric(grid: Grid) -> list[int]:
    """The columns whose known values are all numbers."""
    kinds: dict[int, set[type]] = {}
    for row in grid.rows:
        for column, cell in enumerate(row):
            if cell.value is not None:
                kinds.setdefault(column, set()).add(type(cell.value))
    return [column for column, found in kinds.items() if found <= {int, float}]


def _sort_key(cell: Cell, grid: Grid) -> str:
    """Empty for an unknown value, which sorts last either way."""
    if cell.value is None:
        return "" if grid.keys else cell.text
    return str(cell.value)


def _tally(result: Result) -> list[tuple[str, str, int]]:
    """Each verdict's name, mood and count, with the passing ones first."""
    counts = Counter((claim.change or claim.verdict, _mood(claim)) for claim in result.claims)
    order = sorted(counts, key=lambda key: (("good", "doubt", "bad").index(key[1]), -counts[key]))
    return [(name, mood, counts[name, mood]) for name, mood in order]


def _in_context(texts: Texts, evidence: Evidence, others: Sequence[Evidence]) -> tuple[str, str]:
    """The words before and after a passage, if the saved text really has it there, short of the claim's others."""
    text = texts(evidence.sha256) if evidence.sha256 else None
    start, end = evidence.start, evidence.end
    if text is None or start is None or end is None or text[start:end] != evidence.quote:
        return "", ""
    near = [(other.start or 0, other.end) for other in others if other.sha256 == evidence.sha256 and other.end]
    first = max([0, *(min(stop + _CONTEXT, start) for _, stop in near if stop <= start)])
    last = min([len(text), *(begin for begin, _ in near if begin >= end)])
    before, after = text[max(start - _CONTEXT, first) : start], text[end : min(end + _CONTEXT, last)]
    if before and max(start - _CONTEXT, first) > 0:
        before = "…" + before[before.find(" ", 0, 30) + 1 :]
    if end + _CONTEXT < last:
        after = after[: max(after.rfind(" "), _CONTEXT - 30)] + "…"
    return _tidy(before).lstrip(), _tidy(after).rstrip()


def _tidy(context: str) -> str:
    """Without the saved text's blank lines and heading marks."""
    return re.sub(r"(^|\n)\n*(?:#{1,6} )?", lambda match: "\n" if "\n" in match[0] else "", context)


def _words(lang: str) -> dict[str, str]:
    return {
        "evidence": say(lang, "Evidence"),
        "hint": say(lang, "Select any sentence to see the passage behind it."),
        "key_hint": say(lang, "With a keyboard: Tab to a sentence, Enter for its links, Esc to return."),
        "left_out": say(lang, "left out of the answer"),
        "close": say(lang, "Close"),
        "skip": say(lang, "Skip the answer"),
        "only_failed": say(lang, "Show only what failed"),
        "open": say(lang, "Open the page at this passage"),
        "before": say(lang, "Before"),
        "now": say(lang, "Now"),
        "sources": say(lang, "Sources"),
        "uncited": say(lang, "Read but not cited"),
        "unread": say(lang, "Could not be read"),
        "queries": say(lang, "Queries that left this machine"),
        "withheld": say(lang, "Queries withheld to keep your files private"),
        "audit": say(lang, "Citation audit (final answer)"),
        "method": say(lang, "How this was made"),
        "timeline": say(lang, "Timeline"),
        "rejected": say(lang, "Rejected findings"),
        "shared": say(lang, "Shared context"),
        "usage": say(lang, "Usage"),
        "trace": say(lang, "Trace"),
        "trace_warning": trace_warning(lang),
    }
