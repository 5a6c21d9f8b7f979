"""From a report's Markdown or plain text to its headings, paragraphs and tables of statements."""

import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dossier.verify.citations import cover
from dossier.verify.citations.inline import MARK, Conventions, Marked, read_inline, unmark
from dossier.verify.citations.lists import SourceLists, unfolded
from dossier.verify.citations.model import Citation, Part, Prose, Report, Statement, Title
from dossier.verify.citations.own import own_answer
from dossier.verify.citations.quoted import claim_blocks

_UNSEEN = re.compile(f"[{MARK}\ue203-\ue206\U000f0000-\U000f007f\ufeff\u200b\u00ad⁂\x00-\x08\x0e-\x1f]")
_HIDDEN = re.compile(r"<!--|<(span|div)\b[^<>]{0,200}display: ?none[^<>]{0,200}>")
_ANCHOR = re.compile(r"""<a\s[^<>]{0,200}?href=["']([^"'<>]{1,2000})["'][^<>]{0,200}>([^<>]{0,500})</a>""")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*){1,40}---\n")
_FENCE = re.compile(r"[\s>]{0,20}(?:[-*+] |\d{1,3}\. )?(`{3,}(?=[^`]*$)|~{3,})")
_BRACKETED = re.compile(r"(?<!\\)\[(?:\^|cite: ?)?[1-9]\d{0,2}(?:[\],_–-])|【\d|<sup>\d{1,3}</sup>(?<!<sup>[23]</sup>)")
_BOLD_LINE = re.compile(r"\*\*[^*\n]{1,100}(?<![.。])\*\*[:：]?")


def parse_report(text: str, numbered: Mapping[int, str] | None = None) -> Report:
    """`numbered` gives the addresses of a report whose source list is kept in another file."""
    lines = _without_code(text)
    if own := own_answer(lines):
        lines, numbered = own
    lines = _visible(lines)
    claims, taken = claim_blocks(lines)
    lines = ["" if number in taken else line for number, line in enumerate(lines)]
    lists = SourceLists(lines, numbered or {})
    body = "\n".join("" if number in lists.taken else line for number, line in enumerate(lines))
    names = frozenset(word for word in re.findall(r"\w+", lists.titles) if word[-1].isdigit())
    conventions = Conventions(lists, bool(own or _BRACKETED.search(body)), names)
    return Report(_Builder(conventions, claims).build(body), lists.listed)


def _without_code(text: str) -> list[str]:
    text = _FRONT_MATTER.sub("", _UNSEEN.sub("", "\n".join(text.splitlines())))
    lines = text.split("\n")
    # Chat windows hand over a whole report inside one fence.
    if re.fullmatch(r"`{3,}(?:markdown|md)\s*", lines[0]) and text.rstrip().endswith("```"):
        lines = text.rstrip().split("\n")[1:-1]
    opened, fence = 0, ""
    for number, line in enumerate(lines):
        found = _FENCE.match(line)
        if found and not fence:
            opened, fence = number, found[1]
        elif found and found[1].startswith(fence) and not line[found.end() :].strip():
            lines[opened : number + 1] = [""] * (number + 1 - opened)
            fence = ""
    if fence:  # never closed, which must not hide the rest of the report from the audit
        lines[opened] = ""
    return lines


def _visible(lines: list[str]) -> list[str]:
    """Without comments and hidden spans, and with HTML links and typed bullets as Markdown has them."""
    text = _ANCHOR.sub(r"[\2](<\1>)", _without_hidden("\n".join(lines)))
    return [re.sub(r"^(\s*)[•◦▪●]\s*", r"\1- ", part) for line in text.split("\n") for part in unfolded(line)]


def _without_hidden(text: str) -> str:
    kept, position, unclosed = [], 0, set()
    for found in _HIDDEN.finditer(text):
        closer = f"</{found[1]}>" if found[1] else "-->"
        if found.start() < position or closer in unclosed:
            continue
        if (end := text.find(closer, found.end())) < 0:
            unclosed.add(closer)
            continue
        kept.append(text[position : found.start()])
        position = end + len(closer)
    return "".join(kept) + text[position:]


