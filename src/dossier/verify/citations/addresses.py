"""Addresses as reports write them: where one ends, and what is only tracking or a pointer to a passage."""

import html
import re
from urllib.parse import unquote

from dossier.verify.citations.model import Citation

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
URL_START = r"(?i:https?://|file://|(?<![\w./@-])www\.(?=\w))"
FILE_TYPES = "pdf|docx?|xlsx?|pptx?|csv|tsv|txt|md|markdown|html?|jsonl?|rtf|odt|epub|jpe?g|png"

_RUN = re.compile(r"[^\s<>\"`|“”，。；：！？、（）【】《》「」\ue000-\uf8ff]+")
_STOP = re.compile(r"[()\[\]]|[,;](?=https?://)")
_MARKER = re.compile(r"\[\^?\d[\d_]{0,8}\](?![=/&])")
_WORDS_FOLLOW = re.compile(rf"(?<=[A-Za-z0-9])[{CJK}]")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w{1,10};")
_DOMAIN = re.compile(r"((?:[A-Za-z0-9-]{1,63}\.){1,6}([a-z]{2,12}))(:\d{2,5})?(/\S*)?")
_BY_NUMBER = re.compile(r"(?:localhost|\d{1,3}(?:\.\d{1,3}){3}):\d{2,5}/\S+")
_GENERIC = frozenset({"com", "org", "net", "edu", "gov", "int", "mil", "info", "io", "ai", "dev", "app", "news"})
_NOT_COUNTRIES = frozenset({"js", "ts", "py", "md", "rb", "sh", "cs", "go"})
_FILE = re.compile(rf"[^\n<>|*?\"]{{1,400}}\.(?:{FILE_TYPES})", re.IGNORECASE)


def unescape(text: str) -> str:
    # Only entities with their semicolon: "&copy=1" in a query is not a copyright sign.
    return _ENTITY.sub(lambda found: html.unescape(found[0]), _ESCAPE.sub(r"\1", text))


def bare_end(text: str, start: int, *, in_prose: bool) -> int:
    """Where a URL that nothing encloses ends: its own brackets stay, and the sentence's punctuation does not."""
    run = _RUN.match(text, start, start + 4000)
    end = run.end() if run else start
    if in_prose and (words := _WORDS_FOLLOW.search(text, start, end)):
        end = words.start()
    depth = 0
    for stop in _STOP.finditer(text, start, end):
        depth += 1 if stop[0] in "([" else -1
        if depth < 0 or stop[0] in ",;" or _MARKER.match(text, stop.start()):
            end = stop.start()
            break
    return start + len(text[start:end].rstrip(".,;:!?*'’\\(["))


def schemeless(text: str) -> str | None:
    """The URL meant by "example.org/page". "Node.js" and "Booking.com" are names."""
    if _BY_NUMBER.fullmatch(text):
        return f"http://{text}"
    found = _DOMAIN.fullmatch(text)
    if not found or found[2] in _NOT_COUNTRIES or not (found[2] in _GENERIC or len(found[2]) == 2 or found[4]):
        return None
    named = found[1] != found[1].lower() or (len(found[1].split(".")[-2]) < 2 and not found[4])
    return None if named and not (found[4] and found[2] in _GENERIC) else f"https://{text}"


def is_file_name(text: str) -> bool:
    return bool(_FILE.fullmatch(text))


def cite(target: str, marker: str) -> Citation | None:
    """The citation that a link makes, or None for one that leads to no source, such as mailto: or #top."""
    target = unescape(target.strip())
    if not re.match(r"(?i)https?://", target):
        if url := (f"https://{target}" if target.startswith("www.") else schemeless(target)):
            target = url
        elif target.lower().startswith("doi:"):
            target = f"https://doi.org/{target[4:].strip()}"
        else:
            name = unquote(target.partition("#")[0].removeprefix("file://"))
            return Citation(marker, name) if is_file_name(name) and not re.match(r"\w{2,}:", name) else None
    address, _, directive = target.partition(":~:")
    address, _, anchor = address.partition("#")
    address, _, query = address.partition("?")
    query = "&".join(pair for pair in query.split("&") if not pair.startswith("utm_"))
    if not address.partition("://")[2]:
        return None
    address += (f"?{query}" if query else "") + (f"#{anchor}" if anchor else "")
    return Citation(marker, address.replace(" ", "%20"), fragments=_fragments(directive))


def _fragments(directive: str) -> tuple[tuple[str, str], ...]:
    """A text fragment is `text=[prefix-,]start[,end][,-suffix]`, and several may be joined by `&`."""
    found = []
    for item in directive.split("&"):
        if item.startswith("text="):
            terms = [unquote(term) for term in item[5:].split(",") if term and "-" not in (term[0], term[-1])]
            if terms:
                found.append((terms[0], terms[-1] if len(terms) > 1 else ""))
    return tuple(found)
