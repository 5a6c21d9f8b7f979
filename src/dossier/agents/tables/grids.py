"""Things from a document's tables: one in each row or, in a comparison, one in each column."""

import re
from collections.abc import Sequence

from dossier.agents.tables.finder import Finder
from dossier.agents.tables.items import Found, Item, Span, avoided, distinct, phrases
from dossier.core.records import Table
from dossier.text.words import fold
from dossier.verify.page import cells


def read_table(finder: Finder, table: Table) -> tuple[list[Item], set[int]]:
    """The items, and where each line starts that need not be read again as text."""
    lines = [_cells(finder.text, span) for span in table.row_spans]
    if not lines:
        return [], set()
    if table.header:
        rule = finder.text.rfind("\n", 0, table.row_spans[0][0] - 1)
        lines.insert(0, _cells(finder.text, (finder.text.rfind("\n", 0, rule) + 1, rule)))
    width = len(lines[0])
    across = _named(finder, lines[0])
    down = _named(finder, [line[0] for line in lines])
    if any(len(line) != width for line in lines) or (width == 2 and not table.header and across < 2):
        return [], set()

    items: list[Item] = []
    if down > across and width > 2:
        items = _items(finder, table, [list(column) for column in zip(*lines, strict=True)], turned=True)
    elif across >= (1 if table.header else 2):
        items = _items(finder, table, lines, turned=False)
    keeps = any(finder.table.anchor in item.found or finder.table.measure in item.found for item in items)
    if not keeps and not (items and (across > 1 or down > 1)):
        return [], set()
    return items, {line[0][0] - 2 for line in lines}


def _cells(text: str, row: Span) -> list[Span]:
    """Where each is in the text, without the space on either side of it."""
    return [(row[0] + start + 1, row[0] + max(start + 1, end - 1)) for start, end in cells(text[slice(*row)])]


def _named(finder: Finder, line: Sequence[Span]) -> int:
    """How many different columns these cells name, as labels and not as values."""
    labels = [finder.text[slice(*cell)] for cell in line if not re.search(r"\d", finder.text[slice(*cell)])]
    return len({columns[0].key for label in labels if (columns := finder.columns_under(label))})


def _items(finder: Finder, table: Table, lines: Sequence[Sequence[Span]], *, turned: bool) -> list[Item]:
    recipe, text = finder.table, finder.text
    headings = [text[slice(*cell)] for cell in lines[0]]
    order = sorted(range(len(headings)), key=lambda at: _preference(finder, headings[at]))
    above: Found = {}
    if table.caption and (at := text.rfind(table.caption, 0, lines[0][0][0])) >= 0:
        above = finder.mentions(at, at + len(table.caption))
        if recipe.measure and avoided(recipe.column(recipe.measure)).search(fold(table.caption)):
            return []

    items = []
    for line in lines[1:]:
        filled = [cell for cell in line if cell[1] > cell[0]]
        if len({text[slice(*cell)] for cell in filled}) == 1 and not turned:  # a label for the rows below
            above = finder.mentions(*filled[0])
            continue
        if not filled or [text[slice(*cell)] for cell in line] == headings:
            continue
        span = (line[0][0], line[0][1]) if turned else (line[0][0] - 2, line[-1][1] + 2)
        item = Item(finder.source, f"table {table.row_spans[0][0]}", span)
        for at in order:
            item.fill(finder.labelled(headings[at], *line[at]))
        if recipe.name_key not in item.found and not finder.columns_under(headings[0]):
            item.fill({recipe.name_key: list(filter(None, [finder.name_in(*line[0])]))})
        for at in order:
            item.fill(_unlabelled(finder, headings[at], line[at]))
        item.fill({key: found for key, found in above.items() if key == recipe.anchor and len(distinct(found)) == 1})
        item.context, item.doubtful = " | ".join(headings), _doubtful(finder, headings, line)
        if any(not recipe.column(key).shared and key != recipe.name_key for key in item.found):
            items.append(item)
    return items


def _unlabelled(finder: Finder, heading: str, cell: Span) -> Found:
    """What a cell says beside its own column. An amount of money is only ever what its heading calls it."""
    folded = fold(heading)
    found = finder.mentions(*cell)
    return {
        key: readings
        for key, readings in found.items()
        if len(distinct(readings)) == 1
        and not avoided(column := finder.table.column(key)).search(folded)
        and not (column.type == "money" and heading and readings[0].bare)
        and not (key == finder.table.measure and finder.columns_under(heading))
    }


def _doubtful(finder: Finder, headings: Sequence[str], line: Sequence[Span]) -> Found:
    """Values of the right kind under headings that the recipe does not know, for columns that no heading names."""
    named = {column.key for heading in headings for column in finder.columns_under(heading)}
    found: Found = {}
    for column in finder.columns:
        for heading, cell in zip(headings, line, strict=True) if column.unlabelled and column.key not in named else ():
            if not finder.columns_under(heading) and not avoided(column).search(fold(heading)):
                found.setdefault(column.key, []).extend(finder.mentions(*cell).get(column.key, ()))
    return {key: [reading for reading in readings if reading.value is not None] for key, readings in found.items()}


def _preference(finder: Finder, heading: str) -> int:
    """Where two of a table's columns could fill one of ours, the heading that the recipe lists first wins."""
    folded = fold(heading)
    listed = (enumerate(column.headings) for column in finder.columns_under(heading))
    return min((at for pairs in listed for at, words in pairs if phrases((words,)).search(folded)), default=99)
