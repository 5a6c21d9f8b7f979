"""An HTML report as Markdown, with its links, footnotes and numbered lists."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement

from dossier.sources.read import limits
from dossier.sources.read.blocks import BLOCK_TAGS, spread
from dossier.sources.read.hidden import drop_hidden
from dossier.sources.read.reports import markup, own
from dossier.sources.read.reports.markup import Piece

_NOT_THE_REPORT = ("head", "nav", "button", "select", "pre", "noscript", "del", "s", "strike")
_MARK = re.compile(r"\W{0,2}(?:\d{1,4}|[a-z]|[ivx]{1,5}|[*†‡])\W{0,2}")


def html_markdown(root: HtmlElement) -> str:
    if ours := own.html_answer(root):
        return "\n\n".join([*_Writer({}).blocks(ours[0]), *ours[1]])
    marks, notes = _footnotes(root)
    writer = _Writer(marks)
    definitions = [f"[^{label}]: {writer.inline(note)}" for note, label in notes.items()]
    for note in notes:
        note.drop_tree()
    drop_hidden(root)
    etree.strip_elements(root, *_NOT_THE_REPORT, with_tail=False)
    for banner in root.xpath("//body/header[following-sibling::main or following-sibling::article]"):
        banner.drop_tree()
    return "\n\n".join([*writer.blocks(root), *definitions])


def _footnotes(root: HtmlElement) -> tuple[dict[HtmlElement, str], dict[HtmlElement, str]]:
    """The links that are footnote marks, and the notes further down that they lead to, each with its label."""
    elements = list(root.iter(etree.Element))
    places = {
        name: index for index, element in enumerate(elements) if (name := element.get("id") or element.get("name"))
    }
    marks: dict[HtmlElement, str] = {}
    notes: dict[HtmlElement, str] = {}
    used: set[str] = set()
    for index, anchor in enumerate(elements):
        target = anchor.get("href", "") if anchor.tag == "a" else ""
        if not target.startswith("#") or places.get(target[1:], -1) <= index:
            continue
        shown, note = str(anchor.text_content()).strip(), elements[places[target[1:]]]
        note = next((outer for outer in (note, *note.iterancestors()) if outer.tag in BLOCK_TAGS), note)
        if (
            not _MARK.fullmatch(shown)
            or re.fullmatch(r"h\d|section|table|figure", str(note.tag))
            or note in anchor.iterancestors()
        ):
            continue
        if note not in notes:
            label = re.sub(r"\W", "", shown)
            notes[note] = label if label and label not in used else f"note{len(notes) + 1}"
            used.add(notes[note])
        marks[anchor] = notes[note]
    return marks, notes


class _Writer:
    def __init__(self, marks: dict[HtmlElement, str]) -> None:
        self.marks = marks

    def inline(self, element: HtmlElement) -> str:
        return markup.flat(" ".join(self.blocks(element, plain=True)))

    def blocks(self, root: HtmlElement, *, plain: bool = False) -> Iterator[str]:
        pieces: list[Piece] = []
        looks = [Piece("")]  # the link and height of the text, for each open element
        counters: list[int | None] = []  # for each open list
        prefix = ""
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            tag = str(element.tag)
            if tag in BLOCK_TAGS and (text := markup.line(pieces)):
                yield text if plain else prefix + (markup.flat(text) if "#" in prefix else markup.paragraph(text))
                pieces, prefix = [], ""
            if event == "end":
                looks.pop()
                if tag in ("ol", "ul"):
                    counters.pop()
                elif re.fullmatch(r"li|h\d", tag):
                    prefix = ""
                if element is not root:
                    pieces.append(_text(element.tail, looks[-1]))
                continue
            target = element.get("href", "") if tag == "a" else ""
            is_raised = (
                looks[-1].raised or tag == "sup" or "vertical-align:super" in element.get("style", "").replace(" ", "")
            )
            looks.append(Piece("", looks[-1].link or ("" if target.startswith("#") else target), is_raised))
            if element in self.marks:
                pieces.append(Piece(f"[^{self.marks[element]}]", ready=True))
                walk.skip_subtree()
            elif tag == "code" and not looks[-1].link:
                pieces.append(Piece(f"`{markup.flat(str(element.text_content())).replace('`', '')}`", ready=True))
                walk.skip_subtree()
            elif tag == "table" and not plain and (rows := self._rows(element)):
                yield from map(self.inline, element.findall("caption"))
                yield markup.table(rows)
                walk.skip_subtree()
            else:
                prefix = _prefix(element, counters) or prefix
                pieces.append(Piece("\n") if tag == "br" else _text(element.text, looks[-1]))
        if text := markup.line(pieces):
            yield text

    def _rows(self, table: HtmlElement) -> list[list[str]]:
        """No rows for a table that only lays out the page."""
        lines = table.xpath("./tr | ./*/tr")
        if len(lines) < 2 or table.xpath(".//table | .//h1 | .//h2"):
            return []
        rows = spread([line.xpath("./td | ./th") for line in lines], self.inline, repeats=lambda number: number == 0)
        limits.check_count(len(rows[0]), limits.TABLE_COLUMNS, "columns in a table")
        return rows if len(rows[0]) > 1 else []


def _text(text: str | None, look: Piece) -> Piece:
    return Piece(re.sub(r"\s+", " ", text or ""), look.link, look.raised)


def _number(element: HtmlElement, name: str, default: int) -> int:
    found = re.fullmatch(r"\s*([0-9]{1,4})\s*", element.get(name, ""))
    return int(found[1]) if found else default


def _prefix(element: HtmlElement, counters: list[int | None]) -> str:
    """What starts the element's first line. Lists are counted as a browser counts them."""
    if element.tag in ("ol", "ul"):
        counters.append(_number(element, "start", 1) if element.tag == "ol" else None)
    elif element.tag == "li":
        if not counters or counters[-1] is None:
            return "- "
        number = _number(element, "value", counters[-1])
        counters[-1] = number + 1
        return f"{number}. "
    elif heading := re.fullmatch(r"h([1-6])", str(element.tag)):
        return "#" * int(heading[1]) + " "
    return ""
