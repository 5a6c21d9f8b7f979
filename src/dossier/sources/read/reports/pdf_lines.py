"""A PDF page's lines, with the size, height, colour and link of each character."""

import ctypes
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pypdfium2.raw as pdfium

from dossier.sources.read.pdf.glyphs import HYPHENS
from dossier.sources.read.reports.markup import Piece

Box = tuple[float, float, float, float]  # left, bottom, right, top


@dataclass(frozen=True)
class Glyph:
    text: str
    x: float
    y: float
    size: float
    link: str
    colour: tuple[int, ...]


@dataclass(frozen=True)
class Line:
    glyphs: tuple[Glyph, ...]

    @cached_property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)

    @cached_property
    def size(self) -> float:
        return Counter(glyph.size for glyph in self.glyphs if glyph.text != " ").most_common(1)[0][0]

    @cached_property
    def y(self) -> float:
        return next(glyph.y for glyph in self.glyphs if glyph.size == self.size)

    @property
    def left(self) -> float:
        return self.glyphs[0].x

    @property
    def right(self) -> float:
        return self.glyphs[-1].x + self.size / 2

    def pieces(self) -> list[Piece]:
        return [
            Piece(g.text, g.link, g.size < self.size * 0.92 and g.y > self.y + self.size * 0.15) for g in self.glyphs
        ]


def page_lines(document: Any, page: Any) -> list[Line]:
    """Lines are found from positions, since PDFium also breaks a line at a raised mark."""
    links = _links(document, page)
    text = page.get_textpage()
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    lines: list[list[Glyph]] = []
    spaced = False
    for index in range(text.count_chars()):
        code = pdfium.FPDFText_GetUnicode(text, index)
        character = "-" if code in HYPHENS else chr(code) if 0 < code < 0x110000 else " "
        if character.isspace():
            spaced = spaced or character not in "\r\n"
            continue
        pdfium.FPDFText_GetCharOrigin(text, index, x, y)
        pdfium.FPDFText_GetMatrix(text, index, matrix)
        pdfium.FPDFText_GetFillColor(text, index, red, green, blue, alpha)
        size = round(pdfium.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d), 1) or 1
        if character.isdigit() and (lift := text.get_charbox(index)[1] - y.value) > size * 0.2:
            y.value, size = y.value + lift, round(size * 0.6, 1)  # a font's own raised digits sit on the baseline
        across, up = x.value + size * 0.15, y.value + size * 0.3
        target = next((url for box, url in links if box[0] <= across <= box[2] and box[1] <= up <= box[3]), "")
        last = lines[-1][-1] if lines else None
        if last is None or abs(y.value - last.y) > max(size, last.size) * 0.7:
            lines.append([])
        elif spaced or x.value - last.x > max(size, last.size) * 1.3:
            lines[-1].append(Glyph(" ", last.x, last.y, last.size, target if target == last.link else "", ()))
        lines[-1].append(Glyph(character, x.value, y.value, size, target, (red.value, green.value, blue.value)))
        spaced = False
    return [Line(tuple(glyphs)) for glyphs in lines]


def _links(document: Any, page: Any) -> list[tuple[Box, str]]:
    found: list[tuple[Box, str]] = []
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while len(found) < 1000 and pdfium.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = pdfium.FPDFLink_GetAction(link)
        length = pdfium.FPDFAction_GetURIPath(document, action, None, 0) if action else 0
        if length < 2:
            continue
        buffer = ctypes.create_string_buffer(length)
        pdfium.FPDFAction_GetURIPath(document, action, buffer, length)
        found += ((box, buffer.value.decode(errors="replace")) for box in _boxes(link))
    return found


def _boxes(link: Any) -> list[Box]:
    """A link that wraps has a box for each line, and its one rectangle would cover the words around it."""
    boxes: list[Box] = []
    for index in range(min(pdfium.FPDFLink_CountQuadPoints(link), 20)):
        quad = pdfium.FS_QUADPOINTSF()
        pdfium.FPDFLink_GetQuadPoints(link, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append((min(xs), min(ys), max(xs), max(ys)))
    rect = pdfium.FS_RECTF()
    pdfium.FPDFLink_GetAnnotRect(link, rect)
    return boxes or [(rect.left, min(rect.top, rect.bottom), rect.right, max(rect.top, rect.bottom))]
