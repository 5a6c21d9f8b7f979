"""A model's text as sentences, each with the passages that it cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dossier.core.records import Passage
from dossier.core.results import Heading
from dossier.runtime.desk import Desk
from dossier.text.sentences import sentence_spans

_ID = r"[pP]\d{1,4}"
_MARK = re.compile(
    rf"\s?[\[(【](?:(?i:passages?|sources?):? )?(?P<ids>{_ID}(?:(?:[,; ]|and)+{_ID})*)[\])】]"
    r"|\s?\[\^?\d{1,3}(?:[,\- ]+\d{1,3})*\]"  # only code numbers citations
    r"|\s?\(?(?:(?i:source|see|url): ?)?<?(?P<url>(?:[a-zA-Z]{3,8}://|www\.)[^\s<>]*[^\s<>.,;:!?)\]'\"])>?\)?"
)
_LEAD_IN = re.compile(rf"^(?:(?i:according to|as (?:stated|shown) in) (?:the )?(?:passages?|text)?(?: ?{_ID})?, )")


@dataclass(frozen=True)
class Sentence:
    text: str
    passages: tuple[Passage, ...] = ()
    urls: tuple[str, ...] = ()  # that the model typed


@dataclass(frozen=True)
class Prose:
    sentences: tuple[Sentence, ...]
    bullet: bool = False


@dataclass(frozen=True)
class DraftTable:
    header: tuple[str, ...]
    rows: tuple[tuple[Sentence, ...], ...]


DraftBlock = Heading | Prose | DraftTable


def parse_draft(text: str, desk: Desk, cited: Sequence[Passage] = ()) -> list[DraftBlock]:
    """A sentence with no `[p1]` of its own is taken to cite `cited`."""
    blocks: list[DraftBlock] = []
    rows: list[list[Sentence]] | None = None
    depth = 0
    tokens = MarkdownIt("js-default").disable(["reference", "code", "lheading"]).parse(text)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
        elif token.type == "tr_open":
            rows = [*(rows or []), []]
        elif token.type == "table_close" and rows:
            blocks.append(DraftTable(tuple(cell.text for cell in rows[0]), tuple(map(tuple, rows[1:]))))
            rows = None
        elif token.type in ("inline", "fence"):
            found = list(_sentences(_plain(token), desk, tuple(cited), whole=rows is not None))
            if rows is not None:
                rows[-1].append(found[0] if found else Sentence(""))
            elif before and before.type == "heading_open" and len(found) == 1 and not found[0].urls:
                blocks.append(Heading(text=found[0].text, level=max(2, int(before.tag[1]))))
            elif found:
                blocks.append(Prose(tuple(found), bullet=depth > 0))
    return blocks


def _plain(token: Token) -> str:
    """Without markup. A link's or an image's address stays, to be audited."""
    if token.children is None:
        return token.content
    parts, links = [], []
    for child in token.children:
        if child.type == "link_open":
            links.append("" if child.markup == "autolink" else f" <{child.attrs['href']}>")
        elif child.type == "link_close":
            parts.append(links.pop())
        elif child.type == "image":
            parts.append(f" <{child.attrs['src']}>")
        else:
            parts.append("\n" if child.type.endswith("break") else child.content)
    return "".join(parts)


def _sentences(marked: str, desk: Desk, cited: tuple[Passage, ...], *, whole: bool) -> Iterator[Sentence]:
    text, end = "", 0
    marks: list[tuple[int, re.Match[str]]] = []
    for mark in _MARK.finditer(marked):
        text += marked[end : mark.start()]
        marks.append((len(text), mark))
        end = mark.end()
    text += marked[end:]

    spans = [span for span in sentence_spans(text) if re.search(r"\w", text[slice(*span)])]
    if whole and spans:
        spans = [(spans[0][0], spans[-1][1])]
    if not spans:
        yield from (Sentence(mark["url"], urls=(mark["url"],)) for _, mark in marks if mark["url"])
    for number, (start, stop) in enumerate(spans):
        # A mark after the full stop belongs to the sentence before it.
        until = spans[number + 1][0] if number + 1 < len(spans) else len(text)
        own = [mark for at, mark in marks if (at > start or number == 0) and at <= until]
        passages = desk.cited(name for mark in own for name in re.findall(_ID, mark["ids"] or ""))
        words = " ".join(text[start:stop].split())
        if (rest := _LEAD_IN.sub("", words)) != words:
            words = rest[:1].upper() + rest[1:]
        yield Sentence(words, passages or cited, tuple(mark["url"] for mark in own if mark["url"]))
