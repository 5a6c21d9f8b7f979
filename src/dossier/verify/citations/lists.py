"""Source lists and footnote definitions: finding them, taking them out of the text, and looking markers up in them."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from dossier.text.words import fold
from dossier.verify.citations.addresses import FILE_TYPES, URL_START, cite, is_file_name, schemeless, unescape
from dossier.verify.citations.links import links_in
from dossier.verify.citations.model import Citation

_NAMES = fold(
    "sources?|references?|citations?|bibliography|works (?:cited|consulted)|(?:foot|end)?notes|further reading|links"
    "|literature|kaynaklar|kaynakça|referanslar|dipnotlar|alıntılanan çalışmalar|quellen(?:verzeichnis|angaben)?"
    "|literatur(?:verzeichnis)?|referenzen|einzelnachweise|références|bibliographie|fuentes|referencias|obras citadas"
    "|bibliografía|fontes|fonti|riferimenti|bronnen|referenties|źródła|przypisy|källor|kilder|lähteet|zdroje|источники"
    "|литература|список литературы|джерела|πηγές|المصادر|المراجع|منابع|מקורות|स्रोत|संदर्भ|sumber|daftar pustaka"
    "|tài liệu tham khảo|참고 ?문헌|참고 ?자료|출처"
)
_QUALIFIERS = "key|main|primary|selected|cited|used|consulted|additional|all|full|list|of|and|data|section|web|citees"
_LIST_TITLE = re.compile(
    rf"(?:(?:{_QUALIFIERS}|{_NAMES}) ){{0,3}}(?:{_NAMES})(?: (?:{_QUALIFIERS}|{_NAMES})){{0,3}}"
    r"|\w{0,4}(?:[参參]考(?:文[献獻]|[资資]料|[来來]源|链接)?|引用(?:的著作|文[献獻])?|出典)\w{0,6}"
    r"|(?:主要|相关|资料|資料|信息|数据)?[来來]源(?:列表)?"
)
_NUMBERING = re.compile(r"^(?:\d{1,2}|[ivx]{1,4}|[一二三四五六七八九十]{1,3}) ")
_HEADING = re.compile(r" {0,3}(#{1,6})\s")
_BULLET = r"\s{0,12}(?:[-*+•]\s{1,4})?"
_DEFINITION = re.compile(r"\s{0,12}\[(\^?[^\[\]\n]{1,100})\]:\s*")
_BRACKETED = re.compile(
    _BULLET + r"\*{0,2}(?:\\?\[(\^?\d{1,4})\\?\](?!\()|【(\d{1,4})】|<sup>(\d{1,4})</sup>)\*{0,2}[:.]?"
)
_NUMBERED = re.compile(_BULLET + r"\*{0,2}(?:\(?(\d{1,4})(?:\\?[.)](?!\d)|、|\t)|\|\s*\[?(\d{1,4})\]?\s*\|)\*{0,2}")
_LINKED = re.compile(_BULLET + r"\[\\?\[?(\d{1,4})\\?\]?\](?=\()")
_ITEM = re.compile(r"\s*[-*+•|]")
_MARKER = re.compile(r"\[\^?\d[\d_, –-]{0,30}\\?\](?![(\]])|【\d{1,4}】|<sup>\d")
_YEAR = re.compile(r"(?:(?<=\()|(?<=[,.] ))(?:19|20)\d\d\b")
_DOI = re.compile(r"(?i)\bdoi:\s?(10\.\d{4,9}/\S{1,200}[^\s.,;])")
_FILE = re.compile(rf"(?i)(?<![^\s(`])[^\s(`\"“]{{1,300}}\.(?:{FILE_TYPES})\b")
_SENTENCE_GOES_ON = re.compile(r"://\S+(?: [a-z]+,?){1,30}\.\s*$")
_SAME_AGAIN = re.compile(r"(?i)\W*(?:ibid|id\.|a\.g\.e|ebd|同上)")


@dataclass
class _Entry:
    label: str  # empty in a list with no numbers
    lines: list[int]
    text: str
    citations: list[Citation] = field(default_factory=list)


class SourceLists:
    """What a report's markers can point to. `taken` holds the lines that are source lists and not text."""

    def __init__(self, lines: Sequence[str], numbered: Mapping[int, str]) -> None:
        entries, self.taken = _find_entries(lines)
        if not numbered and not any(entry.label.isdigit() for entry in entries):
            entries = sorted(entries + _untitled_lists(lines, self.taken), key=lambda entry: entry.lines[0])
        entries += (_Entry(str(number), [len(lines)], address) for number, address in numbered.items())
        self.taken.update(line for entry in entries for line in entry.lines)
        self._groups: list[dict[str, list[Citation]]] = [{}]
        self._ends: list[int] = []  # the last line of each group but the last
        self._named: dict[str, list[Citation]] = {}
        self._authors: dict[tuple[str, str], list[Citation]] = {}
        self._index(entries, lines)
        self.listed = tuple(dict.fromkeys(c.address for entry in entries for c in entry.citations if c.address))
        self.titles = " ".join(entry.text for entry in entries)

    def _index(self, entries: list[_Entry], lines: Sequence[str]) -> None:
        previous: _Entry | None = None
        for entry in entries:
            entry.citations = _targets(entry.text)
            if previous and _SAME_AGAIN.match(entry.text) and not entry.citations[0].address:
                entry.citations = previous.citations
            if entry.label.lstrip("^").isdigit():
                between = range(previous.lines[-1] + 1, entry.lines[0]) if previous else range(0)
                if entry.label in self._groups[-1] and any(lines[n].strip() for n in between if n not in self.taken):
                    self._ends.append(between[0])
                    self._groups.append({})
                # A number that one list gives twice may mean either entry.
                same = self._groups[-1].setdefault(entry.label, [])
                same[:] = (
                    list({c.address: c for c in same + entry.citations if c.address}.values()) or entry.citations
                )[:10]
            elif entry.label:
                self._named.setdefault(entry.label.lower(), entry.citations)
            if (author := re.search(r"[^\W\d]+", entry.text)) and (year := _YEAR.search(entry.text)):
                self._authors.setdefault((fold(author[0]), year[0]), entry.citations)
            previous = entry

    def find(self, label: str, line: int) -> list[Citation]:
        """Where lists restart per section, a marker belongs to the first one below it."""
        group = self._groups[bisect_left(self._ends, line)]
        other = label[1:] if label.startswith("^") else f"^{label}"
        return group.get(label) or self._named.get(label.lower()) or group.get(other) or []

    def resolve(self, label: str, line: int) -> list[Citation]:
        marker = f"[{label}]"
        if found := self.find(label, line):
            return [replace(c, marker=marker, problem=c.problem and f"{marker} {c.problem}") for c in found]
        if self._named or self._groups[0]:
            return [
                Citation(marker, problem=f"{marker} is not in the report's source list; add it or correct the number")
            ]
        problem = (
            f"{marker} points to nothing: add a numbered source list, or for STORM keep url_to_info.json beside it"
        )
        return [Citation(marker, problem=problem)]

    def by_author(self, author: str, year: str) -> list[Citation]:
        marker = f"({author}, {year})"
        found = self._authors.get((fold(author), year), [])
        return [replace(c, marker=marker, problem=c.problem and f"{marker} {c.problem}") for c in found]


