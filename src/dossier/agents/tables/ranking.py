"""Tests each row against the constraints, as pass, fail or unknown, and puts the rows in order."""

import re
from collections.abc import Sequence

from dossier.agents.tables.facts import Entry, Fact
from dossier.agents.tables.goal import Brief, Constraint
from dossier.agents.tables.items import phrases
from dossier.core.recipe import EvidenceTable
from dossier.text.notation import same_currency
from dossier.text.words import fold

_Miss = float | None  # 0 passes, and None is unknown


def rank(brief: Brief, entries: Sequence[Entry]) -> list[Entry]:
    table = brief.table
    for constraint in brief.constraints:
        for entry, miss in zip(entries, _misses(table, constraint, entries), strict=True):
            _note(entry, constraint.key, miss)
    for entry in entries:
        for column in table.columns:
            readings = entry.facts[column.key].readings if column.key in entry.facts else ()
            out = [any(re.search(pattern, fold(r.words)) for pattern in column.rules_out) for r in readings]
            if any(out):
                _note(entry, column.key, 1 if all(out) else None)
        if table.measure and entry.number(table.measure) is None:
            _note(entry, table.measure, None)

    def place(entry: Entry) -> tuple[object, ...]:
        by = [_order(table, entry, key) for key in table.rank]
        return len(entry.failed), sum(entry.failed.values()), len(entry.unknown), by, entry.label

    ranked = sorted(entries, key=place)
    for number, entry in enumerate(ranked, 1):
        entry.rank = number
    return ranked


def _note(entry: Entry, key: str, miss: _Miss) -> None:
    if miss:
        entry.failed[key] = miss
    elif miss is None and key not in entry.unknown:
        entry.unknown.append(key)


def _order(table: EvidenceTable, entry: Entry, key: str) -> tuple[bool, float, str]:
    column, number = table.column(key), entry.number(key)
    most_first = column.better == "high" or column.type == "flag" or (column.function == "score" and not column.better)
    return key not in entry.facts, (number or 0) * (-1 if most_first else 1), entry.text(key) if number is None else ""


def _misses(table: EvidenceTable, constraint: Constraint, entries: Sequence[Entry]) -> list[_Miss]:
    facts = [entry.facts.get(constraint.key) for entry in entries]
    if constraint.names:
        names = phrases(constraint.names)
        said = [e.text(constraint.key) or e.text(table.address).partition(",")[2] for e in entries]
        named = [bool(names.search(fold(words))) for words in said]
        # A name that no row has may be that of something wider, such as a county, so it rules nothing out.
        return [0 if hit else 1 if fact and any(named) else None for hit, fact in zip(named, facts, strict=True)]
    if table.column(constraint.key).type == "flag":
        return [None if fact is None or fact.value is None else float(not fact.value) for fact in facts]
    return [_outside(constraint, fact) if fact else None for fact in facts]


def _outside(limits: Constraint, fact: Fact) -> _Miss:
    """A number that may lie on either side of a limit is unknown."""
    if fact.low is None or fact.high is None:
        return None
    if limits.currency and fact.currency and not same_currency(limits.currency, fact.currency):
        return None

    def beyond(more: float | None, less: float | None) -> float:
        if more is None or less is None or more < less or (more == less and not limits.strict):
            return 0
        return min(1, max(1e-6, (more - less) / max(abs(more), abs(less), 1e-9)))

    if miss := beyond(fact.low, limits.high) or beyond(limits.low, fact.high):
        return miss
    return None if beyond(fact.high, limits.high) or beyond(limits.low, fact.low) else 0
