"""Where a sentence has several figures, each belongs to its own subject, noun and date."""

from itertools import takewhile

from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Link, Sentence
from dossier.verify.matching import Match
from dossier.verify.quantities import family
from dossier.verify.rules.segments import dates_in, excludes, figure_of, is_article, segment
from dossier.verify.rules.syntax import is_verb, role
from dossier.verify.statement import Statement, Token

_BESIDE = 2
_MOVES = ("start", "end", "difference")


def move_of(token: Token) -> str | None:
    return next((move for move in _MOVES if token.before and token.before[-1].tagged(move)), None)


def _dated_rival(match: Match, date: Token, link: Link) -> Link | None:
    """In "$6, compared with $4 in 2022", the year is the second figure's alone."""
    source, stated = link.sentence.statement, link.token
    for other in source.figures:
        compared = other.place > stated.place and family(figure_of(other)) == family(figure_of(stated))
        between = (word for token in source.content[stated.place + 1 : other.place + 1] for word in token.before)
        if compared and not match.claimed(link.sentence, other) and other.part != stated.part:
            words = [*between, *source.content[stated.place + 1 : other.place]]
            dated = any(found.place == other.place + 1 for found in link.sentence.links.get(date, ()))
            if dated and any(word.tagged("contrasts") for word in words):
                return Link(link.sentence, other, 0)
    return None


def other_date(match: Match, token: Token, link: Link) -> Problem | None:
    if figure_of(token).kind != "number":
        return None
    source = link.sentence.statement
    ours, theirs = dates_in(segment(match.claim, token)), dates_in(segment(source, link.token))
    if any(date.clause == link.token.clause for date in theirs):
        theirs = [date for date in theirs if date.clause <= link.token.clause]
    if ours and not theirs and (rival := _dated_rival(match, ours[0], link)):
        return belongs_elsewhere(match, token, link, rival)
    if not (ours and theirs) or any(match.claimed(link.sentence, date) for date in theirs):
        return None
    if not any(figure_of(date).value for date in ours) or not any(figure_of(date).value for date in theirs):
        return None
    return Problem(
        "conflict",
        f"the source gives {link.words} for {source.words(theirs[0])}; "
        f"the claim gives it for {match.claim.words(ours[0])}",
    )


def shared_words(match: Match, token: Token, sentence: Sentence, words: list[Token]) -> set[Token]:
    """The words that go with the claim's figure and that are among a sentence's `words`."""
    ours = (t for t in segment(match.claim, token) if t is not token and not t.light)
    return {t for t in ours if any(other in words for other in sentence.links.get(t, ()))}


def belongs_elsewhere(match: Match, token: Token, link: Link, rival: Link) -> Problem:
    match.keep(rival.sentence)
    place = quoted(link.sentence.statement.phrase(link.token))
    return Problem(
        "conflict",
        f"the source says {rival.words}; the claim says {match.claim.words(token)}, which the source has in {place}",
    )


def _counted(statement: Statement, token: Token) -> list[Token]:
    """The noun phrase straight after a figure."""
    following = statement.content[token.place + 1 : token.place + 4]
    return list(takewhile(lambda t: t.part == token.part and not t.before and not t.figure, following))


def other_thing(match: Match, token: Token, link: Link) -> Problem | None:
    """9,400 people are not 9,400 engineers, where the source speaks of engineers elsewhere."""
    source, figure = link.sentence.statement, figure_of(token)
    ours, theirs = _counted(match.claim, token), _counted(source, link.token)
    if figure.kind != "number" or family(figure) != "count" or not (ours and theirs) or source.lexicon.verb_last:
        return None
    noun = next((word for word in ours if word.form.endswith("s") or word.form in source.lexicon.rules.irregular), None)
    if noun is None or noun.light or not match.counterparts(noun):
        return None
    if noun.tagged("generic") and noun.form not in source.lexicon.rules.irregular:
        return None
    if any(match.claimed(link.sentence, word) or word.tagged("more") for word in theirs) or is_verb(match.claim, noun):
        return None
    if any(other.part == link.token.part for other in link.sentence.links.get(noun, ())):
        return None
    return says_otherwise(quoted(source.words(link.token, theirs[-1])), quoted(match.claim.words(token, noun)))


