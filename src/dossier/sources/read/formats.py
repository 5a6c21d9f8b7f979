"""Tells what kind of thing some bytes are, and calls its parser. Parsers are imported only when needed."""

import codecs
import io
import re
import zipfile
from email.message import Message
from pathlib import PurePath
from urllib.parse import unquote, urlsplit

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read import limits

SUFFIXES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".txt", ".text", ".rst", ".org", ".tex"), "text"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    ".docx": "docx",
    ".pdf": "pdf",
}
_MEDIA_TYPES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "markdown",
    "text/csv": "csv",
    "text/tab-separated-values": "csv",
    "application/json": "json",
    "application/ld+json": "json",
}
HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b", re.I | re.S)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
UNSUPPORTED = "Dossier does not read this kind of file. It reads PDF, DOCX, XLSX, CSV, JSON, HTML, Markdown and text."


def parse(
    data: bytes, *, name: str, media_type: str | None = None, raw: bool = False, report: bool = False
) -> Document:
    if report:
        from dossier.sources.read.reports import read_report

        return read_report(data, name)
    if not data:
        raise SourceError("empty", "It is empty.")
    url = name if name.lower().startswith(("http://", "https://")) else None
    named = SUFFIXES.get(PurePath(unquote(urlsplit(url).path) if url else name).suffix.lower())
    if data.lstrip()[:5] == b"%PDF-" or (named == "pdf" and b"%PDF-" in data[:1024]):
        from dossier.sources.read.pdf import read_pdf

        document = read_pdf(data)
    elif data.startswith(b"PK\x03\x04"):
        document = _office(data)
    elif data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise SourceError("encrypted", "It is protected by a password. Save a copy without one.")
        raise SourceError("unsupported", "It is in an old Office format. Save it as DOCX, XLSX or PDF.")
    else:
        document = _textual(data, url, named, media_type, raw)
    if not document.text.strip():
        raise SourceError("empty", "It has no text.")
    return document


def _office(data: bytes) -> Document:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile never unpacks more than a member's stated size, so the statement can be trusted.
        limits.check_size(sum(member.file_size for member in archive.infolist()), limits.UNPACKED_BYTES, "Unpacked, it")
        folders = {name.partition("/")[0] for name in archive.namelist()}
    if "word" in folders:
        from dossier.sources.read.word import read_docx

        return read_docx(data)
    if "xl" in folders:
        from dossier.sources.read.sheets import read_xlsx

        return read_xlsx(data)
    raise SourceError("unsupported", UNSUPPORTED)


def _textual(data: bytes, url: str | None, named: str | None, media_type: str | None, raw: bool) -> Document:
    from dossier.sources.read import plain

    header = Message()
    header["Content-Type"] = media_type or "application/octet-stream"
    kind = _MEDIA_TYPES.get(header.get_content_type(), named)
    text = decode(data, header.get_content_charset())
    if kind not in ("markdown", "csv") and HTML_START.match(text[:2000]):
        kind = "html"
    if kind in ("pdf", "docx", "xlsx"):
        raise SourceError("broken", f"It is named like a {kind.upper()} file, and is not one.")
    if text.count("\0") > len(text) / 1000 + 1 or text.startswith("{\\rtf"):
        raise SourceError("unsupported", UNSUPPORTED)
    if not raw:
        text = re.sub(r"\x1b\[[\d;]*m|\0", "", text)  # a terminal's colours, and padding
    if kind == "html":
        from dossier.sources.read.page import read_html

        limits.check_size(len(data), limits.HTML_BYTES)
        return read_html(text, url)
    limits.check_count(len(text), limits.CHARACTERS, "characters of text")
    if raw:
        return Document(text=text, main=text)
    if kind == "csv":
        from dossier.sources.read.sheets import read_csv

        return read_csv(text)
    return {"markdown": plain.read_markdown, "json": plain.read_json}.get(kind or "", plain.read_text)(text)


def decode(data: bytes, declared: str | None) -> str:
    from charset_normalizer import from_bytes

    try:
        return data.decode("utf-8-sig")  # valid UTF-8 is UTF-8, whatever a server says
    except UnicodeDecodeError:
        pass
    if declared:
        try:
            return data.decode("cp1252" if codecs.lookup(declared).name == "iso8859-1" else declared, "replace")
        except LookupError:
            pass
    best = from_bytes(data).best()
    if best is None:
        raise SourceError("unsupported", UNSUPPORTED)
    return str(best)
