"""Which sentences a marker covers."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from dossier.text.sentences import sentence_spans
from dossier.verify.citations.addresses import CJK
from dossier.verify.citations.inline import MARK, Marked, unmark
from dossier.verify.citations.model import Citation, Cover, Field, Part, Prose, Sheet, Statement

_CREDIT = re.compile(
    r"(?i)\W*(?:(?:data )?sources?|references?|refs?|citations?|links?|url|see(?: also)?|kaynak(?:lar)?|quellen?"
    r"|fuentes?|(?:数据|资料)?来源|参考(?:文献|资料)?|出处|链接)?\W*"
)
_NO_VALUE = re.compile(r"(?i)\W*(?:n/?a|unknown|not stated)?\W*")
_LETTER = re.compile(r"\w")
_WIDEST_WRAP = 130
_MOST_CITATIONS = 100  # that one statement takes from its neighbours


def paragraphs(marked: Marked) -> list[Marked]:
    """Some tools end a paragraph with one line break, where others wrap their lines inside a sentence."""
    lines = marked.text.split("\n")
    groups = [[lines[0]]]
    for above, line in pairwise(lines):
        if _breaks(above.strip(), line.strip()):
            groups.append([])
        groups[-1].append(line)
    marks = iter(marked.marks)
    texts = ("\n".join(group) for group in groups)
    return [Marked(text, tuple(next(marks) for _ in range(text.count(MARK)))) for text in texts if text.strip()]


def _breaks(above: str, line: str) -> bool:
    if not above:
        return True
    if not line or line[0].islower() or line[0] == MARK:
        return False
    width = len(above) + len(re.findall(f"[{CJK}]", above))
    ends = above.rstrip(MARK + " ").endswith((".", "。", "!", "?"))
    return width > _WIDEST_WRAP or above.endswith((":", "：")) or (not ends and (above[-1] == MARK or width < 30))


def distinct(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    return tuple(dict.fromkeys(citations))


def credit(marked: Marked) -> tuple[Citation, ...]:
    """The citations of a line that holds nothing else, such as "Source: [3]"."""
    if len(marked.text) < 300 + len(marked.marks) and _CREDIT.fullmatch(marked.text.replace(MARK, "")):
        return distinct(citation for mark in marked.marks for citation in mark)
    return ()


def statements(marked: Marked) -> tuple[Statement, ...]:
    """A marker covers its own sentence and, where it ends one, those since the marker before it."""
    text, offsets = unmark(marked.text)
    spans = _sentences(text, offsets)
    if not spans:
        return ()
    starts = [start for start, _ in spans]
    own: list[list[Citation]] = [[] for _ in spans]
    closing = [False] * len(spans)
    for offset, citations in zip(offsets, marked.marks, strict=True):
        index = max(0, bisect_left(starts, offset) - 1)
        own[index] += citations
        closing[index] = not _LETTER.search(text, offset, spans[index][1])
    cover: Cover = "shared" if own[-1] and not any(own[:-1]) else "nearby"
    found: list[Statement] = []
    following: tuple[Citation, ...] = ()
    for (start, end), cited, closes in reversed(list(zip(spans, own, closing, strict=True))):
        if cited:
            found.append(Statement(text[start:end], distinct(cited)))
            following = found[-1].citations[:_MOST_CITATIONS] if closes else ()
        else:
            found.append(Statement(text[start:end], following, cover if following else "own"))
    return tuple(reversed(found))


def _sentences(text: str, offsets: Sequence[int]) -> list[tuple[int, int]]:
    """A marker after a full stop also settles that "U.S.[1] Sales" is two sentences."""
    cuts = [at for at in dict.fromkeys(offsets) if text[at - 1 : at] == "." and text[at + 1 : at + 2].isupper()]
    spans = [
        (low + start, low + end)
        for low, high in pairwise([0, *cuts, len(text)])
        for start, end in sentence_spans(text[low:high])
    ]
    # A trailing "Source:" is no sentence, so its markers fall to the one before.
    return [(start, end) for start, end in spans if end - start > 40 or not _CREDIT.fullmatch(text[start:end])]


def share(part: Part, citations: tuple[Citation, ...], cover: Cover = "shared") -> Part:
    """Give citations that stand for a whole block to its statements that have none."""

    def given(found: tuple[Statement, ...]) -> tuple[Statement, ...]:
        return tuple(s if s.citations else Statement(s.text, citations[:_MOST_CITATIONS], cover) for s in found)

    if isinstance(part, Prose) and citations:
        return replace(part, statements=given(part.statements))
    if isinstance(part, Sheet) and citations:
        return replace(
            part, rows=tuple(tuple(replace(f, statements=given(f.statements)) for f in row) for row in part.rows)
        )
    return part


def sheet(header: Sequence[Marked], rows: Sequence[Sequence[Marked]]) -> Sheet:
    """A cell with no marker takes those of its row's label or source column, and of its column's head."""
    names = tuple(_words(cell) for cell in header)
    return Sheet(names, tuple(_row(row, header, names) for row in rows))


def _words(cell: Marked) -> str:
    return unmark(cell.text)[0]


def _cited(cells: Iterable[Marked]) -> tuple[Citation, ...]:
    return distinct(citation for cell in cells for mark in cell.marks for citation in mark)


def _row(row: Sequence[Marked], header: Sequence[Marked], names: Sequence[str]) -> tuple[Field, ...]:
    texts = [_words(cell) for cell in row]
    credits = {
        n
        for n, cell in enumerate(row)
        if credit(cell) or (names[n] and len(names[n]) < 30 and _CREDIT.fullmatch(names[n]))
    }
    filled = [
        n for n, text in enumerate(texts) if n not in credits and (len(text) > 30 or not _NO_VALUE.fullmatch(text))
    ]
    if len(filled) > 2 and re.fullmatch(r"\d{1,3}\.?", texts[filled[0]]):
        filled = filled[1:]  # a running number
    label = filled[0] if len(filled) > 1 else None
    values = [n for n in filled if n != label]
    of_row = _cited(cell for n, cell in enumerate(row) if n not in values)
    anywhere = _cited(row)[:_MOST_CITATIONS]
    fields = [Field(text, (), _cited([cell])) for text, cell in zip(texts, row, strict=True)]
    for n in values:
        shared = distinct(of_row + _cited([header[n]]))[:_MOST_CITATIONS]
        about = ", ".join(filter(None, ["" if label is None else texts[label], names[n]]))
        found = []
        for statement in (s for part in paragraphs(row[n]) for s in statements(part)):
            text = f"{about}: {statement.text}" if about and label is not None else statement.text
            if statement.citations:
                found.append(Statement(text, distinct(statement.citations + of_row), statement.cover))
            else:
                found.append(Statement(text, shared or anywhere, "shared" if shared else "nearby"))
        fields[n] = replace(fields[n], statements=tuple(found))
    return tuple(fields)
