"""Finds in a source the words that a report quotes or that a link's text fragment points at."""

import re

_LONGEST_PASSAGE = 5000
_SAME = {"'": "['‘’]", '"': '["“”]', "-": "[-‐‑–—]"}
_PLAIN = str.maketrans("‘’“”‐‑–—", "''\"\"----")


def _find(words: str, text: str, start: int = 0) -> tuple[int, int] | None:
    """Spaces, capitals and the style of quotation marks may differ. No letter, digit or sign may."""
    letters = "".join(words.translate(_PLAIN).split())[:_LONGEST_PASSAGE]
    if not letters:
        return None
    pattern = r"\s*+".join(_SAME.get(letter, re.escape(letter)) for letter in letters)
    # "5 million" is not in "2.5 million".
    pattern = r"(?<!\d)(?<!\d[.,])" * letters[0].isdigit() + pattern + r"(?![.,]?\d)" * letters[-1].isdigit()
    if letters[0].isascii() and letters[0].isalpha():
        pattern = f"(?<![a-z]){pattern}"  # nor "legal" in "illegal"
    pattern += r"(?!(?:not|n?['’]t|less)\b)" * letters[-1].isalpha()  # nor "can" in "cannot"
    found = re.compile(pattern, re.IGNORECASE).search(text, start)
    return found.span() if found else None


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """The parts of a quotation with gaps must come in their order."""
    spans: list[tuple[int, int]] = []
    for part in re.split(r"\[?(?:\.\.\.|…)\]?", quote):
        if words := part.strip().rstrip(".,;"):
            if (span := _find(words, text, spans[-1][1] if spans else 0)) is None:
                return None
            spans.append(span)
    return (spans[0][0], spans[-1][1]) if spans else None


def find_fragment(first: str, last: str, text: str) -> tuple[int, int] | None:
    opening = _find(first, text)
    closing = _find(last, text, opening[1]) if opening else None
    return (opening[0], closing[1]) if opening and closing and closing[1] - opening[0] < _LONGEST_PASSAGE else opening
