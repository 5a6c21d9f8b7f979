"""What is known of each language, read from `lang/CODE.toml`, and telling which one a text is in.

In those files a list is a string of words, and `_` joins the words of a phrase.
"""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from dossier.core.errors import UsageError
from dossier.text.folding import fold

_SAMPLE = 1000
_OTHERS = "others"
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7af]")


def entries(listed: str) -> list[str]:
    return [word.replace("_", " ") for word in fold(listed).split()]


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str
    checked: bool  # whether its negation and notation are known, without which no claim can pass
    common: frozenset[str]
    letters: str
    script: str
    stop: frozenset[str]
    stemmer: str
    suffixes: tuple[str, ...]
    stem_length: int | None
    irregular: Mapping[str, str]
    decimal: str
    data: Mapping[str, Any]

    def words(self, section: str, key: str) -> list[str]:
        return entries(self.data.get(section, {}).get(key, ""))

    def groups(self, section: str, key: str) -> list[list[str]]:
        """A list with one group of words on each line."""
        return [entries(line) for line in self.data.get(section, {}).get(key, "").splitlines() if line.strip()]

    def table(self, section: str) -> dict[str, str]:
        """From each word of a section to the key that lists it."""
        return {word: key for key, listed in self.data.get(section, {}).items() for word in entries(listed)}


def _build(code: str, data: Mapping[str, Any]) -> Language:
    forms = (group.split(":") for group in data.get("irregular", "").split())
    return Language(
        code=code,
        name=data.get("name", code),
        checked="grammar" in data,
        common=frozenset(data.get("common", "").split()),
        letters=data.get("letters", ""),
        script=data.get("script", ""),
        stop=frozenset(entries(data.get("common", "") + " " + data.get("stop", ""))),
        stemmer=data.get("stemmer", ""),
        suffixes=tuple(sorted(set(entries(data.get("suffixes", ""))), key=len, reverse=True)),
        stem_length=data.get("stem_length"),
        irregular={form: base for base, *others in forms for form in others},
        decimal=data.get("decimal", "."),
        data=data,
    )


@cache
def _languages() -> dict[str, Language]:
    folder = files("dossier.text") / "lang"
    read = {
        path.name.removesuffix(".toml"): tomllib.loads(path.read_text(encoding="utf-8"))
        for path in sorted(folder.iterdir(), key=lambda path: path.name)
        if path.name.endswith(".toml")
    }
    others = read.pop(_OTHERS)
    return {code: _build(code, data) for code, data in (others | read).items()}


def language(code: str) -> Language:
    """The rules for a code such as `tr` or `en-GB`; empty ones for a language with no data."""
    known = _languages()
    if code in known:
        return known[code]
    code = code.lower().replace("_", "-").partition("-")[0]
    return known.get(code) or _unknown(code)


@cache
def _unknown(code: str) -> Language:
    return _build(code, {})


def checked_languages() -> list[Language]:
    return [rules for rules in _languages().values() if rules.checked]


@cache
def _common_words() -> dict[str, list[str]]:
    codes: dict[str, list[str]] = defaultdict(list)
    for rules in _languages().values():
        for word in rules.common:
            codes[word].append(rules.code)
    return codes


def _by_script(sample: str) -> str | None:
    latin = len(re.findall(r"[A-Za-z]+", sample))
    for rules in _languages().values():
        if rules.script and len(re.findall(rules.script, sample)) > latin:
            return rules.code
    return None


def output_language(text: str, asked: str | None) -> str:
    """The code that was asked for, in any spelling such as tr-TR, or else that of the text."""
    code = (asked or detect_language(text)).lower().replace("_", "-").partition("-")[0]
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise UsageError(f"{code!r} is not a language code. Use one such as en or tr.")
    return code


def detect_language(text: str, default: str = "en") -> str:
    """The ISO code of a text's language, or `default` when it gives no sign."""
    sample = text if len(text) <= _SAMPLE else text[: _SAMPLE // 2] + " " + text[len(text) // 2 :][: _SAMPLE // 2]
    if _NOT_LATIN.search(sample) and (code := _by_script(sample)):
        return code
    written = re.findall(r"[^\W\d_]+(?:['’][^\W\d_]+)?", sample)
    # Capitalised words are mostly names, which say nothing of the language around them.
    words = [word.replace("İ", "i").lower() for at, word in enumerate(written) if at == 0 or word.islower()]
    accented = [word for word in written if not word.isascii() and (word.islower() or "'" in word)]
    signs = Counter(code for word in words for code in _common_words().get(word, ()))
    for rules in _languages().values():
        if accented and rules.letters:
            signs[rules.code] += sum(not set(word).isdisjoint(rules.letters) for word in accented)
        if (endings := rules.data.get("endings")) and signs[default] * 4 < len(words):
            signs[rules.code] += len(re.findall(endings, " ".join(word for word in written if not word.istitle())))
    # A language that cannot be checked needs more than one stray "de" or "la".
    scores = {code: n + (0.5 if code == default else 0 if language(code).checked else -1) for code, n in signs.items()}
    best = max(scores, key=scores.__getitem__, default=default)
    return best if scores.get(best, 0) > 0.5 else default
