"""What the figures of a table's row stand for: their column's heading, and the table's scale, currency and unit."""

from bisect import bisect_right
from dataclasses import replace
from functools import lru_cache

from dossier.text.figures import Figure
from dossier.text.words import fold
from dossier.verify.page import Page, cells
from dossier.verify.quantities import RATIOS
from dossier.verify.statement import Token


@lru_cache(maxsize=64)
def _cell_ends(line: str) -> list[int]:
    return [end for _, end in cells(line)]


def column_of(line: str, token: Token) -> int:
    return bisect_right(_cell_ends(line), token.start)


@lru_cache(maxsize=4096)
def heading_of(page: Page, at: int, column: int) -> list[Token]:
    """The tokens of a column's heading. An empty cell of an upper tier continues the one to its left."""
    tokens: list[Token] = []
    header = page.rows[at].header
    for line in header:
        statement = page.statement(line)
        spans = cells(statement.text)[: column + 1]
        if len(spans) <= column:
            continue
        while line != header[-1] and len(spans) > 2 and not statement.text[slice(*spans[-1])].strip():
            spans.pop()
        tokens += (token for token in statement.content if spans[-1][0] <= token.start < spans[-1][1])
    return tokens


@lru_cache(maxsize=512)
def table_readings(page: Page, at: int) -> dict[Token, list[Figure]]:
    """Each figure of a row as it may be read: in the table's stated scale, currency and unit."""
    row, statement, marks = page.rows[at], page.statement(at), page.lexicon.notation
    line, spans = fold(statement.text), cells(statement.text)
    label = line[slice(*spans[0])].strip() if spans else ""
    section = "" if row.section is None else fold(page.sentence(row.section))
    headers = [[fold(text[slice(*span)]).strip() for span in cells(text)] for text in map(page.sentence, row.header)]
    readings: dict[Token, list[Figure]] = {}
    for token in statement.figures:
        figure, column = token.figure, column_of(statement.text, token)
        assert figure is not None
        readings[token] = [figure]
        if figure.kind != "number" or column == 0:
            continue
        own = [label, *(header[column] for header in headers if column < len(header))]
        notes = [*own, *(header[0] for header in headers if header), *(fold(page.sentence(c)) for c in row.caption)]
        notes += (fold(page.sentence(heading)) for heading in page.headings(at)[:1])
        if line[token.end :].lstrip(") ").startswith("%"):
            figure = replace(figure, unit="%")
        if not (figure.unit or figure.currency):
            unit = next(filter(None, map(marks.unit.search, own)), None)
            money = next(filter(None, map(marks.currency.search, [*own, line, *notes])), None)
            if unit:
                figure = replace(figure, unit=marks.units[unit[1] or unit[2]])
            elif money:
                figure = replace(figure, currency=marks.currencies[money[1]])
        scale = next(filter(None, map(marks.stated_scale.search, notes)), None)
        exempt = figure.unit in RATIOS or figure.scale > 1 or marks.unscaled.search(" ".join([*own, section]))
        if scale and (not exempt or (figure.step == 1 and figure.scale == 1 and figure.unit not in RATIOS)):
            size = marks.scales.get(scale[1], 1000)
            scaled = replace(figure, value=figure.value * size, step=figure.step * size, scale=size)
            readings[token] = [scaled, figure] if exempt else [scaled]
        else:
            readings[token] = [figure]
        if in_brackets(statement.text, token):
            readings[token] += [replace(reading, value=-reading.value) for reading in readings[token]]
    return readings


def in_brackets(line: str, token: Token) -> bool:
    """Accounts write a negative amount in brackets."""
    opens_cell = line[: token.start].rstrip(" $€£").removesuffix("(").rstrip(" $€£").endswith("|")
    return opens_cell and line.startswith(")", token.end)
