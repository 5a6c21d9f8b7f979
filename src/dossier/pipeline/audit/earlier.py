"""The run that an edited report came from: its saved sources, and what it knew of the sentences that were kept."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from dossier.core.records import Document, Source
from dossier.core.results import Claim, Grid, Note, Result
from dossier.net.urls import canonical, is_url
from dossier.text.sentences import sentences
from dossier.verify.cells import cell_holds
from dossier.verify.citations import Field, Sheet, Statement


def wording(text: str) -> str:
    """Editors and exports change spaces and quotation marks, and nothing is meant by it."""
    return "".join(text.translate(str.maketrans("‘’“”", "''\"\"")).split())


def _without_addresses(text: str) -> str:
    """An address in a note is read as a citation, and so is not among its words."""
    return wording(re.sub(r"https?://\S+", "", text)).rstrip(".:;,")


class EarlierRun:
    def __init__(self, result: Result, document: Callable[[str], Document | None]) -> None:
        self.result = result
        self.document = document
        ranked = sorted(result.sources, key=lambda source: source.kind != "snippet")
        self._pages = {canonical(source.source): source for source in ranked if is_url(source.source)}
        self._claims = {wording(result.claims[index].text): result.claims[index] for index in result.placed()}
        notes = (block.text for block in result.body if isinstance(block, Note))
        self._notes = {_without_addresses(sentence) for note in notes for sentence in (note, *sentences(note))}
        self._grids = [block for block in result.body if isinstance(block, Grid)]
        cells = (cell for grid in self._grids if grid.keys for row in grid.rows for cell in row)
        self._read_by_code = {result.claims[index] for cell in cells for index in cell.claims}

    def files(self) -> list[Source]:
        return [source for source in self.result.sources if not is_url(source.source)]

    def page(self, url: str) -> Source | None:
        return self._pages.get(canonical(url))

    def claim(self, text: str) -> Claim | None:
        return self._claims.get(wording(text))

    def cell(self, text: str, texts: Mapping[str, str]) -> Claim | None:
        """An evidence table's unchanged cell, which is no sentence, if these texts (by hash) have its passages."""
        claim = self.claim(text)
        if claim is None or claim not in self._read_by_code or claim.verdict != "supported":
            return None
        quotes = [(found.quote, texts.get(found.sha256 or "", "")) for found in claim.evidence]
        return (
            claim if quotes and all(q and q in source and cell_holds(claim.text, q) for q, source in quotes) else None
        )

    def is_note(self, text: str) -> bool:
        return _without_addresses(text) in self._notes

    def restore(self, sheet: Sheet) -> Sheet:
        """A cell shows only a value. Where it is unchanged, it stands for the sentences that the run checked."""
        grids = (grid for grid in self._grids if list(map(wording, grid.header)) == list(map(wording, sheet.header)))
        cells = {
            (wording(row[0].text), column, wording(cell.text)): [self.result.claims[n].text for n in cell.claims]
            for grid in grids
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
