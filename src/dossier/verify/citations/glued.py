"""Markers that lost their raised type on export, as in "Sales rose.12 Next", told apart from real figures."""

import re
from collections.abc import Callable

from dossier.verify.citations.addresses import CJK

_NUMBER = r"[1-9]\d{0,2}"
_CANDIDATE = re.compile(rf"(?<![\d\ue000]){_NUMBER}(?:,{_NUMBER}){{0,5}}(?=$|[\s*|{CJK}。，；]|[,;:.)](?!\d))")
_ABBREVIATION = re.compile(r"(?i)\b(?:no|nr|pp?|figs?|v|ver|vol|art|ch|sec|eq|approx|ca|rs|(?<!\.)[a-z])\.$")
_WHOLE_FIGURE = re.compile(r"(?:(?<![\d.,$€£])(?:1[89]|20)\d\d|\d\.\d{1,3}|[A-Za-z]\d{1,2})\.$")
_OPENER = re.compile(r"\s+(?:The|This|That|These|Those|It|Its|In|An?|However|But|They|Their|As|For|By|While|At|On)\b")
_NUMBERED_NAMES = frozenset({"web", "python", "llama", "qwen", "gemma", "base", "sha", "utf", "log", "covid", "omega"})


def mark_glued(text: str, listed: Callable[[str], bool], names: frozenset[str], *, in_cell: bool) -> str:
    """The text with such markers in brackets. `names` are words with digits in the sources' titles, such as "Web3"."""

    def bracket(found: re.Match[str]) -> str:
        before, after = text[max(0, found.start() - 40) : found.start()], text[found.end() : found.end() + 40]
        is_marker = all(map(listed, found[0].split(","))) and _is_marker(before, found[0], after, names, in_cell)
        return f"[{found[0]}]" if is_marker else found[0]

    return _CANDIDATE.sub(bracket, text)


def _is_marker(before: str, digits: str, after: str, names: frozenset[str], in_cell: bool) -> bool:
    if re.search(r"[/=#]\S*$", before) and re.search(r"(?:://|www\.)\S*$|^\S*$", before) and before.isascii():
        return False  # the end of an address
    before = before.rstrip("*")
    ends = not after.strip("* ") or after[0] == "\n"
    if re.search(r"\d\.$", before):
        if _WHOLE_FIGURE.search(before):
            return ends or bool(re.match(r"\s+[A-Z][a-z ]", after))
        return bool(_OPENER.match(after)) or (ends and not in_cell and len(before.split()) > 4)
    if re.search(r"(?:[^\W\d]|[)\]%\"”’*])[.!?;,][\"”’)]?$|[)%”]$", before):
        return not _ABBREVIATION.search(before) and (ends or after[0] in " ,;.")
    if before.endswith(("。", "！", "？")):
        return ends or after[0] == " "
    if re.search(rf"(?![为是达至到约于第了有共计])[{CJK}] ?$", before):
        return after.startswith(("。", "；"))
    word = re.search(r"(?<![\w-])[^\W\d_][a-zà-ÿğış-]{2,}$", before)
    if not word or word[0].endswith("-") or word[0].lower() in _NUMBERED_NAMES or word[0] + digits in names:
        return False
    return ends or after[0] in ",;:.)" or word[0].islower()
