"""Listings of one thing become one row, which keeps what each of them says."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import isclose

from dossier.agents.tables.items import Item, Reading, same_address, tokens
from dossier.core.recipe import EvidenceTable

ALIKE = 0.01  # a size that was converted from another unit


@dataclass
class Row:
    items: list[Item]
    groups: list[Item]

    def readings(self, key: str) -> list[Reading]:
        """What is said of the thing itself outranks what is said of its group."""
        for items in (self.items, self.groups):
            found = [reading for item in items for reading in item.found.get(key, ())]
            stated = [reading for reading in found if reading.value is not None]
            if found:
                return [reading for reading in stated if not reading.weak] or stated or found
        return []


def merge(table: EvidenceTable, items: Sequence[Item], groups: Sequence[Item]) -> list[Row]:
    rows: list[Row] = []
    # Named things go first, so that a nameless one is joined only where there is no doubt.
    for item in sorted(items, key=lambda item: (item.weak, not name_of(table, item))):
        matches = [row for row in rows if _belongs(table, item, row)]
        if len(matches) > 1:
            matches = [row for row in matches if any(_equal(item, other, table.measure) for other in row.items)]
        if len(matches) == 1:
            matches[0].items.append(item)
        elif not item.weak and not (matches and not name_of(table, item)):
            rows.append(Row([item], []))
    rows = [row for row in rows if _says_enough(table, row)]
    for row in rows:
        row.groups = [group for group in groups if any(same_group(table, group, item) for item in row.items)]
    detailed = [row.items[0] for row in rows if not _is_overview(table, row)]
    return [
        row
        for row in rows
        if not (_is_overview(table, row) and any(same_group(table, row.items[0], item) for item in detailed))
    ]


def name_of(table: EvidenceTable, item: Item) -> frozenset[str]:
    """The words that tell a thing from the others in its group."""
    name, group = item.first(table.name_key), item.first(table.group)
    if name is None:
        return frozenset()
    words = name.words
    for key in table.same:  # as in "B2, 2 seats"
        for reading in item.found.get(key, ()):
            if reading.source == name.source and name.start <= reading.start < name.end:
                words = words.replace(reading.words, " ")
    own = _words(words, table.filler) - (_words(group.words, table.filler) if group else frozenset())
    return own if table.anchor else frozenset(own or tokens(name.words))


def same_group(table: EvidenceTable, one: Item, other: Item) -> bool | None:
    """None where neither their addresses nor their names can tell."""
    if (
        (a := one.first(table.address))
        and (b := other.first(table.address))
        and a.words[0].isdigit()
        and b.words[0].isdigit()
    ):
        return same_address(a.words, b.words)
    if (a := one.first(table.group)) and (b := other.first(table.group)):
        return _words(a.words, table.filler) == _words(b.words, table.filler)
    return None


@lru_cache(maxsize=4096)
def _words(text: str, filler: tuple[str, ...]) -> frozenset[str]:
    return frozenset(tokens(text)) - frozenset(filler)


def _belongs(table: EvidenceTable, item: Item, row: Row) -> bool:
    verdicts = [_same_thing(table, item, other) for other in row.items]
    return True in verdicts and False not in verdicts


def _same_thing(table: EvidenceTable, one: Item, other: Item) -> bool | None:
    if (one.source.source, one.part) == (other.source.source, other.part) and _differ(one, other, table.measure):
        return False  # the commonest case, and so the first
    if _differ(one, other, table.anchor):
        return False
    together = same_group(table, one, other)
    if together is False or (together is None and table.group and one.source != other.source):
        return together
    names = name_of(table, one), name_of(table, other)
    agree = not any(_differ(one, other, key) for key in table.same)
    if (one.source, one.part) == (other.source, other.part):  # one list names each thing once, or repeats it exactly
        keys = [column.key for column in table.columns if not column.shared and column.key != table.name_key]
        return bool(names[0]) and names[0] == names[1] and not any(_differ(one, other, key) for key in keys)
    if one.source == other.source and one.part.startswith("table") and other.part.startswith("table"):
        agree = agree and not _differ(one, other, table.measure)
    if all(names):
        if names[0] == names[1]:
            return agree or one.source != other.source
        nested = names[0] < names[1] or names[1] < names[0]
        return agree and nested and one.source == other.source and _equal(one, other, table.measure)
    if not agree:
        return False
    sized = bool(table.same) and _equal(one, other, table.same[-1]) and one.source != other.source
    priced = _equal(one, other, table.measure)
    return (bool(table.anchor) and _equal(one, other, table.anchor) and (priced or sized)) or None


def _equal(one: Item, other: Item, key: str) -> bool:
    a, b = one.first(key), other.first(key)
    if a is None or b is None:
        return False
    if isinstance(a.value, float) or isinstance(b.value, float):
        return a.value == b.value or (
            not a.currency and isclose(float(a.value or 0), float(b.value or 0), rel_tol=ALIKE)
        )
    return a.meaning == b.meaning if isinstance(a.value, str) else a.value == b.value


def _differ(one: Item, other: Item, key: str) -> bool:
    a, b = one.first(key), other.first(key)
    return a is not None and b is not None and not (a.weak or b.weak) and not _equal(one, other, key)


def _says_enough(table: EvidenceTable, row: Row) -> bool:
    known = {c.key for c in table.columns if not c.shared and any(r.value is not None for r in row.readings(c.key))}
    facts = known - {table.name_key}
    if any(not item.part.startswith(("text", "table")) for item in row.items):
        return bool(facts or row.readings(table.measure))
    if table.anchor:
        return (table.anchor in facts and len(known) + bool(row.readings(table.measure)) > 1) or len(facts) > 1
    return table.name_key in known and bool(facts)


def _is_overview(table: EvidenceTable, row: Row) -> bool:
    """It stands for a range of things, as a group's card in a list does."""
    anchors = row.readings(table.anchor)
    unpriced = all(reading.value is None for reading in row.readings(table.measure))
    return bool(table.anchor) and (any(r.high is not None for r in anchors) or (not anchors and unpriced))
