"""What was read: single values, and the things that they belong to."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from dossier.core.recipe import Column
from dossier.core.records import Source
from dossier.core.results import Value
from dossier.text.words import fold

Span = tuple[int, int]


@dataclass(frozen=True)
class Reading:
    """One value as `words` of a source state it. A value of None means that the source declines to give one."""

    value: Value
    words: str
    source: Source
    start: int
    end: int
    high: float | None = None  # the top of a range, whose bottom is `value`
    bound: str | None = None  # "from", or one of a Figure's bounds
    currency: str | None = None
    bare: bool = False  # nothing beside it says what it is
    weak: bool = False  # gives way to any other reading
    by_model: bool = False  # code alone would not have taken it

    @property
    def meaning(self) -> tuple[object, ...]:
        return tuple(tokens(self.value)) if isinstance(self.value, str) else (self.value, self.high)

    @property
    def is_open(self) -> bool:
        """It is the least of several, and so may be that of another thing."""
        return self.high is not None or self.bound in ("from", "at_least")


Found = dict[str, list[Reading]]


@dataclass
class Item:
    """One thing as one part of one source gives it. Items with the same `part` are not listings of each other."""

    source: Source
    part: str
    span: Span
    found: Found = field(default_factory=dict)
    weak: bool = False  # adds to a row, and makes none alone
    doubtful: Found = field(default_factory=dict)  # what a column might be, for the model to say
    context: str = ""  # the headings over its table

    def first(self, key: str) -> Reading | None:
        return next((reading for reading in self.found.get(key, ()) if reading.value is not None), None)

    def fill(self, found: Mapping[str, list[Reading]]) -> None:
        """Takes what it lacks."""
        for key, readings in found.items():
            if readings and (not (mine := self.found.get(key)) or (all(r.weak for r in mine) and not readings[0].weak)):
                self.found[key] = list(readings)


def distinct(readings: Iterable[Reading]) -> list[Reading]:
    first: dict[tuple[object, ...], Reading] = {}
    for reading in readings:
        first.setdefault(reading.meaning, reading)
    return list(first.values())


def whole(value: float) -> float:
    return int(value) if float(value).is_integer() else value


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


@lru_cache(maxsize=1024)
def phrases(words: tuple[str, ...]) -> re.Pattern[str]:
    """Finds any of these in folded text, as whole words, singular or plural."""
    longest_first = sorted(filter(str.strip, words), key=len, reverse=True)
    spelled = (r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", fold(word).strip()))) for word in longest_first)
    return re.compile(rf"(?<![^\W\d])(?:{'|'.join(spelled) or '(?!)'})(?:\(s\)|s)?(?![^\W\d])")


def avoided(column: Column) -> re.Pattern[str]:
    """Finds the words in a label that say it is not this column's."""
    return phrases(column.avoid + column.avoid_anywhere)


def same_address(one: str, other: str) -> bool:
    """By the number and the street, where "N Main St" is "North Main Street"."""

    def shortens(short: str, long: str) -> bool:
        letters = iter(long)
        return short.isalpha() and len(short) <= 4 and short[0] == long[0] and all(c in letters for c in short)

    streets = (tokens(address.split(",")[0])[:3] for address in (one, other))
    return all(a == b or shortens(a, b) or shortens(b, a) for a, b in zip(*streets, strict=False))
