"""Gives each column of a table its full heading, such as "Three Months Ended July 1, 2023"."""

import re

from dossier.sources.read.pdf.cells import SCALE, TIGHT, Column, aligned, gap, overlap, place
from dossier.sources.read.pdf.columns import Line
from dossier.sources.read.pdf.glyphs import Rule, Run


def is_label(line: Line, columns: list[Column]) -> bool:
    """A line with nothing but words in the first column."""
    return len(line) == 1 and line[0].right < columns[1][0] + line[0].size and not re.search(r"[a-z]\.$", line[0].text)


def is_tier(line: Line, below: list[Line], columns: list[Column]) -> bool:
    """Whether a line holds headings of columns, and is not the title or the text above them."""
    if gap(line, below[0]) > 3.2:
        return False
    if len(line) > 1:
        return (len(line) <= len(columns) and line[0].right < columns[1][1]) or line[0].left > columns[0][1]
    [run] = line
    beneath = [other for tier in below[:3] if len(tier) > 1 for other in tier if other.y - run.y < 2.5 * run.size]
    if SCALE.fullmatch(run.text) or (run.left > columns[0][1] and any(aligned(run, other) for other in beneath)):
        return True
    if is_label(line, columns) and run.left < columns[0][1]:
        return gap(line, below[0]) < TIGHT and not run.text.endswith(":")
    centred = abs(run.middle - (columns[0][0] + columns[-1][1]) / 2) < 1.5 * run.size
    return run.left > columns[0][1] - run.size and not centred and not re.match(r"Tab(le|lo|elle) \d", run.text)


def read_header(tiers: list[Line], columns: list[Column], rules: list[Rule]) -> tuple[list[str], list[str]]:
    """The columns' names, and the notes among them that apply to the whole table."""
    names = [""] * len(columns)
    notes: list[str] = []
    for line in reversed(tiers):
        below = list(names)
        tier = [run for run in line if run.left >= columns[0][1] or place(run, columns) > 0]
        for run in line:
            alone = len(tier) == 1 and not _ends_a_name(run, tiers, rules)
            if SCALE.fullmatch(run.text) and (alone or run not in tier):
                notes.insert(0, run.text)
                continue
            if run not in tier:
                spanned = [0]
            else:
                spanned = _by_rule(run, tier, columns, rules) or _by_place(run, tier, tiers, columns, below)
            for n in spanned:
                names[n] = f"{run.text} {names[n]}".strip()
    return names, notes


def _ends_a_name(run: Run, tiers: list[Line], rules: list[Rule]) -> bool:
    """Whether a note is the last line of one column's name, and so does not apply to the whole table."""
    return any(
        aligned(run, above)
        and 0 < run.y - above.y < TIGHT * run.size
        and not any(above.y < rule.y < run.y and rule.left < run.middle < rule.right for rule in rules)
        for line in tiers
        if len(line) > 1
        for above in line
    )


def _by_rule(run: Run, tier: list[Run], columns: list[Column], rules: list[Rule]) -> list[int]:
    """The columns over which a heading has a line of its own."""
    for rule in rules:
        under = 0 < rule.y - run.y < run.size * 0.9 and rule.left - 2 < run.left and run.right < rule.right + 2
        if under and overlap(rule, columns[0]) <= 0 and sum(rule.left < r.middle < rule.right for r in tier) == 1:
            return [n for n, (left, right) in enumerate(columns) if overlap(rule, (left, right)) > (right - left) / 2]
    return []


def _by_place(run: Run, tier: list[Run], tiers: list[Line], columns: list[Column], below: list[str]) -> list[int]:
    nearest = [1 + place(run, columns[1:])]
    values = range(1, len(columns))
    if len(tier) >= len(values) or not all(below[1:]):
        return nearest
    # Headings that repeat below show the groups: 2023, 2022 | 2023, 2022.
    size = len(values) // len(tier)
    for skipped in range(len(values) - size * len(tier) + 1):
        groups = [list(values[skipped + n * size :][:size]) for n in range(len(tier))]
        repeats = len({below[group[-1]].split()[-1] for group in groups}) == 1 < len({other.text for other in tier})
        inside = all(overlap(r, (columns[g[0]][0], columns[g[-1]][1])) > 0 for r, g in zip(tier, groups, strict=True))
        if repeats and inside:
            return groups[tier.index(run)]
    over = [n for n in values if overlap(run, columns[n]) > 0]
    wrapped = any(aligned(run, other) and 0 < other.y - run.y < TIGHT * run.size for line in tiers for other in line)
    if wrapped and len(over) < 2:
        return nearest
    # Otherwise it is centred over its columns, and over none of its neighbours'.
    taken = {place(other, columns) for other in tier if other is not run}
    spans = [
        span
        for a in values
        for b in values[a - 1 :]
        if set(over) <= set(span := range(a, b + 1)) and taken.isdisjoint(span)
    ]

    def misfit(span: range) -> float:
        return abs((columns[span[0]][0] + columns[span[-1]][1]) / 2 - run.middle) + len(span)

    return list(min(spans, key=misfit)) if spans else nearest
