"""Tells what kind of thing some bytes are: by their content first, then by their media type and name."""

import io
import re
import zipfile
from email.message import Message
from pathlib import PurePath
from typing import Literal
from urllib.parse import unquote, urlsplit

from dossier.core.errors import SourceError
from dossier.sources.read import limits
from dossier.sources.read.charsets import decode

Kind = Literal["pdf", "docx", "xlsx", "mhtml", "html", "markdown", "text", "csv", "json"]

_NAMES: dict[Kind, tuple[str, ...]] = {
    "html": (".html", ".htm", ".xhtml"),
    "markdown": (".md", ".markdown"),
    "text": (".txt", ".text", ".rst", ".org", ".tex"),
    "csv": (".csv", ".tsv"),
    "json": (".json", ".jsonl", ".ndjson"),
    "xlsx": (".xlsx", ".xlsm"),
    "mhtml": (".mhtml", ".mht"),
    "docx": (".docx",),
    "pdf": (".pdf",),
}
SUFFIXES = {suffix: kind for kind, suffixes in _NAMES.items() for suffix in suffixes}
_MEDIA_TYPES: dict[str, Kind] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "markdown",
    "text/csv": "csv",
    "text/tab-separated-values": "csv",
    "application/json": "json",
    "application/ld+json": "json",
}
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b", re.I | re.S)
WORD_BODY = re.compile(r"word/(document\d*)\.xml")  # Word on the web numbers it
UNSUPPORTED = "Dossier does not read this kind of file. It reads PDF, DOCX, XLSX, CSV, JSON, HTML, Markdown and text."


def is_web_address(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def identify(data: bytes, name: str, media_type: str | None = None, refusal: str = UNSUPPORTED) -> tuple[Kind, str]:
    """The kind, and the text if it is a kind of text. `refusal` is the message for any other format."""
    if not data:
        raise SourceError("empty", "It is empty.")
    named = SUFFIXES.get(PurePath(unquote(urlsplit(name).path) if is_web_address(name) else name).suffix.lower())
    if data.lstrip()[:5] == b"%PDF-" or (named == "pdf" and b"%PDF-" in data[:1024]):
        return "pdf", ""
    if data.startswith(b"PK\x03\x04"):
        return _zipped(data, refusal), ""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise SourceError("encrypted", "It is protected by a password. Save a copy without one.")
        raise SourceError("unsupported", "It is in an old Office format. Save it as DOCX, XLSX or PDF.")
    if named == "mhtml":
        return "mhtml", ""
    header = Message()
    header["Content-Type"] = media_type or "application/octet-stream"
    kind = _MEDIA_TYPES.get(header.get_content_type(), named) or "text"
    text = decode(data, header.get_content_charset())
    if kind not in ("markdown", "csv") and _HTML_START.match(text[:2000]):
        kind = "html"
    if kind in ("pdf", "docx", "xlsx"):
        raise SourceError("broken", f"It is named like a {kind.upper()} file, and is not one.")
    if text.count("\0") > len(text) / 1000 + 1 or text.startswith("{\\rtf"):
        raise SourceError("unsupported", refusal)
    if text.count("\ufffd") > len(text) / 5:
        raise SourceError("broken", "It is not text, or not in the encoding that it states. Save it as UTF-8.")
    if kind == "html":
        limits.check_size(len(data), limits.HTML_BYTES)
    else:
        limits.check_count(len(text), limits.CHARACTERS, "characters of text")
    return kind, text


def refuse_strict(data: bytes) -> None:
    """python-docx takes Office's strict dialect for a damaged file, and openpyxl for an empty one."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        relations = archive.read("_rels/.rels") if "_rels/.rels" in archive.namelist() else b""
    if b"purl.oclc.org/ooxml/" in relations:
        raise SourceError("unsupported", "It is in the Strict Open XML format. Save it as ordinary DOCX or XLSX.")


def without_terminal_codes(text: str) -> str:
    """The colours and padding in output that was saved from a terminal."""
    return re.sub(r"(\x1b|\\u001[bB])\[[\d;]*m|\0", "", text)


def _zipped(data: bytes, refusal: str) -> Kind:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile:
        raise SourceError("broken", "It is damaged or incomplete. Save or download it again.") from None
    # zipfile never unpacks more than a member's stated size, so the statement can be trusted.
    limits.check_size(sum(member.file_size for member in members), limits.UNPACKED_BYTES, "Unpacked, it")
    if any(WORD_BODY.fullmatch(member.filename) for member in members):
        return "docx"
    if any(re.fullmatch(r"xl/workbook\d*\.xml", member.filename) for member in members):
        return "xlsx"
    raise SourceError("unsupported", refusal)
