"""The report as a Word document whose citations are real footnotes."""

import io
from typing import cast

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part, XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement as Element
from docx.shared import Pt, RGBColor

from dossier.core.results import Result
from dossier.render import wording
from dossier.render.outline import Item, Line, Picture, Run, Table, outline
from dossier.render.safe import one_line

_UPRIGHT_COLUMNS, _LANDSCAPE_COLUMNS = 7, 13
_COLUMN, _MARGIN, _WIDEST_PAGE = 68, 43, 1584  # points; Word opens no wider page
_INK, _SOFT, _ACCENT, _BAD = "22201C", "676055", "9A3B1E", "B3261E"
# An audit of the edited document skips the styles whose names start with "Dossier": they are not the answer.
_PARAGRAPH_STYLES = {
    "title": "Title",
    "body": "Normal",
    "bullet": "ListBullet",
    "caption": "Caption",
    "section": "DossierHeading",
    "aside": "DossierAside",
    "entry": "DossierEntry",
    "detail": "DossierDetail",
    "quote": "DossierQuote",
}
_RUN_STYLES = {"strong": "Strong", "italic": "Emphasis", "mark": "DossierMark", "warning": "DossierMark"}
# Name, style that it is based on, points, colour, and points of space after.
_LOOKS = (
    ("Normal", None, 11, _INK, 9),
    ("Title", None, 24, _INK, 12),
    ("Heading 1", None, 15, _INK, 6),
    ("Heading 2", None, 13, _INK, 4),
    ("Heading 3", None, 11, _INK, 4),
    ("Heading 4", None, 11, _SOFT, 4),
    ("Caption", None, 10, _INK, 4),
    ("footnote text", "Normal", 8.5, _SOFT, 1),
    ("Dossier Heading", "Heading 1", 13, _ACCENT, 6),
    ("Dossier Aside", "Normal", 9.5, _SOFT, 6),
    ("Dossier Entry", "Normal", 10, _INK, 1),
    ("Dossier Detail", "Normal", 9, _SOFT, 4),
    ("Dossier Quote", "Normal", 9.5, _SOFT, 6),
    ("Dossier Map", "Normal", 8, _INK, 9),
    ("Table Text", "Normal", 9, _INK, 2),
)


def report_docx(result: Result) -> bytes:
    document = docx.Document()
    _define_styles(document, one_line(result.job.lang))
    properties = document.core_properties
    properties.title, properties.author, properties.comments = one_line(wording.title(result), 250), "Dossier", ""
    items, page = outline(result), document.sections[0]
    if any(isinstance(item, Table) and len(item.header) > _UPRIGHT_COLUMNS for item in items):
        page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, page.page_height, page.page_width
        page.left_margin = page.right_margin = Pt(_MARGIN)
    writer = _Writer(document)
    for item in items:
        writer.add(item)
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def _child(parent: Element, tag: str, **attributes: object) -> Element:
    named = {qn(f"w:{name}"): str(value) for name, value in attributes.items()}
    child = cast(Element, OxmlElement(f"w:{tag}", named))
    parent.append(child)
    return child


