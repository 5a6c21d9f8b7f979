"""Folding of case, accents and typographic marks that leaves every offset where it was."""

import re
import unicodedata
from functools import lru_cache

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_PLAIN = dict(zip("ıøłđð’‘ʼ´“”„«»「」‐‑‒–−。、", 'ioldd\'\'\'\'"""""""-----.,', strict=True))


@lru_cache(maxsize=16384)
def _fold_character(character: str) -> str:
    lower = character.lower()[0]
    if lower in _PLAIN:
        return _PLAIN[lower]
    # 10⁶ is not 106, and a voiced kana is another letter.
    if unicodedata.category(lower) == "No" or "\u3040" <= lower <= "\u30ff":
        return lower
    base = [part for part in unicodedata.normalize("NFKD", lower) if not unicodedata.combining(part)]
    return base[0].lower() if len(base) == 1 else lower


def fold(text: str) -> str:
    """Lower case without accents, of the same length as `text`. İ, I and ı all become i."""
    if text.isascii():
        return text.lower()
    return _BEYOND_ASCII.sub(lambda match: _fold_character(match[0]), text.replace("İ", "i").lower())
