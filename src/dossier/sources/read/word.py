"""Reads DOCX as it would print with its tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read.draft import Draft, stack_headers, subscript, superscript
from dossier.sources.read.grid import has_two_tiers
from dossier.sources.read.kinds import refuse_strict

_WRAPPERS = {qn(f"w:{name}") for name in ("sdt", "sdtContent", "customXml", "ins", "moveTo", "footnote", "endnote")}
_GONE = {qn("w:del"), qn("w:moveFrom"), qn("w:txbxContent")}
_SIGNS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def read_docx(data: bytes) -> Document:
    refuse_strict(data)
    try:
        document = docx.Document(io.BytesIO(data))
    except ValueError as error:
        if "content type" not in str(error):
            raise
        raise SourceError("unsupported", "It is a Word template or has macros. Save it as DOCX.") from None
    styles = {style.style_id: style for style in document.styles}
    writer = _Writer(
        {key: (style.name or "").lower() for key, style in styles.items()},
        {key for key, style in styles.items() if _is_on(style.element, "vanish")},
    )
    writer.write(document.element.body)
    for relation in document.part.rels.values():
        kind = relation.reltype.rpartition("/")[2]
        if kind in ("footnotes", "endnotes", "header", "footer"):
            writer.write(parse_xml(relation.target_part.blob), main=kind.endswith("notes"))
    stated = document.core_properties.title
    return writer.draft.finish(stated if stated and stated != "Word Document" else writer.title)


def _setting(element: Any, path: str) -> str | None:
    """The value at a path such as "pPr/pStyle": None if it is not there, and "1" if it has no value."""
    found = element.find("/".join(qn(f"w:{name}") for name in path.split("/")))
    return None if found is None else str(found.get(qn("w:val"), "1"))


def _is_on(element: Any, name: str, within: str = "rPr") -> bool:
    return _setting(element, f"{within}/{name}") not in (None, "0", "false", "off")


def _is_spare(element: Any) -> bool:
    """Word saves each text box a second time, for older programs."""
    return next(element.iterancestors(_FALLBACK), None) is not None


def _children(parent: Any, *names: str) -> Iterator[Any]:
    """Looks through content controls and the like, which python-docx passes over."""
    for child in parent:
        if child.tag in _WRAPPERS:
            yield from _children(child, *names)
        elif child.tag in map(qn, names):
            yield child


class _Writer:
    def __init__(self, style_names: dict[str, str], hidden_styles: set[str]) -> None:
        self.draft = Draft()
        self.title = ""
        self._style_names = style_names
        self._hidden_styles = hidden_styles

    def write(self, parent: Any, *, main: bool = True) -> None:
        blocks = list(_children(parent, "w:p", "w:tbl"))
        caption = ""
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if block.tag == qn("w:tbl"):
                self._table(block, caption, main)
                caption = ""
                continue
            text, style = self._text(block), self._style_names.get(_setting(block, "pPr/pStyle") or "", "")
            if level := re.fullmatch(r"title|heading ([1-9])", style):
                self.draft.heading(text, min(int(level[1] or 1), 6), main=main)
                self.title = self.title or text
            elif following is not None and following.tag == qn("w:tbl") and (style == "caption" or _is_caption(text)):
                caption = text
            else:
                self.draft.paragraph(text, main=main)
            for box in block.iter(qn("w:txbxContent")):
                if not _is_spare(box) and next(box.iterancestors(*_GONE), None) is None:
                    self.write(box, main=main)

    def _runs(self, parent: Any) -> Iterator[Any]:
        for child in parent:
            if child.tag == qn("w:r"):
                if not _is_on(child, "vanish") and _setting(child, "rPr/rStyle") not in self._hidden_styles:
                    yield child
            elif child.tag not in _GONE:
                yield from self._runs(child)

    def _text(self, paragraph: Any) -> str:
        if _setting(paragraph, "pPr/pStyle") in self._hidden_styles:
            return ""
        text = ""
        for run in self._runs(paragraph):
            words = "".join(part.text or "" if part.tag == qn("w:t") else _SIGNS.get(part.tag, "") for part in run)
            position = _setting(run, "rPr/vertAlign")
            if position in ("superscript", "subscript"):
                words = superscript(words) if position == "superscript" else subscript(words, text)
            struck = _is_on(run, "strike") or _is_on(run, "dstrike")
            text += f"~~{words}~~" if struck and words.strip() else words
        return text.replace("~~~~", "")

    def _table(self, table: Any, caption: str, main: bool) -> None:
        lines = [line for line in _children(table, "w:tr") if not _is_on(line, "del", "trPr")]
        rows: list[list[str]] = []
        for line in lines:
            row = [""] * min(int(_setting(line, "trPr/gridBefore") or 0), 63)
            for cell in _children(line, "w:tc"):
                text = " ".join(self._text(inner) for inner in cell.iter(qn("w:p")) if not _is_spare(inner))
                if _setting(cell, "tcPr/vMerge") in ("1", "continue") and rows and len(rows[-1]) > len(row):
                    text = rows[-1][len(row)]
                row += [text] * min(int(_setting(cell, "tcPr/gridSpan") or 1), 63)
            rows.append(row)
        width = max(map(len, rows), default=0)
        rows = [row + [""] * (width - len(row)) for row in rows]
        if width == 1:
            self.draft.paragraph("\n".join([caption, *(row[0] for row in rows)]), main=main)
            return
        if len(rows) > 2 and len(set(rows[0])) == 1:
            caption, lines = f"{caption} {rows.pop(0)[0]}", lines[1:]
        tiers = sum(_is_on(line, "tblHeader", "trPr") for line in lines[:-1]) or _header_tiers(rows)
        self.draft.table(rows[tiers:], stack_headers(rows[:tiers]), caption, main=main)


def _is_caption(text: str) -> bool:
    return len(text) < 200 and re.search(r"^Tab\w+ \d|:\s*$|\bin (thousands|millions|billions)\b", text) is not None


def _header_tiers(rows: list[list[str]]) -> int:
    """Few authors mark their header row. Two columns that open with a figure or a colon are names and values."""
    if len(rows) < 2 or (len(rows[0]) == 2 and (rows[0][0].endswith(":") or re.search(r"\d", rows[0][1]))):
        return int(len(rows) > 1 and re.fullmatch(r"(19|20)\d\d", rows[0][1]) is not None)
    return 2 if has_two_tiers(rows) else 1
