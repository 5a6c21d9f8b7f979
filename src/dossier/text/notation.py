"""How a language writes figures: its data file and the shared symbols, compiled into patterns over folded text."""

import re
import tomllib
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

from dossier.text.languages import Language, entries, language

_NEVER = "(?!)"


@cache
def _shared() -> dict[str, Any]:
    return tomllib.loads((files("dossier.text") / "units.toml").read_text(encoding="utf-8"))


def _symbols(section: str) -> dict[str, str]:
    return {word: key for key, listed in _shared()[section].items() for word in entries(listed)}


@cache
def unit_sizes() -> dict[str, tuple[str, Decimal]]:
    """For each unit that can be converted: what it measures, and its size."""
    sizes = _shared()["sizes"].items()
    return {unit: (measure, Decimal(str(size))) for measure, units in sizes for unit, size in units.items()}


def same_currency(a: str, b: str) -> bool:
    signs = _shared()["shared_signs"]
    return a == b or a in signs.get(b, ()) or b in signs.get(a, ())


def any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or _NEVER


class Notation:
    def __init__(self, rules: Language) -> None:
        marks = rules.data.get("notation", {})
        self.decimal = rules.decimal
        self.unspaced: bool = marks.get("unspaced", False)
        self.month_first: bool = marks.get("month_first", False)
        self.numbers = {word: int(key) for word, key in rules.table("numbers").items()}
        self.ordinals = {word: int(key) for word, key in rules.table("ordinals").items()}
        self.fractions = {word: int(key) for word, key in rules.table("fractions").items()}
        self.shares = {word: Decimal(key) for word, key in rules.table("shares").items()}
        self.scales = {word: int(key) for word, key in rules.table("scales").items()}
        self.months = {word: int(key) for word, key in rules.table("months").items()}
        self.currencies = _symbols("currencies") | rules.table("currencies")
        self.units = _symbols("symbols") | rules.table("units")
        self.units_before = rules.table("units_before")
        self.periods = rules.table("periods")
        self.bounds = rules.table("bounds")
        self.bounds_after = rules.table("bounds_after")
        self.doubtful_months = rules.words("notation", "doubtful_months")

        def listed(key: str) -> str:
            return any_of(rules.words("notation", key))

        edge, ending = "(?![a-z])", marks.get("ending", "")
        opening = "(?<![a-z])"
        self.number = self._number(edge, listed("joiner"), listed("one"))
        self.word = re.compile(any_of([*self.numbers, *self.scales, *self.ordinals, *self.fractions]))
        self.dates = self._dates(marks, ending)
        self.any_date = re.compile(rf"\d[-./]\d+[-./]\d|\b(?:{any_of({month[:3] for month in self.months})})")
        self.decade = re.compile(f"(?:{marks.get('decade', _NEVER)}){edge}")
        self.ordinal = re.compile(f"(?:{marks.get('ordinal', _NEVER)}){edge}")
        self.ordinal_before: str = marks.get("ordinal_before", "")
        self.fraction_of = re.compile(rf"\s*(?:$|[.,;)]|(?:{listed('fraction_of')}){edge})")
        self.range = re.compile(rf"\s?[-–~]\s?|\s*(?:{listed('range')})\s*")
        signs = [*_symbols("currencies"), *(word for word in self.currencies if self.unspaced and len(word) > 2)]
        self.before = re.compile(
            rf"(?:{opening}(?P<bound>{any_of(self.bounds)})\s*)?"
            rf"(?P<minus>(?<![^\s(\[|=:~])-|{opening}(?:{listed('minus')})\s?)?"
            rf"(?:(?:{opening}(?P<currency>{any_of(signs)})|(?P<sign>[$€£]))\s?(?P<inner>-)?)?"
            rf"(?:{opening}(?P<unit>{any_of(self.units_before)})\s?(?P<under>-)?)?$"
        )
        self.after = re.compile(
            rf"(?P<plus>\+(?!\d))?(?:[\s-]?(?P<scale>{any_of(self.scales)}){ending}{edge})?"
            rf"(?:[\s-]?(?:(?P<currency>{any_of(self.currencies)})(?!\s?\d)|(?P<unit>{any_of(self.units)}))"
            rf"{ending}(?:{edge}(?!\d)|(?<![a-z])))?(?:'[a-z]+)?"
            rf"(?:\s?(?:{listed('per')})\s?(?P<per>{any_of(self.units)}){edge}(?! (?:{listed('not_per')})\b))?"
            rf"(?:\s?(?P<bound>{any_of(self.bounds_after)}){ending}{edge}(?!\s?(?:\d|than)))?"
        )
        self.period = re.compile(f"{opening}({any_of(self.periods)}){edge}")
        self.currency = re.compile(f"{opening}({any_of(self.currencies)}){edge}")
        self.unit = re.compile(rf"(?:\(|\bin )({any_of(self.units)})(?:\)|$)|(%)")
        self.stated_scale = re.compile(marks.get("stated_scale", _NEVER))
        self.money_label = re.compile(rf"{opening}(?:{listed('money_labels')}): ?$")
        self.unscaled = re.compile(f"{opening}(?:{listed('unscaled')}){edge}")

    def _number(self, edge: str, joiner: str, one: str) -> re.Pattern[str]:
        digits = r"(?P<digits>\d{1,3}(?:[ \u00a0\u202f]000)+(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
        small, scales = any_of(self.numbers), any_of(word for word in self.scales if len(word) > 2 or self.unspaced)
        if self.unspaced:
            ten = any_of(word for word, scale in self.scales.items() if scale == 10)
            return re.compile(rf"{digits}|(?P<words>(?:{small}|{ten})(?:{small}|{scales}){{0,16}})")
        last = any_of([*self.ordinals, *self.fractions])
        part = f"(?:{small}|{scales}){edge}"
        run = rf"(?:(?:{one}) (?=(?:{scales}){edge}))?{part}(?:(?:[ -]|(?<=[dn]) (?:{joiner}) ){part}){{0,10}}"
        words = rf"{run}(?:[ -](?:{last}){edge})?|(?:(?:{one}) )?(?:{last}){edge}"
        shares = f"(?P<share>{any_of(self.shares)}){edge}"
        return re.compile(rf"{digits}|\b(?<!')(?:{shares}|(?P<words>{words})|q(?P<quarter>[1-4])\b)")

    def _dates(self, marks: dict[str, Any], ending: str) -> list[re.Pattern[str]]:
        month = rf"(?P<name>{any_of(self.months)}){ending}(?![a-z])"
        day, year = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th)?(?![\d%]|[.,:]\d)", r"(?P<y>[12]\d{3})(?!\d|[.,]\d)"
        patterns = [
            r"(?<![\d-])(?P<y>[12]\d{3})[-/](?P<m>[01]\d)[-/](?P<d>[0-3]\d)(?!\d)",
            r"(?<![\d./])(?P<a>[0-3]?\d)(?P<mark>[./])(?P<b>[0-3]?\d)(?P=mark)(?P<y>[12]\d{3})(?!\d)",
            rf"(?<![\w.,:]){day}(?: of)?[\s-]{month}(?!\.? [0-3]?\d\b)(?:\.?,?[\s-]{year})?",
            rf"\b{month}(?:\.?\s{day})?(?:\.?\s?,?\s?(?:of )?{year})?",
        ]
        return [
            re.compile(pattern) for pattern in [*patterns, *([rf"(?=\d){marks['date']}"] if "date" in marks else [])]
        ]


@cache
def notation(lang: str) -> Notation:
    return Notation(language(lang))
