"""Lays out a document's text block by block, and keeps the offsets of its pages, rows and items."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from pydantic import JsonValue

from dossier.core.records import Document, Link, Structured, Table
from dossier.sources.read import limits

# Controls, soft hyphens, zero-width and direction marks, and the tag characters that can smuggle in unseen words.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffe\uffff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def visible(text: str) -> str:
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def superscript(text: str) -> str:
    """Raised digits must not run into the figure before them: 10⁶ is not 106."""
    return text.translate(_RAISED) if re.fullmatch(r"[\d\s+\-−–(),.]+", text) else text


def subscript(text: str, before: str) -> str:
    """CO2 stays as people type it, while the base in 101₂ is kept apart from the number."""
    return text.translate(_LOWERED) if before[-1:].isdigit() else text


def row_line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "¦") for cell in cells) + " |"


def stack_headers(rows: Sequence[Sequence[str]]) -> list[str]:
    """Joins the tiers of a header, so that each column has its full name."""
    return [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*rows, strict=True)]


class Draft:
    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._main: list[str] = []
        self._next = 0  # where the next block will start
        self._page_starts: list[int] = []
        self._tables: list[Table] = []
        self._structured: list[Structured] = []

    def page(self) -> None:
        self._page_starts.append(self._next)

    def paragraph(self, text: str, *, main: bool = True) -> None:
        self._add("\n".join(filter(None, map(one_line, text.splitlines()))), main)

    def heading(self, text: str, level: int = 2, *, main: bool = True) -> None:
        if text := one_line(text):
            self._add(f"{'#' * level} {text}", main)

    def table(
        self, rows: Iterable[Sequence[str]], header: Sequence[str] = (), caption: str = "", *, main: bool = True
    ) -> None:
        """Empty rows and columns are left out. A rule under the first line marks it as the header."""
        caption = one_line(caption)
        head = [one_line(cell) for cell in header]
        body = [cells for row in rows if any(cells := [one_line(cell) for cell in row])]
        if not body:
            self.paragraph(f"{caption}\n{row_line(head) if any(head) else ''}", main=main)
            return
        used = sorted({column for row in (head, *body) for column, cell in enumerate(row) if cell})
        limits.check_count(len(used), limits.TABLE_COLUMNS, "columns")
        names, *records = (tuple(row[n] if n < len(row) else "" for n in used) for row in (head, *body))
        names = names if any(names) else ()
        lines = [caption] if caption else []
        if names:
            lines += row_line(names), row_line(["---"] * len(names))
        at = self._next + sum(len(line) + 1 for line in lines)
        spans = []
        for record in records:
            lines.append(row_line(record))
            spans.append((at, at + len(lines[-1])))
            at += len(lines[-1]) + 1
        self._tables.append(Table(caption=caption, header=names, rows=tuple(records), row_spans=tuple(spans)))
        self._add("\n".join(lines), main)

    def item(self, data: dict[str, JsonValue], text: str) -> None:
        start = self._next
        self.paragraph(text, main=False)
        if self._next > start:
            self._structured.append(Structured(data=data, start=start, end=self._next - 2))

    def finish(
        self,
        title: str = "",
        *,
        lang: str | None = None,
        published: str | None = None,
        origin: str | None = None,
        links: Iterable[Link] = (),
    ) -> Document:
        return Document(
            title=one_line(title)[:300],
            text="\n\n".join(self._blocks),
            main="\n\n".join(self._main),
            lang=lang,
            published=published,
            origin=origin,
            page_starts=tuple(self._page_starts),
            tables=tuple(self._tables),
            structured=tuple(self._structured),
            links=tuple(links),
        )

    def _add(self, block: str, main: bool) -> None:
        if block:
            self._blocks.append(block)
            if main:
                self._main.append(block)
            self._next += len(block) + 2
            limits.check_count(self._next, limits.CHARACTERS, "characters of text")
