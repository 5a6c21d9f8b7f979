"""Each figure is in the source, and belongs there to the same subject and date as in the claim."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from dossier.text.figures import Figure
from dossier.text.words import fold
from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.matching import Link, Match, Sentence
from dossier.verify.quantities import agrees, family
from dossier.verify.rules.segments import dates_in, excludes, figure_of, segment
from dossier.verify.rules.syntax import is_verb, role
from dossier.verify.rules.tables import cell_problem, cell_words
from dossier.verify.statement import Statement, Token

_RELATED = 0.9  # the fit at which a source's figure is taken to be about the same thing
_MOVES = ("start", "end", "difference")


def check_figures(match: Match) -> Iterator[Problem]:
    for token in match.claim.figures:
        links = [link for link in match.counterparts(token) if link.token.figure]
        problems = [_misplaced(match, token, link) for link in links]
        if None in problems:
            match.keep(links[problems.index(None)].sentence)
        elif _in_frame(match, token):
            continue
        elif problems:
            yield from filter(None, problems[:1])
        else:
            yield from _absent(match, token)
    yield from _against_itself(match.claim)


def _in_frame(match: Match, token: Token) -> bool:
    """Whether a title, heading or table header gives the figure, and the sentence has no other in its place."""
    framed = any(match.around(token, sentence) for sentence in match.chosen)
    if any(sentence.row and match.around(token, sentence) for sentence in match.chosen):
        return True
    before = match.claim.beside(token, -1)
    in_name = before is not None and before.kind == "name" and not token.before and not dates_in([token])
    rival = _rival(match, token) if framed and not in_name else None
    return framed and (rival is None or rival.sentence.row is not None or rival.fit < _RELATED)


def _rival(match: Match, token: Token) -> Link | None:
    """The best placed figure of the source that could have been meant, and that the claim does not use."""
    figure = figure_of(token)
    rivals = [
        Link(sentence, other, match.fit(token, sentence, other))
        for sentence in match.pool
        for other in sentence.statement.figures
        if not match.claimed(sentence, other)
        and (
            family(figure_of(other)) == family(figure)
            or figure_of(other).value == figure.value
            or (sentence.row and figure_of(other).kind == figure.kind)
        )
    ]
    return max(rivals, key=lambda link: link.fit + _same_digits(figure, figure_of(link.token)), default=None)


def _same_digits(a: Figure, b: Figure) -> bool:
    return abs(a.value) / a.scale == abs(b.value) / b.scale


def is_article(token: Token) -> bool:
    """Whether it is a bare "one", which is seldom a count."""
    figure = token.figure
    return bool(figure and figure.spelled and figure.kind == "number" and figure.value == 1 and not figure.currency)


def _absent(match: Match, token: Token) -> Iterator[Problem]:
    written, figure = match.claim.words(token), figure_of(token)
    rival = _rival(match, token)
    if is_article(token) and not (rival and figure.unit and rival.fit >= _RELATED):
        return
    if match.counterparts(token):  # "first" for "initially"
        return
    if _date_in_pieces(match, figure):
        return
    if rival and (rival.fit >= _RELATED or _same_digits(figure, figure_of(rival.token))):
        match.keep(rival.sentence)
        yield says_otherwise(cell_words(match, token, rival) if rival.sentence.row else rival.words, written)
    else:
        yield Problem("partial", f"the source does not give {written}")


def _date_in_pieces(match: Match, figure: Figure) -> bool:
    """Whether a day is given without its year, or a month in one place and its year in another."""
    year, month, day = figure.date
    return (
        bool(year and month and not day)
        and _has_year(match, year)
        and any(
            agrees(replace(figure, date=(None, month, None)), figure_of(other)) and not figure_of(other).value
            for sentence in match.pool
            for other in sentence.statement.figures
        )
    )


def _has_year(match: Match, year: int) -> bool:
    key = frozenset({str(year)})
    return any(text.page.holding(key) or str(year) in text.title.text for text in match.texts)


def _misplaced(match: Match, token: Token, link: Link) -> Problem | None:
    figure, stated, written = figure_of(token), figure_of(link.token), match.claim.words(token)
    if link.sentence.row:
        return cell_problem(match, token, link)
    if figure.kind == "date" and figure.date[0] and not stated.value and not _has_year(match, figure.date[0]):
        return Problem("partial", f"the source gives {link.words} without the year {figure.date[0]}")
    if is_article(token):
        return None
    if figure.kind != "date" and len(link.sentence.links) == 1 < len(match.claim.content):
        framed = any(match.around(other, link.sentence) for other in match.claim.content if other is not token)
        if not framed:
            return Problem("partial", f"the source has {written} only in {quoted(link.sentence.statement.text)}")
    return (
        _other_period(match, token, link)
        or _other_move(match, token, link)
        or _other_date(match, token, link)
        or _other_thing(match, token, link)
        or _other_owner(match, token, link)
        or _other_sentence(match, token, link)
    )


def _periods(statement: Statement, token: Token) -> set[str]:
    marks, figure = statement.lexicon.notation, figure_of(token)
    words = (other.form for other in segment(statement, token))
    return {figure.per} if figure.per else {marks.periods[word] for word in words if word in marks.periods}


def _other_period(match: Match, token: Token, link: Link) -> Problem | None:
    figure, source = figure_of(token), link.sentence.statement
    if figure.kind != "number":
        return None
    ours, theirs = _periods(match.claim, token), _periods(source, link.token)
    if ours and theirs and ours.isdisjoint(theirs):
        return says_otherwise(f"{link.words} (by the {min(theirs)})", f"it is by the {min(ours)}")
    if figure.per and not theirs:
        marks = source.lexicon.notation
        said = fold(" ".join(statement.text for statement in (source, *link.sentence.frame)))
        if not any(name in said for name, unit in (marks.units | marks.periods).items() if unit == figure.per):
            return Problem("partial", f"the source gives {link.words} with no period; the claim says per {figure.per}")
    return None


def _move(token: Token) -> str | None:
    return next((move for move in _MOVES if token.before and token.before[-1].tagged(move)), None)


def _other_move(match: Match, token: Token, link: Link) -> Problem | None:
    """To fall by 6% is not to fall to 6%, nor from it."""
    ours, theirs = _move(token), _move(link.token)
    if figure_of(token).kind != "number" or not (ours and theirs) or ours == theirs:
        return None
    source = link.sentence.statement
    return says_otherwise(source.words(link.token.before[-1], link.token), match.claim.words(token.before[-1], token))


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


def _other_date(match: Match, token: Token, link: Link) -> Problem | None:
    if figure_of(token).kind != "number":
        return None
    source = link.sentence.statement
    ours, theirs = dates_in(segment(match.claim, token)), dates_in(segment(source, link.token))
    if any(date.clause == link.token.clause for date in theirs):
        theirs = [date for date in theirs if date.clause <= link.token.clause]
    if ours and not theirs and (rival := _dated_rival(match, ours[0], link)):
        return _belongs_elsewhere(match, token, link, rival)
    if not (ours and theirs) or any(match.claimed(link.sentence, date) for date in theirs):
        return None
    if not any(figure_of(date).value for date in ours) or not any(figure_of(date).value for date in theirs):
        return None
    return Problem(
        "conflict",
        f"the source gives {link.words} for {source.words(theirs[0])}; "
        f"the claim gives it for {match.claim.words(ours[0])}",
    )


def _shared(match: Match, token: Token, sentence: Sentence, words: list[Token]) -> set[Token]:
    """The words that go with the claim's figure and that are among a sentence's `words`."""
    ours = (t for t in segment(match.claim, token) if t is not token and not t.light)
    return {t for t in ours if any(other in words for other in sentence.links.get(t, ()))}


def _belongs_elsewhere(match: Match, token: Token, link: Link, rival: Link) -> Problem:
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


def _other_thing(match: Match, token: Token, link: Link) -> Problem | None:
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


def _other_owner(match: Match, token: Token, link: Link) -> Problem | None:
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
    ours = {word for word in _shared(match, token, sentence, own) if not (word.figure and word.figure.spelled)}
    unused = [word for word in own if not match.claimed(sentence, word) and not word.figure]
    roles = {role(source, name) for name in source.names() if all(word in unused for word in name)} - {"owner"}
    for other in kin:
        if other is link.token or other in sentence.links[token] or is_article(other):
            continue
        words = segment(source, other)
        theirs = {word for word in _shared(match, token, sentence, words) if not word.figure}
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
        if wrong_name or parallel or event or (own and not ours and not (_move(link.token) and len(own) < 2)):
            return _belongs_elsewhere(match, token, link, Link(sentence, other, 0))
    return None


def _out_of_order(match: Match, token: Token, link: Link, kin: list[Token]) -> Problem | None:
    """With "respectively", the last figure goes with the last of the things listed."""
    sentence, source = link.sentence, link.sentence.statement
    for word in source.content:
        first = source.content[word.place - 1]
        if word in kin or not word.place or not any(t.tagged("joins") for t in word.before):
            continue
        has_first, has_last = (bool(_shared(match, token, sentence, [item])) for item in (first, word))
        if has_first != has_last and (link.token is kin[-1]) != has_last and link.token in kin[-2:]:
            return _belongs_elsewhere(match, token, link, Link(sentence, kin[-1 if has_last else -2], 0))
    return None


def _other_sentence(match: Match, token: Token, link: Link) -> Problem | None:
    """Another sentence says what the claim says, with a different figure."""
    rival = _rival(match, token)
    if rival is None or rival.sentence is link.sentence or rival.sentence.row or rival.fit < _RELATED:
        return None
    if family(figure_of(rival.token)) != family(figure_of(token)) or token in rival.sentence.links:
        return None
    if not excludes(figure_of(rival.token), figure_of(token)) or not match.anchored(token, rival):
        return None
    if link.is_dateline or match.share(token, link.sentence) >= match.share(token, rival.sentence):
        return None
    ours = _shared(match, token, link.sentence, link.sentence.statement.content)
    theirs = _shared(match, token, rival.sentence, segment(rival.sentence.statement, rival.token))
    extra = {word for word in theirs - ours if not match.around(word, link.sentence)}
    everything = {t for t in segment(match.claim, token) if t is not token and not t.light}
    if (len(extra) >= len(ours - theirs) + 2 and rival.fit > link.fit) or (
        theirs == everything and theirs - ours and rival.fit > 1.5 * link.fit
    ):
        return _belongs_elsewhere(match, token, link, rival)
    return None


def _against_itself(claim: Statement) -> Iterator[Problem]:
    for first in claim.figures:
        last = next((t for t in claim.figures if _move(t) == "end" and t.clause == first.clause), None)
        if _move(first) != "start" or last is None or figure_of(first).kind != "number":
            continue
        if family(figure_of(first)) != family(figure_of(last)) or figure_of(first).unit != figure_of(last).unit:
            continue
        change = figure_of(last).value - figure_of(first).value
        words = [t for t in claim.part_of(first) if t.kind == "word" and t.entry.direction]
        if len(words) == 1 and change * words[0].entry.direction < 0:
            went = "a rise" if change > 0 else "a fall"
            span = f"from {claim.words(first)} to {claim.words(last)}"
            yield Problem("conflict", f"{span} is {went}; the claim says {quoted(claim.words(words[0]))}")
