"""What a row's sources come to, column by column: one value, several that disagree, or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isclose

from dossier.agents.tables.items import Reading, distinct, whole
from dossier.agents.tables.merge import ALIKE, Row
from dossier.core.recipe import Column, EvidenceTable
from dossier.core.records import Source
from dossier.core.results import Value
from dossier.text.phrases import say

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "TRY": "₺"}


@dataclass(frozen=True)
class Fact:
    """A cell. It has `readings`, or else a `formula` over the row's columns in `uses`."""

    value: Value
    text: str
    low: float | None = None  # the number may be anything from here to `high`
    high: float | None = None
    currency: str | None = None
    readings: tuple[Reading, ...] = ()
    formula: str = ""
    uses: tuple[str, ...] = ()
    disputed: bool = False

    @property
    def number(self) -> float | None:
        return None if self.value is None or isinstance(self.value, str) else float(self.value)


@dataclass(eq=False)
class Entry:
    """A row of the finished table. An unknown column has no fact."""

    facts: dict[str, Fact]
    sources: list[Source]
    label: str = ""
    point: tuple[float, float] | None = None
    failed: dict[str, float] = field(default_factory=dict)  # the constraints' columns, and by what share it missed
    unknown: list[str] = field(default_factory=list)
    rank: int = 0

    @property
    def status(self) -> str:
        return "fail" if self.failed else "unknown" if self.unknown else "pass"

    def number(self, key: str) -> float | None:
        return self.facts[key].number if key in self.facts else None

    def text(self, key: str) -> str:
        return self.facts[key].text if key in self.facts else ""


def figure(value: float, unit: str = "", currency: str | None = None) -> str:
    digits = f"{value:,.0f}" if float(value).is_integer() else f"{value:,.2f}"
    if currency:
        return f"{_SIGNS[currency]}{digits}" if currency in _SIGNS else f"{digits} {currency}"
    return f"{digits.removesuffix('0') if '.' in digits else digits} {unit}".strip()


def entries_of(table: EvidenceTable, rows: Sequence[Row], lang: str) -> list[Entry]:
    entries, seen = [], Counter[str]()
    for row in rows:
        found = {column.key: fact_of(table, column, row.readings(column.key), lang) for column in table.columns}
        entry = Entry({k: v for k, v in found.items() if v}, list(dict.fromkeys(item.source for item in row.items)))
        label = _label(table, entry)
        seen[label] += 1
        entry.label = label if seen[label] == 1 else f"{label} ({seen[label]})"
        entries.append(entry)
    return entries


def fact_of(table: EvidenceTable, column: Column, readings: Sequence[Reading], lang: str) -> Fact | None:
    stated = [reading for reading in readings if reading.value is not None]
    if not stated:
        return None
    if column.key in (table.latitude, table.longitude):
        return Fact(stated[0].value, stated[0].words, readings=(stated[0],))
    if column.numeric:
        return _number(column, stated, lang)
    if column.key in (table.name_key, table.group, table.address):  # spelled in several ways, and still the same
        best = max(stated, key=lambda reading: len(reading.words)) if column.key == table.address else stated[0]
        return Fact(best.value, best.words, readings=(best,))
    versions = distinct(stated)
    text = " / ".join(_flag(reading, lang) if column.type == "flag" else reading.words for reading in versions)
    if column.type == "text":
        return Fact(text, text, readings=tuple(versions))
    agreed = len(versions) == 1
    return Fact(versions[0].value if agreed else None, text, readings=tuple(versions), disputed=not agreed)


def _flag(reading: Reading, lang: str) -> str:
    answer = say(lang, "yes") if reading.value else say(lang, "no")
    return f"{answer} ({reading.words})" if 1 < len(reading.words.split()) <= 10 else answer


def _number(column: Column, readings: Sequence[Reading], lang: str) -> Fact:
    """Where sources disagree, the value is the less favourable one, so that no row ranks on a hope."""
    if column.adds:
        parts = [
            distinct(r for r in readings if r.source == source) for source in dict.fromkeys(r.source for r in readings)
        ]
    else:
        parts = [[reading] for reading in sorted(readings, key=lambda reading: reading.is_open)]
    versions: list[Fact] = []
    for new in (_version(column, part, lang) for part in parts):
        tolerance = ALIKE if column.unit else 0
        if not any(isclose(old.low or 0, new.low or 0, rel_tol=tolerance) for old in versions):
            versions.append(new)
    versions.sort(key=lambda version: version.low or 0)
    currencies = {version.currency for version in versions} - {None}
    settled = len(versions) == 1 or (column.better and len(currencies) < 2)
    return Fact(
        value=versions[-1 if column.better == "low" else 0].value if settled else None,
        text=" / ".join(version.text for version in versions),
        low=versions[0].low if len(currencies) < 2 else None,
        high=max(version.high or 0 for version in versions),
        currency=next(iter(currencies)) if len(currencies) == 1 else None,
        readings=tuple(reading for part in parts for reading in part),
        disputed=len(versions) > 1,
    )


def _version(column: Column, parts: Sequence[Reading], lang: str) -> Fact:
    low = whole(round(sum(float(reading.value or 0) for reading in parts), 6))
    high = sum(reading.high or float(reading.value or 0) for reading in parts)
    currency = next((reading.currency for reading in parts if reading.currency), None)
    text = figure(low, column.unit, currency)
    if any(reading.high for reading in parts):
        text = f"{figure(low, '', currency)}–{figure(high, column.unit, currency)}"
    elif any(reading.is_open for reading in parts):
        text = say(lang, "from {amount}", amount=text)
    elif column.type == "number" and any(value == low for value in column.words.values()):
        text = next(word for word, value in column.words.items() if value == low)
    return Fact(None if high > low and not column.better else low, text, low, high, currency)


def _label(table: EvidenceTable, entry: Entry) -> str:
    group, name = entry.text(table.group) or entry.text(table.address).partition(",")[0], entry.text(table.name_key)
    if not name and table.anchor in entry.facts:
        words = entry.facts[table.anchor].readings[0].words
        name = f"({words} {table.column(table.anchor).title.lower()})" if words.isdigit() else f"({words})"
    words = name if group.casefold() in name.casefold() else f"{group} {name}"
    return words.strip() or entry.sources[0].title or entry.sources[0].source
