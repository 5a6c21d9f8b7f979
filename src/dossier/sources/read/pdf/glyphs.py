"""Asks PDFium where a page's visible words and ruled lines are. Distances are in points, and `y` grows downwards."""

import ctypes
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pypdfium2.raw as pdfium

from dossier.sources.read.draft import subscript, superscript

HYPHENS = (0x02, 0xAD, 0xFFFE)  # PDFium's codes for a hyphen at the end of a line
_CELL_GAP = 0.9  # in ems: a wider gap than this is no space between words
_FIGURE_GAP = 0.55
_SMALLEST = 1.5


@dataclass(slots=True)
class Run:
    """Words that follow each other on one line."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool
    turns: int  # quarter turns by which it is rotated; its place is given as if the page were turned to read it
    order: int = 0  # in the file

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


@dataclass(slots=True)
class Rule:
    left: float
    right: float
    y: float


class Sheet:
    """One page."""

    def __init__(self, page: Any) -> None:
        self._page = page

    def runs(self) -> list[Run]:
        runs: list[Run] = []
        for word, spaced in self._words():
            if not runs or not _extend(runs[-1], word, spaced):
                word.order = len(runs)
                runs.append(word)
        return runs

    def rules(self) -> list[Rule]:
        """Level lines, with those that touch joined. One under a heading shows which columns it spans."""
        pieces = sorted(
            (round(-top), left, right)
            for item, (left, bottom, right, top) in self._drawings
            if item.type == pdfium.FPDF_PAGEOBJ_PATH and top - bottom < 3
        )
        rules: list[Rule] = []
        for y, left, right in pieces:
            if rules and rules[-1].y == y and left <= rules[-1].right + 0.5:
                rules[-1].right = max(rules[-1].right, right)
            else:
                rules.append(Rule(left, right, y))
        return rules

    def has_picture(self) -> bool:
        return bool(self._drawings)

    @cached_property
    def _drawings(self) -> list[tuple[Any, tuple[float, float, float, float]]]:
        kinds = (
            pdfium.FPDF_PAGEOBJ_PATH,
            pdfium.FPDF_PAGEOBJ_IMAGE,
            pdfium.FPDF_PAGEOBJ_SHADING,
            pdfium.FPDF_PAGEOBJ_FORM,
        )
        return [(item, item.get_bounds()) for item in self._page.get_objects(kinds, max_depth=1)]

    def _words(self) -> list[tuple[Run, bool]]:
        """Each word, and whether a space comes before it. A change of baseline also starts a word."""
        textpage = self._page.get_textpage()
        handle, frame = textpage.raw, self._page.get_bbox()
        box, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        words: list[tuple[Run, bool]] = []
        word, spaced = None, True
        for index in range(textpage.count_chars()):
            code = pdfium.FPDFText_GetUnicode(handle, index)
            letter = "-" if code in HYPHENS else chr(min(code, 0x10FFFF))
            if letter.isspace():
                # It also makes up a line break after raised text, where there is no space.
                word, spaced = None, spaced or letter not in "\r\n"
                continue
            pdfium.FPDFText_GetLooseCharBox(handle, index, box)
            pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
            if word:
                left, right, level = _upright(box, x.value, y.value, word.turns)
                near = word.left - word.size < right and left - word.right < word.size * _FIGURE_GAP
                if near and abs(level - word.y) < word.size * 0.1:
                    word.text += letter
                    word.left, word.right = min(word.left, left), max(word.right, right)
                    continue
            size, bold, turns = _font(handle, index)
            word = Run(letter, *_upright(box, x.value, y.value, turns), size, bold, turns)
            inside = frame[0] - 5 <= x.value <= frame[2] and frame[1] - 5 <= y.value <= frame[3]
            if inside and size >= _SMALLEST and self._shows(handle, index, x.value + 1, y.value + 1):
                words.append((word, spaced))
            spaced = False
        textpage.close()
        return words

    def _shows(self, handle: Any, index: int, x: float, y: float) -> bool:
        """White text counts only over something dark, and unpainted text only over a picture, as OCR puts it."""
        item = pdfium.FPDFText_GetTextObject(handle, index)
        unpainted = pdfium.FPDFTextObj_GetTextRenderMode(item) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        if not item or not (unpainted or _is_blank(item)):
            return True
        return any(
            left <= x <= right and bottom <= y <= top
            for under, (left, bottom, right, top) in self._drawings
            if under.type != pdfium.FPDF_PAGEOBJ_PATH or not (unpainted or _is_blank(under.raw))
        )


def _is_blank(item: Any) -> bool:
    red, green, blue, alpha = channels = [ctypes.c_uint() for _ in range(4)]
    known = pdfium.FPDFPageObj_GetFillColor(item, *channels)
    return bool(known) and (alpha.value == 0 or min(red.value, green.value, blue.value) >= 250)


def _font(handle: Any, index: int) -> tuple[float, bool, int]:
    matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    size = abs(pdfium.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    bold = any(mark in name.value.lower() for mark in (b"bold", b"black", b"heavy", b"bx", b"-medi"))
    return size, bold, round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4


def _upright(box: Any, x: float, y: float, turns: int) -> tuple[float, float, float]:
    if turns % 2 == 0:
        return (box.left, box.right, -y) if turns == 0 else (-box.right, -box.left, y)
    return (box.bottom, box.top, x) if turns == 1 else (-box.top, -box.bottom, -x)


def _extend(run: Run, word: Run, spaced: bool) -> bool:
    """Adds a word to the run if it goes on from there, leftwards too, as Arabic and Hebrew do."""
    em = max(run.size, word.size)
    leftwards = "\u0590" <= word.text[0] <= "\u08ff" or "\u0590" <= run.text[0] <= "\u08ff"
    gap = max(word.left - run.right, run.left - word.right) if leftwards else word.left - run.right
    figures = run.text[-1] in "0123456789)%—" and word.text[0] in "0123456789($—" and run.text[0] in "0123456789($—"
    rise = run.y - word.y
    if word.turns != run.turns or abs(rise) > em * 0.6 or not -em < gap < em * (_FIGURE_GAP if figures else _CELL_GAP):
        return False
    text = word.text
    if word.size < run.size * 0.9 and abs(rise) > em * 0.1:
        text = superscript(text) if rise > 0 else subscript(text, run.text)
    elif run.size < word.size * 0.9 and rise < -em * 0.1:  # the run began with a footnote's number
        run.text, run.y, run.size = superscript(run.text), word.y, word.size
    run.text += f" {text}" if gap > em * (0.05 if spaced else 0.2) or (spaced and gap > -em * 0.1) else text
    run.left, run.right = min(run.left, word.left), max(run.right, word.right)
    run.bold = run.bold and (word.bold or not word.text.isalpha())
    return True
