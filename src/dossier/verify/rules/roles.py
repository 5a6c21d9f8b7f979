"""Who did what to whom: a claim made of the source's own words, in other places, is not the source's."""

from collections.abc import Iterator

from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.matching import Link, Match
from dossier.verify.statement import Statement, Token

_NEAR = 4  # content words between a verb and its subject or object


def check_roles(match: Match) -> Iterator[Problem]:
    claim = match.claim
    for token in claim.content:
        link = match.counterpart(token)
        if link and token.kind == "word" and not link.sentence.row and _reversed(match, token, link):
            source = link.sentence.statement
            yield says_otherwise(quoted(source.phrase(link.token)), quoted(claim.phrase(token)))
            return
    if claim.lexicon.verb_last:
        yield from _cases_swapped(match)


def _sides(match: Match, word: Token, link: Link) -> set[int]:
    """On which sides of the source's verb a word of the claim stands."""
    near = (t for t in link.sentence.links.get(word, ()) if t.clause == link.token.clause)
    return {1 if t.place > link.token.place else -1 for t in near if 0 < abs(t.place - link.token.place) <= _NEAR}


def _is_passive(statement: Statement, verb: Token) -> bool:
    following = statement.beside(verb, 1)
    return following is not None and any(word.tagged("agent") for word in following.before) and not following.figure


def _reversed(match: Match, verb: Token, link: Link) -> bool:
    claim, source = match.claim, link.sentence.statement
    left, right, their_right = claim.beside(verb, -1), claim.beside(verb, 1), source.beside(link.token, 1)
    if not (left and right and their_right) or verb.tagged("mutual") or right.part != verb.part:
        return False
    if left.figure or right.figure or claim.lexicon.verb_last or claim.lexicon.notation.unspaced:
        return False
    inflected = claim.lexicon.is_past(verb.form)
    if verb.form != link.token.form and not (inflected and claim.lexicon.is_past(link.token.form)):
        return False
    left_side, right_side = _sides(match, left, link), _sides(match, right, link)
    same_voice = _is_passive(claim, verb) == _is_passive(source, link.token)
    if left_side == {1} and right_side == {-1}:
        named = left.kind == right.kind == "name" or inflected or verb.form.endswith("s")
        return named and same_voice and right.preposition == their_right.preposition
    if right.kind == "name" and right_side == {1} and their_right.kind == "name" and left_side != {1}:
        return inflected and not same_voice and not (right.preposition and their_right.preposition)
    # "Dorran sued Pellam" against "The company sued Dorran".
    moved = left.kind == right.kind == "name" and left_side == {1} and not right_side and inflected
    return moved and same_voice and right.preposition == their_right.preposition and _is_object(left, link)


def _is_object(word: Token, link: Link) -> bool:
    source = link.sentence.statement
    run = next((run for run in source.names() if run[0].place == link.token.place + 1), [])
    return any(token in run for token in link.sentence.links[word])


def _cases_swapped(match: Match) -> Iterator[Problem]:
    """Where an ending marks the object, two names that have traded endings have traded roles."""
    changes: dict[bool, Link] = {}
    for run in match.claim.names():
        link = match.counterpart(run[-1])
        if link and ("'" in run[-1].form) != ("'" in link.token.form):
            changes["'" in run[-1].form] = link
    if len(changes) == 2 and changes[True].sentence is changes[False].sentence:
        source = changes[True].sentence.statement
        if [t.form for t in source.tokens][-1:] == [t.form for t in match.claim.tokens][-1:]:
            yield says_otherwise(quoted(source.text), quoted(match.claim.text))


def check_places(match: Match) -> Iterator[Problem]:
    """A name or word stands in the claim where the source has another."""
    claim = match.claim
    words = [[token] for token in claim.content if token.kind == "word" and token in match.elsewhere]
    for run in claim.names() + words:
        for side, edge in ((1, run[-1]), (-1, run[0])):
            rival = _in_its_place(match, run, edge, side)
            if rival and _displaces(match, run, edge, rival):
                source = rival.sentence.statement
                theirs = next((name for name in source.names() if rival.token in name), [rival.token])
                said = f"{quoted(source.words(theirs[0], theirs[-1]))} in {quoted(source.phrase(rival.token))}"
                problem = says_otherwise(said, quoted(claim.words(run[0], run[-1])))
                yield Problem(problem.verdict, problem.reason, wording=edge.kind == "word")
                return


def _in_its_place(match: Match, run: list[Token], edge: Token, side: int) -> Link | None:
    """The source's token that stands to the run's neighbour as the run does in the claim."""
    neighbour = match.claim.beside(edge, side)
    anchor = match.counterpart(neighbour) if neighbour and neighbour.part == edge.part else None
    if neighbour is None or anchor is None or anchor.sentence.row:
        return None
    sentence = anchor.sentence
    other = sentence.statement.beside(anchor.token, -side)
    if other is None or other.figure or match.claimed(sentence, other):
        return None
    ours, theirs = (neighbour, anchor.token) if side == 1 else (edge, other)
    if ours.preposition != theirs.preposition or (other.part != anchor.token.part and other.kind != "name"):
        return None
    if any(word.tagged("pronouns") or word.tagged("clauses") for word in theirs.before):
        return None
    if any(t.clause == other.clause for token in run for t in sentence.links.get(token, ())):
        return None
    return Link(sentence, other, match.fit(edge, sentence, other))


def _displaces(match: Match, run: list[Token], edge: Token, rival: Link) -> bool:
    other, claim = rival.token, match.claim
    rest = [t for t in claim.content if t.clause == edge.clause and t not in run and not t.light]
    held = sum(any(t.clause == other.clause for t in rival.sentence.links.get(word, ())) for word in rest)
    for link in (link for token in run for link in match.counterparts(token)):
        theirs = sum(any(t.clause == link.token.clause for t in link.sentence.links.get(word, ())) for word in rest)
        if theirs >= held or (theirs * 2 > held and link.sentence is not rival.sentence):
            return False
    if other.tagged("generic") or other.light or edge.light or (edge.kind == "word" and edge.tagged("generic")):
        return False
    whole = held == len(rest) > 0 and all(t in rival.sentence.links for t in claim.part_of(edge) if t in rest)
    whole = whole and len(rest) * 2 >= sum(not t.light and t not in run for t in claim.content)
    if edge.kind == "name":
        like = other.kind == "name" or (other.opens and edge.place == len(run) - 1 and held == len(rest))
        enough = held >= max(2, 0.6 * len(rest)) or whole
        return like and enough and not _same_bearer(match, run, rival)
    return whole and not (other.kind == "name" and not other.opens)


def _same_bearer(match: Match, run: list[Token], rival: Link) -> bool:
    """Whether the source anywhere writes both names as one, as a first name with a surname."""
    page = rival.sentence.text.page
    both = page.holding({run[-1].entry.stem}) & page.holding({rival.token.entry.stem})
    for statement in [rival.sentence.text.title, *map(page.statement, sorted(both)[:3])]:
        for name in statement.names():
            if {run[-1].entry.stem, rival.token.entry.stem} <= {token.entry.stem for token in name}:
                return True
    return False
