"""The run that an edited report came from: its saved sources, and what it knew of the sentences that were kept."""

from collections.abc import Callable
from dataclasses import replace

from dossier.core.records import Document, Source
from dossier.core.results import Claim, Grid, Note, Result
from dossier.net.urls import canonical, is_url
from dossier.text.sentences import sentences
from dossier.verify.citations import Field, Sheet, Statement


def wording(text: str) -> str:
    """Editors and exports change spaces and quotation marks, and nothing is meant by it."""
    return "".join(text.translate(str.maketrans("‘’“”", "''\"\"")).split())


class EarlierRun:
    def __init__(self, result: Result, document: Callable[[str], Document | None]) -> None:
        self.result = result
        self.document = document
        ranked = sorted(result.sources, key=lambda source: source.kind != "snippet")
        self._pages = {canonical(source.source): source for source in ranked if is_url(source.source)}
        self._claims = {wording(result.claims[index].text): result.claims[index] for index in result.placed()}
        notes = (block.text for block in result.body if isinstance(block, Note))
        self._notes = {wording(sentence) for note in notes for sentence in (note, *sentences(note))}
        self._grids = [block for block in result.body if isinstance(block, Grid)]

    def files(self) -> list[Source]:
        return [source for source in self.result.sources if not is_url(source.source)]

    def page(self, url: str) -> Source | None:
        return self._pages.get(canonical(url))

    def claim(self, text: str) -> Claim | None:
        return self._claims.get(wording(text))

    def is_note(self, text: str) -> bool:
        return wording(text) in self._notes

    def restore(self, sheet: Sheet) -> Sheet:
        """A cell shows only a value. Where it is unchanged, it stands for the sentences that the run checked."""
        grid = next((g for g in self._grids if list(map(wording, g.header)) == list(map(wording, sheet.header))), None)
        if grid is None:
            return sheet
        cells = {
            (wording(row[0].text), column, wording(cell.text)): [self.result.claims[n].text for n in cell.claims]
            for row in grid.rows
            for column, cell in enumerate(row)
        }

        def restored(label: str, column: int, field: Field) -> Field:
            texts = cells.get((wording(label), column, wording(field.text)))
            if texts is None:
                return field
            return Field(field.text, tuple(Statement(text, field.citations) for text in texts))

        rows = (tuple(restored(row[0].text, *place) for place in enumerate(row)) for row in sheet.rows)
        return replace(sheet, rows=tuple(rows))
