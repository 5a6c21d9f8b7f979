"""The cited sources for a reference manager. An entry's key ends in its citation number."""

import json
import re
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote, urlsplit

from dossier.core.records import Source
from dossier.core.results import Result
from dossier.render.citations import Citations, Reference
from dossier.render.safe import one_line

# BibTeX counts braces even after a backslash, so they go by name.
_TEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_"}
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"}
)


def _entries(result: Result) -> list[tuple[str, Reference, Source]]:
    """The keys hold the run's start, so that two runs' entries can share one library."""
    stamp = re.sub(r"[^0-9]", "", result.started_at)[:14]
    references = Citations(result).references
    return [(f"dossier{stamp}-{entry.number}", entry, entry.source) for entry in references if entry.source]


def _title(reference: Reference) -> str:
    return reference.title or one_line(reference.link or PureWindowsPath(reference.address).name)


def _date(text: str | None) -> list[str]:
    """The year, month and day of an ISO date, as far as it gives them."""
    match = re.match(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?", text or "")
    return [part for part in match.groups() if part] if match else []


def bibtex(result: Result) -> str:
    entries = []
    for key, reference, source in _entries(result):
        link, published = reference.link, _date(source.published)
        place = urlsplit(link).hostname or "" if link else one_line(reference.address)
        fields = {
            "title": "{" + _title(reference).translate(_TEX) + "}",  # the second braces keep its capitals
            "howpublished": place.translate(_TEX),
            "year": "".join(published[:1]),
            "date": "-".join(published),
            "url": re.sub(r"[{}^]", lambda match: quote(match[0]), link or ""),
            "urldate": "-".join(_date(source.retrieved_at)),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@misc{{{key},\n{lines}}}\n")
    return "\n".join(entries)


def csl(result: Result) -> str:
    items = []
    for key, reference, source in _entries(result):
        item: dict[str, Any] = {"id": key, "citation-number": reference.number, "title": _title(reference)}
        if link := reference.link:
            item |= {"type": "webpage", "URL": link, "container-title": urlsplit(link).hostname}
        else:
            item |= {"type": "document", "archive_location": one_line(reference.address)}
        for name, parts in (("issued", _date(source.published)), ("accessed", _date(source.retrieved_at))):
            if parts:
                item[name] = {"date-parts": [[int(part) for part in parts]]}
        items.append(item)
    return json.dumps(items, ensure_ascii=False, indent=2) + "\n"
