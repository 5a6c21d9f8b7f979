"""Telling when two pages carry one text, so that mirrors and syndicated copies count as one source."""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass

_RUN = 5  # words to a shingle
_SHORT = 40  # shingles; below this, only equal wording counts
_SHARED = 0.8
# A figure, one character of an unspaced script, or a word.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W\d\u0e00-\u0e7f\u3040-\u9fff]+")


@dataclass(frozen=True)
class Fingerprint:
    """Made once for a page's main text, and then cheap to compare."""

    shingles: frozenset[int]
    figures: dict[int, frozenset[str]]  # by the words around them

    def matches(self, other: "Fingerprint") -> bool:
        """Most of the shorter text is in the longer, it makes up a fair part of that, and no figure was changed."""
        few, many = sorted((self.shingles, other.shingles), key=len)
        if len(few) < _SHORT:
            return bool(few) and few == many
        if len(few) < len(many) / 3 or len(few & many) < _SHARED * len(few):
            return False
        # Two listings or bulletins from one template differ only in their figures, and are two sources.
        return all(figures & other.figures.get(place, figures) for place, figures in self.figures.items())


def fingerprint(text: str) -> Fingerprint:
    words = _TOKEN.findall(text.casefold())
    starts = range(max(len(words) - _RUN + 1, 1) if words else 0)
    figures: defaultdict[int, set[str]] = defaultdict(set)
    for at, word in enumerate(words):
        if word[0].isdigit():
            around = ["0" if near[0].isdigit() else near for near in words[max(at - 3, 0) : at + 3]]
            figures[_hash(around)].add(word)
    return Fingerprint(
        frozenset(_hash(words[start : start + _RUN]) for start in starts),
        {place: frozenset(found) for place, found in figures.items()},
    )


def same_text(a: str, b: str) -> bool:
    return fingerprint(a).matches(fingerprint(b))


def _hash(words: list[str]) -> int:
    return zlib.crc32(" ".join(words).encode())