def _define_styles(document: Document, lang: str) -> None:
    styles = document.styles
    for name, base, size, colour, after in _LOOKS:
        if base:
            added = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name.islower())
            added.base_style, added.style_id = styles[base], name.title().replace(" ", "")
        style = styles[name]
        style.element.get_or_add_rPr()._remove_rFonts()  # or the template's theme font would win
        style.font.name = "Courier New" if name == "Dossier Map" else "Georgia"
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
        style.paragraph_format.space_after = Pt(after)
    styles["Dossier Quote"].paragraph_format.left_indent = Pt(14)
    for name in ("Caption", "Dossier Entry"):
        styles[name].paragraph_format.space_before = Pt(8)
        styles[name].paragraph_format.keep_with_next = True
    reference = styles.add_style("footnote reference", WD_STYLE_TYPE.CHARACTER, builtin=True)
    reference.style_id, reference.font.superscript = "FootnoteReference", True
    for name, colour in (("Hyperlink", _ACCENT), ("Dossier Mark", _SOFT)):
        styles.add_style(name, WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor.from_string(colour)
    styles["Dossier Mark"].font.size = Pt(9)
    for default in styles.element.xpath("w:docDefaults//w:lang"):
        default.set(qn("w:val"), lang)


class _Writer:
    """python-docx has no footnotes or links, so those are written as XML."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._footnotes = parse_xml(f"<w:footnotes {nsdecls('w', 'r')}/>")
        self._notes_part = XmlPart(
            PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, self._footnotes, document.part.package
        )
        document.part.relate_to(self._notes_part, RELATIONSHIP_TYPE.FOOTNOTES)
        for number, kind in ((-1, "separator"), (0, "continuationSeparator")):
            _child(_child(_child(_child(self._footnotes, "footnote", type=kind, id=number), "p"), "r"), kind)
        self._note_count = self._link_count = 0

    def add(self, item: Item) -> None:
        if isinstance(item, Table) and len(item.header) > _LANDSCAPE_COLUMNS:
            self._fold_out(item)
        elif isinstance(item, Table):
            self._table(item)
        elif isinstance(item, Picture):
            self._document.add_paragraph(item.characters, "Dossier Map").paragraph_format.keep_together = True
        else:
            style = f"Heading{item.number}" if item.kind == "heading" else _PARAGRAPH_STYLES[item.kind]
            self._fill(self._document.add_paragraph()._p, style, item.runs, self._document.part)

    def _fold_out(self, item: Table) -> None:
        """On wider pages of its own, so that it stays a table that can be edited and audited."""
        usual = self._document.sections[-1].page_width
        self._document.add_section().page_width = Pt(min(_COLUMN * len(item.header) + 2 * _MARGIN, _WIDEST_PAGE))
        self._table(item)
        self._document.add_section().page_width = usual

    def _table(self, item: Table) -> None:
        if item.caption:
            self._document.add_paragraph(item.caption, "Caption")
        table = self._document.add_table(0, len(item.header), "Table Grid")
        for row in [[(Run(name, "strong"),) for name in item.header], *item.rows]:
            for cell, line in zip(table.add_row().cells, row, strict=True):
                self._fill(cell.paragraphs[0]._p, "TableText", line, self._document.part)
        _child(table.rows[0]._tr.get_or_add_trPr(), "tblHeader")
        self._document.add_paragraph()

    def _fill(self, paragraph: Element, style: str, line: Line, part: Part) -> None:
        _child(_child(paragraph, "pPr"), "pStyle", val=style)
        for previous, run in zip((None, *line), line, strict=False):
            if run.footnote:
                if previous and previous.footnote:  # or notes 1 and 2 would read as 12
                    _run(paragraph, "FootnoteReference", "\u2009")
                _child(_run(paragraph, "FootnoteReference"), "footnoteReference", id=self._footnote(run))
            elif run.link:
                self._link_count += 1  # python-docx finds a free id by a search, which is slow with thousands
                part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, run.link, f"link{self._link_count}", True)
                link = _child(paragraph, "hyperlink")
                link.set(qn("r:id"), f"link{self._link_count}")
                _run(link, "Hyperlink", run.text)
            elif run.text:
                element = _run(paragraph, _RUN_STYLES.get(run.style), run.text)
                if run.style == "warning":
                    _child(element[0], "b")
                    _child(element[0], "color", val=_BAD)

    def _footnote(self, run: Run) -> int:
        self._note_count += 1
        note = _child(self._footnotes, "footnote", id=self._note_count)
        first, *rest = run.footnote
        for line in ((Run(" "), *first), *rest):
            self._fill(_child(note, "p"), "FootnoteText", line, self._notes_part)
        own_number = _run(note[0], "FootnoteReference")
        _child(own_number, "footnoteRef")
        note[0].insert(1, own_number)
        return self._note_count


def _run(parent: Element, style: str | None, text: str = "") -> Element:
    run = _child(parent, "r")
    if style:
        _child(_child(run, "rPr"), "rStyle", val=style)
    if text:
        words = _child(run, "t")
        words.text = text
        words.set(qn("xml:space"), "preserve")
    return run
