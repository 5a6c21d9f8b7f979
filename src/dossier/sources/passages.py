"""Cuts a document into passages: a few whole sentences, or a few rows of a table."""

import re
from collections.abc import Iterator

from dossier.core.records import Document, Passage, Source, page_at
from dossier.text.sentences import sentence_spans

Span = tuple[int, int]

# Sizes are in characters, of which an English word takes about six.
_TARGET = 800
_ENOUGH = 250  # a paragraph of this size stands alone
_LONGEST = 1000
_ROWS = 420
_CONTEXT = 700
_HEADING = re.compile(r"(#{1,6}) (.{1,300})")
_RULE = re.compile(r"\|( *:?-{3,}:? *\|)+")
_TABLE = re.compile(r"(?:([^|\n].*)\n)?(\|.*\|(?:\n\|.*\|)*)")
_UNSPACED = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")


class Boilerplate(Passage):
    """A passage from outside the main content: it can be cited, and ranks lower."""


def cut(source: Source, document: Document) -> list[Passage]:
    """No passage crosses a heading, a page break or the edge of the main content."""
    text = document.text
    main = set(document.main.split("\n\n"))
    items = {item.start for item in document.structured}
    passages: list[Passage] = []
    heading = ""
    bare: re.Match[str] | None = None  # a heading with nothing under it so far
    joinable = None  # what the next paragraph must share with the last passage to join it

    def add(kind: type[Passage], span: Span, context: str) -> None:
        passages.append(kind(source=source, start=span[0], end=span[1], text=text[slice(*span)], context=context))

    for found in re.finditer(r"\S.*(?:\n.*\S.*)*", text):
        block, (start, end) = found[0], found.span()
        kind = Passage if block in main or start in items or not document.main else Boilerplate
        if title := _HEADING.fullmatch(text, start, end):
            if bare and len(bare[1]) >= len(title[1]):
                add(Boilerplate, bare.span(), "")
            heading, joinable, bare = title[2][:_ENOUGH], None, title
            continue
        if table := _TABLE.fullmatch(block):
            header, rows = _split_table(text, start + table.start(2), end)
            caption = table[1] or ""
            context = "\n".join(filter(None, ("" if heading in caption else heading, caption[:_CONTEXT], header)))
            for span in _pack(rows, _ROWS):
                add(kind, span, context)
            joinable = None
        else:
            place = (kind, page_at(document.page_starts, start), start if start in items else None)
            last = passages[-1] if place == joinable else None
            if last and min(len(last.text), len(block)) < _ENOUGH and _size(text, (last.start, end)) <= _TARGET:
                passages.pop()
                add(kind, (last.start, end), last.context)
            else:
                for span in _pack(
                    list(_sentences(text, start, end)), _TARGET * (end - start) // _size(text, (start, end))
                ):
                    add(kind, span, "" if start in items else heading)
            joinable = place
        bare = None
    if bare:
        add(Boilerplate, bare.span(), "")
    return passages


def _size(text: str, span: Span) -> int:
    """A Chinese, Japanese or Korean character says as much as three letters."""
    return span[1] - span[0] + 2 * len(_UNSPACED.findall(text, *span))


def _split_table(text: str, start: int, end: int) -> tuple[str, list[Span]]:
    lines = [(start + line.start(), start + line.end()) for line in re.finditer(r".+", text[start:end])]
    if len(lines) > 2 and _RULE.fullmatch(text, *lines[1]):
        return text[slice(*lines[0])], lines[2:]
    return "", lines


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    """A sentence too long for a passage is broken at a semicolon, else at a space."""
    if _size(text, (start, end)) <= _TARGET:
        yield start, end
        return
    for first, last in sentence_spans(text[start:end]):
        first, last = first + start, last + start
        while last - first > _LONGEST:
            breaks = (text.rfind(mark, first + _ENOUGH, first + _TARGET) for mark in ("\n", "; ", ", ", " "))
            stop = next((at + 1 for at in breaks if at > 0), first + _TARGET)
            yield first, stop - text[stop - 1].isspace()
            first = stop + text[stop].isspace()
        yield first, last


def _pack(spans: list[Span], limit: int) -> Iterator[Span]:
    """Joins neighbours into runs of about equal size, so that no scrap is left over at the end."""
    if not spans:
        return
    start, end = spans[0]
    total = spans[-1][1] - start
    even = total / -(-total // limit)
    for first, last in spans[1:]:
        if (first + last) / 2 - start > even and (end - start > limit / 4 or last - start > limit):
            yield start, end
            start = first
        end = last
    yield start, end
