"""One paragraph or cell, split into its plain words and the citations that stood between them."""

import re
from dataclasses import dataclass

from dossier.verify.citations.addresses import CJK, URL_START, bare_end, cite, schemeless, unescape
from dossier.verify.citations.glued import mark_glued
from dossier.verify.citations.links import label_at, link_at, only_points, pair_brackets
from dossier.verify.citations.lists import SourceLists
from dossier.verify.citations.model import Citation

MARK = "\ue000"  # stands in the text where a citation stood
_LITERAL = 0xF0000  # code and escaped signs wait in this private plane while markup is removed

_NUMBERS = r"\d{1,4}(?:\s?[-–—,;，、]\s?\d{1,4}){0,40}"
_TOKEN = re.compile(
    r"(?P<code>``[^\n]{1,500}?``|`[^`\n]{1,500}`)"
    r"|(?P<maths>\\\([^\n]{1,300}?\\\)|\$\$[^$]{1,1000}\$\$)"
    rf"|\\\[(?P<escaped>(?:cite: ?)?{_NUMBERS})\\?\]"
    r"|\\(?P<sign>[!-/:-@\[-`{-~])"
    r"|(?P<opaque>\ue200[^\ue200\ue201]{0,1000}\ue201|【[^【】†]{0,40}†[^【】]{0,200}】"
    r"|(?:file)?cite(?:turn\d{1,3}[a-z]{3,10}\d{1,3})+|:?contentReference\[oaicite:\d{1,4}\](?:\{index=\d{1,4}\})?)"
    rf"|[【［〔](?P<wide>{_NUMBERS})[】］〕]"
    rf"|(?P<raised><sup>\s?{_NUMBERS}\s?</sup>|\^{_NUMBERS}\^|[⁰¹²³⁴-⁹]{{1,3}})"
    rf"|(?P<url><?{URL_START})"
    r"|(?P<bracket>!?\[)"
    r"|(?P<aside>[(（](?:(?i:source|see|via|kaynak):? )?(?P<inside>[^()（）\[\]\n]{4,300})[)）])"
)
_NUMERIC = re.compile(
    r"(?i)\s?(?:(?:cite|sources?|refs?|web|citation|kaynak)[:.]? ?)?"
    rf"({_NUMBERS})(?:[,:] ?(?:pp?|s)\. ?[\d–-]{{1,9}})?\s?"
)
_AUTHOR_YEAR = re.compile(r"\s?([^\W\d]{2,30}+)[^\d;]{0,60}((?:19|20)\d\d)[a-z]?(?:, pp?\. ?[\d–-]{1,9})?")
_POWER_BASE = re.compile(r"(?:(?<![\d.,])\d{1,3}|\b(?:[kcmµ]?m|ft|in|mi|[A-Za-z]))$")
_RAISED, _LEVEL = "⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"
_TAG_NAMES = "a|b|i|u|ins|em|strong|span|div|p|su[bp]|small|mark|font|center|details|summary|img"
_TAG = re.compile(rf"</?(?:{_TAG_NAMES})(?: [^<>{MARK}=]{{1,30}}=[^<>{MARK}]{{0,500}})?>")
_EMPHASIS = re.compile(r"\*{2,3}|~~|(?<![\w*])\*(?=\S)|(?<=\S)\*(?![\w*])|(?<!\w)_{1,3}(?=\S)|(?<=[^\s_])_{1,3}(?!\w)")
_LEAD = r"(?:(?i:sources?|see(?: also)?|via|cf\.|kaynak|quelle|fuente)[:：]? ?|(?:来源|参见|见)[:：]? ?)?"
_GROUP = rf"{MARK}(?:[ ,;，、；]{{0,3}}{MARK})*+"
_WRAPPED = re.compile(rf"[(（\[] ?{_LEAD}({_GROUP})(?: ?[)）\]]|(?=[.。]|$))")
_NO_ADDRESS = "this ChatGPT marker holds no address; export the report with links (the Copy button keeps them)"


@dataclass(frozen=True)
class Marked:
    """Each MARK in `text` has its citations at the same place in `marks`."""

    text: str
    marks: tuple[tuple[Citation, ...], ...]


