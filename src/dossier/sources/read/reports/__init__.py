"""Turns a report into Markdown that keeps its citations, which the readers of sources leave out."""

import io
import re
import zipfile
from pathlib import PurePath

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read import formats, limits

_COLOURS = re.compile(r"\x1b\[[\d;]*m")  # in a report that was saved from a terminal
_KINDS = "A report must be Markdown, text, HTML, DOCX or PDF."


def read_report(data: bytes, name: str) -> Document:
    text = _markdown(data, formats.SUFFIXES.get(PurePath(name).suffix.lower()))
    if not text.strip():
        raise SourceError("empty", "It has no text.")
    limits.check_count(len(text), limits.CHARACTERS, "characters of text")
    return Document(text=text, main="")


def _markdown(data: bytes, named: str | None) -> str:
    if data.lstrip()[:5] == b"%PDF-" or (named == "pdf" and b"%PDF-" in data[:1024]):
        from dossier.sources.read.reports.pdf import pdf_markdown

        return pdf_markdown(data)
    if data.startswith(b"PK\x03\x04"):
        from dossier.sources.read.reports.word import docx_markdown

        if "word/document.xml" not in zipfile.ZipFile(io.BytesIO(data)).namelist():
            raise SourceError("unsupported", _KINDS)
        return docx_markdown(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SourceError("unsupported", "It has a password or an old Office format. Save it as a plain DOCX file.")
    if named in ("pdf", "docx") and data:
        raise SourceError("broken", f"It is named like a {named.upper()} file, and is not one.")
    text = formats.decode(data, None)
    if named in ("json", "csv", "xlsx") or text.count("\0") > len(text) / 1000 + 1 or text.startswith("{\\rtf"):
        raise SourceError("unsupported", _KINDS)
    if named == "html" or (named != "markdown" and formats.HTML_START.match(text[:2000])):
        from dossier.sources.read.page import parse_html
        from dossier.sources.read.reports.html import html_markdown

        limits.check_size(len(data), limits.HTML_BYTES)
        return html_markdown(parse_html(text))
    return _COLOURS.sub("", text)
