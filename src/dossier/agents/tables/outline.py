"""A page as sections and lines, each line with the values that it mentions."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from dossier.agents.tables.finder import Finder
from dossier.agents.tables.items import Found, Reading, Span, phrases
from dossier.core.records import Document
from dossier.text.words import fold

_HEADING = re.compile(r"(#{1,6}) ")
_PAIR = re.compile(r"\| ([^|]+) \| ([^|]+) \|")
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
        if heading := _HEADING.match(text, start):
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
    return page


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
        return bool(finder.labelled(heading, *span)) if columns else bool(re.match(r"\W?\d[\d,.]*$", words))

    while at < len(spans):
        this, following = spans[at], spans[at + 1] if at + 1 < len(spans) else None
        if following and following[0] - this[1] <= 2:
            if is_label(this) and is_value(this, following):
                yield this[0], following[1], following[0]
                at += 2
                continue
            if re.fullmatch(r"[\d,.–-]+", text[slice(*this)]) and is_label(following):
                yield this[0], following[1], None
                at += 2
                continue
        yield *this, None
        at += 1
