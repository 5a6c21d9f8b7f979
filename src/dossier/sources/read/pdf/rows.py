"""Makes the rows of a table readable alone: wrapped cells are joined, and a row takes in the label above it."""

import re
from dataclasses import dataclass, replace

from dossier.sources.read.pdf.cells import TIGHT, Column, cells_of, gap, has_figures, place
from dossier.sources.read.pdf.columns import FIGURE, Line
from dossier.sources.read.pdf.glyphs import Run

_TOTAL = re.compile(r"(total|toplam|summe|net cash|cash (generated|used|provided))\b ?", re.I)
_ACTIVITY = re.compile(r"(operating|investing|financing) activities", re.I)
_SHARE = re.compile(r"%|(as a )?percent(age)? of|of which", re.I)


@dataclass
class _Section:
    """A label with no figures, such as "Net sales:"."""

    label: str
    indent: float
    used: bool = False
    indents: bool = False  # its rows are set further in, so the first that is not ends it


def read_rows(lines: list[Line], columns: list[Column]) -> list[list[str]]:
    rows: list[list[str]] = []
    sections: list[_Section] = []
    begun: Run | None = None  # the first lines of a label whose figures are still to come
    parent = ""

    def close(indent: float) -> None:
        ended = [section for section in sections if section.indent > indent - 2]
        rows.extend([section.label] + [""] * (len(columns) - 1) for section in ended if not section.used)
        sections[:] = [section for section in sections if section not in ended]

    for at, line in enumerate(lines):
        cells = cells_of(line, columns)
        label = replace(begun, text=_join(begun.text, cells[0])) if begun else replace(line[0], text=cells[0])
        follows = bool(rows) and not begun and gap(lines[at - 1], line) < TIGHT and not has_figures(line)
        begun = None
        if follows and (label.text[:1].islower() or not (label.text or FIGURE.fullmatch(line[0].text))):
            rows[-1] = [_join(old, new) for old, new in zip(rows[-1], cells, strict=True)]
        elif parent and _SHARE.match(label.text) and any(cells[1:]):
            rows.append([f"{parent}: {label.text}", *cells[1:]])
        elif any(cells[1:]):
            grand_total = at == len(lines) - 1 and re.fullmatch(r"total[\W\d⁰¹²³⁴-⁹]*", label.text, re.I)
            parent = label.text if grand_total else _in_sections(label, sections)
            rows.append([parent, *cells[1:]])
        elif at + 1 < len(lines) and _goes_on(line, lines[at + 1], columns):
            begun = label
        else:
            close(label.left)
            sections.append(_Section(label.text.rstrip(": "), label.left))
    close(float("-inf"))
    return rows


def _join(text: str, more: str) -> str:
    return text + more if re.search(r"\w-$", text) else f"{text} {more}".strip()


def _goes_on(line: Line, following: Line, columns: list[Column]) -> bool:
    label, rest = line[0], following[0]
    if label.text.endswith(":") or gap(line, following) > 1.5:
        return False
    if rest.text[:2].islower() or place(rest, columns) > 0:
        return True
    full = label.right + (len(rest.text.split()[0]) * 0.6 + 3) * label.size > columns[1][0]
    return full and not rest.text.endswith(":")


def _in_sections(label: Run, sections: list[_Section]) -> str:
    text = label.text
    while sections and sections[-1].used and label.left < sections[-1].indent + (2 if sections[-1].indents else -2):
        ended = sections.pop()
        if text.lower() in ("total", ""):
            return f"{ended.label}: {text}".strip(": ")
    total = _TOTAL.match(text)
    if total and (activity := _ACTIVITY.search(text)):  # it sums its whole part of a cash flow statement
        part = next((n for n, each in enumerate(sections) if activity[0].lower() in each.label.lower()), None)
        if part is not None:
            del sections[part:]
            return ": ".join((*(section.label for section in sections), text))
    summed = text[total.end() :].lower() if total else ""
    names = [
        section.label
        for section in sections
        if section.label.lower() not in text.lower() and not (summed and section.label.lower().startswith(summed))
    ]
    for section in sections:
        section.indents = section.indents if section.used else label.left > section.indent + 2
        section.used = True
    if total and sections and not (sections[-1].indents and sections[-1].label in names):
        sections.pop()
    return ": ".join(filter(None, (*names, text)))
