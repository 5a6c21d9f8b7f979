"""Finds tables in lines of text by how their cells line up."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from dossier.sources.read.pdf.cells import SCALE, TIGHT, YEAR, aligned, cells_of, columns_of, gap, has_figures, overlap
from dossier.sources.read.pdf.columns import FIGURE, Line
from dossier.sources.read.pdf.glyphs import Rule
from dossier.sources.read.pdf.headings import is_label, is_tier, read_header
from dossier.sources.read.pdf.rows import read_rows

_MOST_BETWEEN = 4  # lines without figures between two rows
_MOST_TIERS = 9


@dataclass
class Grid:
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)  # such as the scale, where it stands among the headings
    caption: str = ""


def split_tables(lines: list[Line], rules: list[Rule]) -> Iterator[Grid | list[Line]]:
    """The tables, and the stretches of text around them."""
    done = at = 0
    while at < len(lines):
        if has_figures(lines[at]) and (found := _figure_table(lines, done, at, rules)):
            start, end, grid = found
            yield from _word_tables(lines[done:start])
            yield grid
            done = at = end
        else:
            at += 1
    yield from _word_tables(lines[done:])


def _figure_table(lines: list[Line], floor: int, first: int, rules: list[Rule]) -> tuple[int, int, Grid] | None:
    """Grows a table from its first row of figures: down to its end, then up through its labels and headings."""
    end = _body_end(lines, first)
    columns = columns_of([line for line in lines[first:end] if len(line) > 1])
    if len(columns) < 2:
        return None
    body = first
    while body > max(floor, first - 3) and gap(lines[body - 1], lines[body]) < 3:
        if not is_label(lines[body - 1], columns) or SCALE.fullmatch(lines[body - 1][0].text):
            break
        body -= 1
    start = body
    while start > max(floor, body - _MOST_TIERS) and is_tier(lines[start - 1], lines[start:end], columns):
        start -= 1
    while start < body and is_label(lines[start], columns):
        start += 1
    if start == body:
        if end - first < 2:
            return None
        label = lines[first - 1][0].text if first > body else ""
        start = body = first - (label.endswith(":") and len(label) < 40 and "(" not in label)
    # Under bold headings, a full line in plain type is already a row.
    while body > start + 1 and _is_bold(lines[start]) and _is_plain_row(lines[body - 1], len(columns)):
        body -= 1
    header, notes = read_header(lines[start:body], columns, rules)
    return start, end, Grid(header, read_rows(lines[body:end], columns), notes)


def _is_bold(line: Line) -> bool:
    return all(run.bold for run in line)


def _is_plain_row(line: Line, width: int) -> bool:
    return len(line) == width and not any(run.bold or SCALE.fullmatch(run.text) for run in line) and not _heads(line)


def _body_end(lines: list[Line], first: int) -> int:
    last = first
    edge = lines[first][1].left
    for at in range(first + 1, len(lines)):
        line, row = lines[at], lines[last]
        if at - last > _MOST_BETWEEN + 1 or gap(lines[at - 1], line) > 4:
            break
        labelled = line[0].right < edge + line[0].size
        if has_figures(line):
            if any(len(between) > 1 and _heads(between) for between in lines[last + 1 : at]):
                break
            last = at
        elif len(line) == 1 and FIGURE.fullmatch(line[0].text) and not YEAR.fullmatch(line[0].text):
            last = at if overlap(line[0], (row[-1].left, row[-1].right)) > 0 else last
        elif len(line) == len(row) and labelled and at == last + 1 and not _heads(line):
            last = at
        elif not labelled and not (gap(lines[at - 1], line) < TIGHT and _wraps(line, row)):
            break
    for line in lines[last + 1 : last + 2]:  # the rest of the last row
        tail = line[0].text[0].islower() and line[0].right < edge
        if gap(lines[last], line) < TIGHT and (tail or _wraps(line, lines[last])):
            last += 1
    return last + 1


def _heads(line: Line) -> bool:
    return _is_bold(line[1:]) or (all(YEAR.search(run.text[-4:]) for run in line[1:]) and len(line) > 2)


def _wraps(line: Line, row: Line) -> bool:
    """Whether a line carries on cells of words in the row above."""
    return any(aligned(line[-1], run) for run in row[1:] if not FIGURE.fullmatch(run.text))


def _word_tables(lines: list[Line]) -> Iterator[Grid | list[Line]]:
    """A table without figures needs three lines, or two of three cells, that line up."""
    done = at = 0
    while at < len(lines):
        end = at + 1
        while len(lines[at]) > 1 and end < len(lines) and _lines_up(lines[end], lines[at], lines[end - 1]):
            end += 1
        full = [line for line in lines[at:end] if len(line) == len(lines[at]) > 1]
        if len(full) >= 3 or (len(full) == 2 and len(full[0]) > 2):
            columns = columns_of(full)
            headed = len(columns) > 2 or (_is_bold(full[0]) and not _is_bold(full[1]))
            yield lines[done:at]
            yield Grid(cells_of(full[0], columns) if headed else [], read_rows(lines[at + headed : end], columns))
            done = at = end
        else:
            at += 1
    yield lines[done:]


def _lines_up(line: Line, first: Line, above: Line) -> bool:
    if not all(any(aligned(run, top) for top in first) for run in line):
        return False
    return gap(above, line) < 3.5 if len(line) > 1 else gap(above, line) < TIGHT and line[0].left > first[0].right
