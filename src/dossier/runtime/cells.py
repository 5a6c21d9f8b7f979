"""A table row says nothing without its headings, so code words the cell that a question asks for."""

import re
from collections.abc import Iterator

from dossier.runtime.answering import Candidate
from dossier.runtime.relevance import Question
from dossier.text.notation import notation
from dossier.text.words import fold
from dossier.verify import page

_ASKS_FOR = re.compile(r"(?i:what) (is|are|was|were) (.+?)\s*\?")
_AMOUNT = re.compile(r"([$€£¥₺]?) ?(\d[\d,.]*)")


def wordings(question: Question, row: Candidate) -> Iterator[list[list[str]]]:
    """Ways to say it, best first. Each lists the sentences to try for every column that may be meant."""
    header = next((line for line in reversed(row.passage.context.splitlines()) if line.startswith("|")), "")
    cells, headings = _cells(row.text), _cells(header)
    if not row.text.startswith("|") or len(cells) != len(headings):
        return
    values = {at: _values(row, at, question.lang) for at in range(1, len(cells)) if cells[at]}
    if asked := _ASKS_FOR.fullmatch(question.text.strip()):
        verb, thing = asked[1], asked[2][:1].upper() + asked[2][1:]
        yield [[f"{thing} {verb} {value}." for value in each] for each in values.values()]
    fit = {at: len(question.held(headings[at])) for at in values}
    best = [at for at in values if 0 < fit[at] == max(fit.values())]
    yield [[f"{cells[0]}, {headings[at]}: {value}" for value in values[at]] for at in best]


def _cells(line: str) -> list[str]:
    return [line[start:end].strip() for start, end in page.cells(line.rstrip())]


def _values(row: Candidate, at: int, lang: str) -> list[str]:
    """As written, and then with the table's scale and the currency that only a column's first amount shows."""
    written = _cells(row.text)[at]
    amount, scale = _AMOUNT.fullmatch(written), notation(lang).stated_scale.search(fold(row.passage.context))
    if not (amount and scale):
        return [written]
    column = (_AMOUNT.fullmatch(cell) for line in row.passage.text.splitlines() for cell in _cells(line)[at : at + 1])
    currency = amount[1] or next((found[1] for found in column if found and found[1]), "")
    return [written, f"{currency}{amount[2]} {scale[1].replace('000', 'thousand')}"]