def is_list_title(line: str) -> bool:
    return len(line) < 80 and bool(
        _LIST_TITLE.fullmatch(_NUMBERING.sub("", " ".join(re.findall(r"[^\W_]+", fold(line)))))
    )


def unfolded(line: str) -> list[str]:
    """The lines of a list that was written on one: Sources: [1] URL [2] URL."""
    title, colon, rest = line.partition(":")
    if colon and rest.lstrip("* ").startswith("[1] ") and re.search(URL_START, rest) and is_list_title(title):
        return [title, *re.split(r" (?=\[\d{1,4}\] )", rest.lstrip("* "))]
    return [line]


def _targets(text: str) -> list[Citation]:
    words = unescape(text).strip()
    found = list({citation.address: citation for citation in links_in(text)}.values())
    if not found and (path := re.fullmatch(r"`([^`]+)`", text.strip())):
        found = [Citation("", path[1])]
    elif not found and (address := _unlinked_address(words)):
        found = [cite(address, "") or Citation("", address)]
    problem = "is listed with no address; add its URL, or give the file with --from and name it in the entry"
    return [replace(citation, entry=words) for citation in found] or [Citation("", problem=problem, entry=words)]


def _unlinked_address(words: str) -> str | None:
    if doi := _DOI.search(words):
        return f"doi:{doi[1]}"
    if url := next((url for word in words.split() if (url := schemeless(word.strip("()<>.,;")))), None):
        return url
    name = words.strip("`<>*. ").removeprefix("See ")
    if is_file_name(path := name.rpartition(": ")[2]) and ("/" in path or not re.search(r": | [-–—] ", name)):
        return path
    return file[0] if (file := _FILE.search(words)) else None


def _has_address(text: str) -> bool:
    return bool(re.search(URL_START, text) or _unlinked_address(text.strip()))


def _find_entries(lines: Sequence[str]) -> tuple[list[_Entry], set[int]]:
    """Definitions and `[3] ... URL` lines wherever they are, and all that is listed under a title such as Sources."""
    entries: list[_Entry] = []
    taken: set[int] = set()
    number = searched = 0
    while number < len(lines):
        line = lines[number]
        if number >= searched and is_list_title(line):
            listed, furniture, searched = _titled_list(lines, number)
            if any(_has_address(entry.text) or _BRACKETED.match(lines[entry.lines[0]]) for entry in listed) or (
                listed and all(entry.label for entry in listed) and "note" not in line.lower()
            ):
                entries += listed
                taken |= furniture
                number = searched
                continue
        if entry := _definition(lines, number) or _loose_entry(lines, number):
            entries.append(entry)
            number = entry.lines[-1]
        number += 1
    return entries, taken


