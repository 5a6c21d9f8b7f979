"""A date is that of the event which the claim names, and one end of a period is not the other end or the whole."""

from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Link
from dossier.verify.matching import Match
from dossier.verify.rules.binding import SHORT
from dossier.verify.rules.segments import dates_in, excludes, figure_of, is_range, segment
from dossier.verify.rules.syntax import is_verb
from dossier.verify.statement import Statement, Token


def _period(source: Statement, date: Token) -> tuple[Token, Token] | None:
    for first, last in ((source.beside(date, -1), date), (date, source.beside(date, 1))):
        if first and last and len(dates_in([first, last])) == 2 and is_range(source, first, last):
            listed = any(word.tagged("joins") for word in last.before) and "between" not in first.preposition
            return None if listed else (first, last)
    return None


def other_event(match: Match, token: Token, link: Link) -> Problem | None:
    """The source dates the claim's verb otherwise, and has the claim's date only in a sentence without that verb."""
    claim, verb = match.claim, match.claim.beside(token, -1)
    if not dates_in([token]) or verb is None or verb.light or len(claim.content) > SHORT or link.is_dateline:
        return None
    if verb in link.sentence.links or not is_verb(claim, verb):
        return None
    for home in match.counterparts(verb):
        source = home.sentence.statement
        date = source.beside(home.token, 1)
        if date is None or not dates_in([date]) or not excludes(figure_of(date), figure_of(token)):
            continue
        subject = [word for word in claim.content[: verb.place] if not word.light]
        same = all(word in home.sentence.links or match.around(word, home.sentence) for word in subject)
        if same and home.token.form == verb.form and not match.claimed(home.sentence, date):
            match.keep(home.sentence)
            return says_otherwise(quoted(source.words(home.token, date)), quoted(claim.words(verb, token)))
    return None


def other_end(match: Match, token: Token, link: Link) -> Problem | None:
    claim, source = match.claim, link.sentence.statement
    period = _period(source, link.token)
    if period is None or all(match.claimed(link.sentence, date) for date in period):
        return None
    words = [word for word in segment(claim, token) if word.part == token.part and word.place < token.place]
    verb = next((word for word in reversed(words) if is_verb(claim, word)), None)
    if verb is None or not any(word.form in ("in", "on") for word in token.before):
        return None
    stated = source.words(*period)
    if verb.tagged("ending" if link.token is period[0] else "beginning") and verb not in link.sentence.links:
        return says_otherwise(stated, quoted(claim.words(verb, token)))
    lasted = any(found.clause == link.token.clause for found in link.sentence.links.get(verb, ()))
    if lasted and "between" in period[0].preposition and verb.entry.tags.isdisjoint(("beginning", "ending")):
        return Problem("partial", f"the source says between {stated}; the claim gives only {claim.words(token)}")
    return None
