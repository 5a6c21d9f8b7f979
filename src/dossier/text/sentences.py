"""Sentences with their offsets. A heading, list item or table row is never joined to the next line."""

import re
from collections.abc import Iterator

import sentencex

from dossier.text.surrogates import well_formed

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_MAY_SPLIT = re.compile(r"[.!?。！？।؟].")
_OWN_LINE = re.compile(r"[#|]|[-*•+]\s|\d{1,3}[.)]\s|[\w .-]{1,30}: ")
_OPEN_END = re.compile(r"(?:,|\b(?:the|an?|of|in|to|and|or|by|for|with|at|from|on|not|is|was|than))$")
_NOT_AN_END = re.compile(r"(?:^\d{1,3}|\b(?:Doç|Prof|Dr|Av|Sn|vb|vs|bkz|örn|approx|Figs?|v)|^[IVX]{2,4})\.$")
_WRAPPED = 40  # a shorter line was ended on purpose
_PIECE = 4000  # the splitter slows down on very long lines


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Lines, with those that were only wrapped put together again."""
    start = end = last = -1
    for line in _LINE.finditer(text):
        wrapped = (
            end - last >= _WRAPPED
            and text[end - 1] not in ".!?。！？:"
            and text[start] not in "#|"
            and (line[0][0].islower() or _OPEN_END.search(text, end - 6, end))
            and text.count("\n", end, line.start()) == 1
            and not _OWN_LINE.match(line[0])
        )
        if not wrapped:
            if start >= 0:
                yield start, end
            start = line.start()
        last, end = line.span()
    if start >= 0:
        yield start, end


def _pieces(block: str) -> Iterator[tuple[int, int]]:
    at = 0
    while at < len(block):
        window = block[at : at + _PIECE]
        found = [(at + s["start_index"], at + s["end_index"]) for s in sentencex.get_sentence_boundaries("en", window)]
        if at + _PIECE >= len(block):
            yield from found
            return
        if len(found) > 1:
            yield from found[:-1]
            at = max(found[-1][0], at + 1)
        else:
            cut = at + (window.rfind(" ") + 1 or _PIECE)
            yield at, cut
            at = cut


def _split(block: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end in _pieces(block):
        piece = block[start:end]
        if not piece.strip():
            continue
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        if spans:
            before = block[spans[-1][0] : spans[-1][1]]
            # "19. yüzyıl", and a title such as "Oklahoma! is a musical"
            goes_on = (before[-2:-1].isdigit() or before.endswith("!")) and block[start].islower()
            if len(before) < _PIECE and (goes_on or _NOT_AN_END.search(before[-12:])):
                start = spans.pop()[0]
        spans.append((start, end))
    return spans


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it."""
    spans: list[tuple[int, int]] = []
    for start, end in _blocks(text):
        short = end - start <= _PIECE  # a longer line is no heading, whatever it starts with
        if text[start] == "|" or (short and (text[start] == "#" or not _MAY_SPLIT.search(text, start, end))):
            spans.append((start, end))
        else:
            block = well_formed(text[start:end]).replace("\n", " ").replace("\r", " ")
            spans += ((start + first, start + last) for first, last in _split(block))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