def _definition(lines: Sequence[str], number: int) -> _Entry | None:
    found = _DEFINITION.match(lines[number])
    if not found:
        return None
    entry = _Entry(found[1], [number], lines[number][found.end() :])
    while (number := number + 1) < len(lines) and lines[number].startswith(("  ", "\t")) and lines[number].strip():
        if _DEFINITION.match(lines[number]) or len(entry.lines) > 20:
            break
        entry.lines.append(number)
        entry.text += f" {lines[number].strip()}"
    return entry if entry.label.startswith("^") or entry.label.isdigit() or _has_address(entry.text) else None


def _loose_entry(lines: Sequence[str], number: int) -> _Entry | None:
    found = _BRACKETED.match(lines[number])
    if not found or _MARKER.search(lines[number], found.end()) or _SENTENCE_GOES_ON.search(lines[number][-500:]):
        return None
    entry = _Entry(found[found.lastindex or 1], [number], lines[number][found.end() :])
    if number + 1 < len(lines) and re.match(rf"\W{{0,8}}(?:URL: ?)?{URL_START}", lines[number + 1]):
        entry.lines.append(number + 1)
        entry.text += f" {lines[number + 1]}"
    return entry if _has_address(entry.text) else None


def _titled_list(lines: Sequence[str], title: int) -> tuple[list[_Entry], set[int], int]:
    """The entries under a title, the lines that only arrange them, and the line at which text starts again."""
    level = len(found[1]) if (found := _HEADING.match(lines[title])) else 6
    entries: list[_Entry] = []
    furniture, subtitles = {title}, set()
    for number in range(title + 1, len(lines)):
        line = lines[number]
        heading = _HEADING.match(line)
        if (heading and len(heading[1]) <= level) or (not entries and is_list_title(line)):
            return _renumbered(entries), furniture, number
        if heading or not re.search(r"\w", line):
            subtitles.add(number)
            continue
        start = _DEFINITION.match(line) or _BRACKETED.match(line) or _LINKED.match(line) or _NUMBERED.match(line)
        last = entries[-1] if entries and entries[-1].lines[-1] == number - 1 else None
        if _MARKER.search(line, start.end() if start else 0) and not re.search(URL_START, line):
            return _renumbered(entries), furniture, number
        if start:
            rest = line if start.re is _LINKED else line[start.end() :]
            entries.append(_Entry(start[start.lastindex or 1], [number], rest))
        elif last and len(last.lines) < 20 and _continues(last, line):
            last.lines.append(number)
            last.text += f" {line.strip()}"
        elif _ITEM.match(line) or _is_reference(line):
            entries.append(_Entry("", [number], line))
        elif entries and line.rstrip().endswith((".", "。", ")")):
            return _renumbered(entries), furniture, number
        else:
            subtitles.add(number)
            continue
        furniture |= subtitles
        subtitles = set()
    return _renumbered(entries), furniture, len(lines)


def _continues(entry: _Entry, line: str) -> bool:
    if _ITEM.match(line):
        return bool(entry.label) and line.startswith((" ", "\t"))
    return bool(entry.label) or not _has_address(entry.text)


def _is_reference(line: str) -> bool:
    cites_in_passing = re.search(r"\)\)[.。]", line)
    return (_has_address(line) and not cites_in_passing) or bool(
        re.search(r"\((?:(?:19|20)\d\d|n\.d\.)[^)]{0,20}\)\.", line)
    )


def _renumbered(entries: list[_Entry]) -> list[_Entry]:
    """Markdown shows a list written 1. 1. 1. as 1, 2, 3."""
    if all(entry.label == "1" for entry in entries):
        for number, entry in enumerate(entries, 1):
            entry.label = str(number)
    return entries


def _untitled_lists(lines: Sequence[str], taken: set[int]) -> list[_Entry]:
    """Runs of `3. Title URL` under a title that we do not know, in a text whose markers have no other list."""
    runs: list[list[_Entry]] = [[]]
    marked = False
    for number, line in enumerate(lines):
        if (start := _NUMBERED.match(line)) and number not in taken and not _MARKER.search(line):
            runs[-1].append(_Entry(start[start.lastindex or 1], [number], line[start.end() :]))
        elif line.strip():
            marked = marked or bool(_MARKER.search(line) or re.search(r"[^\W\d][.。]\d{1,3}(?: |$)", line))
            runs.append([])
    if not marked:
        return []
    lists = [run for run in runs if sum(_is_reference(entry.text) for entry in run) * 2 > len(run)]
    return [entry for run in lists for entry in _renumbered(run)]
