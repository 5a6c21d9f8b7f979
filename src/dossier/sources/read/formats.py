"""Hands a page or file to the parser of its format. Parsers are imported only when needed."""

import re

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read import plain, sheets
from dossier.sources.read.kinds import Kind, identify, is_web_address, without_terminal_codes
from dossier.sources.read.walls import refuse_walls

_FENCED = re.compile(r"```\w*[ \t]*[\r\n]+(.*)```", re.S)  # as copied from a chat


def parse(
    data: bytes, *, name: str, media_type: str | None = None, raw: bool = False, report: bool = False
) -> Document:
    if report:
        from dossier.sources.read.reports import read_report

        return read_report(data, name)
    kind, text = identify(data, name, media_type)
    if kind == "pdf":
        from dossier.sources.read.pdf import read_pdf

        document = read_pdf(data)
    elif kind == "docx":
        from dossier.sources.read.word import read_docx

        document = read_docx(data)
    elif kind == "xlsx":
        document = sheets.read_xlsx(data)
    elif kind == "mhtml":
        from dossier.sources.read.mhtml import unpack
        from dossier.sources.read.page import read_html

        markup, address = unpack(data)
        document = read_html(markup, None, saved_from=address)
    elif raw and kind != "html":
        document = Document(text=text, main=text)
    else:
        document = _textual(kind, without_terminal_codes(text), name if is_web_address(name) else None)
    if not document.text.strip():
        raise SourceError("empty", "It has no text.")
    return document


def _textual(kind: Kind, text: str, url: str | None) -> Document:
    if kind == "html":
        from dossier.sources.read.page import read_html

        return read_html(text, url)
    if kind in ("csv", "json"):
        text = fenced[1] if (fenced := _FENCED.fullmatch(text.strip())) else text
        return sheets.read_csv(text) if kind == "csv" else plain.read_json(text)
    if kind == "text" and sheets.is_tabbed(text):
        return sheets.read_csv(text, "\t")
    document = plain.read_markdown(text) if kind == "markdown" else plain.read_text(text)
    if url:  # a search provider sends a wall as Markdown, like any other page
        blocks = document.text.split("\n\n")
        headings = [block.lstrip("# ") for block in blocks if block.startswith("#")]
        paragraphs = [block for block in blocks if not block.startswith("#")]
        refuse_walls(document.title, headings, paragraphs, "", has_data=bool(document.tables))
    return document
