"""Walks a page in reading order, and gives its headings, paragraphs and tables."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from lxml import etree
from lxml.html import HtmlElement

from dossier.sources.read.draft import one_line, stack_headers, subscript, superscript

_BLOCK_TAGS = (
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noscript ol p pre section select summary "
    "table tbody td tfoot th thead tr ul"
)
BLOCK_TAGS = frozenset(_BLOCK_TAGS.split())
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_SET_APART = frozenset({"button", "label", "option", "textarea", "img", "input"})
_STYLED_APART = frozenset({"span", "a", "time", "small", "data"})
_MOST_SPANNED = 100


@dataclass(frozen=True)
class Block:
    """A paragraph, a heading if it has a `level`, or a table if it has `rows` (whose `text` is the caption)."""

    element: HtmlElement
    text: str
    level: int = 0
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def mark_inline(root: HtmlElement) -> None:
    """Writes into the text what only the look of it said: raised, lowered, struck out or set apart."""
    for element in list(root.iter("sup", "sub", "del", "s", "strike")):
        text = str(element.text_content())
        if not text.strip() or any(inner.tag in BLOCK_TAGS for inner in element.iter()):
            continue
        if element.tag == "sub":
            text = subscript(text, _text_before(element))
        elif element.tag != "sup":
            text = f" ~~{text.strip()}~~ "
        elif len(text) < 20 and element.xpath(".//a[contains(@href, '#')] | parent::a[contains(@href, '#')]"):
            text = ""  # a footnote mark, which would pass for a figure or for one of our citations
        else:
            text = superscript(text)
        del element[:]
        element.text, element.tag = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text), "font"


def _text_before(element: HtmlElement) -> str:
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        return previous.tail or str(previous.text_content())
    return (parent.text if parent is not None else None) or ""


def blocks_of(root: HtmlElement) -> list[Block]:
    blocks: list[Block] = []
    holders = [root]
    pieces: list[str] = []
    touching = False  # an element has just ended, with no text after it

    def flush() -> None:
        holder = holders[-1]
        text = "\n".join(filter(None, map(one_line, "".join(pieces).split("\n"))))
        pieces.clear()
        if text:
            level = next((_HEADINGS[outer.tag] for outer in holders[-3:] if outer.tag in _HEADINGS), 0)
            blocks.append(Block(holder, text, level if len(text) < 300 else 0))

    def write(text: str | None) -> None:
        if text:
            pieces.append(text if holders[-1].tag == "pre" else re.sub(r"\s+", " ", text))

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if event == "start":
            if tag in BLOCK_TAGS:
                flush()
                holders.append(element)
            if tag == "table" and (table := _table(element)):
                blocks.append(table)
                walk.skip_subtree()
                continue
            if tag == "br":
                pieces.append("\n")
            elif tag in _SET_APART or (touching and holders[-1].tag != "pre" and _stands_apart(element, pieces)):
                pieces.append(" ")
            write(element.text)
            touching = touching and not element.text
        else:
            if tag in BLOCK_TAGS:
                flush()
                holders.pop()
            elif tag in _SET_APART:
                pieces.append(" ")
            if element is not root:
                write(element.tail)
            touching = tag in _STYLED_APART and not element.tail
    flush()
    return blocks


def _stands_apart(element: HtmlElement, pieces: list[str]) -> bool:
    """A style sheet spaces <span>2 beds</span><span>850 sq ft</span>, and does not space the parts of a word."""
    if element.tag not in _STYLED_APART or not pieces or not element.text:
        return False
    last, first = pieces[-1][-1], element.text[0]
    if not (last.isalnum() or last in "%)²:") or not (first.isalnum() or first in "$€£₺("):
        return False
    return not (last.isalpha() and first.islower() and (len(pieces[-1]) == 1 or not element.attrib))


def _table(table: HtmlElement) -> Block | None:
    """None for a table that only lays out the page."""
    lines = table.xpath("./tr | ./thead/tr | ./tbody/tr | ./form/tr") + table.xpath("./tfoot/tr")
    cells = [line.xpath("./td | ./th") for line in lines]
    if table.get("role") == "presentation" or max(map(len, cells), default=0) < 2:
        return None
    if not table.xpath("./thead | ./caption | ./tr/th | ./tbody/tr/th") and (
        len(lines) < 2
        or table.xpath(".//table | .//h1 | .//h2")
        or any(len(cell.text_content().strip()) > 600 for row in cells for cell in row)
    ):
        return None
    grid = spread(cells, _flat, repeats=lambda number: len(cells[number]) > 1)
    kept = [(row, texts) for row, texts in zip(cells, grid, strict=True) if any(texts)]
    if not kept:
        return None
    caption = [_flat(element) for element in table.xpath("./caption")]
    while len(kept) > 1 and len(kept[0][0]) == 1:  # one cell across the top is a title
        caption.append(kept.pop(0)[1][0])
    tiers = 0
    while tiers < len(kept) - 1 and _is_header(kept[tiers][0], first=tiers == 0):
        tiers += 1
    rows = [texts for _, texts in kept]
    return Block(table, " ".join(caption), header=stack_headers(rows[:tiers]), rows=rows[tiers:])


def _is_header(row: list[HtmlElement], *, first: bool) -> bool:
    if row and row[0].xpath("../parent::thead"):
        return True
    filled = [cell for cell in row if cell.text_content().strip()]
    if len(row) < 2 or not filled:
        return False
    return all(cell.tag == "th" or (first and _is_bold(cell)) for cell in filled)


def _is_bold(cell: HtmlElement) -> bool:
    return not cell.xpath(".//text()[normalize-space()][not(ancestor::b or ancestor::strong)]")


def spread(
    rows: list[list[HtmlElement]], text_of: Callable[[HtmlElement], str], *, repeats: Callable[[int], bool]
) -> list[list[str]]:
    """A cell that spans rows is repeated in each, so that every row can be read alone.

    One that spans columns is repeated only where `repeats` holds for the number of its row.
    """
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[number]:
                column += 1
            text, width = text_of(cell), _span(cell, "colspan")
            for line in grid[number : number + _span(cell, "rowspan")]:
                line |= {column + n: text if n == 0 or repeats(number) else "" for n in range(width)}
            column += width
    width = max(max(line, default=0) for line in grid) + 1
    return [[line.get(column, "") for column in range(width)] for line in grid]


def _span(cell: HtmlElement, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,4})", cell.get(name, ""))
    return min(max(int(digits[1]), 1), _MOST_SPANNED) if digits else 1


def _flat(cell: HtmlElement) -> str:
    if not len(cell):
        return one_line(cell.text or "")
    parts = (part for block in blocks_of(cell) for row in ([block.text], block.header, *block.rows) for part in row)
    return one_line(" ".join(parts))
