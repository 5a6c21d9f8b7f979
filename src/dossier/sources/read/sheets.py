"""Reads CSV and XLSX as the tables that a person would see in a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from decimal import Decimal
from itertools import dropwhile, groupby, islice
from typing import Any

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read import limits
from dossier.sources.read.draft import Draft, stack_headers

Rows = list[list[str]]

_FIGURE = re.compile(r"(?!(19|20)\d\d$)[-+($€£₺ ]*\d[\d.,' ]*[%)€₺]?")
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|[^\s\d]{1,5}")
_MOST_CELLS = 2_000_000


def read_csv(text: str) -> Document:
    csv.field_size_limit(limits.CHARACTERS)
    stated = re.match(r'"?sep=(.)"?\s*\n', text, re.I)
    text = text[stated.end() :] if stated else text
    reader = _csv_reader(text, stated[1] if stated else max("\t;,|", key=lambda mark: _fit(text, mark)))
    rows: Rows = list(reader)
    # An open quotation mark swallows the rest of the file into the last cell.
    if rows and rows[-1] and rows[-1][-1].count("\n") > 1 and text.count('"') % 2:
        line = reader.line_num - rows[-1][-1].rstrip("\n").count("\n")
        raise SourceError("broken", f"A quotation mark on line {line} is never closed.")
    draft = Draft()
    _write(draft, rows, "")
    return draft.finish()


def _csv_reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _fit(text: str, delimiter: str) -> int:
    """How many lines a delimiter cuts to the same width. csv.Sniffer fails on title rows and decimal commas."""
    widths = Counter(len(row) for row in islice(_csv_reader(text[:100_000], delimiter), 200) if len(row) > 1)
    return max(widths.values(), default=0)


def read_xlsx(data: bytes) -> Document:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    draft = Draft()
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible" and (rows := _visible_rows(sheet)):
            _write(
                draft, rows, "" if re.fullmatch(r"(Sheet|Sayfa|Tabelle|Feuil|Hoja) ?\d*", sheet.title) else sheet.title
            )
    return draft.finish()


def _visible_rows(sheet: Any) -> Rows:
    # iter_rows would make every cell up to the last one that was ever formatted, which can be billions.
    shown = {place: text for place, cell in sheet._cells.items() if (text := _shown(cell))}
    for merged in sheet.merged_cells.ranges:
        text = shown.get((merged.min_row, merged.min_col), "")
        if text and not (merged.max_col > merged.min_col and _FIGURE.fullmatch(text)):
            shown |= dict.fromkeys(merged.cells, text)
    hidden = {n for span in sheet.column_dimensions.values() if span.hidden for n in range(span.min, span.max + 1)}
    columns = sorted({column for _, column in shown} - hidden)
    numbers = sorted({row for row, _ in shown} - {n for n, row in sheet.row_dimensions.items() if row.hidden})
    limits.check_count(len(columns) * len(numbers), _MOST_CELLS, "cells")
    filled = {row for row, _ in shown}
    rows: Rows = []
    for number in numbers:
        if rows and number - 1 not in filled:
            rows.append([])
        rows.append([shown.get((number, column), "") for column in columns])
    return rows


def _shown(cell: Any) -> str:
    """A value with the percent or currency sign of its format, and all of its digits."""
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    pattern = cell.number_format.partition(";")[0]
    number = Decimal(f"{value:.15g}")
    if "%" in re.sub(r'"[^"]*"|\\.', "", pattern):
        return f"{(number * 100).normalize():f}%"
    if re.fullmatch("00+", pattern):
        return f"{number:f}".zfill(len(pattern))
    sign = re.search(r'\[\$([^\]-]+)|(?<!\[)([$€£¥₺₹%])|"\s*([^"\s][^"]*)"', pattern)
    unit = sign[sign.lastindex or 0] if sign and not re.search(r"[0#],+(?![0#,])", pattern) else ""
    return f"{unit}{number:f}" if unit in "$€£¥₺₹" else f"{number:f} {unit}"


def _write(draft: Draft, rows: Rows, name: str) -> None:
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
    return not any(map(_FIGURE.fullmatch, row))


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
    return not cell or bool(_UNIT.fullmatch(cell) and _FIGURE.fullmatch(below))


def _tiers(table: Rows) -> int:
    if len(table) < 2:
        return 0
    if not _is_words(table[0]):
        first, second = (sum(bool(_FIGURE.fullmatch(cell)) for cell in row) for row in table[:2])
        return int(not table[0][0] or first < second)
    spans = len(_distinct(table[0])) < sum(map(bool, table[0]))
    units = len(table) > 2 and not table[1][0] and all(map(_is_unit, table[1], table[2]))
    return 2 if (spans or units) and len(table) > 2 and _is_words(table[1]) else 1
