"""Words and their stems."""

import re
import threading
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from dossier.text.folding import UNSPACED, fold
from dossier.text.languages import Language, detect_language, language

__all__ = ["WORD", "fold", "is_unspaced", "stem", "terms"]

# Accents typed apart and Indic vowel signs, which `\w` leaves out.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff"
_LETTERS = rf"[^\W\d_{UNSPACED}]+(?:[{_MARKS}]+[^\W\d_{UNSPACED}]*)*"
WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})?|\d+(?:[.,]\d+)*(?:'[a-z]+)?|[{UNSPACED}]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def is_unspaced(word: str) -> bool:
    return _UNSPACED.match(word) is not None


@cache
def _snowball(name: str) -> Callable[[str], str]:
    import snowballstemmer

    stemmer, lock = snowballstemmer.stemmer(name), threading.Lock()

    def stem_word(word: str) -> str:
        with lock:  # a stemmer keeps its word as state
            return str(stemmer.stemWord(word))

    return stem_word


def _without_suffixes(word: str, rules: Language) -> str:
    while suffix := next((s for s in rules.suffixes if word.endswith(s) and len(word) - len(s) >= 3), None):
        word = word.removesuffix(suffix)
    return word


@lru_cache(maxsize=200_000)
def stem(word: str, lang: str) -> str:
    """The stem of one folded word."""
    rules = language(lang)
    if not word.isascii():
        word = "".join(part for part in word if not "\u0300" <= part <= "\u036f")
        word = unicodedata.normalize("NFC", word)
    head, _, tail = word.partition("'")
    if word[:1].isdigit():
        return head.replace(",", "").replace(".", "")
    # An apostrophe starts an ending (İzmir'in, Apple's), unless it follows an elision (O'Neill, l'eau).
    word = tail if len(head) == 1 and len(tail) > 2 else head
    word = rules.irregular.get(word, word)
    if rules.stemmer:
        return _snowball(rules.stemmer)(word)
    return _without_suffixes(word, rules)[: rules.stem_length]


def terms(text: str, lang: str | None = None) -> list[str]:
    """The stems of a text's content words in order, and pairs of characters for unspaced text."""
    rules = language(lang or detect_language(text))
    found: list[str] = []
    for word in WORD.findall(fold(text)):
        if word >= "\u0e00" and is_unspaced(word):
            found += (word[at : at + 2] for at in range(max(1, len(word) - 1)))
        elif word not in rules.stop:
            found.append(stem(word, rules.code))
    return found
