"""Who did what to whom: a claim made of the source's own words, in other places, is not the source's."""

from collections.abc import Iterator

from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Link
from dossier.verify.matching import Match, own_keys
from dossier.verify.rules.binding import SHORT, is_label, mentions, same_bearer, strangers
from dossier.verify.rules.syntax import doer, done_to, is_passive, is_verb, preposition, role, shares_verb
from dossier.verify.statement import Statement, Token

_NEAR = 5  # content words between a verb and its subject or object


def check_roles(match: Match) -> Iterator[Problem]:
    claim = match.claim
    if claim.lexicon.verb_last:
        yield from _cases_swapped(match)
        return
    for verb in claim.content:
        if verb.kind != "word" or verb.tagged("mutual") or not (links := match.counterparts(verb)):
            continue
        links = [link for link in links if link.fit >= links[0].fit * 0.85 and not link.sentence.row]
        if links and all(_swapped(match, verb, link) or _other_doer(match, verb, link) for link in links):
            source = links[0].sentence.statement
            yield says_otherwise(quoted(source.phrase(links[0].token, 5)), quoted(claim.phrase(verb)))
            return


def _across(match: Match, verb: Token, link: Link, side: int) -> list[tuple[Token, Token]]:
    """The claim's words on one side of a verb that the source has only on the other, each with the source's."""
    pairs = []
    for word, found in link.sentence.links.items():
        near = word.clause == verb.clause and 0 < (word.place - verb.place) * side <= _NEAR
        found = [other for other in found if other.clause == link.token.clause]
        if near and found and not word.light and all(0 < (link.token.place - t.place) * side <= _NEAR for t in found):
            pairs.append((word, found[0]))
    return pairs


def _swapped(match: Match, verb: Token, link: Link) -> bool:
    """Whether two things have traded places around a verb or a comparative, and the function words have stayed."""
    claim, source = match.claim, link.sentence.statement
    inflected = is_verb(claim, verb) or verb.form.endswith("s") or claim.lexicon.notation.unspaced
    alike = verb.form == link.token.form or (is_verb(claim, verb) and is_verb(source, link.token))
    graded = not verb.entry.tags.isdisjoint(("more", "less", "older", "younger"))
    being = any(word.tagged("being") for word in verb.before)
    if not (alike and (inflected or graded or being)):
        return False
    if is_passive(claim, verb) != is_passive(source, link.token):
        return _voice_turned(match, verb, link)
    if claim.lexicon.notation.unspaced:
        return _swapped_characters(match, verb, link)

    def marked(statement: Statement, token: Token) -> str:
        word = preposition(statement, token)
        return word.form if word else ""

    return any(
        not (left.figure or right.figure)
        and marked(claim, left) == marked(source, their_left)
        and marked(claim, right) == marked(source, their_right)
        for left, their_right in _across(match, verb, link, -1)
        for right, their_left in _across(match, verb, link, 1)
    )


def _voice_turned(match: Match, verb: Token, link: Link) -> bool:
    """ "A beat B" against "A was beaten by B"."""
    claim, source = match.claim, link.sentence.statement

    def within(ours: list[Token], theirs: list[Token]) -> bool:
        found = [link.sentence.links[t] for t in ours if t in link.sentence.links and not (t.light or t.figure)]
        return bool(found) and all(not set(each).isdisjoint(theirs) for each in found)

    doers, others = doer(claim, verb), done_to(claim, verb)
    theirs = doer(source, link.token)
    return within(others, theirs) and within(doers, done_to(source, link.token)) and not within(doers, theirs)


def _swapped_characters(match: Match, verb: Token, link: Link) -> bool:
    passive = {any(t.tagged("agent") for t in s.tokens) for s in (match.claim, link.sentence.statement)}
    linking = verb.light or verb.tagged("being")
    return not linking and len(passive) == 1 and all(len(_across(match, verb, link, side)) > 1 for side in (-1, 1))


