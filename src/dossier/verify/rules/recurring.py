"""A filing gives one figure in several places. The most exact of them decides what it is."""

from dossier.verify.findings import Problem
from dossier.verify.located import Link, Sentence
from dossier.verify.matching import Match
from dossier.verify.quantities import agrees
from dossier.verify.readings import heading_of, table_readings
from dossier.verify.rules.segments import dates_in, figure_of
from dossier.verify.rules.tables import (
    column_at,
    held_by,
    likely_rows,
    other_column,
    other_row,
    row_fit,
    row_label,
    said_of,
)
from dossier.verify.statement import Token

_TELLING = 3  # words, from which a label names one thing only


def overruled(match: Match, token: Token, link: Link) -> Problem | None:
    """A table's objection to a figure that a vaguer passage seems to support."""
    if not link.sentence.text.page.rows or figure_of(token).kind != "number" or figure_of(token).unit:
        return None
    return _by_dated_cell(match, token, link) if link.sentence.row else _by_exact_row(match, token, link)


def _is_dated(cell: Link) -> bool:
    page, at = cell.sentence.text.page, cell.sentence.at
    section = page.rows[at].section
    labels = row_label(page, at) + ([] if section is None else row_label(page, section))
    return bool(dates_in([*heading_of(page, at, column_at(cell)), *labels]))


def _by_dated_cell(match: Match, token: Token, link: Link) -> Problem | None:
    if not dates_in(said_of(match, token)) or _is_dated(link):
        return None
    cells = [other for other in match.counterparts(token) if other.sentence.row and other.token.figure]
    cells = [cell for cell in cells if _is_dated(cell) and not other_row(match, token, cell)]
    problems = [other_column(match, token, cell, column_at(cell)) for cell in cells]
    return problems[0] if problems and all(problems) else None


def _by_exact_row(match: Match, token: Token, link: Link) -> Problem | None:
    """The claim has a row's whole label, the prose has less of it, and the figure is in another row."""
    text, words = link.sentence.text, said_of(match, token)
    prose = held_by(words, link.sentence.statement.content)
    rows = likely_rows(words, text.page, next(iter(text.page.rows)))
    fits = (row_fit(words, text.page, at) for at in rows)
    if not any(share == 1 and len(held) >= _TELLING and held - prose for held, share in fits):
        return None
    problems = [
        other_row(match, token, Link(Sentence(text, at), cell, 0))
        for at in rows
        for cell, figures in table_readings(text.page, at).items()
        if any(agrees(figure_of(token), figure) for figure in figures)
    ]
    return problems[0] if problems and all(problem and problem.verdict == "conflict" for problem in problems) else None
