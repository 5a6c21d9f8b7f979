"""Negation, direction and caution are as the source has them."""

from collections.abc import Iterator

from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Link, Sentence
from dossier.verify.matching import Match
from dossier.verify.rules.binding import SHORT
from dossier.verify.statement import Statement, Token

_SAME_PLACE = 0.9  # the fit at which two words are taken to be about the same thing
_AS_GOOD = 0.85  # a second mention this well placed may be the one that the claim rests on


def _negative(statement: Statement, token: Token, *, loosely: bool) -> bool:
    """Whether a token stands in a negated part. Loosely, words such as "lack" and "unsafe" count too."""
    if token.negation:
        return True
    lexicon = statement.lexicon
    for word in statement.clause_of(token):
        reaches = word.part == token.part or (word.start < token.start and word.part >= token.part - 2)
        if word.negates and reaches:
            return True
        if loosely and reaches and (word.tagged("negative") or word.tagged("denial")):
            return True
        if loosely and word.figure and not word.figure.value and word.figure.kind == "number":
            return True
    return loosely and any(token.form.startswith(prefix + "-") for prefix in lexicon.negative_prefixes)


def _prefixed(word: Token, other: Token, statement: Statement) -> bool:
    """Whether `word` is `other` with a prefix such as "un"."""
    prefixes = statement.lexicon.negative_prefixes
    return len(other.form) > 3 and any(word.form == prefix + other.form for prefix in prefixes)


def _opposed(token: Token, other: Token, statement: Statement) -> bool:
    if not token.entry.against.isdisjoint(other.entry.keys):
        return token.entry.stem != other.entry.stem
    return token.form[-4:] == other.form[-4:] and (
        _prefixed(token, other, statement) or _prefixed(other, token, statement)
    )


def _rivals(match: Match, token: Token) -> list[Link]:
    return [
        Link(sentence, other, match.fit(token, sentence, other))
        for sentence in match.pool
        if token.form[-4:] in sentence.statement.text or not token.entry.against.isdisjoint(sentence.keys)
        for other in sentence.statement.tokens
        if _opposed(token, other, match.claim)
        and (other.kind != "function" or token.kind == "function" or _before_figure(other, sentence))
        and not match.claimed(sentence, other)
    ]


def _before_figure(word: Token, sentence: Sentence) -> bool:
    following = sentence.statement.content[word.place : word.place + 1]
    return bool(following and (following[0].figure or following[0].place == 0))


def _own_fit(match: Match, token: Token) -> float:
    if token.kind != "function":
        return max((link.fit for link in match.counterparts(token)), default=0.0)
    mates = ((s, t) for s in match.pool for t in s.statement.tokens if not t.entry.keys.isdisjoint(token.entry.keys))
    return max((match.fit(token, *mate) for mate in mates), default=0.0)


def _turned_around(match: Match, token: Token, rival: Link) -> bool:
    """ "A is larger than B" is "B is smaller than A", and "A sold it to B" is "B bought it from A"."""
    before = [t for t in rival.sentence.links if t.place < token.place and t.kind == "name"]
    after = [t for t in rival.sentence.links if t.place >= token.place and t.kind == "name" and t is not token]
    places = {t: rival.sentence.links[t][0].place - rival.token.place for t in before + after}
    return bool(before and after) and places[before[-1]] >= 0 > places[after[-1]]


def check_opposites(match: Match) -> Iterator[Problem]:
    claim = match.claim
    for token in claim.tokens:
        if token.figure or (token.kind == "function" and not token.tagged("clauses")):
            continue
        if not token.entry.against and token in match.found:
            continue
        rival = max(_rivals(match, token), key=lambda link: link.fit, default=None)
        if rival is None or rival.fit < _SAME_PLACE or (rival.sentence.row and token in rival.sentence.links):
            continue
        if _own_fit(match, token) >= rival.fit * _AS_GOOD or not match.anchored(token, rival):
            continue
        source = rival.sentence.statement
        if any(word.tagged("excepting") for word in source.clause_of(rival.token)):
            continue  # "all but one were in favour"
        if token.kind == "word" and rival.token.light and not token.light:
            continue
        if bool(token.negation) != bool(rival.token.negation) or _turned_around(match, token, rival):
            match.found.add(token)
            match.restated.update(claim.part_of(token))
        else:
            yield says_otherwise(quoted(source.phrase(rival.token, 2)), quoted(claim.phrase(token, 2)))