def _other_doer(match: Match, verb: Token, link: Link) -> bool:
    """Whether the source has the claim's doer as the one it is done to, or names someone else as the doer."""
    claim, sentence, source = match.claim, link.sentence, link.sentence.statement
    acts = is_verb(source, link.token) or [word.form for word in link.token.before] == ["to"]
    if verb.entry.stem != link.token.entry.stem or not (is_verb(claim, verb) and acts):
        return False
    ours, theirs = doer(claim, verb), doer(source, link.token)
    nearest = sorted(ours, key=lambda token: abs(token.place - verb.place))[:3]
    runs = [run for run in claim.names() if not set(run).isdisjoint(nearest) and role(claim, run) == "actor"]
    if not runs or not (is_passive(claim, verb) or runs[-1][-1] is ours[-1]):
        return False
    aside = runs[-1][0].part != verb.part and any(word.tagged("agent") for word in runs[-1][0].before)
    if (aside and runs[-1][0].place < verb.place) or all(is_label(claim, run) for run in runs):
        return False  # "Tolvax, made by Brisa, failed", and "was built by a Dutch firm"
    found = [name for run in runs for name in mentions(match, run, sentence)]
    if any(name[0] in theirs and (role(source, name) != "of" or name[0].part == link.token.part) for name in found):
        return False
    if any(shares_verb(source, name, link.token) for name in found):
        return False
    if any(name[-1] in done_to(source, link.token)[-1:] for name in found):
        return bool(done_to(claim, verb)) and not verb.light
    others = [name for name in strangers(match, runs[-1], sentence, ours) if name[0] in theirs]
    others = [name for name in others if role(source, name) == "actor"]
    if not is_passive(source, link.token) and theirs:
        close = theirs[-1].part == link.token.part
        others = [name for name in others if name[-1] is theirs[-1] or (not close and name[0].part < theirs[-1].part)]
    if not others:
        return len(claim.content) <= SHORT and _is_unnamed_doer(match, runs[-1], verb, link)
    return match.anchored(verb, link) or (len(claim.content) <= SHORT and link.fit > 0)


def _is_unnamed_doer(match: Match, name: list[Token], verb: Token, link: Link) -> bool:
    """Whether "students" did it, and the claim's doer is someone whom the source brings in only afterwards."""
    sentence, source = link.sentence, link.sentence.statement
    head = doer(source, link.token)[-1:]
    if not head or head[0].kind != "word" or head[0].part != link.token.part or is_passive(source, link.token):
        return False
    if verb.light or match.claimed(sentence, head[0]) or head[0].tagged("generic"):
        return False
    if name[-1] in sentence.links or match.around(name[-1], sentence):
        return False
    places = set.intersection(*(sentence.text.page.holding(own_keys(token)) for token in name))
    return min(places, default=0) > sentence.at and match.anchored(verb, link)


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
    if neighbour is None or anchor is None or anchor.sentence.statement.text.startswith("|"):
        return None
    modifies = side == 1 and neighbour.kind == "word" and not (neighbour.before or is_verb(match.claim, neighbour))
    if modifies and edge.kind == "name":  # the noun's best placed mention is wherever the name came from
        anchor = next((link for link in match.counterparts(neighbour) if link.sentence is match.chosen[0]), anchor)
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
    if edge.kind == "name" and not modifies and role(match.claim, run) != role(sentence.statement, [other]):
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
    if edge.kind == "word" and is_verb(claim, edge) and (len(rest) < 3 or not is_verb(rival.sentence.statement, other)):
        return False
    whole = held == len(rest) > 0 and all(t in rival.sentence.links for t in claim.part_of(edge) if t in rest)
    whole = whole and len(rest) * 2 >= sum(not t.light and t not in run for t in claim.content)
    if edge.kind == "name":
        like = other.kind == "name" or (other.opens and edge.place == len(run) - 1 and held == len(rest))
        enough = held >= max(2, 0.6 * len(rest)) or whole
        return like and enough and not same_bearer(run, [other], rival.sentence)
    return whole and not (other.kind == "name" and not other.opens)
