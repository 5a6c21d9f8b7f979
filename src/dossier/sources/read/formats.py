"""Tells what kind of thing some bytes are, and calls its parser. Parsers are imported only when needed."""

import codecs
import io
import re
import zipfile
from email import message_from_bytes
from email.message import Message
from pathlib import PurePath
from typing import cast
from urllib.parse import unquote, urlsplit

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read import limits
from dossier.sources.read.draft import one_line
from dossier.sources.read.walls import refuse_walls

SUFFIXES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".txt", ".text", ".rst", ".org", ".tex"), "text"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **dict.fromkeys((".mhtml", ".mht"), "mhtml"),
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
_FENCED = re.compile(r"```\w*[ \t]*[\r\n]+(.*)```", re.S)  # as copied from a chat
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
    elif named == "mhtml":
        document = _archived_page(data)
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


def _archived_page(data: bytes) -> Document:
    """A page that a browser saved as one file. Its style sheets are parts of their own, and may hide text."""
    from lxml.html import tostring

    from dossier.sources.read.page import parse_html, read_html

    def content(part: Message) -> str:
        return decode(cast(bytes, part.get_payload(decode=True)), part.get_content_charset())

    parts = list(message_from_bytes(data).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise SourceError("broken", "It is named like a saved page, and holds none.")
    limits.check_size(len(markup := content(page)), limits.HTML_BYTES)
    sheets = {str(part["Content-Location"]): part for part in parts if part.get_content_type() == "text/css"}
    root = parse_html(markup)
    for link in list(root.iter("link")):
        if (sheet := sheets.pop(link.get("href", ""), None)) is not None:
            link.tag, link.text = "style", one_line(content(sheet))
    return read_html(tostring(root, encoding="unicode"), None, saved_from=str(page.get("Content-Location", "")))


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
        text = re.sub(r"(\x1b|\\u001[bB])\[[\d;]*m|\0", "", text)  # a terminal's colours, and padding
        if kind in ("csv", "json") and (fenced := _FENCED.fullmatch(text.strip())):
            text = fenced[1]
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
    if kind == "json":
        return plain.read_json(text)
    document = plain.read_markdown(text) if kind == "markdown" else plain.read_text(text)
    if url:  # a search provider sends a wall as Markdown, like any other page
        blocks = document.text.split("\n\n")
        headings = [block.lstrip("# ") for block in blocks if block.startswith("#")]
        paragraphs = [block for block in blocks if not block.startswith("#")]
        refuse_walls(document.title, headings, paragraphs, "", has_data=bool(document.tables))
    return document


def decode(data: bytes, declared: str | None) -> str:
    try:
        return data.decode("utf-8-sig")  # valid UTF-8 is UTF-8, whatever a server says
    except UnicodeDecodeError:
        pass
    if declared:
        try:
            return data.decode("cp1252" if codecs.lookup(declared).name == "iso8859-1" else declared, "replace")
        except LookupError:
            pass
    from chardet import EncodingEra, detect

    found = detect(data, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(data), prefer_superset=True)["encoding"]
    if found is None:
        raise SourceError("unsupported", UNSUPPORTED)
    return data.decode(found, "replace")