def _candidates(match: Match, token: Token) -> list[Link]:
    links = match.counterparts(token)
    if match.is_tabled(token):
        return [link for link in links if link.sentence.row][:1]
    return [link for link in links if link.fit >= links[0].fit * _AS_GOOD and not link.sentence.row] or links[:1]


def _is_negated(match: Match, links: list[Link]) -> bool:
    """Whether the source negates each mention, and the claim has the word that the negation is about."""

    def at_heart(link: Link) -> bool:
        head = next(t for t in link.sentence.statement.content if t.negation is link.token.negation)
        return (
            link.token in (head, link.token.negation)
            or head.light
            or link.fit >= 2 * _SAME_PLACE
            or match.claimed(link.sentence, head)
        )

    return all(link.token.negation and at_heart(link) for link in links) and (
        links[0].fit > 0 or len(match.claim.content) < 3
    )


def _is_aim(link: Link) -> bool:
    """ "A bid to identify him" does not say that he was identified."""
    source, token = link.sentence.statement, link.token
    before = source.beside(token, -1)
    words = token.before or (before.before if before and before.light else ())
    return token.kind == "word" and not source.lexicon.is_past(token.form) and [word.form for word in words] == ["to"]


def check_negation(match: Match) -> Iterator[Problem]:
    claim = match.claim
    for token in claim.content:
        links = _candidates(match, token)
        if not links or token in match.restated or not match.anchored(token, links[0]):
            continue
        link, source = links[0], links[0].sentence.statement
        if link.token.entry.stem != token.entry.stem and token.light and len(claim.content) > 3:
            continue
        if token.negation:
            if _is_aim(link) or any(t.entry.stem == token.entry.stem and not t.negation for t in claim.content):
                continue
            if not any(_negative(each.sentence.statement, each.token, loosely=True) for each in links):
                yield says_otherwise(quoted(source.phrase(link.token)), quoted(claim.phrase(token)))
                return
        elif _is_negated(match, links) and not _negative(claim, token, loosely=True):
            yield says_otherwise(quoted(source.phrase(link.token, 5)), quoted(claim.phrase(token)))
            return
    for mark in claim.tokens:
        if mark.negates and mark not in match.restated and not any(_has_negation(s) for s in match.chosen):
            yield Problem("partial", f"the source has no negation; the claim says {quoted(claim.phrase(mark))}", True)
            return


def _has_negation(sentence: Sentence) -> bool:
    return any(t.negates or t.tagged("negative") or t.tagged("denial") for t in sentence.statement.tokens)


def _cautious(claim: Statement, token: Token, hedge: Token) -> bool:
    words = [word for word in claim.tokens if word.clause == token.clause or word.start < token.start]
    if token.kind == "word" and any(word.tagged("end") for word in token.before) and hedge.entry.role == "forecast":
        return True  # "chosen to compete" does not say that they did
    if hedge.tagged("asserting") and any(word.tagged("reporting") or word.tagged("asserting") for word in claim.tokens):
        return True
    if any(word.tagged("supposing") or word.form == hedge.form for word in claim.tokens):
        return True
    if hedge.entry.role == "future":
        return any(word.hedges or word.tagged("cautious") for word in words) or not claim.lexicon.is_past(token.form)
    return any((word.hedges and word.entry.role != "future") or word.tagged("cautious") for word in words)


def _only_there(token: Token, link: Link) -> bool:
    """A forecast amount is no fact, however the rest of the claim is worded."""
    return bool(token.figure and token.figure.kind == "number" and not token.figure.spelled and link.fit > 0)


def check_hedges(match: Match) -> Iterator[Problem]:
    claim = match.claim
    for token in claim.content:
        links = _candidates(match, token)
        hedge = links[0].token.hedge if links else None
        if hedge is None or not all(link.token.hedge for link in links) or _cautious(claim, token, hedge):
            continue
        if token.kind != "word" and not token.figure and len(claim.content) > SHORT:
            continue
        if match.anchored(token, links[0]) or _only_there(token, links[0]):
            source = links[0].sentence.statement
            kind = "a forecast" if hedge.entry.role in ("forecast", "future") else "a possibility"
            kind = "someone's view" if hedge.tagged("asserting") else kind
            yield Problem(
                "conflict", f"the source gives {kind}, {quoted(source.phrase(hedge))}; the claim states a fact"
            )
            return
