"""Keeps text from users, pages and models inert, wherever it is shown."""

import re
from urllib.parse import quote, urlsplit

from dossier.core.results import Evidence

_BREAKS = re.compile(r"\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
# Controls, bidi marks and overrides, lone surrogates, non-characters and the invisible tag letters.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
# Only what Markdown would act on, so that ordinary prose reads the same as source and as rendered.
_ACTIVE = re.compile(
    r"(?P<address>\b(?:(?:https?|ftp)://|www\.)[^\s`|<>\[\]\\]*[^\s`|<>\[\]\\.,;:!?)'\"”’])"
    r"|[\\`\[\]]|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|<(?![\s=])|&(?=#?\w+;)|~(?=~)|(?<=~)~",
    re.IGNORECASE,
)
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>]|[-+=][-+= ]|[-+=]$))")
_FRAGMENT_WORDS = 5


def plain(text: str) -> str:
    """The text without control or bidi characters. Newlines and tabs stay."""
    return text if text.isprintable() and text.isascii() else _INVISIBLE.sub("", _BREAKS.sub("\n", text))


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(plain(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _defuse(match: re.Match[str]) -> str:
    if match["address"]:
        return f"`{match[0]}`"  # or viewers would link an address that is no source
    return "&lt;" if match[0] == "<" else "\\" + match[0]


def escape(text: str) -> str:
    """One line of Markdown that renders as exactly these words."""
    return _BLOCK_START.sub(r"\1\\", _ACTIVE.sub(_defuse, one_line(text)), count=1)


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    """A Markdown code span. Runs of spaces stay, since they may be part of a file's name."""
    text = plain(text).replace("\n", " ")
    ticks, gap = _backticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{gap}{text}{gap}{ticks}"


def fence(text: str) -> str:
    """A Markdown code block that nothing inside it can close."""
    text = plain(text).strip("\n")
    ticks = _backticks(text, 3)
    return f"{ticks}text\n{text}\n{ticks}"


def web_link(address: str) -> str | None:
    """The address in a form fit for a link, if it is an http(s) one."""
    if not address.lower().startswith(("http://", "https://")) or plain(address) != address:
        return None
    try:
        if not urlsplit(address).hostname:
            return None
    except ValueError:
        return None
    return re.sub(r"[\s<>\"`\\|]", lambda match: quote(match[0]), address)


def passage_link(evidence: Evidence) -> str | None:
    """A link that opens the live source at the passage: a PDF's page, or a page's words."""
    link = web_link(evidence.source)
    if link is None:
        return None
    if evidence.page:
        return f"{link.partition('#')[0]}#page={evidence.page}"
    # A browser matches each end within one block, and the page lacks the marks that the saved text has.
    pieces = (piece.strip("#-*• \t").split() for piece in re.split(r"[\n|]", plain(evidence.quote or "")))
    blocks = [words for words in pieces if words]
    if not blocks:
        return link
    whole = len(blocks) == 1 and len(blocks[0]) <= 2 * _FRAGMENT_WORDS
    ends = blocks if whole else [blocks[0][:_FRAGMENT_WORDS], blocks[-1][-_FRAGMENT_WORDS:]]
    directive = ",".join(quote(" ".join(words), safe="").replace("-", "%2D") for words in ends)
    return f"{link.partition('#')[0]}#:~:text={directive}"
