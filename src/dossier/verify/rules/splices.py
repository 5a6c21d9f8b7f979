"""A claim may join sentences, but not graft the end of one on to the start of another."""

from collections.abc import Iterator
from itertools import permutations

from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Link
from dossier.verify.matching import Match
from dossier.verify.rules.binding import SHORT, same_bearer
from dossier.verify.rules.syntax import is_verb, phrase_start, preposition
from dossier.verify.statement import Token

_MENTIONS = 4  # of one word, that are compared with each other


def check_splices(match: Match) -> Iterator[Problem]:
    claim = match.claim
    if len(claim.content) > SHORT * (2 if claim.lexicon.notation.unspaced else 1):
        return
    for word in claim.content[1:-1]:
        if word.kind == "word" and (is_verb(claim, word) or claim.lexicon.notation.unspaced):
            links = [link for link in match.counterparts(word) if link.token.form == word.form][:_MENTIONS]
            for first, second in permutations(links, 2):
                if _crosses(match, word, first, second):
                    said = quoted(first.sentence.statement.phrase(first.token, 6))
                    yield says_otherwise(said, quoted(claim.phrase(word, 6)))
                    return
    yield from _borrowed(match)


def _follows(match: Match, word: Token, link: Link, side: int) -> tuple[int, Token | None]:
    """For how many words the source goes on as the claim does, and what it has where it stops."""
    ours, theirs, length = match.claim.beside(word, side), link.sentence.statement.beside(link.token, side), 0
    while ours and theirs and theirs in link.sentence.links.get(ours, ()):
        ours, theirs, length = match.claim.beside(ours, side), link.sentence.statement.beside(theirs, side), length + 1
    own = theirs and theirs.part == link.token.part and not (theirs.light or theirs.tagged("generic"))
    return length, theirs if ours and own else None


def _crosses(match: Match, word: Token, first: Link, second: Link) -> bool:
    """ "Ada chairs the board and Rui chairs the club" does not say that Ada chairs the club."""
    if first.sentence is second.sentence and first.token.part == second.token.part:
        return False
    (start, _), (stops, other_end) = _follows(match, word, first, -1), _follows(match, word, first, 1)
    (late, other_start), (end, _) = _follows(match, word, second, -1), _follows(match, word, second, 1)
    if not (other_end and other_start and start > late and end > stops):
        return False
    subject = match.claim.content[word.place - late - 1]
    if any(token.tagged("pronouns") for token in second.token.before) or is_verb(
        second.sentence.statement, other_start
    ):
        return False
    ending = match.claim.content[word.place + stops + 1]
    held = any(token.part == second.token.part for token in second.sentence.links.get(subject, ()))
    held = held or any(token.part == first.token.part for token in first.sentence.links.get(ending, ()))
    return not held and not same_bearer([subject], [other_start], second.sentence)


def _borrowed(match: Match) -> Iterator[Problem]:
    """All but one phrase is in a sentence that has another in its place, and that one is from elsewhere."""
    claim = match.claim
    if not match.chosen or match.chosen[0].row or claim.lexicon.notation.unspaced or claim.lexicon.verb_last:
        return
    main, source = match.chosen[0], match.chosen[0].statement
    solid = [token for token in claim.content if not token.light]
    rest = [token for token in solid if token not in main.links and not match.around(token, main)]
    if not rest or len(solid) - len(rest) < 2 or len({phrase_start(claim, token) for token in rest}) > 1:
        return
    if any(t.kind != "word" or t not in match.elsewhere or t.tagged("generic") or is_verb(claim, t) for t in rest):
        return
    start, marker = phrase_start(claim, rest[0]), preposition(claim, rest[0])
    if start in main.links or any(token.tagged("pronouns") and not token.tagged("articles") for token in source.tokens):
        return
    before = claim.beside(start, -1)
    for other in source.content:
        if other.light or other.figure or match.claimed(main, other) or phrase_start(source, other) is not other:
            continue
        theirs = preposition(source, other)
        same_marker = marker is not None and theirs is not None and marker.form == theirs.form != "of"
        after_verb = before and not (marker or theirs) and source.beside(other, -1) in main.links.get(before, ())
        if same_marker or after_verb:
            ours = quoted(claim.words(rest[0], rest[-1]))
            yield Problem("partial", f"the source says {quoted(source.phrase(other))}; {ours} is elsewhere in it", True)
            return
