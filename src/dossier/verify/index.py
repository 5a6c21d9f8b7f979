"""Which sentences of a text hold a word, in any of its forms or senses.

Stemming a whole page costs more than checking a claim against it. So the page's distinct words are only sorted, and
those that start like a wanted word are stemmed when it is asked for.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from dossier.text.folding import UNSPACED
from dossier.text.words import is_unspaced
from dossier.verify.lexicon import Lexicon, leading_digits

_TO_SPACE = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))
_OTHER_MARKS = re.compile(rf"[\x80-\xbf×÷\u2000-\u2bff\u3000-\u303f\ufe00-\uffff\U0001f000-\U0001ffff{UNSPACED}]")
_NUMBER = re.compile(r"[0-9][0-9]*(?:[.,][0-9]+)*")


def _places(text: str, piece: str) -> Iterator[int]:
    at = text.find(piece)
    while at >= 0:
        yield at
        at = text.find(piece, at + 1)


class Index:
    def __init__(self, folded: str, starts: list[int], lexicon: Lexicon) -> None:
        self._folded, self._starts, self._lexicon = folded, starts, lexicon
        letters = folded.encode(errors="replace").translate(_TO_SPACE).decode()
        # One space in front, so that " word " is found at the word's own offset.
        self._letters = f" {letters if letters.isascii() else _OTHER_MARKS.sub(' ', letters)} "
        self._words = sorted(set(self._letters.split()))
        self._found: dict[str, frozenset[int]] = {}

    def holding(self, keys: Iterable[str]) -> set[int]:
        """The sentences with a word that has one of these keys."""
        found: set[int] = set()
        for key in keys:
            if key not in self._found:
                self._found[key] = frozenset(bisect_right(self._starts, at) - 1 for at in self._offsets(key))
            found |= self._found[key]
        return found

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = defaultdict(list)
        for match in _NUMBER.finditer(self._folded):
            digits = match[0].replace(",", "").replace(".", "")
            numbers[digits].append(match.start())
            numbers[leading_digits(digits)].append(match.start())
        return numbers

    def _offsets(self, key: str) -> list[int]:
        offsets = list(self._numbers.get(key, ())) if key[:1] in "#0123456789" else []
        words = self._words
        for prefix in self._lexicon.prefixes(key):
            if prefix >= "\u0e00" and is_unspaced(prefix):
                offsets += _places(self._folded, prefix)
                continue
            at = bisect_left(words, prefix)
            while at < len(words) and words[at].startswith(prefix):
                if key in self._lexicon.entry(words[at]).keys:
                    offsets += _places(self._letters, f" {words[at]} ")
                at += 1
        return offsets
