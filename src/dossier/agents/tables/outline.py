"""A page as sections and lines, each line with the values that it mentions."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from dossier.agents.tables.finder import Finder
from dossier.agents.tables.items import Found, Reading, Span, phrases
from dossier.core.records import Document
from dossier.text.words import fold

_HEADING = re.compile(r"(#{1,6}) ")
_PAIR = re.compile(r"\| ([^|]+) \| ([^|]+) \|")
_FIGURE = re.compile(r"\W?\d[\d,.]*")
_LONGEST_LINE = 3000


@dataclass(frozen=True)
class Line:
    start: int
    end: int
    found: Found
    prose: bool = False


@dataclass(eq=False)
class Section:
    """`lines` start with the heading's, and leave out those of the sections within. The page itself has level 0."""

    level: int
    start: int
    parent: "Section | None" = None
    name: Reading | None = None
    lines: list[Line] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def lineage(self) -> list["Section"]:
        """From this one outwards."""
        return [self, *self.parent.lineage()] if self.parent else [self]

    def at(self, offset: int) -> "Section":
        return next((child.at(offset) for child in reversed(self.children) if child.start <= offset), self)

    def readings(self, key: str) -> list[Reading]:
        return [reading for line in self.lines for reading in line.found.get(key, ())]

    def headed(self, key: str) -> list[Reading]:
        """What the nearest heading that mentions a column says of it. A page's own title is too broad to count."""
        headings = (section.lines[0] for section in self.lineage() if section.level > 1)
        return next((heading.found[key] for heading in headings if key in heading.found), [])


def outline(finder: Finder, document: Document, taken: Collection[int]) -> Section:
    """Lines that start at the `taken` offsets are the rows of tables, and were read as such."""
    text = document.text
    data = {item.start for item in document.structured}
    spans = [
        line.span()
        for line in re.finditer(r".+", text)
        if line.start() not in taken and line.start() not in data and len(line[0]) <= _LONGEST_LINE
    ]
    page = section = Section(0, 0)
    for start, end, value_start in _joined(finder, spans):
        heading = _HEADING.match(text, start)
        if heading and _is_only_a_value(finder, heading.end(), end):
            start = heading.end()
        elif heading:
            level = len(heading[1])
            parent = next(outer for outer in section.lineage() if outer.level < level)
            section = Section(level, start, parent, finder.name_in(heading.end(), end))
            parent.children.append(section)
            start = heading.end()
        found: Found = {}
        if pair := _PAIR.fullmatch(text, start, end):
            found = finder.labelled(pair[1], *pair.span(2))
        elif value_start:
            found = finder.labelled(text[start:value_start], value_start, end)
        words = len(text[start:end].split())
        prose = not heading and text[start] != "|" and (words > 22 or (words > 4 and text[end - 1] in ".!?"))
        section.lines.append(Line(start, end, finder.mentions(start, end) | found, prose))
    for section in page.walk():
        for key, other in permutations(filter(None, (finder.table.measure, finder.table.anchor)), 2):
            _hand_on(finder, section, key, other)
    return page


def _is_only_a_value(finder: Finder, start: int, end: int) -> bool:
    """A price is often set as a heading for its looks."""
    found = finder.mentions(start, end)
    return finder.table.measure in found and finder.table.anchor not in found and not finder.name_in(start, end)


def is_banner(finder: Finder, lines: Sequence[Line]) -> bool:
    """The first of these lines is not worded like any of the others, as that of a card would be."""
    first, *others = (re.sub(r"[\d,.]+", "", finder.text[line.start : line.end]) for line in lines)
    return first not in others


def _hand_on(finder: Finder, parent: Section, key: str, other: str) -> None:
    """Where cards give a value over their heading, each seems to hold the next card's, and the last to have none."""
    cards = [child for child in parent.children if child.readings(other)]
    if len(cards) < 2 or cards[-1].readings(key):
        return
    before = [section for section in parent.walk() if section.start < cards[0].start][-1]
    holders = [before, *cards[:-1]]
    last = [next((line for line in reversed(holder.lines[-3:]) if key in line.found), None) for holder in holders]
    lines = [line for line in last if line and not line.prose and other not in line.found]
    if len(lines) < len(holders) or any(len(card.readings(key)) > 1 for card in cards):
        return
    if any(line is holder.lines[0] and holder.level for line, holder in zip(lines, holders, strict=True)):
        return
    first = lines[0].found[key][0]
    if first.is_open and is_banner(finder, lines):
        return  # a banner over cards whose last has no value
    for line, holder, card in zip(lines, holders, cards, strict=True):
        holder.lines.remove(line)
        if not first.is_open:  # else it may still be a banner, and nothing tells whose each value is
            card.lines.insert(1, line)
            card.start = line.start


def _joined(finder: Finder, spans: list[Span]) -> Iterator[tuple[int, int, int | None]]:
    """A label on a line of its own joins its value, which comes after it, or before it if that is a bare number."""
    text, at = finder.text, 0
    others = phrases(
        tuple(
            word for column in finder.columns if column.type == "money" for word in column.avoid + column.avoid_anywhere
        )
    )

    def is_label(span: Span) -> bool:
        words = text[slice(*span)]
        if len(words) > 30 or words[0] in "#|" or re.search(r"\d", words) or finder.mentions(*span):
            return False
        return bool(finder.columns_under(words) or others.search(fold(words)))

    def is_value(label: Span, span: Span) -> bool:
        words, heading = text[slice(*span)], text[slice(*label)]
        if len(words) > 60 or words[0] in "#|" or is_label(span):
            return False
        columns = finder.columns_under(heading)
        if any(not column.numeric for column in columns):  # a menu has such words too
            figures = [key for key in finder.mentions(*span) if finder.table.column(key).numeric]
            return heading.endswith(":") or bool(re.search(r"(?i)\d|^(?:yes|no|now)$", words) and not figures)
        return bool(finder.labelled(heading, *span)) if columns else bool(_FIGURE.fullmatch(words))

    def labels_trail(at: int) -> bool:
        """Figures and labels take turns from here, and the last of them is a label."""
        pairs = 0
        while at + 1 < len(spans) and _FIGURE.fullmatch(text, *spans[at]) and is_label(spans[at + 1]):
            if not is_value(spans[at + 1], spans[at]):
                return False
            at, pairs = at + 2, pairs + 1
        return pairs > 0 and not (at < len(spans) and is_value(spans[at - 1], spans[at]))

    while at < len(spans):
        this, following = spans[at], spans[at + 1] if at + 1 < len(spans) else None
        if following and _address_runs_on(finder, this, following):
            yield this[0], following[1], None
            at += 2
            continue
        if following and following[0] - this[1] <= 2:
            if is_label(this) and is_value(this, following):
                yield this[0], following[1], following[0]
                at += 2
                continue
            if labels_trail(at) or (re.fullmatch(r"[\d,.–-]+", text[slice(*this)]) and is_label(following)):
                yield this[0], following[1], None
                at += 2
                continue
        yield *this, None
        at += 1


def _address_runs_on(finder: Finder, line: Span, following: Span) -> bool:
    if following[0] - line[1] != 1 or following[1] - line[0] > 120 or not finder.table.address:
        return False
    both = finder.text[line[0] : following[1]]
    found = (
        hit for pattern in finder.table.column(finder.table.address).patterns for hit in re.finditer(pattern, both)
    )
    return any("\n" in hit[0].strip() for hit in found)
