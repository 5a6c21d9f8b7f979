"""How a report is written in each language, read from `CODE.toml` beside this file."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from dossier.text.figures import scan
from dossier.text.folding import fold
from dossier.text.languages import entries, language

_NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,]\d+)+(?!\w)")
_DIGITS = r"\d+(?:[.,]\d+)*"
_RANGE = rf"{_DIGITS}(?:\s?[-–]\s?{_DIGITS})?"
_AFTER_NAME = re.compile(r"\w\W+[A-Z]\w* $")  # Python 3.11 is no quantity


@dataclass(frozen=True, eq=False)
class Style:
    code: str
    data: Mapping[str, Any]

    def cues(self, kind: str) -> re.Pattern[str]:
        """Finds, in folded text, the words listed under `kind` in the `cues` table."""
        return _any_of(self.data.get("cues", {}).get(kind, ""))

    @property
    def general_words(self) -> str:
        """Those that may head a section without being in any source."""
        return " ".join([self.data.get("cues", {}).get("headings", ""), *self.data.get("glossary", {}).values()])

    def capitalise(self, text: str) -> str:
        """A word that has capitals of its own, such as mRNA, is left alone."""
        if not text.partition(" ")[0].islower():
            return text
        return self.data.get("capitals", {}).get(text[0], text[0].upper()) + text[1:]  # type: ignore[no-any-return]

    def glossary(self, text: str) -> dict[str, str]:
        """The English terms in a text, each with its set translation."""
        listed: dict[str, str] = self.data.get("glossary", {})
        return {term: listed[term] for term in sorted(listed, key=len, reverse=True) if _term(term, re.I).search(text)}

    def is_fixed(self, text: str) -> bool:
        """Whether the text is one of this language's own phrases."""
        return any(pattern.fullmatch(text) for pattern in _templates(self))

    def number(self, value: float, decimals: int = 0) -> str:
        return self._marks(f"{value:,.{decimals}f}", ".")

    def percent(self, share: float) -> str:
        return self._percent.format(self.number(100 * share))

    def mend(self, translation: str, original: str, source: str) -> str:
        """What models leave behind in a translation: the source's number format, English terms, a wrong capital."""
        text = self.numbers(translation, original, source)
        for term, ours in self.glossary(original).items():
            text = _term(term).sub(ours, text)
        # Lower-casing İ without regard to the language leaves its dot as a mark of its own.
        return self.capitalise(text.replace("i\u0307", "i"))

    def numbers(self, text: str, original: str, source: str) -> str:
        """Rewrites the numbers that `text` took over unchanged from `original`, which is in the `source` language."""
        decimal = language(source).decimal
        quantities = {
            found[0]: self._marks(found[0], decimal)
            for figure in scan(original, source)
            if figure.kind == "number"
            for found in _NUMBER.finditer(original, figure.start, figure.end)
            if figure.unit or figure.currency or not _AFTER_NAME.search(original[: found.start()])
        }
        done = set(quantities.values())
        text = _NUMBER.sub(lambda found: found[0] if found[0] in done else quantities.get(found[0], found[0]), text)
        misplaced = (
            rf"(?<![%\d.,])({_RANGE})\s?%(?!\d)" if self._percent[0] == "%" else rf"(?<![\d])(?<!\d )%({_RANGE})"
        )
        return re.sub(misplaced, lambda found: self._percent.format(found[1]), text)

    @property
    def _percent(self) -> str:
        return str(self.data.get("numbers", {}).get("percent", "{}%"))

    def _marks(self, number: str, decimal: str) -> str:
        ours = language(self.code).decimal
        group = self.data.get("numbers", {}).get("group", "," if ours == "." else ".")
        return re.sub(r"[.,]", lambda mark: ours if mark[0] == decimal else group, number)


@cache
def style(lang: str) -> Style:
    """An empty style for a language with no file."""
    path = files(__name__) / f"{lang}.toml"
    return Style(lang, tomllib.loads(path.read_text(encoding="utf-8")) if lang.isalpha() and path.is_file() else {})


def has_cue(text: str, lang: str, kind: str) -> bool:
    return style(lang).cues(kind).search(fold(text)) is not None


def opens_with_cue(text: str, lang: str, kind: str) -> bool:
    return style(lang).cues(kind).match(fold(text)) is not None


@cache
def _any_of(listed: str) -> re.Pattern[str]:
    words = sorted(entries(listed), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, words))})\b" if words else r"(?!)")


def _term(term: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){re.escape(term)}s?(?![\w'’-])", flags)


@cache
def _templates(own: Style) -> list[re.Pattern[str]]:
    phrases = own.data.get("phrases", {}).values()
    parts = (re.split(r"\{[^}]*\}", phrase) for phrase in phrases)
    # A phrase that is nearly all blanks would match any text.
    return [re.compile(".*".join(map(re.escape, p)), re.S) for p in parts if len(p) == 1 or len("".join(p)) > 8]
