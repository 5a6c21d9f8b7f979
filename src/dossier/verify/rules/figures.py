"""Each figure is in the source, and belongs there to the same subject and date as in the claim."""

from collections.abc import Iterator
from dataclasses import replace

from dossier.text.figures import Figure
from dossier.text.words import fold
from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Link
from dossier.verify.matching import Match
from dossier.verify.quantities import agrees, family
from dossier.verify.rules.dates import other_end, other_event
from dossier.verify.rules.owners import belongs_elsewhere, move_of, other_date, other_owner, other_thing, shared_words
from dossier.verify.rules.recurring import overruled
from dossier.verify.rules.segments import dates_in, excludes, figure_of, is_article, segment
from dossier.verify.rules.tables import cell_problem, cell_words
from dossier.verify.statement import Statement, Token

_MENTIONS = 12  # of one figure, that are tried
_RELATED = 0.9  # the fit at which a source's figure is taken to be about the same thing


def check_figures(match: Match) -> Iterator[Problem]:
    for token in match.claim.figures:
        yield from _check_figure(match, token)
    yield from _against_itself(match.claim)


def _check_figure(match: Match, token: Token) -> Iterator[Problem]:
    """One mention in the right place is enough. Failing that, the best placed one gives the reason."""
    problems: list[Problem] = []
    for link in [link for link in match.counterparts(token) if link.token.figure][:_MENTIONS]:
        if (problem := _misplaced(match, token, link)) is None:
            match.keep(link.sentence)
            yield from filter(None, [overruled(match, token, link)])
            return
        problems.append(problem)
    if not _in_frame(match, token):
        yield from problems[:1] or _absent(match, token)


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
        year is not None
        and bool(month and not day)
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
        or other_end(match, token, link)
        or other_event(match, token, link)
        or other_date(match, token, link)
        or other_thing(match, token, link)
        or other_owner(match, token, link)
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


def _other_move(match: Match, token: Token, link: Link) -> Problem | None:
    """To fall by 6% is not to fall to 6%, nor from it."""
    ours, theirs = move_of(token), move_of(link.token)
    if figure_of(token).kind != "number" or not (ours and theirs) or ours == theirs:
        return None
    source = link.sentence.statement
    return says_otherwise(source.words(link.token.before[-1], link.token), match.claim.words(token.before[-1], token))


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
    ours = shared_words(match, token, link.sentence, link.sentence.statement.content)
    theirs = shared_words(match, token, rival.sentence, segment(rival.sentence.statement, rival.token))
    extra = {word for word in theirs - ours if not match.around(word, link.sentence)}
    everything = {t for t in segment(match.claim, token) if t is not token and not t.light}
    if (len(extra) >= len(ours - theirs) + 2 and rival.fit > link.fit) or (
        theirs == everything and theirs - ours and rival.fit > 1.5 * link.fit
    ):
        return belongs_elsewhere(match, token, link, rival)
    return None


def _against_itself(claim: Statement) -> Iterator[Problem]:
    for first in claim.figures:
        last = next((t for t in claim.figures if move_of(t) == "end" and t.clause == first.clause), None)
        if move_of(first) != "start" or last is None or figure_of(first).kind != "number":
            continue
        if family(figure_of(first)) != family(figure_of(last)) or figure_of(first).unit != figure_of(last).unit:
            continue
        change = figure_of(last).value - figure_of(first).value
        words = [t for t in claim.part_of(first) if t.kind == "word" and t.entry.direction]
        if len(words) == 1 and change * words[0].entry.direction < 0:
            went = "a rise" if change > 0 else "a fall"
            span = f"from {claim.words(first)} to {claim.words(last)}"
            yield Problem("conflict", f"{span} is {went}; the claim says {quoted(claim.words(words[0]))}")
