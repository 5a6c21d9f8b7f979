"""Puts a PDF's pages together, with captions on its tables and its running heads set aside."""

import re
from collections import Counter
from contextlib import closing
from itertools import pairwise
from typing import Any

import pypdfium2

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read.draft import Draft
from dossier.sources.read.pdf.columns import regions
from dossier.sources.read.pdf.glyphs import Sheet
from dossier.sources.read.pdf.opening import SCANNED, opened
from dossier.sources.read.pdf.paragraphs import Paragraph, join, mend, paragraphs, vocabulary
from dossier.sources.read.pdf.tables import Grid, split_tables

Page = list[Paragraph | Grid]

_NO_TITLE = re.compile(r"[\W\d_]*|untitled.*|microsoft \w+ - .*|.*\.\w{3,4}|\(?anonymous\)?|document\d*", re.I)
_TABLE_TITLE = re.compile(r"Tab(le|lo|elle|leau|la) [\dIVX]+", re.I)
_SCALE = re.compile(r"\([^()]*\bin (thousands|millions|billions)\b[^()]*\)", re.I)
_NOTE = re.compile(r"\(.*\)|.{0,30}\bin (thousands|millions|billions)\b.{0,80}", re.I | re.S)


def read_pdf(data: bytes) -> Document:
    with opened(data) as pdf:
        pdf.init_forms()
        read = [_read_page(pdf, number) for number in range(len(pdf))]
        metadata = pdf.get_metadata_dict()
    pages = [page for page, _ in read]
    if sum(scanned for _, scanned in read) > 0.8 * len(read):
        raise SourceError("scanned", SCANNED)

    prose = [block for page in pages for block in page if isinstance(block, Paragraph)]
    running = _running_heads(pages)
    _join_broken_words([block for block in prose if _masked(block.text) not in running])
    words = vocabulary([block.text for block in prose])
    sizes: Counter[float] = Counter()
    for paragraph in prose:
        paragraph.text = mend(paragraph.text, words)
        sizes[round(paragraph.size, 1)] += len(paragraph.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    title = _title(metadata, pages)
    draft = Draft()
    previous: Paragraph | Grid | None = None
    scale = ""  # stated once for "the following tables", and good until the text goes on
    for page in pages:
        draft.page()
        for block in _with_captions(page):
            if isinstance(block, Grid):
                if isinstance(previous, Grid):
                    _carry_over(previous, block)
                stated = _SCALE.search(block.caption)
                draft.table(block.rows, block.header, block.caption if stated else f"{block.caption} {scale}")
                scale = _shared_scale(block.caption) if stated else scale
            elif _masked(block.text) in running and block in (*page[:2], *page[-2:]):
                draft.paragraph(block.text, main=False)
                continue
            elif _is_heading(block, body_size):
                draft.heading(block.text)
            else:
                draft.paragraph(block.text)
                scale = _shared_scale(block.text)
            previous = block
    return draft.finish(title)


def _read_page(pdf: Any, number: int) -> tuple[Page, bool]:
    """The page's blocks, and whether it is a picture with next to no text."""
    if pdf.formenv:  # what was typed into a form becomes part of the page
        with closing(pdf[number]) as page:
            pypdfium2.raw.FPDFPage_Flatten(page, pypdfium2.raw.FLAT_NORMALDISPLAY)
    with closing(pdf[number]) as page:
        sheet = Sheet(page)
        runs = sheet.runs()
        blocks: Page = []
        for region in regions(runs):
            rules = sheet.rules() if any(len(line) > 1 for line in region) else []
            for part in split_tables(region, rules):
                for block in [part] if isinstance(part, Grid) else paragraphs(part):
                    _append(blocks, block)
        return blocks, sum(len(run.text) for run in runs) < 40 and sheet.has_picture()


def _append(blocks: Page, block: Paragraph | Grid) -> None:
    """A sentence may go on at the top of the next column."""
    last = blocks[-1] if blocks else None
    if isinstance(last, Paragraph) and isinstance(block, Paragraph) and not last.bold:
        unfinished = len(last.text) > 30 and last.text[-1] not in ".!?:" and block.text[0].islower()
        if unfinished and abs(last.size - block.size) < 0.5:
            last.text = join(last.text, block.text)
            return
    blocks.append(block)


def _join_broken_words(prose: list[Paragraph]) -> None:
    """A word that is broken at the foot of a page goes whole to that page."""
    for above, below in pairwise(prose):
        rest, _, remainder = below.text.partition(" ")
        if re.fullmatch(r"\w-", above.text[-2:]) and rest[:1].islower() and remainder:
            above.text, below.text = join(above.text, rest), remainder


def _is_heading(block: Paragraph, body_size: float) -> bool:
    stands_out = block.bold or block.size > body_size * 1.15
    return stands_out and len(block.text) < 160 and block.text[0] != "(" and block.text[-1] not in ".,;"


def _with_captions(page: Page) -> Page:
    """A table takes in the notes above it, such as its scale, and the title or sentence that brings it in."""
    blocks: Page = []
    for block in page:
        if isinstance(block, Grid):
            parts = list(block.notes)
            while blocks and isinstance(above := blocks[-1], Paragraph):
                text = above.text
                if len(text) < 200 and _NOTE.fullmatch(text) and not text.endswith(":"):
                    parts.insert(0, text)
                    blocks.pop()
                    continue
                if len(text) < 400 and (_TABLE_TITLE.match(text) or (text.endswith(":") and ". " not in text)):
                    parts.insert(0, text)
                    blocks.pop()
                elif text.endswith(":") or (len(text) < 160 and (above.bold or not text.endswith("."))):
                    parts.insert(0, re.split(r"(?<=[a-z)]{2}\.) (?=[A-Z])", text)[-1])
                break
            block.caption = " ".join(parts)
        blocks.append(block)
    return blocks


def _shared_scale(text: str) -> str:
    stated = _SCALE.search(text)
    return stated[0] if stated and re.search(r"\btables\b", text) else ""


def _carry_over(previous: Grid, table: Grid) -> None:
    """A table that follows another with nothing between them goes on from it."""
    if not table.caption and previous.rows and table.rows and len(previous.rows[0]) == len(table.rows[0]):
        table.caption = previous.caption
        table.header = table.header if any(table.header) else previous.header


def _masked(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _running_heads(pages: list[Page]) -> set[str]:
    edges = Counter(
        text
        for page in pages
        for text in {_masked(block.text) for block in (*page[:1], *page[-2:]) if isinstance(block, Paragraph)}
        if len(text) < 160
    )
    return {"0"} | {text for text, count in edges.items() if count >= max(3, len(pages) / 4)}


def _title(metadata: dict[str, str], pages: list[Page]) -> str:
    """The stated title is often a file name or a serial number. Then the largest words on the first page serve."""
    if not _NO_TITLE.fullmatch(stated := metadata.get("Title", "").strip()):
        return stated
    first = [block for page in pages[:1] for block in page if isinstance(block, Paragraph)]
    subject = metadata.get("Subject", "").strip()
    candidates = [block for block in first if 3 < len(block.text) < 200 and block.text.lower() not in subject.lower()]
    largest = max(candidates, key=lambda block: (round(block.size), block.bold), default=None)
    if largest is None or not _is_heading(
        Paragraph(largest.text.rstrip("."), largest.size, largest.bold), min(block.size for block in first)
    ):
        return ""
    return f"{largest.text}: {subject}" if 15 < len(subject) < 100 else largest.text
