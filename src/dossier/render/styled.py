"""A result laid out for a terminal. Everything is built as `Text`, which rich never reads as markup."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TextIO

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from dossier.core.results import Block, Grid, Heading, Map, Note, Paragraph, Result
from dossier.render import wording
from dossier.render.citations import Citations
from dossier.render.maps import map_text
from dossier.render.safe import one_line
from dossier.text.phrases import say

_MEASURE = 100  # columns; longer lines of prose are hard to read
_QUOTE_LIMIT = 240
_NARROWEST = 12  # columns; a cell that must wrap in fewer breaks its words


def styled_result(result: Result, stream: TextIO) -> str:
    console, cites = Console(file=stream, highlight=False), Citations(result)
    width = min(console.width, _MEASURE)
    with console.capture() as captured:
        in_list = False
        for block in result.body:
            bullet = isinstance(block, Paragraph | Note) and block.bullet
            if not (bullet and in_list):
                console.print()
            in_list = bullet
            shown = _block(cites, block, console.width)
            console.print(_hanging("•", shown) if bullet else shown, width=None if block.kind == "grid" else width)
        for part in _notes(cites):
            console.print(part, width=width)
        for line in _sources(cites):
            console.print(line, soft_wrap=True)  # a broken address cannot be clicked or copied
        console.print(Text(f"\n{wording.summary(result)}", "dim"))
        for label, value in result.figures:
            console.print(Text(one_line(f"{label}: {value}"), "dim"))
    return captured.get()


def _hanging(mark: str, content: RenderableType, style: str = "") -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row(Text(mark, style), content)
    return table


def _block(cites: Citations, block: Block, width: int) -> RenderableType:
    match block:
        case Heading():
            return Text(one_line(block.text), "bold underline" if block.level <= 2 else "bold")
        case Paragraph():
            return Text(" ").join(_marked(cites, cites.result.claims[index].text, [index]) for index in block.claims)
        case Note():
            return Text(one_line(block.text), "italic")
        case Grid():
            return Group(*_grid(cites, block, width))
        case Map():
            return Group(Text(one_line(block.caption), "bold"), Text(map_text(block), no_wrap=True))


def _marked(cites: Citations, words: str, indexes: Sequence[int], *, cell: bool = False) -> Text:
    text = Text(one_line(words))
    if markers := cites.markers(*indexes):
        text.append(f" {markers}", "cyan")
    for mark, bad in cites.marks(indexes, cell=cell).items():
        text.append(f" ({mark})", "bold red" if bad else "dim italic")
    return text


def _grid(cites: Citations, grid: Grid, width: int) -> Iterator[RenderableType]:
    if grid.caption:
        yield Text(one_line(grid.caption), "bold")
    header = [Text(one_line(name), "bold") for name in grid.header]
    rows = [[_marked(cites, cell.text, cell.claims, cell=True) for cell in row] for row in grid.rows]
    if _fits(header, rows, width):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in header:
            table.add_column(name, overflow="fold")
        for row in rows:
            table.add_row(*row)
        yield table
    elif _is_appendix(cites.result, grid):
        words = say(cites.lang, "This table is too wide to show here. The report has all of it.")
        yield Text(words, "italic")
    else:
        for number, row in enumerate(rows):
            yield Group(*[Text()] * bool(number), _record(header, row, width))


def _fits(header: Sequence[Text], rows: Sequence[Sequence[Text]], width: int) -> bool:
    columns = zip_longest(header, *rows, fillvalue=Text())
    return sum(min(max(cell.cell_len for cell in column), _NARROWEST) + 2 for column in columns) - 2 <= width


def _is_appendix(result: Result, grid: Grid) -> bool:
    """Row by row, the whole evidence table would push the tables that sum it up far off the screen."""
    return bool(grid.keys and result.report) and sum(isinstance(block, Grid) for block in result.body) > 1


def _record(header: Sequence[Text], row: Sequence[Text], width: int) -> Table:
    """One row, with a line for each column."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", max_width=width // 3, overflow="fold")
    table.add_column(overflow="fold")
    for name, cell in zip_longest(header, row, fillvalue=Text()):
        if cell:
            table.add_row(Text(name.plain), cell)
    return table


def _notes(cites: Citations) -> Iterator[RenderableType]:
    for warning in wording.warnings(cites.result):
        yield Text(f"\n{one_line(warning)}", "yellow")
    for heading, indexes in cites.lists():
        yield Text(f"\n{heading}", "bold")
        for index in indexes:
            claim = cites.result.claims[index]
            verdict = wording.outcome(claim, cites.lang)
            lines = [
                Text.assemble(one_line(claim.text), " ", (cites.markers(index), "cyan")),
                Text.assemble((f"{verdict}: ", "red"), one_line(wording.reason(claim, cites.lang))),
                *(Text(f"{label}: {quote}", "dim") for label, quote in cites.passages(index, _QUOTE_LIMIT)),
            ]
            yield _hanging("✗", Text("\n").join(lines), "red")


def _sources(cites: Citations) -> Iterator[Text]:
    if cites.references:
        yield Text(f"\n{say(cites.lang, 'Sources')}", "bold")
    for reference in cites.references:
        title = f"{one_line(reference.title, 70)}  " if reference.title else ""
        yield Text.assemble((f"[{reference.number}] ", "cyan"), title, (one_line(reference.address), "dim"))