@dataclass(frozen=True)
class Conventions:
    """What holds for a whole report."""

    lists: SourceLists
    bracketed: bool  # it has markers such as [3], so escaped brackets and glued or raised digits are only text
    names: frozenset[str]


def read_inline(source: str, line: int, conventions: Conventions, *, in_cell: bool = False) -> Marked:
    lists = conventions.lists
    if not conventions.bracketed and lists.listed:
        source = mark_glued(source, lambda label: bool(lists.find(label, line)), conventions.names, in_cell=in_cell)
    return _Scanner(source, line, conventions).read()


def _literal(text: str) -> str:
    return re.sub(r"[*_~<&\[\]()\\]", lambda found: chr(_LITERAL + ord(found[0])), text)


def _plain(text: str) -> str:
    text = re.sub(r"<br ?/?>", "  \n", text)
    text = _EMPHASIS.sub("", _TAG.sub("", text))
    # An entity could spell MARK itself.
    text = MARK.join(unescape(piece).replace(MARK, "") for piece in text.split(MARK))
    text = re.sub(r"[^\S\n]+", " ", text.replace("  \n", "\n\n").replace("\\\n", "\n\n"))
    text = re.sub(_GROUP, lambda group: MARK * group[0].count(MARK), _WRAPPED.sub(r"\1", text))
    return re.sub("[\U000f0000-\U000f007f]", lambda found: chr(ord(found[0]) - _LITERAL), text)


def _labels(numbers: str) -> list[str]:
    """[1, 4-6] is 1, 4, 5 and 6. A range that runs backwards or too far stays whole, and so resolves to nothing."""
    labels: list[str] = []
    for item in re.split(r"[,;，、]", numbers):
        ends = [int(end) for end in re.findall(r"\d+", item)]
        if len(ends) == 1 or (len(ends) == 2 and 0 < ends[1] - ends[0] <= 50):
            labels += map(str, range(ends[0], ends[-1] + 1))
        else:
            labels.append(item.strip())
    return labels


