"""A page that a browser saved as one file."""

from email import message_from_bytes
from email.message import Message
from typing import cast

from lxml.html import tostring

from dossier.core.errors import SourceError
from dossier.sources.read import limits
from dossier.sources.read.charsets import decode
from dossier.sources.read.draft import one_line
from dossier.sources.read.page import parse_html


def unpack(data: bytes) -> tuple[str, str]:
    """The page's markup and its address. Its style sheets are put inside it, since they may hide text."""
    parts = list(message_from_bytes(data).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if page is None:
        raise SourceError("broken", "It is named like a saved page, and holds none.")
    limits.check_size(len(markup := _content(page)), limits.HTML_BYTES)
    sheets = {str(part["Content-Location"]): part for part in parts if part.get_content_type() == "text/css"}
    root = parse_html(markup)
    for link in list(root.iter("link")):
        if (sheet := sheets.pop(link.get("href", ""), None)) is not None:
            link.tag, link.text = "style", one_line(_content(sheet))
    return tostring(root, encoding="unicode"), str(page.get("Content-Location", ""))


def _content(part: Message) -> str:
    return decode(cast(bytes, part.get_payload(decode=True)), part.get_content_charset())
