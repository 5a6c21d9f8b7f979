"""A PDF report as Markdown: paragraphs put together again, with links, raised marks, footnotes and wrapped URLs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from dossier.core.errors import SourceError
from dossier.sources.read.pdf.opening import SCANNED, opened
from dossier.sources.read.reports import markup, own
from dossier.sources.read.reports.markup import Piece
from dossier.sources.read.reports.pdf_lines import Line, page_lines

_ITEM = re.compile(r"[•◦▪‣●–-] |\d{1,3}[.)] |\[(?:CLAIM|QUOTE|SRC) \d")
_ENTRY = re.compile(r"\[\d{1,4}\] ?[^\s.,;\[]")
_NOTE = re.compile(r"(\d{1,3})(?![\d.,%)]) ?")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"”’)]?(?:\s?\[[\d, –-]{1,20}\]|[\d,]{1,8})*$")
_OPEN_URL = re.compile(r"(?:https?:/{0,2}|www\.)\S*$")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def pdf_markdown(data: bytes) -> str:
    with opened(data) as document:
        pages = _without_margins([page_lines(document, page) for page in document])
        typeset = document.get_metadata_value("Creator").startswith("Typst")
    if not any(pages):
        raise SourceError("scanned", SCANNED)
    layout = _Layout.of(pages)
    if not (typeset and pages[0] and pages[0][0].text.replace(" ", "") == "DOSSIER"):
        return "\n\n".join(layout.blocks(pages))
    answer, appendices = own.pdf_answer(pages)
    layout = replace(layout, size=own.BODY_POINTS, pitch=own.PITCH)
    entries = (block for block in layout.blocks(appendices) if _ENTRY.match(block))
    return "\n\n".join([*layout.blocks(answer), "## Sources", *entries])


def _without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Without page numbers and the running heads and feet that most pages repeat."""

    def key(line: Line) -> tuple[str, int]:
        is_address = "://" in line.text and " " not in line.text
        return line.text if is_address else re.sub(r"\d+", "0", line.text), round(line.y)

    edges = [_edge(page) for page in pages]
    repeats = Counter(key(line) for edge in edges for line in edge)

    def is_margin(line: Line) -> bool:
        numbers_page = (
            re.fullmatch(r"(?i)\W*(?:page )?\d{1,4}(?: ?(?:/|of) ?\d{1,4})?\W*", line.text) and "[" not in line.text
        )
        is_footnote = re.match(r"\d{1,3} ?[^\W\d]", line.text)
        return bool(numbers_page) or (repeats[key(line)] > max(1, len(pages) / 2) and not is_footnote)

    return [
        [line for line in page if not (line in edge and is_margin(line))]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _edge(page: Sequence[Line]) -> list[Line]:
    heights = [line.y for line in page] or [0]
    lowest, highest = min(heights), max(heights)
    return [line for line in page if line.y < lowest + 3 or line.y > highest - 3][:20]


@dataclass(frozen=True)
class _Layout:
    size: float  # of the body text
    pitch: float  # from one line of a paragraph to the next, in font sizes
    margins: dict[int, float]  # for lines that start in one band of the page, how far right they reach
    words: frozenset[str]
    hyphenates: bool  # it splits words at the ends of lines, which browsers and word processors seldom do

    @classmethod
    def of(cls, pages: Sequence[Sequence[Line]]) -> "_Layout":
        lines = [line for page in pages for line in page]
        sizes: Counter[float] = Counter()
        margins: dict[int, float] = {}
        for line in lines:
            # Addresses are left out, lest a long list of small footnotes pass for the body.
            sizes[line.size] += 1 if "://" in line.text else len(line.text)
            margins[_band(line)] = max(line.right, margins.get(_band(line), 0))
        steps = ((a.y - b.y) / b.size for a, b in pairwise(lines) if a.size == b.size and b.text[0].islower())
        pitches = Counter(round(step, 1) for step in steps if 0.9 < step < 3)
        words = frozenset(re.findall(r"(?<![\w-])[\w-]+", " ".join(line.text for line in lines).lower()))
        splits = ((a.text.split()[-1], b.text.split()[0]) for a, b in pairwise(lines) if a.text.endswith("-"))
        hyphenates = any((first[:-1] + second).lower().strip(".,") in words for first, second in splits if first != "-")
        pitch = pitches.most_common(1)[0][0] if pitches else 1.4
        return cls(sizes.most_common(1)[0][0], pitch, margins, words, hyphenates)

    def blocks(self, pages: Sequence[Sequence[Line]]) -> Iterator[str]:
        paragraph: list[Line] = []
        notes: list[str] = []  # they wait for the paragraph that runs over the end of their page
        for page in pages:
            body, footnotes = self._split(page)
            for line in body:
                if paragraph and self._breaks(paragraph, line):
                    yield self._block(paragraph)
                    yield from notes
                    paragraph, notes = [], []
                paragraph.append(line)
            notes += (f"[^{label}]: {self._join(lines)}" for label, lines in footnotes)
        if paragraph:
            yield self._block(paragraph)
        yield from notes

    def _split(self, page: Sequence[Line]) -> tuple[Sequence[Line], list[tuple[str, list[Line]]]]:
        """A page's text, and the notes at its foot whose numbers stand raised in that text."""
        marks = set(
            re.findall(r"\d+", "".join(p.text if p.raised else " " for line in page for p in line.pieces()[1:]))
        )
        body: list[Line] = []
        notes: list[tuple[str, list[Line]]] = []
        for line in page:
            label = _note_label(line)
            if (
                label in marks
                and (line.size < self.size * 0.95 or line.pieces()[0].raised)
                and len(line.text) > len(label)
            ):
                notes.append((label, [Line(line.glyphs[len(label) :])]))
            elif notes and line.size <= notes[-1][1][0].size and 0 < notes[-1][1][-1].y - line.y < line.size * 2:
                notes[-1][1].append(line)
            else:
                body.append(line)
        return body, notes

    def _breaks(self, paragraph: Sequence[Line], line: Line) -> bool:
        above = paragraph[-1]
        ended = bool(_SENTENCE_END.search(above.text[-80:]))
        if abs(above.size - line.size) > 0.6 or (_ENTRY.match(line.text) and _ENTRY.match(paragraph[0].text)):
            return True
        if _ITEM.match(line.text) and (ended or _ITEM.match(paragraph[0].text) or not line.text[0].isdigit()):
            return True
        step = (above.y - line.y) / line.size
        if step > self.pitch * 1.2:
            return True
        if line.text[0].islower():
            return False
        first_word = next((glyph.x for glyph in line.glyphs if glyph.text == " "), line.right) - line.left
        room = self.margins[_band(above)] - above.right
        return room > (line.size if _UNSPACED.match(line.text) else first_word) + line.size * 3 or (step < 0 and ended)

    def _block(self, lines: Sequence[Line]) -> str:
        text = self._join(lines)
        if lines[0].size > self.size * 1.12 and len(text) < 200 and not text.endswith((".", "。", "</sup>")):
            return f"{'#' if lines[0].size > self.size * 1.7 else '##'} {text}"
        return markup.paragraph(re.sub(r"^[•◦▪‣●–] ?", "- ", text))

    def _join(self, lines: Sequence[Line]) -> str:
        pieces = lines[0].pieces()
        for line in lines[1:]:
            tail = "".join(piece.text for piece in pieces[-600:]).rpartition(" ")[2]
            head, following = line.text.partition(" ")[0], line.pieces()
            target = pieces[-1].link if pieces[-1].link == following[0].link else ""
            if _OPEN_URL.search(tail):
                joined = bool(target) or (not pieces[-1].link and _continues_url(tail, head, line.text))
            elif re.search(r"\w-$", tail):
                joined = True
                if self._is_split_word(tail, head):
                    pieces.pop()
            else:
                joined = bool(_UNSPACED.match(tail[-1:]) and _UNSPACED.match(head)) or "—" in (tail[-1:], head[:1])
            pieces += following if joined else [Piece(" ", target), *following]
        return markup.line(pieces)

    def _is_split_word(self, tail: str, head: str) -> bool:
        """The hyphen goes from con-tinued, and stays in year-on-year and COVID-19."""
        first, second = tail[:-1].lower().lstrip('("“'), head.rstrip('.,;:)"”')
        if not (first.isalpha() and second.isalpha() and second.islower()) or f"{first}-{second}" in self.words:
            return False
        return first + second in self.words or (self.hyphenates and (first not in self.words or len(first) < 3))


def _band(line: Line) -> int:
    return int(line.left // 200)


def _note_label(line: Line) -> str:
    """A raised number ends where the text comes down, even if that text starts with a digit."""
    pieces = line.pieces()[:4]
    raised = "".join(piece.text if piece.raised else " " for piece in pieces).partition(" ")[0]
    found = _NOTE.match(raised or line.text)
    return found[1] if found else ""


def _continues_url(tail: str, head: str, line: str) -> bool:
    if re.match(r"https?:|\[\d|[(–—]|-$", head) or not head.isascii():
        return False
    if tail.endswith(("-", "_", "=", "?", "&", "%", "://", ":", "www.")):
        return True
    if re.search(r"\w[/_=&%]|^[/.?#_%-]\w|\w\.(?:html?|pdf|php|aspx?|com|org)\b|\w-\w+-\w", head):
        return True
    # The last piece of an address often stands alone, where a sentence's next word would not.
    return head == line and not re.fullmatch(r"[A-Z][a-z]+\W?|[a-z]+\.", head) and not tail.endswith((",", ")"))
