"""The little Markdown that the report readers write."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from dossier.sources.read.draft import visible

# Square brackets stay as they are, since a typed [3] is a marker in any format.
_SIGN = re.compile(r"[\\*`<|&~_]")
_URL = re.compile(r"(https?://[^\s<>|]+)")


@dataclass(frozen=True)
class Piece:
    """A run of text with one look. `ready` text is Markdown already."""

    text: str
    link: str = ""
    raised: bool = False
    ready: bool = False


def escape(text: str) -> str:
    parts = _URL.split(visible(text))
    return "".join(part if index % 2 else _SIGN.sub(r"\\\g<0>", part) for index, part in enumerate(parts))


def link(label: str, target: str) -> str:
    words = label.strip()
    if words.count("[") != words.count("]"):
        words = re.sub(r"[\[\]]", "", words)
    target = re.sub(r"[<>|\n\r]", lambda found: f"%{ord(found[0]):02X}", target.strip())
    return f"{' ' * label[:1].isspace()}[{words}](<{target}>){' ' * label[-1:].isspace()}" if words else label


def raised(text: str) -> str:
    """Whether raised digits are a marker or a power is for the citation parser to say."""
    if re.fullmatch(r"\s*\d[\d\s,–-]*", text):
        return f"<sup>{text.strip()}</sup>{' ' * text[-1].isspace()}"
    return text


def line(pieces: Iterable[Piece]) -> str:
    written = []
    for (target, is_raised, ready), run in groupby(pieces, lambda piece: (piece.link, piece.raised, piece.ready)):
        text = "".join(piece.text for piece in run)
        text = text if ready else escape(text)
        written.append(link(text, target) if target and not ready else raised(text) if is_raised else text)
    return re.sub(r"[^\S\n]+", " ", "".join(written)).strip()


def paragraph(text: str) -> str:
    """Line breaks stay, and a line that happens to start like a heading or a quotation stays text."""
    return "  \n".join(re.sub(r"^[#>]", r"\\\g<0>", part.strip()) for part in text.split("\n") if part.strip())


def flat(text: str) -> str:
    return " ".join(text.split())


def table(rows: Sequence[Sequence[str]]) -> str:
    width = max(map(len, rows))
    lines = ["| " + " | ".join([*map(flat, row), *[""] * (width - len(row))]) + " |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * width, *lines[1:]])
