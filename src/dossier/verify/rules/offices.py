"""What someone or something is: "the director is Ada Kern", "the second largest", "the deputy mayor"."""

from collections.abc import Iterator

from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Link
from dossier.verify.matching import Match
from dossier.verify.rules.binding import SHORT, mentions, strangers
from dossier.verify.rules.syntax import Run, doer, is_passive, is_verb, phrase_start, role
from dossier.verify.statement import Statement, Token


def _follows_being(statement: Statement, token: Token) -> bool:
    return any(word.tagged("being") for word in phrase_start(statement, token).before)


def _equation(claim: Statement) -> tuple[Run, Token] | None:
    """The name and the noun of "the director of it is Ada Kern", or of "Ada Kern is its director"."""
    names = [run for run in claim.names() if role(claim, run) == "actor"]
    if not names or len(claim.content) > SHORT + 2:
        return None
    if (called := claim.beside(names[-1][0], -1)) and called.tagged("naming") and not names[-1][0].preposition:
        return names[-1], called
    if names[-1][-1] is claim.content[-1] and _follows_being(claim, names[-1][0]):
        name, start = names[-1], claim.content[0]
    elif names[0][0].place == 0 and (after := claim.beside(names[0][-1], 1)) and _follows_being(claim, after):
        name, start = names[0], after
    else:
        return None
    phrase = [t for t in claim.content if phrase_start(claim, t) is start and t.kind == "word" and not t.light]
    return (name, phrase[-1]) if phrase and not is_verb(claim, phrase[-1]) else None


def _holders(link: Link) -> Run:
    """The names that stand straight after a noun, or that do what its verb says."""
    source = link.sentence.statement
    if is_verb(source, link.token) and not link.token.tagged("naming"):
        return doer(source, link.token) if is_passive(source, link.token) else []
    found: Run = []
    for token in source.content[link.token.place + 1 :]:
        plain = all(word.tagged("being") or (found and word.tagged("joins")) for word in token.before)
        if token.kind != "name" or not plain:
            break
        found.append(token)
    return found


def check_offices(match: Match) -> Iterator[Problem]:
    claim = match.claim
    if claim.lexicon.verb_last or claim.lexicon.notation.unspaced:
        return
    yield from _qualifier_dropped(match)
    if (equation := _equation(claim)) is None:
        return
    name, noun = equation
    rivals: list[tuple[Link, Run]] = []
    for link in match.counterparts(noun):
        if noun.tagged("naming") and not (link.token.tagged("naming") and match.share(noun, link.sentence) > 0.5):
            continue
        holders, source = _holders(link), link.sentence.statement
        ours = mentions(match, name, link.sentence)
        before = any(0 < link.token.place - run[-1].place <= 4 for run in ours)
        if before or any(run[0] in holders for run in ours):
            return
        others = (run for run in strangers(match, name, link.sentence) if run[0] in holders[:3])
        rivals += ((link, run) for run in others if role(source, run) != "owner" and not link.sentence.row)
    for link, run in rivals[:1]:
        said = quoted(link.sentence.statement.words(link.token, run[-1]))
        yield says_otherwise(said, quoted(claim.words(name[0], name[-1])))


def _limit(link: Link) -> Token | None:
    """The word before the source's own that takes something away from it."""
    source, token = link.sentence.statement, link.token
    before = source.beside(token, -1)
    if before is None or before.part != token.part or (not before.figure and token.before):
        return None
    if before.figure is None:
        return before if before.tagged("limiting") else None
    if not source.lexicon.superlative.search(token.form):
        return None
    one_of = before.form == "one" and any(word.form == "of" for word in token.before)
    return before if one_of or (before.figure.kind == "ordinal" and before.figure.value > 1) else None


def _qualifier_dropped(match: Match) -> Iterator[Problem]:
    claim = match.claim
    for token in claim.content:
        links = match.counterparts(token)
        limit = _limit(links[0]) if links and links[0].token.form == token.form else None
        if limit is None or match.claimed(links[0].sentence, limit) or not all(map(_limit, links)):
            continue
        among = any(word.form in ("among", "amongst", "of") for word in token.before)
        if not among and match.anchored(token, links[0]):
            source = links[0].sentence.statement
            yield says_otherwise(quoted(source.words(limit, links[0].token)), quoted(claim.words(token)))
