"""Turns a report into Markdown that keeps its citations, which the readers of sources leave out."""

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read import limits
from dossier.sources.read.kinds import identify, without_terminal_codes

_KINDS = "A report must be Markdown, text, HTML, DOCX or PDF."


def read_report(data: bytes, name: str) -> Document:
    text = _markdown(data, name)
    if not text.strip():
        raise SourceError("empty", "It has no text.")
    limits.check_count(len(text), limits.CHARACTERS, "characters of text")
    return Document(text=text, main="")


def _markdown(data: bytes, name: str) -> str:
    kind, text = identify(data, name, refusal=_KINDS)
    if kind in ("markdown", "text"):
        return without_terminal_codes(text)
    if kind == "pdf":
        from dossier.sources.read.reports.pdf import pdf_markdown

        return pdf_markdown(data)
    if kind == "docx":
        from dossier.sources.read.reports.word import docx_markdown

        return docx_markdown(data)
    if kind in ("html", "mhtml"):
        from dossier.sources.read.mhtml import unpack
        from dossier.sources.read.page import parse_html
        from dossier.sources.read.reports.html import html_markdown

        return html_markdown(parse_html(text if kind == "html" else unpack(data)[0]))
    raise SourceError("unsupported", _KINDS)
