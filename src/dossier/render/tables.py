"""The evidence table as data: rows of plain values, and CSV that is safe to open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

from dossier.core.results import Grid, Result, Value
from dossier.render.citations import Citations
from dossier.render.safe import one_line


def evidence_table(result: Result) -> Grid | None:
    return next((block for block in result.body if isinstance(block, Grid) and block.keys), None)


def _finite(value: Value) -> Value:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def table_rows(grid: Grid) -> list[dict[str, Value]]:
    """One object a row. An unknown value is None."""
    return [
        dict.fromkeys(grid.keys) | {key: _finite(cell.value) for key, cell in zip(grid.keys, row, strict=False)}
        for row in grid.rows
    ]


def result_csv(result: Result) -> bytes:
    """The evidence table or, for a run without one, a row for each claim and source."""
    if grid := evidence_table(result):
        return safe_csv([grid.keys, *(list(row.values()) for row in table_rows(grid))])
    cites = Citations(result)
    placed = cites.in_answer()
    rows: list[Sequence[Value]] = [("claim", "verdict", "reason", "in_answer", "number", "source", "page", "quote")]
    for index in cites.placed + cites.unplaced:
        claim = result.claims[index]
        cited: list[Sequence[Value]] = [
            (item.reference.number, item.reference.address, item.evidence.page, item.evidence.quote)
            for item in cites.of(index)
        ]
        rows += [(claim.text, claim.verdict, claim.reason, index in placed, *rest) for rest in cited or [[None] * 4]]
    return safe_csv(rows)


def _field(value: Value) -> str | int | float:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    # Spreadsheets in many countries split on semicolons, so a formula can start after one too.
    return re.sub(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])', r"\1'", one_line(value))


def safe_csv(rows: Iterable[Sequence[Value]]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(map(_field, row) for row in rows)
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads every non-ASCII letter
