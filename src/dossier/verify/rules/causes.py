"""A cause is the source's own: two things that it only reports side by side are not cause and effect."""

from collections.abc import Iterator
from itertools import pairwise

from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Sentence
from dossier.verify.matching import Match
from dossier.verify.rules.syntax import is_passive
from dossier.verify.statement import Statement, Token


def _marks(statement: Statement) -> list[Token]:
    return [token for token in statement.tokens if token.tagged("because") or token.tagged("leads_to")]


def _explains(sentence: Sentence) -> bool:
    tokens = sentence.statement.tokens
    as_clause = any(a.form == "as" and (b.negates or b.tagged("pronouns")) for a, b in pairwise(tokens))
    return bool(_marks(sentence.statement)) or as_clause or any(token.tagged("explaining") for token in tokens)


def _cause_first(statement: Statement, mark: Token) -> bool:
    return mark.tagged("leads_to") and not is_passive(statement, mark)


def _side(mark: Token, tokens: list[Token]) -> int:
    """1 if all are after the mark, -1 if all are before it."""
    sides = {1 if token.start > mark.start else -1 for token in tokens}
    return sides.pop() if len(sides) == 1 else 0


def _is_reversed(match: Match, mark: Token, sentence: Sentence) -> bool:
    theirs = _marks(sentence.statement)
    if len(theirs) != 1 or 0 in (mark.place, theirs[0].place) or match.claim.lexicon.verb_last:
        return False
    turn = 1 if _cause_first(match.claim, mark) == _cause_first(sentence.statement, theirs[0]) else -1
    moved = {
        (_side(mark, [token]), _side(theirs[0], found) * turn)
        for token, found in sentence.links.items()
        if token is not mark and not token.light and _side(theirs[0], found)
    }
    return moved == {(1, -1), (-1, 1)}


def check_causes(match: Match) -> Iterator[Problem]:
    claim = match.claim
    for mark in _marks(claim):
        if mark.kind == "name" or mark.negation or not match.chosen:
            continue
        if not any(map(_explains, match.chosen)):
            yield Problem("partial", f"the source gives no cause; the claim says {quoted(claim.phrase(mark))}", True)
        elif _is_reversed(match, mark, match.chosen[0]):
            yield says_otherwise(quoted(match.chosen[0].statement.text), quoted(claim.phrase(mark)))
    yield from _only_associated(match)


def _only_associated(match: Match) -> Iterator[Problem]:
    """ "Coffee is associated with a lower risk" does not say that coffee lowers it."""
    claim = match.claim
    if not match.chosen or any(token.tagged("association") or token.hedges for token in claim.tokens):
        return
    main = match.chosen[0]
    link = next((token for token in main.statement.tokens if token.tagged("association")), None)
    if link is None or any(_marks(sentence.statement) for sentence in match.chosen):
        return
    for verb in claim.content[1:]:
        acts = verb.tagged("affecting") and verb.kind == "word" and not verb.before
        sides = {(_side(verb, [token]), _side(link, found)) for token, found in main.links.items() if token is not verb}
        if acts and {(1, 1), (-1, -1)} <= sides:
            said = quoted(main.statement.phrase(link))
            yield Problem("conflict", f"the source gives an association, {said}; the claim states an effect")
            return
