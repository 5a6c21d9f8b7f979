"""Markdown links, read more leniently than CommonMark does: exports leave spaces and brackets in their targets."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from dossier.verify.citations.addresses import URL_START, bare_end, cite, schemeless, unescape
from dossier.verify.citations.model import Citation

_BRACKET = re.compile(r"\\.|[()\[\]]", re.DOTALL)
_TITLE = re.compile(r"""\s(?:"[^"]*"|'[^']*')$""")
_UNCLOSED = re.compile(r"[^\s)]{1,2000}\)?")
_REST_OF_FRAGMENT = re.compile(r"(?:[,.]?[\w%-][\w%,.-]{0,300}\)){1,4}")
_OPENING = re.compile(rf"\[|{URL_START}")
_LONGEST_LABEL = 1000
_LONGEST_TARGET = 4000

_POINTER = re.compile(
    r"(?i)\W*(?:sources?|src|ref(?:erence)?s?|links?|cite|citation|pdf|kaynak|quelle|fuente|fonte|来源|链接|出处)?[\W\d]*"
)
_LEADS_ON = re.compile(
    r"(?i)(?:\b(?:a|an|the|to|of|in|on|at|by|for|from|with|and|or|as|is|are|was|were|see|per|than|its|their)|[:：,、*])$"
)
_BIBLIOGRAPHIC = re.compile(r" [-–—|] |, (?:\d{4}|n\.d\.)$")


@dataclass(frozen=True)
class Link:
    label: str
    target: str
    end: int


def pair_brackets(text: str) -> dict[int, int]:
    """Where each opening bracket closes. One pass, so that a text full of unclosed ones stays linear."""
    pairs: dict[int, int] = {}
    opened: dict[str, list[int]] = {"(": [], "[": []}
    for found in _BRACKET.finditer(text):
        if found[0] in opened:
            opened[found[0]].append(found.start())
        elif found[0] in ")]" and (stack := opened["(" if found[0] == ")" else "["]):
            pairs[stack.pop()] = found.start()
    return pairs


def label_at(text: str, start: int, pairs: dict[int, int]) -> str | None:
    close = pairs.get(start)
    return None if close is None or close - start > _LONGEST_LABEL else text[start + 1 : close]


def link_at(text: str, start: int, pairs: dict[int, int]) -> Link | None:
    """The `[label](target)` that opens at `start`."""
    label = label_at(text, start, pairs)
    if label is None or not text.startswith("(", opening := start + len(label) + 2):
        return None
    close = pairs.get(opening)
    if text.startswith("<", opening + 1) and (angle := text.find(">)", opening, opening + _LONGEST_TARGET)) > 0:
        return Link(label, text[opening + 2 : angle], angle + 2)
    if close is None or close - opening > _LONGEST_TARGET:
        run = _UNCLOSED.match(text, opening + 1)
        return Link(label, run[0].rstrip(")"), run.end()) if run and "://" in run[0] else None
    if ":~:" in text[opening:close] and (rest := _REST_OF_FRAGMENT.match(text, close + 1)):
        close = rest.end() - 1
    target = _TITLE.sub("", text[opening + 1 : close].strip()).strip().removeprefix("<").removesuffix(">")
    if " " in target and not (re.match(URL_START, target) or cite(target, "")):
        return None  # "[3](see below)" is a marker and an aside
    return Link(label, target, close + 1)


def links_in(text: str) -> list[Citation]:
    """Every address in an entry of a source list."""
    pairs, found, position = pair_brackets(text), [], 0
    while opening := _OPENING.search(text, position):
        position, target = opening.end(), ""
        if opening[0] != "[":
            position = max(position, bare_end(text, opening.start(), in_prose=False))
            target = text[opening.start() : position]
        elif link := link_at(text, opening.start(), pairs):
            position, target = link.end, link.target
        if target and (citation := cite(target, "")):
            found.append(citation)
    return found


def only_points(label: str, address: str, before: str, after: str) -> bool:
    """Whether a link's words name its source, and so are not words of the sentence that it stands in."""
    label = unescape(label).strip("*_ ")
    if re.match(URL_START, label) or schemeless(label) or re.fullmatch(r"\W*\[\W*\d{1,3}\W*", label):
        return True
    before, after = before.rstrip(" "), after.lstrip(" ")
    if label.isdigit():  # "rose to [42](URL) percent" states a figure
        return len(label) < 4 and not (before[-1:].isalpha() and _LEADS_ON.search(before))
    if _POINTER.fullmatch(label) and (re.search(r"[^\W\d]", label) or not re.search(r"\d", label)):
        return True
    opens = before.endswith(("(", "（")) or re.search(r"\ue000[,;，、；]?$", before) is not None
    if opens and after.startswith((")", "）", ".", ",", ";", "，", "、", "；", "[")) and _inside_aside(before):
        return True
    if re.search(r"(?i)\b(?:sources?|kaynak|quelle|fuente)[:：]\W{0,3}$|来源[:：]\W{0,3}$", before):
        return True
    if re.search(r"[.!?。！？][\"”’)]?[\ue000 ,]*$", before):
        return not after or after[0] in "\n[" or after[0].isupper() or after.strip() == "."
    ends_sentence = not after or after[0] in ".。\n["
    if not ends_sentence or not before or _LEADS_ON.search(before):
        return False
    return bool(_BIBLIOGRAPHIC.search(label)) or before[-1] in "%0123456789\ue000" or _names_site(label, address)


def _inside_aside(before: str) -> bool:
    return before.rstrip("\ue000,;，、； ").endswith(("(", "（"))


def _names_site(label: str, address: str) -> bool:
    try:
        host = urlsplit(address).hostname or ""
    except ValueError:
        return False
    return re.sub(r"\W", "", label.lower()) in host.split(".")
