"""Dossier's own HTML and PDF reports, cut down to the answer and its sources."""

import re
from collections.abc import Sequence

from lxml.html import HtmlElement

from dossier.sources.read.reports.pdf_lines import Line

BODY_POINTS, PITCH = 11.5, 1.4
_ANSWER_COLOURS = frozenset({(), (0, 0, 0), (0x9A, 0x3B, 0x1E)})  # marks, notes, warnings and maps have others
_TITLE_POINTS = (16, 24)
_APPENDIX_POINTS = 12


def entry(label: str, address: str) -> str:
    return f"[{label}]: <{address}>" if re.match(r"(?i)https?://", address) else f"[{label}]: `{address}`"


def html_answer(root: HtmlElement) -> tuple[HtmlElement, list[str]] | None:
    """The answer with its markers as [3], and their definitions. None for someone else's page."""
    answers = root.xpath("//meta[@name='generator'][@content='Dossier']/following::article[@id='answer']")
    if not answers:
        return None
    answer: HtmlElement = answers[0]
    for extra in answer.xpath(".//small[@class='mark'] | .//*[@class='note'] | .//figure[@class='map']"):
        extra.drop_tree()
    for marker in answer.xpath(".//a[@class='cite']"):
        marker.text = f"[{marker.text}]"
    for element in answer.xpath(".//th/button | .//figcaption"):
        element.tag = "span" if element.tag == "button" else "h4"
    items = root.xpath("//section[@class='sources']//li[@id]")
    return answer, [entry(item.get("id")[1:], item.xpath("string(span[@class='address'])").strip()) for item in items]


def pdf_answer(pages: Sequence[Sequence[Line]]) -> tuple[list[list[Line]], list[list[Line]]]:
    """The pages of the answer, and those of the appendices, each without what is set as an aside."""
    answer: list[list[Line]] = []
    appendices: list[list[Line]] = []
    into, in_title = answer, True
    for page in pages:
        into.append([])
        for line in page:
            if in_title and (line is pages[0][0] or line.size in _TITLE_POINTS):
                continue
            in_title = False
            if into is answer and line.size == _APPENDIX_POINTS:
                into = appendices
                into.append([])
            kept = tuple(glyph for glyph in line.glyphs if glyph.colour in _ANSWER_COLOURS)
            if any(glyph.text != " " for glyph in kept):
                into[-1].append(Line(kept))
    return answer, appendices
