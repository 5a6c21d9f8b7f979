"""Which group each thing on a page belongs to, and what the page says of that whole group."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from dossier.agents.tables.finder import Finder
from dossier.agents.tables.items import Item, Reading, distinct, same_address
from dossier.agents.tables.outline import Section
from dossier.core.recipe import Column
from dossier.core.records import Document


class Surroundings:
    """The sections around a page's `items`. `groups` are those that its data states."""

    def __init__(
        self, finder: Finder, page: Section, title: str, items: Sequence[Item], groups: Sequence[Item]
    ) -> None:
        self._finder, self._table, self._page, self._title = finder, finder.table, page, title
        self._items, self._groups = items, groups
        self._titles = [section for section in page.children if section.level == 1]
        self._inside: dict[Section, list[Item]] = defaultdict(list)
        for item in items:
            for section in self._lineage(item):
                self._inside[section].append(item)
        self._busy = {section for section, inside in self._inside.items() if any(map(_is_in_text, inside))}
        self._cards = [item for item in items if item.part.startswith("text")] if len(items) > 1 else []
        self._own_addresses = _addresses(item.first(self._table.address) for item in items)

    def complete(self, items: Sequence[Item]) -> None:
        """Gives each its group, and then the shared values of the sections that hold no other group."""
        table = self._table
        stated = self._groups[0] if len(self._groups) == 1 and self._agree(self._items) else None
        for item in items:
            if stated and self._agree([item, stated]):
                item.fill(stated.found)
            if table.group and table.group not in item.found and (group := self._group(item)):
                item.found[table.group] = [group]
        mixed = {section for section, inside in self._inside.items() if not self._agree(inside)}
        for item in items:
            for section in (section for section in self._lineage(item) if section not in mixed):
                parts = self._parts(section, item)
                for column in self._finder.columns:
                    if column.shared and column.key not in item.found:
                        item.fill({column.key: self._stated(parts, column)})

    def _lineage(self, item: Item) -> list[Section]:
        """Page data is in no section, so it is taken to be under the title."""
        if _is_in_text(item):
            return self._page.at(item.span[0]).lineage()
        return [*self._titles, self._page] if len(self._titles) == 1 else [self._page]

    def _agree(self, items: Sequence[Item]) -> bool:
        """Nothing says that they belong to different groups."""
        names = distinct(filter(None, (item.first(self._table.group) for item in items)))
        return len(names) < 2 and len(_addresses(item.first(self._table.address) for item in items)) < 2

    def _parts(self, section: Section, item: Item) -> list[Section]:
        """The section, and those within it that are about no thing and no other address."""
        address = self._table.address
        parts = [section, *(inner for child in section.children if child not in self._busy for inner in child.walk())]
        if len(_addresses([*(r for part in parts for r in part.readings(address)), item.first(address)])) > 1:
            return [part for part in parts if not part.readings(address)]
        return parts

    def _stated(self, parts: Sequence[Section], column: Column) -> list[Reading]:
        """The one value that they give, apart from what they say of single things."""
        found = [
            reading
            for part in parts
            for reading in part.readings(column.key)
            if not any(card.span[0] <= reading.start < card.span[1] for card in self._cards)
        ]
        if column.key == self._table.address:
            return [max(found, key=lambda reading: len(reading.words))] if len(_addresses(found)) == 1 else []
        return distinct(found) if column.adds or len(distinct(found)) == 1 else []

    def _group(self, item: Item) -> Reading | None:
        """The outermost name over an item that does not also stand over another address."""
        for section in reversed(self._lineage(item)):
            within = self._addresses_in(section) if section.name else []
            if not section.name or len(_addresses(within + self._own_addresses * (section.level == 1))) > 1:
                continue
            if section.level == 1 or within:
                return section.name
            return self._titled or (section.name if section.children or len(self._inside[section]) > 1 else None)
        return self._titled

    def _addresses_in(self, section: Section) -> list[Reading]:
        return [reading for inner in section.walk() for reading in inner.readings(self._table.address)]

    @cached_property
    def _titled(self) -> Reading | None:
        """The name in the title of a page with one address at most, where the text has it too."""
        finder = self._finder
        title = Finder(finder.table, finder.source, Document(text=self._title, main="", lang=finder.lang))
        name = title.name_in(0, len(self._title))
        at = finder.text.find(name.words) if name else -1
        single = len(_addresses(self._addresses_in(self._page) + self._own_addresses)) < 2
        return finder.reading(name.words, at, (0, len(name.words))) if name and at >= 0 and single else None


def _is_in_text(item: Item) -> bool:
    return item.part.startswith(("text", "table"))


def _addresses(readings: Iterable[Reading | None]) -> list[Reading]:
    """The first two that differ, since all that matters is whether there are several."""
    stated = list(filter(None, readings))
    return [*stated[:1], *[other for other in stated if not same_address(stated[0].words, other.words)][:1]]
