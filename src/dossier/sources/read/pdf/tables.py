"""Finds tables in lines of text by how their cells line up, and gives each column its full heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from dossier.sources.read.pdf.columns import Line
from dossier.sources.read.pdf.glyphs import Rule, Run

Column = tuple[float, float]

_FIGURE = re.compile(
    r"[($€£¥₺+\-−–~<> ]*(\d[\d.,' ]*|\.\d+|[—–*-]|[Nn]/?[AaMm])[ )%]*(pts|bps|[xkKMB€₺]|TL|bn)?[ ⁰¹²³⁴-⁹⁽⁾*]*"
)
_YEAR = re.compile(r"(19|20)\d\d[ ⁰¹²³⁴-⁹⁽⁾*]*")
_SCALE = re.compile(r"\(.*\)|.{0,12}\bin (thousands|millions|billions)\b.*", re.I)
_TOTAL = re.compile(r"(total|toplam|summe|net cash|cash (generated|used|provided))\b", re.I)
_MOST_BETWEEN = 4  # lines without figures between two rows
_MOST_TIERS = 8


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
        if _has_figures(lines[at]):
            found = _figure_table(lines, done, at, rules)
            if found:
                start, end, grid = found
                yield from _word_tables(lines[done:start])
                yield grid
                done = at = end
                continue
        at += 1
    yield from _word_tables(lines[done:])


def _has_figures(line: Line) -> bool:
    figures = [run.text for run in line[1:] if _FIGURE.fullmatch(run.text)]
    years = [text for text in figures if _YEAR.fullmatch(text)]
    if len(years) == len(figures):  # years alone head columns
        return False
    return bool(figures)


def _columns(lines: list[Line]) -> list[Column]:
    """Strips of the page that hold text, between strips that hold none. Fuller lines have the say."""
    columns: list[Column] = []
    for line in sorted(lines, key=len, reverse=True):
        for run in line:
            met = [column for column in columns if _overlap(run, column) > 0]
            if not met:
                columns.append((run.left, run.right))
            elif len(met) == 1:
                columns[columns.index(met[0])] = min(met[0][0], run.left), max(met[0][1], run.right)
    columns.sort()
    # Neighbours that no line fills together are one column, whose cells are aligned in two ways.
    for n in range(len(columns) - 1, 0, -1):
        both = any({n - 1, n} <= {_place(run, columns) for run in line} for line in lines)
        if not both and columns[n][0] - columns[n - 1][1] < lines[0][0].size:
            columns[n - 1 : n + 1] = [(columns[n - 1][0], columns[n][1])]
    return columns


def _overlap(run: Run | Rule, column: Column) -> float:
    """Negative for the distance between them."""
    return min(run.right, column[1]) - max(run.left, column[0])


def _place(run: Run, columns: list[Column]) -> int:
    return max(range(len(columns)), key=lambda n: _overlap(run, columns[n]))


def _cells(line: Line, columns: list[Column]) -> list[str]:
    cells = [""] * len(columns)
    for run in line:
        n = _place(run, columns)
        text = re.sub(r"(?<=[$€£(]) | (?=[%)])", "", run.text) if _FIGURE.fullmatch(run.text) else run.text
        cells[n] = f"{cells[n]} {text}".strip()
    return cells


def _gap(above: Line, below: Line) -> float:
    return (below[0].y - above[0].y) / max(above[0].size, below[0].size)


def _body_end(lines: list[Line], first: int) -> int:
    last = first
    edge = lines[first][1].left
    for at in range(first + 1, len(lines)):
        line = lines[at]
        if at - last > _MOST_BETWEEN + 1 or _gap(lines[at - 1], line) > 4:
            break
        labelled = line[0].right < edge + line[0].size
        if _has_figures(line):
            if at - last > 1 and any(len(between) > 1 and _heads(between) for between in lines[last + 1 : at]):
                break
            last = at
        elif len(line) == 1 and _FIGURE.fullmatch(line[0].text) and not _YEAR.fullmatch(line[0].text):
            last = at if _overlap(line[0], (lines[last][-1].left, lines[last][-1].right)) > 0 else last
        elif len(line) == len(lines[last]) and labelled and at == last + 1 and not _heads(line):
            last = at
        elif not labelled and not (_gap(lines[at - 1], line) < 1.35 and _wraps(line, lines[last])):
            break
    for line in lines[last + 1 : last + 2]:  # the rest of the last row
        tail = line[0].text[0].islower() and line[0].right < edge
        if _gap(lines[last], line) < 1.35 and (tail or _wraps(line, lines[last])):
            last += 1
    return last + 1


def _heads(line: Line) -> bool:
    return all(run.bold for run in line[1:]) or any(_YEAR.search(run.text[-4:]) for run in line[1:])


def _wraps(line: Line, row: Line) -> bool:
    """Whether a line carries on cells of words in the row above."""
    words = [run for run in row[1:] if not _FIGURE.fullmatch(run.text)]
    return any(abs(line[-1].left - run.left) < 1 or abs(line[-1].middle - run.middle) < 1 for run in words)


def _figure_table(lines: list[Line], floor: int, first: int, rules: list[Rule]) -> tuple[int, int, Grid] | None:
    end = _body_end(lines, first)
    columns = _columns([line for line in lines[first:end] if len(line) > 1])
    if len(columns) < 2:
        return None
    edge = columns[1][0]
    body = first
    while body > max(floor, first - 3) and _is_label(lines[body - 1], edge) and _gap(*lines[body - 1 : body + 1]) < 3:
        body -= 1
    start = body
    while start > max(floor, body - _MOST_TIERS) and _is_tier(lines, start - 1, columns):
        start -= 1
    while start < body and len(lines[start]) == 1 and _is_label(lines[start], edge):
        start += 1
    if start == body:
        start = body = first - (
            first > body and lines[first - 1][0].text.endswith(":") and len(lines[first - 1][0].text) < 40
        )
        if end - first < 2:
            return None
    header, notes = _header(lines[start:body], columns, rules)
    return start, end, Grid(header, _rows(lines[body:end], columns, notes), notes)


def _is_label(line: Line, edge: float) -> bool:
    return len(line) == 1 and line[0].right < edge + line[0].size and not line[0].text.endswith(".")


def _is_tier(lines: list[Line], at: int, columns: list[Column]) -> bool:
    """Whether a line holds headings of columns, and is not the title or the text above them."""
    line = lines[at]
    if _gap(line, lines[at + 1]) > 3.2:
        return False
    if len(line) > 1:
        return line[0].right < columns[1][1] or line[0].left > columns[0][1]
    [run] = line
    if _is_label(line, columns[1][0]) and run.left < columns[0][1]:
        return _gap(line, lines[at + 1]) < 1.3 and not run.text.endswith(":")
    centred = abs(run.middle - (columns[0][0] + columns[-1][1]) / 2) < 1.5 * run.size
    return run.left > columns[0][1] - run.size and not centred and not re.match(r"Tab(le|lo|elle) \d", run.text)


def _header(tiers: list[Line], columns: list[Column], rules: list[Rule]) -> tuple[list[str], list[str]]:
    names = [""] * len(columns)
    notes: list[str] = []
    for line in reversed(tiers):
        below = list(names)
        runs = [run for run in line if run.left >= columns[0][1] or _place(run, columns) > 0]
        for run in line:
            if _SCALE.fullmatch(run.text) and (len(line) == 1 or run not in runs) and len(run.text) > 8:
                notes.insert(0, run.text)
                continue
            for n in _spanned(run, runs, columns, rules, below) if run in runs else [0]:
                names[n] = f"{run.text} {names[n]}".strip()
    return names, notes


def _spanned(run: Run, tier: list[Run], columns: list[Column], rules: list[Rule], below: list[str]) -> list[int]:
    """The columns that a heading stands over."""
    values = range(1, len(columns))
    for rule in rules:
        if 0 < rule.y - run.y < run.size * 0.9 and rule.left - 2 < run.left and run.right < rule.right + 2:
            ruled = [n for n in values if _overlap(rule, columns[n]) > (columns[n][1] - columns[n][0]) / 2]
            alone = sum(rule.left < other.middle < rule.right for other in tier) == 1
            if ruled and alone and _overlap(rule, columns[0]) <= 0:
                return ruled
    # With no rule to go by, headings that repeat below show the groups: 2023, 2022 | 2023, 2022.
    size = len(values) // len(tier)
    for skipped in range(len(values) - size * len(tier) + 1) if size > 1 else ():
        groups = [list(values[skipped + n * size :][:size]) for n in range(len(tier))]
        repeats = len(tier) > 1 and len({re.sub(r".*\W(?=\w)", "", below[group[-1]]) for group in groups}) == 1
        inside = all(_overlap(r, (columns[g[0]][0], columns[g[-1]][1])) > 0 for r, g in zip(tier, groups, strict=True))
        if inside and repeats and all(below[1:]):
            return groups[tier.index(run)]
    over = [n for n in values if _overlap(run, columns[n]) > 0]
    if len(tier) < len(values) and all(below[1:]):
        pairs = [(a, b) for a in values for b in values if a <= b and all(a <= n <= b for n in over)]
        pairs = [
            (a, b) for a, b in pairs if not any(a <= _place(other, columns) <= b for other in tier if other is not run)
        ]
        if pairs:
            a, b = min(pairs, key=lambda p: abs((columns[p[0]][0] + columns[p[1]][1]) / 2 - run.middle) + (p[1] - p[0]))
            return list(range(a, b + 1))
    return [1 + _place(run, columns[1:])]


def _rows(lines: list[Line], columns: list[Column], notes: list[str]) -> list[list[str]]:
    """Wrapped cells are joined, and a row under a label such as "Net sales:" takes it into its own."""
    rows: list[list[str]] = []
    sections: list[_Section] = []
    begun: Run | None = None  # the first lines of a label whose figures are still to come
    for at, line in enumerate(lines):
        cells, first = _cells(line, columns), line[0]
        indent = begun.left if begun else first.left
        cells[0] = f"{begun.text} {cells[0]}".strip() if begun else cells[0]
        follows = bool(rows) and not begun and _gap(lines[at - 1], line) < 1.35
        begun = None
        if (
            follows
            and not _has_figures(line)
            and (cells[0][:1].islower() or not (cells[0] or _FIGURE.fullmatch(first.text)))
        ):
            rows[-1] = [f"{old} {new}".strip() for old, new in zip(rows[-1], cells, strict=True)]
        elif any(cells[1:]):
            rows.append([_in_sections(cells[0], indent, sections), *cells[1:]])
        elif at + 1 < len(lines) and _goes_on(line, lines[at + 1], columns):
            begun = Run(cells[0], indent, first.right, first.y, first.size, first.bold, first.turns)
        elif not rows and _SCALE.fullmatch(cells[0]):
            notes.append(cells[0])
        else:
            closed = [section for section in sections if section.indent > indent - 2]
            rows += ([section.label] + [""] * (len(columns) - 1) for section in closed if not section.used)
            sections[:] = [
                *(section for section in sections if section not in closed),
                _Section(cells[0].rstrip(": "), indent),
            ]
    return rows + [[section.label] + [""] * (len(columns) - 1) for section in sections if not section.used]


@dataclass
class _Section:
    label: str
    indent: float
    used: bool = False
    indents: bool = False  # its rows are set further in, so the first that is not ends it


def _goes_on(line: Line, following: Line, columns: list[Column]) -> bool:
    label, rest = line[0], following[0]
    if label.text.endswith(":") or _gap(line, following) > 1.5:
        return False
    full = label.right + len(rest.text.split()[0]) * label.size * 0.6 > columns[1][0] - 3 * label.size
    return (rest.text[0].islower() and rest.text[1:2].islower()) or full or _place(rest, columns) > 0


def _in_sections(label: str, indent: float, sections: list[_Section]) -> str:
    while sections and sections[-1].used and indent < sections[-1].indent + (2 if sections[-1].indents else -2):
        ended = sections.pop()
        if label.lower() in ("total", ""):
            return f"{ended.label}: {label}".strip(": ")
    names = [section.label for section in sections if section.label.lower() not in label.lower()]
    for section in sections:
        section.indents = section.indents if section.used else indent > section.indent + 2
        section.used = True
    if sections and _TOTAL.match(label) and (not sections[-1].indents or sections[-1].label.lower() in label.lower()):
        sections.pop()
    return ": ".join(filter(None, (*names, label)))


def _word_tables(lines: list[Line]) -> Iterator[Grid | list[Line]]:
    """Tables without figures need three lines whose cells start, or are centred, at the same places."""
    done = at = 0
    while at < len(lines):
        end = at + 1
        while (
            len(lines[at]) > 1
            and end < len(lines)
            and _lines_up(lines[end], lines[at], _gap(*lines[end - 1 : end + 1]))
        ):
            end += 1
        full = [line for line in lines[at:end] if len(line) == len(lines[at]) > 1]
        if len(full) >= 3 or (len(full) == 2 and len(full[0]) > 2):
            columns = _columns(full)
            headed = len(columns) > 2 or (all(run.bold for run in full[0]) and not full[1][-1].bold)
            yield lines[done:at]
            yield Grid(_cells(full[0], columns) if headed else [], _rows(lines[at + headed : end], columns, []))
            done = at = end
        else:
            at += 1
    yield lines[done:]


def _lines_up(line: Line, first: Line, gap: float) -> bool:
    def aligned(run: Run) -> bool:
        return any(
            min(abs(run.left - top.left), abs(run.middle - top.middle), abs(run.right - top.right)) < 2 for top in first
        )

    if len(line) == 1:
        return gap < 1.4 and aligned(line[0]) and line[0].left > first[0].right
    return gap < 3.5 and all(map(aligned, line))
