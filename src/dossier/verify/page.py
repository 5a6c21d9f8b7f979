"""A source's text, indexed once so that each claim reads only the few sentences that could bear on it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from dossier.text.languages import detect_language, language
from dossier.text.sentences import sentence_spans
from dossier.text.words import fold
from dossier.verify.index import Index
from dossier.verify.lexicon import Lexicon
from dossier.verify.statement import Statement, parse

_PAGES_KEPT = 64
_CAPTION_LINES = 3
_RULE = re.compile(r"\|[\s|:]*-[\s|:-]*$")
_CELL = re.compile(r"\|((?:\\\||[^|])*)")


@dataclass(frozen=True, slots=True)
class Row:
    """Where a table row's meaning is written, as indexes of the page's sentences."""

    top: int
    header: tuple[int, ...]
    caption: tuple[int, ...]
    section: int | None  # the nearest row above that holds only a label


def cells(line: str) -> list[tuple[int, int]]:
    return [match.span(1) for match in _CELL.finditer(line) if match.start(1) < len(line)]


class Page:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self.lexicon = text, lexicon
        self.folded = fold(text)
        self.spans = sentence_spans(text)
        lang = page_language(text)
        self.notation = lang if language(lang).checked and not lexicon.notation.unspaced else lexicon.rules.code
        self._starts = [start for start, _ in self.spans]
        self._headings = [at for at, start in enumerate(self._starts) if text[start] == "#"]
        self._parsed: dict[int, Statement] = {}
        self.rows = self._read_tables() if "|" in text else {}
        self.holding = Index(self.folded, self._starts, lexicon).holding

    def sentence(self, at: int) -> str:
        return self.text[slice(*self.spans[at])]

    def statement(self, at: int) -> Statement:
        if at not in self._parsed:
            sentence, notation = self.sentence(at), self.notation
            if notation != self.lexicon.rules.code:
                notation = detect_language(sentence, notation)
            self._parsed[at] = parse(sentence, self.lexicon, notation)
        return self._parsed[at]

    def touched_by(self, spans: Iterable[tuple[int, int]]) -> set[int]:
        found: set[int] = set()
        for start, end in spans:
            around = range(max(0, bisect_right(self._starts, start) - 1), bisect_left(self._starts, end))
            found.update(at for at in around if self.spans[at][1] > start)
        return found

    def headings(self, at: int) -> list[int]:
        """The headings that a sentence stands under, nearest first."""
        found: list[int] = []
        level, above = 99, bisect_left(self._headings, at)
        for heading in reversed(self._headings[max(0, above - 50) : above]):
            line = self.sentence(heading)
            if (depth := len(line) - len(line.lstrip("#"))) < level:
                found.append(heading)
                level = depth
        return found

    def _read_tables(self) -> dict[int, Row]:
        rows: dict[int, Row] = {}
        table: list[int] = []
        for at, start in enumerate([*self._starts, len(self.text)]):
            is_row = self.text[start : start + 1] == "|"
            if table and not (is_row and self.text.count("\n", self.spans[at - 1][1], start) == 1):
                rows |= self._read_table(table)
                table = []
            if is_row:
                table.append(at)
        return rows

    def _read_table(self, lines: list[int]) -> dict[int, Row]:
        rule = next((at for at in lines[:4] if _RULE.match(self.sentence(at))), None)
        if rule is not None:
            header = tuple(at for at in lines if at < rule)
        else:  # without a rule, two columns are keys and values
            header = (lines[0],) if len(cells(self.sentence(lines[0]))) > 2 and len(lines) > 1 else ()
        above = range(lines[0] - 1, max(-1, lines[0] - 1 - _CAPTION_LINES), -1)
        caption: list[int] = []
        for at in above:
            if self.text[self._starts[at]] == "|":
                break
            caption.append(at)
        rows: dict[int, Row] = {}
        section = None
        for at in lines:
            if at in header or at == rule:
                continue
            rows[at] = Row(lines[0], header, tuple(caption), section)
            if not self.sentence(at)[1:].partition("|")[2].strip("| "):
                section = at
        return rows


@lru_cache(maxsize=_PAGES_KEPT)
def page_language(text: str) -> str:
    return detect_language(text)


@lru_cache(maxsize=_PAGES_KEPT)
def read_page(text: str, lexicon: Lexicon) -> Page:
    return Page(text, lexicon)