def other_owner(match: Match, token: Token, link: Link) -> Problem | None:
    """In "Europe had 23% and Asia 31%", each figure has words of its own."""
    sentence, source = link.sentence, link.sentence.statement
    kin = [other for other in source.figures if family(figure_of(other)) == family(figure_of(link.token))]
    ours_next, their_next = _counted(match.claim, token)[:1], _counted(source, link.token)[:1]
    if len(kin) < 2 or (
        dates_in([token]) and ours_next and their_next == sentence.links.get(ours_next[0], [])[:1] != []
    ):
        return None  # in "the 2016 Olympics", the year is bound by its noun
    if any(word.tagged("in_order") for word in source.tokens):
        return _out_of_order(match, token, link, kin)
    own = [word for word in segment(source, link.token) if word not in kin and not word.light]
    ours = {word for word in shared_words(match, token, sentence, own) if not (word.figure and word.figure.spelled)}
    unused = [word for word in own if not match.claimed(sentence, word) and not word.figure]
    roles = {role(source, name) for name in source.names() if all(word in unused for word in name)} - {"owner"}
    for other in kin:
        if other is link.token or other in sentence.links[token] or is_article(other):
            continue
        words = segment(source, other)
        theirs = {word for word in shared_words(match, token, sentence, words) if not word.figure}
        if not theirs - ours or not excludes(figure_of(other), figure_of(token)):
            continue
        borrowed = {found for word in theirs - ours for found in sentence.links[word] if found in words}
        wrong_name = any(role(source, name) in roles for name in source.names() if name[-1] in borrowed)
        wrong_name = wrong_name and not any(word.kind == "name" and word.place for word in ours - theirs)
        # "Revenue rose 12% while costs rose 5%": nothing that is particular to its own clause is in the claim.
        leading = [word for word in unused if word.place < link.token.place and word.clause == link.token.clause]
        subject = [word for word in leading if word.kind == "word" and not is_verb(source, word)]
        verb = any(is_verb(source, word) and match.claimed(sentence, word) for word in own)
        parallel = subject and verb and other.clause != link.token.clause and ours <= theirs
        # "Founded in 1990 and sold in 1995": each date has a verb of its own.
        event = dates_in([token]) and not verb and any(is_verb(source, word) for word in leading)
        event = event and any(is_verb(source, word) for word in borrowed)
        if (
            wrong_name
            or (ours < theirs and other.part != link.token.part and _is_narrowed(match, link, ours, borrowed))
            or parallel
            or event
            or _next_to(match, token, link, other)
            or (own and not ours and not (move_of(link.token) and len(own) < 2))
        ):
            return belongs_elsewhere(match, token, link, Link(sentence, other, 0))
    return None


def _is_narrowed(match: Match, link: Link, shared: set[Token], borrowed: set[Token]) -> bool:
    """In "the permanent population is 6,783, but the population jumps to 50,000", the adjective is the first's."""
    sentence, source = link.sentence, link.sentence.statement
    if len(match.claim.figures) > 1:
        return False
    if any(is_verb(source, word) and match.claimed(sentence, word) for word in segment(source, link.token)):
        return False
    nouns = {found for word in shared for found in sentence.links[word] if not is_verb(source, found)}
    adjectives = (t for t in borrowed if t.kind == "word" and not (is_verb(source, t) or t.form.endswith("'s")))
    return any(noun and noun in nouns and not noun.before for noun in (source.beside(t, 1) for t in adjectives))


def _next_to(match: Match, token: Token, link: Link, other: Token) -> bool:
    """Whether the word beside the claim's figure is beside another in the source, whose own has a different one."""
    sentence, source = link.sentence, link.sentence.statement

    def near(statement: Statement, figure: Token, side: int) -> list[Token]:
        words = [t for t in segment(statement, figure) if 0 < (t.place - figure.place) * side <= _BESIDE]
        return [word for word in words if word.part == figure.part and not (word.light or word.figure)]

    for side in (-1, 1):
        own, theirs = near(source, link.token, side), near(source, other, side)
        found = [set(sentence.links.get(word, ())) for word in near(match.claim, token, side)]
        taken = any(each & set(theirs) and not each & set(segment(source, link.token)) for each in found)
        unused = [word for word in own if not match.claimed(sentence, word)]
        lead = side == -1 and len(unused) < len(own)
        if taken and not lead and any(not (is_verb(source, word) or word.entry.direction) for word in unused):
            return not (side == -1 and move_of(link.token))
    return False


def _out_of_order(match: Match, token: Token, link: Link, kin: list[Token]) -> Problem | None:
    """With "respectively", the last figure goes with the last of the things listed."""
    sentence, source = link.sentence, link.sentence.statement
    for word in source.content:
        first = source.content[word.place - 1]
        if word in kin or not word.place or not any(t.tagged("joins") for t in word.before):
            continue
        has_first, has_last = (bool(shared_words(match, token, sentence, [item])) for item in (first, word))
        if has_first != has_last and (link.token is kin[-1]) != has_last and link.token in kin[-2:]:
            return belongs_elsewhere(match, token, link, Link(sentence, kin[-1 if has_last else -2], 0))
    return None
