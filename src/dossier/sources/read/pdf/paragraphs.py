"""Joins lines into paragraphs and headings, and mends the words that were broken at their ends."""

import re
from dataclasses import dataclass
from itertools import pairwise

from dossier.sources.read.pdf.columns import MARKER, Line

BREAK = "\x02"  # a hyphen at the end of a line, until the whole document shows whether the word has one

_ACCENTS = dict(zip("´¨ˆ˜˘˙ˇ¸", "\u0301\u0308\u0302\u0303\u0306\u0307\u030c\u0327", strict=True))
_FIELD = re.compile(r"[A-ZÇİÖŞÜ][\w ]{1,28}: ")


@dataclass
class Paragraph:
    text: str
    size: float
    bold: bool


def paragraphs(lines: list[Line]) -> list[Paragraph]:
    if not lines:
        return []
    steps = sorted(step for a, b in pairwise(lines) if (step := (b[0].y - a[0].y) / b[0].size) > 0.9)
    leading = min(steps[len(steps) // 4], 2.4) if len(steps) > 3 else 1.3
    margin = max(line[-1].right for line in lines)
    found: list[Paragraph] = []
    for above, line in pairwise([[], *lines]):
        text = " ".join(run.text for run in line)
        size, bold = max(run.size for run in line), all(run.bold for run in line)
        if not above or _parts(found[-1], above, line, leading, margin):
            found.append(Paragraph(text, size, bold))
            continue
        # A line that left room for the next word was ended on purpose.
        short = above[-1].right + (len(text.split()[0]) + 3) * size * 0.6 < margin
        ended = (short or _FIELD.match(text) or len(line) + len(above) > 4) and not text[0].islower() and not bold
        found[-1].text = f"{found[-1].text}\n{text}" if ended else join(found[-1].text, text)
        found[-1].bold &= bold
    return found


def _parts(paragraph: Paragraph, above: Line, line: Line, leading: float, margin: float) -> bool:
    first = line[0]
    if (first.y - above[0].y) / first.size > leading * 1.2 + 0.05 or abs(first.size - paragraph.size) > first.size / 10:
        return True
    if first.text[0].islower() and not re.match(r"[a-z]\) ", first.text):
        return False
    stopped = paragraph.text[-1] in ".!?:;"
    short = above[-1].right < margin - 4 * first.size
    return (
        (all(run.bold for run in line) != paragraph.bold and (short or stopped))
        or (MARKER.fullmatch(first.text.split()[0]) is not None and (short or stopped))
        or (stopped and first.size / 2 < first.left - above[0].left and not MARKER.fullmatch(paragraph.text.split()[0]))
        or (paragraph.bold and short and first.text.isupper() != above[0].text.isupper())
        or (paragraph.bold and first.text[0] == "(")
    )


def join(text: str, more: str) -> str:
    if re.search(r"\w-$", text[-2:]):
        return f"{text[:-1]}{BREAK}{more}"
    return text + more if "\u3000" <= text[-1] <= "\u9fff" else f"{text} {more}"


def vocabulary(texts: list[str]) -> set[str]:
    return {word for text in texts for word in re.findall(rf"[\w{BREAK}-]+", text.lower())}


def mend(text: str, words: set[str]) -> str:
    """A hyphen stays where the document spells the word with one, or uses both halves as words."""

    def choose(match: re.Match[str]) -> str:
        head, tail = match[1], match[2]
        if tail in ("and", "or", "und", "ve") and (head + tail).lower() not in words:
            return f"{head}- {tail}"  # short- and long-term
        halves = min(len(head), len(tail)) > 2 and {head.lower(), tail.lower()} <= words
        kept = halves or f"{head}-{tail}".lower() in words or not (head[-1:].isalpha() and tail[:1].islower())
        figures = head[-1:].isdigit()
        return f"{head}-{tail}" if figures or (kept and (head + tail).lower() not in words) else head + tail

    if BREAK in text:
        text = re.sub(rf"(?<!\w)(\w+){BREAK}(\w*)", choose, text).replace(BREAK, "")
    # Older TeX fonts set an accent as a character of its own, before its letter.
    return re.sub(r"([¨ˆ˘˙ˇ¸]|´(?=[aeiou]))([A-Za-z])", lambda match: match[2] + _ACCENTS[match[1]], text)
