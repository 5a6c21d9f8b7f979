"""Enough of the claim is in the source, and no stretch of it is missing altogether."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from dossier.verify.findings import Problem, quoted
from dossier.verify.located import Sentence
from dossier.verify.matching import Match
from dossier.verify.statement import Token

_ENOUGH = 0.66
_ENOUGH_CHARACTERS = 0.8  # single characters match by chance more often than words
_RELATED = 0.3
_ELSEWHERE = 0.5  # the credit for a word that is in the source, but not in the chosen sentences
_LIGHT = 0.2
_STRETCH = 3
_MOST_MISSING = 3  # words, however long the claim
_TOGETHER = 0.4


def _weight(token: Token) -> float:
    return _LIGHT if token.light else 1.0


def coverage(match: Match) -> float:
    """The share of the claim's content that was found."""
    credit = dict.fromkeys(match.elsewhere, _ELSEWHERE) | dict.fromkeys(match.found, 1.0)
    if match.claim.lexicon.notation.unspaced:
        credit = dict.fromkeys(match.found, 1.0)
    total = sum(map(_weight, match.claim.content))
    return sum(_weight(token) * credit.get(token, 0) for token in match.claim.content) / total if total else 0.0


def cohesion(match: Match) -> float:
    """The share of the claim's adjoining words that the source also has together in a sentence."""
    words = [token for token in match.claim.content if match.counterparts(token) and not token.light]
    pairs = [
        (a, b)
        for a, b in pairwise(words)
        if a.part == b.part and not (a.figure or b.figure or b.preposition or a.kind == b.kind == "name")
    ]

    def beside(token: Token, sentence: Sentence) -> bool:
        return token in sentence.links or (token.kind == "name" and match.around(token, sentence))

    together = sum(any(beside(a, s) and beside(b, s) for s in match.pool) for a, b in pairs)
    return together / len(pairs) if len(pairs) * 2 >= len(words) > 0 else 1.0


def _missing(match: Match) -> list[Token]:
    present = match.found | (set() if match.claim.lexicon.notation.unspaced else match.elsewhere)
    return [token for token in match.claim.content if token not in present and not token.light]


def _lacks(match: Match, tokens: list[Token], *, wording: bool = True) -> Problem:
    return Problem("partial", f"the source does not say {quoted(match.claim.words(tokens[0], tokens[-1]))}", wording)


def is_unrelated(match: Match) -> bool:
    return coverage(match) < _RELATED


def check_coverage(match: Match) -> Iterator[Problem]:
    claim, missing = match.claim, _missing(match)
    unspaced = claim.lexicon.notation.unspaced
    for part in claim.parts():
        words = [token for token in part if not token.light]
        if len(words) >= 2 and all(token in missing for token in words):
            yield _lacks(match, part)
    solid = (token for token in claim.content if not token.light)
    for absent, stretch in groupby(solid, missing.__contains__):
        if absent and len(tokens := list(stretch)) >= _STRETCH + unspaced:
            yield _lacks(match, tokens)
    for token in claim.content:
        following = claim.beside(token, 1)
        merely = token.form == "only" and following is not None and following.figure is not None  # "only 5%"
        if token.kind == "word" and token.tagged("weighty") and token not in match.found and not merely:
            yield _lacks(match, [token])
    if coverage(match) < (_ENOUGH_CHARACTERS if unspaced else _ENOUGH) or (
        len(missing) > _MOST_MISSING and not unspaced
    ):
        absent_words = missing or [token for token in claim.content if token not in match.found]
        listed = ", ".join(quoted(claim.words(token)) for token in absent_words[:5])
        yield Problem("partial", f"the closest passage lacks {listed}", wording=True)
    if cohesion(match) < _TOGETHER:
        yield Problem("partial", "the source has these words, but in sentences about different things", wording=True)
