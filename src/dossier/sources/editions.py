"""Tells which sources are earlier editions of another, for a question that asks about the latest."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from dossier.core.records import Source
from dossier.text.figures import scan

LATEST = re.compile(r"\b(latest|newest|most recent|en (son|yeni|güncel))\b|最新", re.I)

_Day = tuple[int, ...]


@dataclass(frozen=True)
class Edition:
    source: Source
    name: str
    opening: str
    lang: str


def superseded(editions: Iterable[Edition]) -> set[str]:
    """Editions of one series have the same name but for its dates and numbers, as filings and minutes do."""
    series: dict[str, dict[str, _Day]] = defaultdict(dict)
    for edition in editions:
        if day := _day(edition):
            series[_series(edition)][edition.source.source] = day
    return {source for days in series.values() for source, day in days.items() if day < max(days.values())}


def _series(edition: Edition) -> str:
    name = edition.name
    for figure in reversed(scan(name, edition.lang)):
        name = f"{name[: figure.start]} {name[figure.end :]}"
    return " ".join(re.findall(r"[^\W\d_]+", name.casefold()))


def _day(edition: Edition) -> _Day | None:
    """The date that it states, else the last in its name or at its start. A whole date counts before a year."""
    texts = edition.source.published or "", edition.name, edition.opening
    dates = [[figure.date for figure in scan(text, edition.lang) if figure.date[0]] for text in texts]
    for found in (*([date for date in each if date[1]] for each in dates), *dates):
        if found:
            return max(tuple(part or 0 for part in date) for date in found)
    return None
