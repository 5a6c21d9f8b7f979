"""What is read: documents, sources, passages and search hits."""

import hashlib
from bisect import bisect_right
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from dossier.core.errors import Failure


class Record(BaseModel):
    """An immutable value that can be written to the journal."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8")).hexdigest()


def page_at(page_starts: tuple[int, ...], offset: int) -> int | None:
    """The 1-based page that holds an offset, or None for a text without pages."""
    return bisect_right(page_starts, offset) or None


class Link(Record):
    url: str
    label: str = ""


class Table(Record):
    """A table of a document. Each row is also one line of the document's text, at `row_spans`."""

    caption: str = ""
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    row_spans: tuple[tuple[int, int], ...] = ()


class Structured(Record):
    """One JSON-LD or microdata item, which is also spelled out in the document's text from `start` to `end`."""

    data: dict[str, JsonValue]
    start: int
    end: int


class Document(Record):
    """What a reader makes of a page or file.

    `text` is all that a person would see, and what claims are checked against. It is plain text with a blank line
    between blocks, `#` before headings, and tables as `| a | b |` lines under their caption and header.
    `main` is the same without menus and the like.
    """

    title: str = ""
    text: str
    main: str
    lang: str | None = None
    published: str | None = None  # ISO date
    origin: str | None = None  # the address that a saved page says it came from
    page_starts: tuple[int, ...] = ()
    tables: tuple[Table, ...] = ()
    structured: tuple[Structured, ...] = ()
    links: tuple[Link, ...] = ()


class Source(Record):
    """A text that was read and saved under its hash. A `file` is the user's own, and private."""

    source: str  # URL or path
    title: str = ""
    sha256: str
    retrieved_at: str
    kind: Literal["page", "file", "snippet"] = "page"
    published: str | None = None
    page_starts: tuple[int, ...] = ()

    @property
    def private(self) -> bool:
        return self.kind == "file"


class Unread(Record):
    """A page, file or search that gave nothing, and why."""

    source: str
    failure: Failure
    reason: str


class Passage(Record):
    """`text` is exactly `start:end` of the source's text. `context` is the heading, or a table's caption and header."""

    source: Source
    start: int
    end: int
    text: str
    context: str = ""

    @property
    def page(self) -> int | None:
        return page_at(self.source.page_starts, self.start)


class Hit(Record):
    url: str
    title: str = ""
    snippet: str = ""
    published: str | None = None
    quality: int = 0  # of its domain, -3 to +3


class SourcePolicy(Record):
    """Which web sources a run prefers and refuses. A domain covers its subdomains."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    since: str | None = None  # ISO date
    quality: dict[str, int] = {}
    min_quality: int = -3


class Health(Record):
    """One line of `dossier doctor`."""

    name: str
    ok: bool
    detail: str
    fix: str = ""