class _Scanner:
    """Each `_on_` method writes what a token stands for and returns where to go on, or None if it is only text."""

    def __init__(self, source: str, line: int, conventions: Conventions) -> None:
        self.source, self.line, self.lists, self.bracketed = source, line, conventions.lists, conventions.bracketed
        self.pairs = pair_brackets(source)
        self.pieces: list[str] = []
        self.marks: list[tuple[Citation, ...]] = []
        self.before = ""  # the last words written

    def read(self) -> Marked:
        position = 0
        while token := _TOKEN.search(self.source, position):
            self._write(self.source[position : token.start()])
            end = self._on_token(token)
            if end is None:
                self._write(self.source[token.start()])
            position = token.start() + 1 if end is None else end
        self._write(self.source[position:])
        return Marked(_plain("".join(self.pieces)), tuple(self.marks))

    def _write(self, text: str) -> None:
        self.pieces.append(text)
        self.before = (self.before + text)[-80:]

    def _mark(self, citations: list[Citation]) -> None:
        self._write(MARK)
        self.marks.append(tuple(citations))

    def _on_token(self, token: re.Match[str]) -> int | None:
        match token.lastgroup:
            case "code":
                self._write(_literal(token[0].strip("`")))
            case "maths" | "sign":
                self._write(_literal(token["sign"] or token[0]))
            case "escaped" if self.bracketed:
                self._write(_literal(unescape(token[0])))
            case "escaped" | "wide":
                return token.end() if self._on_numbers(token["escaped"] or token["wide"]) else None
            case "opaque":
                self._on_opaque(token[0])
            case "raised":
                self._on_raised(token[0])
            case "url":
                return self._on_url(token)
            case "bracket":
                return self._on_bracket(token)
            case _:
                return token.end() if self._on_aside(token["inside"]) else None
        return token.end()

    def _on_numbers(self, label: str) -> bool:
        found = _NUMERIC.fullmatch(label)
        labels = _labels(found[1]) if found else []
        # [0, 1] is an interval and [2019] a year.
        if not labels or any(not self.lists.find(n, self.line) and re.match(r"0|\d{4}", n) for n in labels):
            return False
        self._mark([citation for n in labels for citation in self.lists.resolve(n, self.line)])
        return True

    def _on_opaque(self, token: str) -> None:
        if token.startswith("\ue200") and "cite" not in token[:12]:
            names = re.findall(r'"([^"]*)"', token)  # an entity widget shows its second value
            self._write(names[1] if token.startswith("\ue200entity") and len(names) > 1 else "")
        else:
            self._mark([Citation(re.sub("[\ue200-\ue202]", " ", token).strip(), problem=_NO_ADDRESS)])

    def _on_raised(self, token: str) -> None:
        numbers = re.sub(r"</?sup>|\^", "", token).translate(str.maketrans(_RAISED, _LEVEL)).strip()
        listed = all(self.lists.find(label, self.line) for label in _labels(numbers))
        after_stop = self.before.endswith((".", "。", MARK)) and token[0] == "<"
        if not ((listed or after_stop) and not _POWER_BASE.search(self.before) and self._on_numbers(numbers)):
            self._write(numbers.translate(str.maketrans(_LEVEL, _RAISED)))

    def _on_url(self, token: re.Match[str]) -> int | None:
        enclosed = token[0].startswith("<")
        start = token.start() + enclosed
        close = self.source.find(">", start, start + 4000) if enclosed else -1
        end = close if close > 0 else bare_end(self.source, start, in_prose=True)
        citation = cite(self.source[start:end], self.source[start:end])
        if citation is None:
            return None
        self._mark([citation])
        return end + (close > 0)

    def _on_bracket(self, token: re.Match[str]) -> int | None:
        start = token.end() - 1
        label = label_at(self.source, start, self.pairs)
        if label is None:
            return None
        end = start + len(label) + 2
        link = link_at(self.source, start, self.pairs)
        if token[0] == "![":  # an image, unless it is "Sales soared![3]"
            return link.end if link and not _NUMERIC.fullmatch(label) else None
        if link:
            if citation := cite(link.target, f"[{unescape(label).strip('[]')[:60]}]"):
                self._on_link(label, [citation], link.end)
            elif not self._on_numbers(unescape(label).strip("[]^")):
                self._write(label)
            return link.end
        if label.startswith("^") and re.fullmatch(r"\^[\w.:-]{1,60}", label):
            self._mark(self.lists.resolve(label, self.line))
            return end
        if self._on_numbers(label) or label == "cite_start":
            return end
        key = label_at(self.source, end, self.pairs) if self.source.startswith("[", end) else None
        if key and (self.lists.find(key, self.line) or key.isdigit()):
            self._on_link(label, self.lists.resolve(key, self.line), end + len(key) + 2)
            return end + len(key) + 2
        if self.lists.find(label, self.line):
            end += 2 if key == "" else 0
            self._on_link(label, self.lists.resolve(label, self.line), end)
            return end
        return None

    def _on_link(self, label: str, citations: list[Citation], end: int) -> None:
        if not only_points(label, citations[0].address or "", self.before, self.source[end : end + 20]):
            self._write(label)
        self._mark(citations)

    def _on_aside(self, inside: str) -> bool:
        """(example.org/page), or (Smith, 2020) where the source list has such an entry."""
        found: list[Citation] = []
        for item in inside.split(";"):
            if (url := schemeless(unescape(item.strip()))) and (citation := cite(url, f"({item.strip()})")):
                found.append(citation)
            elif (work := _AUTHOR_YEAR.fullmatch(item)) and (cited := self.lists.by_author(work[1], work[2])):
                found += cited
            else:
                return False
        self._mark(found)
        return True


def unmark(text: str) -> tuple[str, list[int]]:
    """The text without its marks, on one line, and the offset at which each one stood."""
    text = re.sub(rf"(?<=[{CJK}，。；]) ?\n ?(?=[{CJK}])", "", text)
    first, *pieces = " ".join(text.split()).split(MARK)
    kept = [first.rstrip()]
    offsets, length, last = [], len(kept[0]), kept[0][-1:]
    for piece in pieces:
        offsets.append(length)
        piece = piece.rstrip()
        if not length or re.match(r" [.,;:!?。，；)](?!\w)", piece):
            piece = piece.lstrip()
        elif last.isascii() and piece[:1].isalnum() and piece[0].isascii():
            piece = f" {piece}"
        if last and last in ".。" and piece[:1] == last:
            piece = piece[1:]
        kept.append(piece)
        length, last = length + len(piece), piece[-1:] or last
    return "".join(kept), offsets
