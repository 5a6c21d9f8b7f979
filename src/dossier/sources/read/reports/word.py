"""A Word report as Markdown, with its footnotes, endnotes, hyperlinks, numbered lists and tables.

python-docx shows neither notes nor link fields, so this reads the parts themselves.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from dossier.sources.read import limits
from dossier.sources.read.kinds import WORD_BODY
from dossier.sources.read.reports import markup, own
from dossier.sources.read.reports.markup import Piece

Element = etree._Element
_NOT_SHOWN = ("{*}del", "{*}moveFrom", "{*}Fallback")
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def docx_markdown(data: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return _Word(archive).markdown()


def _get(element: Element | None, name: str = "val") -> str:
    """An attribute in whichever namespace: strict and transitional files use different ones."""
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if str(key).rpartition("}")[2] == name), "")


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _inside(holder: Element, *tags: str) -> Iterator[Element]:
    """The outermost such elements, through content controls and tracked insertions."""
    for child in holder:
        if _tag(child) in tags:
            yield child
        else:
            yield from _inside(child, *tags)


def _field_link(instruction: str) -> str:
    found = re.match(r'\s*HYPERLINK\s+"?([^"\s\\][^"]*?)(?:"|\s|$)(?:.*\\l\s+"([^"]*)")?', instruction)
    return "#".join(filter(None, found.groups())) if found else ""


class _Word:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.styles = {_get(style, "styleId"): style for style in self._part("styles.xml").iter("{*}style")}
        numbering = self._part("numbering.xml")
        kinds = {_get(kind, "abstractNumId"): kind for kind in numbering.iter("{*}abstractNum")}
        self.levels = {
            (_get(num, "numId"), _get(level, "ilvl")): level
            for num in numbering.iter("{*}num")
            for level in kinds.get(_get(num.find("{*}abstractNumId")), num).iter("{*}lvl")
        }
        self.counts: Counter[tuple[str, str]] = Counter()
        self.notes: dict[tuple[str, str], str] = {}  # the label of each note that the text refers to
        self.links: dict[str, str] = {}
        self.ours = any(_get(style.find("{*}name")) == "Dossier Mark" for style in self.styles.values())

    def markdown(self) -> str:
        body = next(filter(None, map(WORD_BODY.fullmatch, self.archive.namelist())))[1]
        blocks = list(self._blocks(self._open(body)))
        for kind in ("footnote", "endnote"):
            for note in self._open(f"{kind}s"):
                if label := self.notes.get((kind, _get(note, "id"))):
                    blocks += self._definitions(label, note)
        return "\n\n".join(blocks)

    def _definitions(self, label: str, note: Element) -> list[str]:
        """A footnote of ours reads "[3] Title: ADDRESS", and so also defines the [3] that an editor may type."""
        first = "".join(piece.text for paragraph in note.findall("{*}p")[:1] for piece in self._pieces(paragraph))
        if self.ours and (entry := re.fullmatch(r"\s*\[(\d{1,4})\] (.+)", first)):
            address = entry[2].rpartition(": ")[2].strip()
            return [own.entry(f"^{label}", address), own.entry(entry[1], address)]
        return [f"[^{label}]: {self._flat(note)}"]

    def _style_name(self, reference: Element | None) -> str:
        style = self.styles.get(_get(reference))
        return "" if style is None else _get(style.find("{*}name")).lower()

    def _is_aside(self, reference: Element | None) -> bool:
        """In a report of ours, all that is not the answer has a style of its own."""
        return self.ours and self._style_name(reference).startswith(("dossier", "title"))

    def _part(self, name: str) -> Element:
        if f"word/{name}" not in self.archive.namelist():
            return etree.Element("missing")
        return etree.fromstring(self.archive.read(f"word/{name}"), etree.XMLParser(resolve_entities=False))

    def _open(self, name: str) -> Element:
        self.links = {_get(item, "Id"): _get(item, "Target") for item in self._part(f"_rels/{name}.xml.rels")}
        root = self._part(f"{name}.xml")
        etree.strip_elements(root, *_NOT_SHOWN)
        return root

    def _blocks(self, holder: Element) -> Iterator[str]:
        for block in _inside(holder, "p", "tbl"):
            if _tag(block) == "tbl":
                yield from self._table(block)
            elif not self._is_aside(block.find("{*}pPr/{*}pStyle")) and (text := markup.line(self._pieces(block))):
                prefix = self._prefix(block)
                yield prefix + (markup.flat(text) if "#" in prefix else markup.paragraph(text))

    def _table(self, table: Element) -> Iterator[str]:
        lines = [list(_inside(line, "tc")) for line in _inside(table, "tr")]
        if len(lines) < 2 or max(map(len, lines)) < 2:
            yield from (block for line in lines for cell in line for block in self._blocks(cell))
            return
        rows: list[list[str]] = []
        for line in lines:
            row: list[str] = []
            for cell in line:
                text, span = self._flat(cell), _get(cell.find("{*}tcPr/{*}gridSpan"))
                if not text and cell.find("{*}tcPr/{*}vMerge") is not None and rows and len(row) < len(rows[-1]):
                    text = rows[-1][len(row)]
                row += [text] + ["" if rows else text] * (min(int(span or 1), 50) - 1)
                limits.check_count(len(row), limits.TABLE_COLUMNS, "columns in a table")
            rows.append(row)
        yield markup.table(rows)

    def _flat(self, holder: Element) -> str:
        return markup.flat(" ".join(markup.line(self._pieces(paragraph)) for paragraph in _inside(holder, "p")))

    def _prefix(self, paragraph: Element) -> str:
        style = self.styles.get(_get(paragraph.find("{*}pPr/{*}pStyle")), paragraph)
        name = _get(style.find("{*}name")).lower()
        if name == "caption" and self.ours:
            return "#### "
        if heading := re.fullmatch(r"title|heading ([1-9])", name):
            return "#" * min(int(heading[1] or 1), 6) + " "
        listing = next((n for n in (e.find("{*}pPr/{*}numPr") for e in (paragraph, style)) if n is not None), None)
        if listing is None:
            return ""
        key = _get(listing.find("{*}numId")), _get(listing.find("{*}ilvl")) or "0"
        if key not in self.levels:
            return ""
        if _get(self.levels[key].find("{*}numFmt")) != "decimal":
            return "- "
        self.counts[key] += 1
        return f"{self.counts[key] - 1 + int(_get(self.levels[key].find('{*}start')) or 1)}. "

    def _pieces(self, paragraph: Element) -> Iterator[Piece]:
        fields: list[str] = []  # the instructions of the fields that are open
        for run in paragraph.iter("{*}r"):
            if (hidden := run.find("{*}rPr/{*}vanish")) is not None and _get(hidden) not in ("0", "false"):
                continue
            if self._is_aside(run.find("{*}rPr/{*}rStyle")):
                continue
            target = self._link(run) or next(filter(None, map(_field_link, fields[-3:])), "")
            is_raised = _get(run.find("{*}rPr/{*}vertAlign")) == "superscript"
            for item in run:
                match _tag(item), _get(item, "fldCharType"):
                    case "t", _:
                        yield Piece(item.text or "", target, is_raised)
                    case "fldChar", "begin":
                        fields.append("")
                    case "fldChar", "end" if fields:
                        fields.pop()
                    case "instrText", _ if fields:
                        fields[-1] += item.text or ""
                    case (("footnoteReference" | "endnoteReference") as tag, _):
                        key = tag.removesuffix("Reference"), _get(item, "id")
                        yield Piece(f"[^{self.notes.setdefault(key, f'note{len(self.notes) + 1}')}]", ready=True)
                    case tag, _ if tag in _SIGNS:
                        yield Piece(_SIGNS[tag])

    def _link(self, run: Element) -> str:
        for holder in run.iterancestors("{*}hyperlink", "{*}fldSimple"):
            if target := self.links.get(_get(holder, "id")):
                return "#".join(filter(None, (target, _get(holder, "anchor"))))
            return _field_link(_get(holder, "instr"))
        return ""
