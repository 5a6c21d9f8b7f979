"""Finds the tables in a grid of cells, with their titles and headers, where the format marks none of them."""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, groupby, pairwise

from dossier.sources.read.draft import Draft, stack_headers

Rows = list[list[str]]

FIGURE = re.compile(r"(?!(19|20)\d\d$)[-+($€£₺ ]*\d[\d.,' ]*[%)€₺]?")
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|[^\s\d]{1,5}")


def write_grid(draft: Draft, rows: Rows, name: str) -> None:
    width = max(map(len, rows), default=0)
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    for table in _tables(rows):
        widest = max(len(_distinct(row)) for row in table)
        if widest == 1:
            draft.paragraph("\n".join([name, *(_distinct(row)[0] for row in table)]))
            continue
        titles = [name]
        while len(table) > 1 and not _is_groups(table) and _is_title(table, widest):
            titles += _distinct(table.pop(0))
        if _is_groups(table):
            for column in range(1, width):
                table[0][column] = table[0][column] or table[0][column - 1]
        tiers = _tiers(table)
        draft.table(table[tiers:], stack_headers(table[:tiers]), " ".join(titles))


def _distinct(row: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, row)))


def _is_title(table: Rows, widest: int) -> bool:
    top, below = table[0], table[1]
    if len(_distinct(top)) == 1:
        return bool(top[0]) or not _is_words(below) or sum(map(bool, top)) == sum(map(bool, below))
    return bool(top[0]) and sum(map(bool, top)) * 2 <= widest and any(_is_words(row) and all(row) for row in table[1:4])


def _is_groups(table: Rows) -> bool:
    """Names over groups of columns. CSV has no merged cells, so each stands only over the first of its group."""
    if len(table) < 3:
        return False
    top, names, first = table[:3]
    gaps = "" in dropwhile(lambda cell: not cell, top)
    repeats = len(_distinct(names)) < sum(map(bool, names))
    headed = _is_words(top) and _is_words(names) and all(names[1:]) and not _is_words(first)
    return headed and gaps and repeats and len(_distinct(top)) > 1


def _is_words(row: list[str]) -> bool:
    return not any(map(FIGURE.fullmatch, row))


def _tables(rows: Rows) -> Iterator[Rows]:
    """An empty row ends a table only where a new header follows it."""
    table: Rows = []
    for filled, group in groupby(rows, key=any):
        if filled:
            part = list(group)
            wide = [row for row in part if len(_distinct(row)) > 1]
            headed = len(wide) > 1 and _is_words(wide[0]) and not _is_words(wide[1])
            if headed and any(len(_distinct(row)) > 1 and not _is_words(row) for row in table):
                yield table
                table = []
            table += part
    if table:
        yield table


def _is_unit(cell: str, below: str) -> bool:
    return not cell or bool(_UNIT.fullmatch(cell) and FIGURE.fullmatch(below))


def _tiers(table: Rows) -> int:
    if len(table) < 2:
        return 0
    if not _is_words(table[0]):
        first, second = (sum(bool(FIGURE.fullmatch(cell)) for cell in row) for row in table[:2])
        return int(not table[0][0] or first < second)
    units = len(table) > 2 and not table[1][0] and all(map(_is_unit, table[1], table[2]))
    return 2 if has_two_tiers(table) or (units and _is_words(table[1])) else 1


def has_two_tiers(table: Rows) -> bool:
    """A heading that is merged over several columns, with their own names under it."""
    spans = len(table) > 2 and any(cell and cell == following for cell, following in pairwise(table[0]))
    return spans and _is_words(table[1])
