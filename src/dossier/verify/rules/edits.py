"""A near copy of a sentence is held to a higher standard: its one change must keep the meaning.

A paraphrase differs from its source all over. A claim that copies a sentence but for one spot has either been
trimmed or been falsified, and the spot shows which.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import Indel

from dossier.text.words import is_unspaced
from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Sentence
from dossier.verify.matching import Match, same_word
from dossier.verify.rules.binding import same_bearer
from dossier.verify.rules.segments import figure_of
from dossier.verify.rules.syntax import abbreviates, is_verb, preposition, role
from dossier.verify.statement import Statement, Token

_SMALL = 3  # tokens on either side of one edit


@dataclass(frozen=True, slots=True)
class Edit:
    ours: list[Token]
    theirs: list[Token]


def _sequence(statement: Statement) -> list[Token]:
    return [t for t in statement.tokens if t.kind != "function" or t.negates or t.tagged("joins")]


def _identity(token: Token) -> Hashable:
    if figure := token.figure:
        return figure.value, figure.unit, figure.currency, figure.per, figure.bound, figure.date
    return "not" if token.entry.role == "negation" else (token.entry.stem, token.negates)


def edits(claim: Statement, source: Statement) -> list[Edit]:
    """Where a claim differs from a sentence. What it leaves off either end counts only up to the nearest comma."""
    ours, theirs = _sequence(claim), _sequence(source)
    numbers: dict[Hashable, int] = {}
    a, b = ([numbers.setdefault(_identity(t), len(numbers)) for t in tokens] for tokens in (ours, theirs))
    found: list[Edit] = []
    i = j = 0
    blocks = Indel.opcodes(a, b).as_matching_blocks()
    for block in blocks:
        skipped = theirs[j : block.b]
        if skipped and j == 0 and block.size:
            reach = len(ours[i : block.a])
            skipped = [t for t in skipped if t.part == theirs[block.b].part] or skipped[len(skipped) - reach :]
        elif skipped and j and not block.size:
            skipped = [t for t in skipped if t.part == theirs[j - 1].part] or skipped[: len(ours[i:])]
        if ours[i : block.a] or skipped:
            found.append(Edit(ours[i : block.a], skipped))
        i, j = block.a + block.size, block.b + block.size
    return found


def check_edits(match: Match) -> Iterator[Problem]:
    claim = match.claim
    versions = [(edits(claim, s.statement), s) for s in match.pool[:3] if not s.statement.text.startswith("|")]
    if not versions:
        return
    changes, sentence = min(versions, key=lambda v: (sum(len(e.ours) for e in v[0]), sum(len(e.theirs) for e in v[0])))
    made = [edit for edit in changes if edit.ours]
    kept = len(_sequence(claim)) - sum(len(edit.ours) for edit in made)
    if len(made) > 1 or kept < 2:
        return
    if len(changes) == 1 and (problem := _negation(match, sentence, changes[0])):
        yield problem
    if made and (problem := _substitution(match, sentence, made[0], kept)):
        yield problem


def _negation(match: Match, sentence: Sentence, edit: Edit) -> Problem | None:
    marks = [token for token in edit.ours + edit.theirs if token.negates]
    rest = {token.entry.stem for token in edit.ours + edit.theirs if token.entry.role != "negation"}
    if len(marks) != 1 or len(rest) > bool(marks[0].entry.inflected):
        return None
    if marks[0] in edit.ours:
        return Problem("conflict", f"the claim adds a negation to the source: {quoted(match.claim.phrase(marks[0]))}")
    return Problem("conflict", f"the claim drops the negation in {quoted(sentence.statement.phrase(marks[0]))}")


def _substitution(match: Match, sentence: Sentence, edit: Edit, kept: int) -> Problem | None:
    claim, source = match.claim, sentence.statement
    ours = [t for t in edit.ours if t.kind != "function" and not t.light and t not in match.restated]
    theirs = [t for t in edit.theirs if t.kind != "function"]
    if not ours:
        return None
    written = claim.words(ours[0], ours[-1])
    if len(edit.ours) == len(edit.theirs) == len(theirs) == 1 and not same_word(ours[0], theirs[0]):
        digits = all(t.figure or t.form[0].isdigit() for t in (ours[0], theirs[0]))
        whole = kept + 1 == len(_sequence(source))
        if digits and (whole or _kind(ours[0]) == _kind(theirs[0]) != "date"):
            return says_otherwise(source.words(theirs[0]), written)
    if problem := _other_name(match, sentence, edit, kept):
        return problem
    new = [t for t in ours if not t.figure and t not in match.found and not match.counterparts(t)]
    if len(new) < len(ours):
        return None
    broader = all(t.tagged("broad") for t in new)
    vague = all(t.light or (t.tagged("generic") and (broader or not _defines(source, t))) for t in theirs)
    if len(ours) <= _SMALL and not vague:
        if all(t.tagged("generic") for t in new) and not any(t.before == () for t in new):
            return None
        said = source.words(theirs[0], theirs[:_SMALL][-1])
        return Problem("partial", f"the source says {quoted(said)}; the claim says {quoted(written)}", wording=True)
    joined = edit.ours[0].tagged("joins") or edit.ours[-1].tagged("joins")
    invented = not theirs and kept > _SMALL and new[0] not in match.elsewhere and not new[0].tagged("generic")
    invented = invented and not new[0].form.endswith("ly") and not is_verb(claim, new[0])
    if len(new) >= (3 if is_unspaced(new[0].form) else 1 if invented else 2) or joined:
        return Problem("partial", f"the source does not say {quoted(written)}", wording=True)
    return None


def _defines(source: Statement, token: Token) -> bool:
    """ "The actor" stands for anyone, but "was an actor" says what someone is."""
    earlier = [t for t in source.clause_of(token) if t.start < token.start]
    defines = any(verb.tagged("being") and word.form in ("a", "an") for verb, word in pairwise(earlier))
    return defines and preposition(source, token) is None


def _other_name(match: Match, sentence: Sentence, edit: Edit, kept: int) -> Problem | None:
    """One name stands where the sentence has another, and it is no other name for the same thing."""
    ours, theirs = (
        [t for t in side if t.kind == "name" and not t.tagged("titles")] for side in (edit.ours, edit.theirs)
    )
    if not (ours and theirs) or kept < _SMALL or len(ours) < len(edit.ours) or len(theirs) * 2 < len(edit.theirs):
        return None
    link, before = match.counterpart(ours[0]), match.claim.beside(ours[0], -1)
    after = sentence.statement.beside(link.token, 1) if link and link.sentence is sentence else None
    if before and before.kind == "word" and after in sentence.links.get(before, ()):
        return None  # "compliant with DVB" for "DVB-compliant"
    if any(same_word(a, b) for a in ours for b in theirs) or same_bearer(ours, theirs, sentence):
        return None
    if (
        abbreviates(ours, theirs)
        or abbreviates(theirs, ours)
        or role(match.claim, ours) != role(sentence.statement, theirs)
    ):
        return None
    return says_otherwise(
        quoted(sentence.statement.words(theirs[0], theirs[-1])), quoted(match.claim.words(ours[0], ours[-1]))
    )


def _kind(token: Token) -> str:
    return figure_of(token).kind if token.figure else "code"