class _Builder:
    def __init__(self, conventions: Conventions, claims: dict[int, list[tuple[str, tuple[Citation, ...]]]]) -> None:
        self.conventions = conventions
        self.claims = deque(claims.items())
        self.parts: list[Part] = []
        self.credited = 0  # parts before this one are out of the reach of a "Source:" line
        self.leads: dict[int, tuple[Citation, ...]] = {}  # by list depth, the citations of a line that ends in a colon

    def build(self, body: str) -> tuple[Part, ...]:
        # Indented text is prose here, and inline markup is read by our own, more lenient, rules.
        blocks = MarkdownIt("js-default").disable(["code", "fence", "reference", "inline", "linkify", "text_join"])
        tokens = iter(blocks.parse(body))
        depth = 0
        for token in tokens:
            line = token.map[0] if token.map else 0
            self._add_claims(before=line)
            if token.type in ("list_item_open", "list_item_close"):
                depth += token.nesting
            elif token.type == "heading_open":
                self._add_heading(next(tokens).content, line, int(token.tag[1]))
            elif token.type == "table_open":
                self._add_table(tokens, line)
            elif (
                token.type == "inline"
                and not depth
                and _BOLD_LINE.fullmatch(token.content)
                and not re.search(r"\d", token.content)
            ):
                self._add_heading(token.content, line, 4)
            elif token.type == "inline":
                self._add_text(token.content, line, depth)
        self._add_claims(before=len(body) + 1)
        return tuple(self.parts)

    def _add_claims(self, before: int) -> None:
        while self.claims and self.claims[0][0] < before:
            line, claims = self.claims.popleft()
            for source, citations in claims:
                if text := unmark(read_inline(source, line, self.conventions).text)[0]:
                    self.parts.append(Prose((Statement(text, citations),)))

    def _add_heading(self, source: str, line: int, level: int) -> None:
        marked = read_inline(source, line, self.conventions)
        text = unmark(marked.text)[0]
        self.leads.clear()
        # A paragraph with a rule right under it reads as a heading, and one that cites makes a claim.
        if marked.marks or (text.endswith((".", "。")) and len(text) > 60):
            self._add_text(source, line, 0)
        elif text:
            self.parts.append(Title(text, level))

    def _add_text(self, source: str, line: int, depth: int) -> None:
        self.leads = {level: cited for level, cited in self.leads.items() if level < depth}
        for marked in cover.paragraphs(read_inline(source, line, self.conventions)):
            if citations := cover.credit(marked):
                self._credit(citations)
            elif found := cover.statements(marked):
                lead = self.leads[max(self.leads)] if self.leads and depth else ()
                self.parts.append(cover.share(Prose(found, bullet=depth > 0), lead))
                if found[-1].text.endswith((":", "：")) and found[-1].citations:
                    self.leads[depth] = found[-1].citations

    def _add_table(self, tokens: Iterator[Token], line: int) -> None:
        rows: list[list[Marked]] = []
        for token in tokens:
            if token.type == "table_close":
                break
            if token.type == "tr_open":
                rows.append([])
            elif token.type == "inline":
                rows[-1].append(read_inline(token.content, line, self.conventions, in_cell=True))
        self.parts.append(cover.share(cover.sheet(rows[0], rows[1:]), self.leads.get(0, ())))
        self.leads.clear()

    def _credit(self, citations: tuple[Citation, ...]) -> None:
        """A line of markers alone stands for the paragraph, table or whole list above it."""
        if not self.parts or isinstance(self.parts[-1], Title):
            return
        first = len(self.parts) - 1
        while first > self.credited and _is_item(self.parts[first]) and _is_item(self.parts[first - 1]):
            first -= 1
        last = self.parts[-1]
        self.parts[first:] = [cover.share(part, citations) for part in self.parts[first:]]
        self.credited = len(self.parts)
        if isinstance(last, Prose) and 0 < len((end := last.statements[-1]).citations) < 100:
            end = replace(end, citations=cover.distinct(end.citations + citations))
            shared = cover.share(replace(last, statements=(*last.statements[:-1], end)), citations)
            self.parts[-1] = shared


def _is_item(part: Part) -> bool:
    return isinstance(part, Prose) and part.bullet
