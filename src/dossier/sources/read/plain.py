"""Text, Markdown and JSON."""

import json
import re
from collections.abc import Iterator

from pydantic import JsonValue

from dossier.core.errors import SourceError
from dossier.core.records import Document
from dossier.sources.read.draft import Draft
from dossier.sources.read.grid import Rows, write_grid

_FRONT_MATTER = re.compile(r"\A--- *\n(\w[\w -]*:.*?)\n(?:---|\.\.\.) *\n", re.S)
_WRAPPED = re.compile(r"(?<=[^\n]{40}[^\n.!?:|])\n(?![-*•|#>]|\d+[.)] |[^\n:]{1,30}: )")
_MOST_COLUMNS = 30


def read_text(text: str) -> Document:
    draft = Draft()
    pages = text.rstrip("\f\r\n ").split("\f")
    for page in pages:
        if len(pages) > 1:
            draft.page()
        for block in "\n".join(line.strip() for line in page.splitlines()).split("\n\n"):
            # Lines that were wrapped to fit a window are one paragraph, while short lines stand alone.
            draft.paragraph(_WRAPPED.sub(" ", block))
    return draft.finish()


def read_markdown(text: str) -> Document:
    from lxml.html.defs import tags
    from markdown_it import MarkdownIt

    from dossier.sources.read.page import read_fragment

    text = re.sub(r"\r\n?", "\n", text)
    front = _FRONT_MATTER.match(text)
    fields = dict(re.findall(r"^(\w+): *[\"']?(.*?)[\"']? *$", front[1], re.M)) if front else {}
    if front:
        text = f"~~~~\n{front[1]}\n~~~~\n{text[front.end() :]}"
    # Notes often put one fact on each line, with no blank line between them.
    text = re.sub(r"(?<=\S)\n(?=[*_]*[^\W\d][^\n:.]{0,30}:[*_]* )", "  \n", text)
    markup = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    # <tenant name> and List<int> are words, though they look like tags.
    markup = re.sub(r"<(?=/?([A-Za-z][\w-]*))", lambda tag: "<" if tag[1].lower() in tags else "&lt;", markup)
    # "2019. The pier opened" and "19. yüzyılda" parse as lists of one item, whose number would be lost.
    markup = re.sub(r'<ol start="(\d+)">\n<li>((?:(?!<li>).)*?)</li>\n</ol>', r"<div>\1. \2</div>", markup, flags=re.S)
    document = read_fragment(markup)
    day = re.match(r"\d{4}-\d\d-\d\d", fields.get("date", ""))
    return document.model_copy(update={"title": fields.get("title") or document.title, "published": day and day[0]})


def read_json(text: str) -> Document:
    """Takes one value, or several in a row as in JSON Lines. Numbers keep their spelling."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
    gap = re.compile(r"\s*")
    values, at = [], 0
    try:
        while (space := gap.match(text, at)) and space.end() < len(text):
            value, at = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise SourceError("broken", f"It is not valid JSON: {error.msg} at line {error.lineno}.") from None
    draft = Draft()
    _lay_out(draft, values[0] if len(values) == 1 else values, "")
    return draft.finish()


def leaves(value: JsonValue, path: str = "") -> Iterator[tuple[str, str]]:
    """Each plain value under the keys that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path} {key}".strip())
    elif isinstance(value, list):
        if any(isinstance(inner, dict | list) for inner in value):
            for number, inner in enumerate(value, 1):
                yield from leaves(inner, f"{path} #{number}".strip() if len(value) > 1 else path)
        elif value:
            yield path, ", ".join(map(_spell, value))
    elif value is not None and value != "":
        yield path, _spell(value)


def _spell(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _holds_records(value: JsonValue) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_records, value.values()))
    return isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value)


def _as_rows(value: JsonValue) -> Rows:
    """A list of equally long lists of plain values, as statistics services send a table."""
    rows: Rows = []
    for row in value if isinstance(value, list) else ():
        if not isinstance(row, list) or not 1 < len(row) <= _MOST_COLUMNS or _holds_records(row):
            return []
        rows.append(["" if cell is None else _spell(cell) for cell in row])
    return rows if len(set(map(len, rows))) == 1 else []


def _lay_out(draft: Draft, value: JsonValue, path: str) -> None:
    """A list of like records becomes a table, and everything else `key: value` lines."""
    if rows := _as_rows(value):
        write_grid(draft, rows, path)
        return
    if isinstance(value, list) and _holds_records(value):
        records = [dict(leaves(inner)) for inner in value]
        keys = list(dict.fromkeys(key for record in records for key in record))
        if len(keys) <= _MOST_COLUMNS and all(len(cell) <= 300 for record in records for cell in record.values()):
            draft.table(([record.get(key, "") for key in keys] for record in records), keys, path)
        else:
            for number, inner in enumerate(value, 1):
                draft.heading(f"{path} #{number}")
                _lay_out(draft, inner, "")
        return
    nested = {key: inner for key, inner in value.items() if _holds_records(inner)} if isinstance(value, dict) else {}
    if isinstance(value, dict):
        value = {key: inner for key, inner in value.items() if key not in nested}
    draft.paragraph("\n".join(f"{key}: {text}" if key else text for key, text in leaves(value, path)))
    for key, inner in nested.items():
        _lay_out(draft, inner, f"{path} {key}".strip())
