"""Reads CSV and XLSX as the tables that a person would see in a spreadsheet."""

import csv
import io
import re
from collections import Counter
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from typing import Any

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read import limits
from dossier.sources.read.draft import Draft
from dossier.sources.read.grid import FIGURE, Rows, write_grid
from dossier.sources.read.kinds import refuse_strict

_LIST_MARK = re.compile(r"\W{0,2}|\(?\w{1,4}[.)]")
# In a number format: a currency, quoted or escaped text, a gap as wide as a sign, a colour, and a bare sign.
_FORMAT_PART = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]|([$€£¥₺₹])')
_CURRENCY = re.compile("[$€£¥₺₹]")
_MOST_CELLS = 2_000_000


def is_tabbed(text: str) -> bool:
    """Whether a text file is a table, as a spreadsheet saves one. A list pasted from Word also has tabs."""
    rows = [line.split("\t") for line in text[:100_000].splitlines()[:200] if line.strip()]
    return (
        len(rows) > 2
        and len(rows[0]) > 1
        and {len(row) for row in rows[:-1]} == {len(rows[0])}
        and not all(_LIST_MARK.fullmatch(row[0]) for row in rows)
    )


def read_csv(text: str, delimiters: str = "\t;,|") -> Document:
    csv.field_size_limit(limits.CHARACTERS)
    stated = re.match(r'"?sep=(.)"?\s*\n', text, re.I)
    text = text[stated.end() :] if stated else text
    reader = _csv_reader(text, stated[1] if stated else max(delimiters, key=lambda mark: _fit(text, mark)))
    rows: Rows = list(reader)
    # An open quotation mark swallows the rest of the file into the last cell.
    if rows and rows[-1] and rows[-1][-1].count("\n") > 1 and text.count('"') % 2:
        line = reader.line_num - rows[-1][-1].rstrip("\n").count("\n")
        raise SourceError("broken", f"A quotation mark on line {line} is never closed.")
    draft = Draft()
    write_grid(draft, rows, "")
    return draft.finish()


def _csv_reader(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _fit(text: str, delimiter: str) -> int:
    """How many lines a delimiter cuts to the same width. csv.Sniffer fails on title rows and decimal commas."""
    widths = Counter(len(row) for row in islice(_csv_reader(text[:100_000], delimiter), 200) if len(row) > 1)
    return max(widths.values(), default=0)


def read_xlsx(data: bytes) -> Document:
    import openpyxl

    refuse_strict(data)
    book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    draft = Draft()
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible" and (rows := _visible_rows(sheet)):
            unnamed = re.fullmatch(r"(Sheet|Sayfa|Tabelle|Feuil|Hoja) ?\d*", sheet.title)
            write_grid(draft, rows, "" if unnamed else sheet.title)
    return draft.finish()


def _visible_rows(sheet: Any) -> Rows:
    # iter_rows would make every cell up to the last one that was ever formatted, which can be billions.
    shown = {place: text for place, cell in sheet._cells.items() if (text := _shown(cell))}
    for merged in sheet.merged_cells.ranges:
        text = shown.get((merged.min_row, merged.min_col), "")
        if text and not (merged.max_col > merged.min_col and FIGURE.fullmatch(text)):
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
    """A value with the percent sign, currency and unit of its format, and all of its digits."""
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    pattern = cell.number_format.partition(";")[0]
    digits = _FORMAT_PART.sub("", pattern)
    number = Decimal(f"{value:.15g}")
    if "%" in digits:
        return f"{(number * 100).normalize():f}%"
    if re.fullmatch("00+", pattern):
        return f"{number:f}".zfill(len(pattern))
    words = "".join(map("".join, _FORMAT_PART.findall(pattern))).strip(" -()")
    sign = _CURRENCY.match(words)
    unit = words[len(sign[0]) :].strip() if sign else words
    if re.search(r"[0#],+(?![0#,])", digits):
        unit = ""  # the format shows thousands or millions, and its unit is not that of the whole value
    return f"{sign[0] if sign else ''}{number:f} {unit}".strip()
