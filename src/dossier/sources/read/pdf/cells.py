"""The geometry of a table: its columns, and which of them a run of text is in."""

import re

from dossier.sources.read.pdf.columns import FIGURE, Line
from dossier.sources.read.pdf.glyphs import Rule, Run

Column = tuple[float, float]

YEAR = re.compile(r"(19|20)\d\d[ ⁰¹²³⁴-⁹⁽⁾*]*")
SCALE = re.compile(r"\(.{7,}\)|.{0,12}\bin (thousands|millions|billions)\b[^:]*", re.I)
TIGHT = 1.35  # lines closer than this many ems belong to one cell


def has_figures(line: Line) -> bool:
    """Years alone do not count, since they head columns."""
    return any(FIGURE.fullmatch(run.text) and not YEAR.fullmatch(run.text) for run in line[1:])


def gap(above: Line, below: Line) -> float:
    return (below[0].y - above[0].y) / max(above[0].size, below[0].size)


def overlap(run: Run | Rule, column: Column) -> float:
    """Negative for the distance between them."""
    return min(run.right, column[1]) - max(run.left, column[0])


def aligned(one: Run, other: Run) -> bool:
    return min(abs(one.left - other.left), abs(one.middle - other.middle), abs(one.right - other.right)) < 2


def place(run: Run, columns: list[Column]) -> int:
    return max(range(len(columns)), key=lambda n: overlap(run, columns[n]))


def columns_of(lines: list[Line]) -> list[Column]:
    """Strips of the page that hold text, between strips that hold none. Fuller lines have the say."""
    columns: list[Column] = []
    for line in sorted(lines, key=len, reverse=True):
        for run in line:
            met = [column for column in columns if overlap(run, column) > 0]
            if not met:
                columns.append((run.left, run.right))
            elif len(met) == 1:
                columns[columns.index(met[0])] = min(met[0][0], run.left), max(met[0][1], run.right)
    columns.sort()
    # Close neighbours that no line fills together are one column, whose cells are aligned in two ways.
    filled = [{place(run, columns) for run in line} for line in lines]
    for n in range(len(columns) - 1, 0, -1):
        if columns[n][0] - columns[n - 1][1] < lines[0][0].size and not any({n - 1, n} <= each for each in filled):
            columns[n - 1 : n + 1] = [(columns[n - 1][0], columns[n][1])]
    return columns


def cells_of(line: Line, columns: list[Column]) -> list[str]:
    cells = [""] * len(columns)
    for run in line:
        n = place(run, columns)
        text = re.sub(r"(?<=[$€£(]) | (?=[%)])", "", run.text) if FIGURE.fullmatch(run.text) else run.text
        cells[n] = f"{cells[n]} {text}".strip()
    return cells
