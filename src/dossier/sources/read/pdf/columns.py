"""Puts a page's runs into lines, and its lines into reading order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from dossier.sources.read.draft import superscript
from dossier.sources.read.pdf.glyphs import Run

Line = list[Run]

MARKER = re.compile(r"[•◦▪●○■❒·*–\uf0a7\uf0b7-]|\(?(\d{1,2}|[a-z]|[ivx]{1,4})[.)]|[⁰¹²³⁴-⁹⁽⁾]+")
FIGURE = re.compile(
    r"[($€£¥₺+\-−–~<> ]*([\d.,' ]*\d|[—–*-]|[Nn]/?[AaMm])[ )%]*(pts|bps|[xkKMB€₺]|TL|bn)?[ ⁰¹²³⁴-⁹⁽⁾*]*"
)
_LEADER = re.compile(r"\s*(?:\. ?){4,}\s*")
_COLUMN_LINES = 3


def regions(runs: list[Run]) -> Iterator[list[Line]]:
    """Stretches of the page that read from top to bottom. Rotated text comes after the rest."""
    for turns, _ in Counter(run.turns for run in runs).most_common():
        for region in _split([run for run in runs if run.turns == turns]):
            yield [line for line in map(_tidy, region) if line]


def _lines(runs: list[Run]) -> list[Line]:
    lines: list[Line] = []
    for run in sorted(runs, key=lambda run: run.y):
        if lines and run.y - lines[-1][0].y < 0.45 * max(run.size, lines[-1][0].size):
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.left) for line in lines]


def _is_prose(run: Run) -> bool:
    return run.right - run.left > 9 * run.size and (run.text.count(" ") >= 3 or not run.text.isascii())


def _gutter(runs: list[Run]) -> float | None:
    """Where a column starts: lines of prose begin there, and others end just short of it at the same height."""
    prose = [run for run in runs if _is_prose(run)]
    for start, _ in Counter(round(run.left) for run in prose).most_common(8):
        right = [run for run in prose if abs(run.left - start) <= 2]
        top, bottom = min(run.y for run in right), max(run.y for run in right)
        left = [
            run
            for run in prose
            if 0 < start - run.right < 1.5 * (run.right - run.left) and top - run.size <= run.y <= bottom + run.size
        ]
        if min(len(left), len(right)) >= _COLUMN_LINES:
            edge = sorted(run.right for run in left)[len(left) * 3 // 4]
            beside = [run.left for run in runs if edge < run.left < start + 3 and top <= run.y <= bottom]
            return min(beside, default=start) - 2
    return None


def _spans(line: Line, gutter: float) -> bool:
    """Text that runs across the gutter, or a row of a table that does."""
    if any(run.left < gutter < run.right - run.size / 2 for run in line):
        return True
    across = any(a.left < gutter < b.left and b.order == a.order + 1 for a, b in pairwise(line))
    return across and sum(map(_is_prose, line)) < 2 and (len(line) > 2 or not any(map(_is_prose, line)))


def _split(runs: list[Run]) -> Iterator[list[Line]]:
    lines = _lines(runs)
    gutter = _gutter(runs)
    if gutter is None:
        yield lines
        return
    whole: list[Line] = []
    for spanning, group in groupby(lines, key=lambda line: _spans(line, gutter)):
        band = list(group)
        left = [run for line in band for run in line if run.left < gutter]
        right = [run for line in band for run in line if run.left >= gutter]
        if spanning or not any(map(_is_prose, left)) or not any(map(_is_prose, right)):
            whole += band
        else:
            yield from (whole, *_split(left), *_split(right))
            whole = []
    yield whole


def _tidy(line: Line) -> Line:
    """Signs and bullets that are set apart go back to what they belong to."""
    tidy: Line = []
    for run in _without_leaders(line):
        last = tidy[-1] if tidy else None
        if last and last.text == run.text and run.left - last.left < 1:
            continue  # printed twice to look bold
        if last and run.size < last.size * 0.9 and run.y < last.y - 1 and run.left - last.right < last.size:
            # Browsers print raised marks after the rest of the page.
            tidy[-1] = replace(last, text=last.text + superscript(run.text), right=max(last.right, run.right))
        elif last and _completes(last, run):
            tidy[-1] = replace(last, text=last.text + " " * run.text.isalpha() + run.text, right=run.right)
        elif last and (
            run.left - last.right < 0.3 * run.size
            or (len(line) == 2 and MARKER.fullmatch(last.text) and run.left - last.right < 5 * run.size)
        ):
            tidy[-1] = replace(run, text=f"{last.text} {run.text}", left=last.left, right=max(last.right, run.right))
        else:
            tidy.append(run)
    return tidy


def _completes(last: Run, run: Run) -> bool:
    if last.text in "$€£¥₺":
        return FIGURE.fullmatch(run.text) is not None
    if run.text in ("%", ")", ")%", "%)", "pts"):
        return FIGURE.fullmatch(last.text) is not None
    return run.text[0] in ":,.;" and run.left - last.right < run.size


def _without_leaders(line: Line) -> Iterator[Run]:
    """Dots that lead the eye to a figure, and a currency sign that sits closer to the figure before it."""
    for run in line:
        width = (run.right - run.left) / len(run.text)
        label, *rest = _LEADER.split(run.text, maxsplit=1)
        if not rest and re.fullmatch(r"[^a-zA-Z]*[\d)—%] ?[$€£]", label):
            label, rest = label[:-1].strip(), [label[-1]]
        if not rest:
            yield run
            continue
        if label:
            yield replace(run, text=label, right=run.left + width * (len(label) - 1))
        if rest[0]:
            yield replace(run, text=rest[0], left=run.right - width * len(rest[0]))
