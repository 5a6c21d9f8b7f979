"""Lists that people save from a spreadsheet or type in an editor: text, CSV and JSON lines."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pydantic import JsonValue

from dossier.core.errors import UsageError

MOST_ROWS = 10_000
LARGEST = 20_000_000
_HEADER_WITHIN = 20  # rows, for a title may stand above it
_TABLES, _JSON = (".csv", ".tsv"), (".json", ".jsonl", ".ndjson")
SUFFIXES = (*_TABLES, *_JSON, ".txt")
_FENCE = re.compile(r"^ *```\w* *$", re.MULTILINE)  # around a list that was copied from a chat
_NO_DELIMITER = "\x1f"

Wanted = Sequence[Sequence[str]]  # the columns that a header must have, each under any of its names


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, JsonValue]

    def get(self, *names: str) -> JsonValue:
        """The value under the first of these names that is a column."""
        found = {column_key(name): value for name, value in self.cells.items()}
        return next((found[key] for key in map(column_key, names) if key in found), None)

    def text(self, *names: str) -> str:
        return spelled(self.get(*names))


def spelled(value: JsonValue) -> str:
    if isinstance(value, list):
        return ", ".join(map(spelled, value))
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return " ".join(text.replace("\u200b", "").split())


def column_key(name: str) -> str:
    """Case, spaces, hyphens and underscores do not tell two columns apart."""
    return re.sub(r"[\s_\-\u0307\u200b]", "", name.casefold().replace("ı", "i"))


def read_rows(path: Path, wanted: Wanted, encoding: str | None = None) -> list[Row]:
    """Where one column is wanted, a text file with no header gives it a line a row."""
    text, suffix = _read_text(path, encoding), path.suffix.lower()
    if suffix in _JSON or (suffix not in _TABLES and re.match(r'\s*(\[\s*)?\{\s*"', text)):
        found = _json_rows(text, wanted[0][0])
    else:
        found = _table_rows(text, wanted, plain=suffix not in _TABLES)
    try:
        rows = list(islice(found, MOST_ROWS + 1))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    if len(rows) > MOST_ROWS:
        raise UsageError(f"{path} has more than {MOST_ROWS:,} rows. Split it.")
    if not rows:
        raise UsageError(f"{path} has no rows.")
    columns = list(dict.fromkeys(name for row in rows for name in row.cells))
    if _lacking(columns, wanted):
        raise UsageError(f"{path}: {_no_column(columns, wanted)}")
    return rows


def _read_text(path: Path, encoding: str | None) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > LARGEST:
        raise UsageError(f"{path} is larger than the limit of {LARGEST // 10**6} MB.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-", b"{\\rtf")):
        raise UsageError(f'{path} is a workbook or document. Save it as "CSV UTF-8" or as plain text.')
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise UsageError(f"--encoding {encoding}: there is no such encoding.") from None
    except UnicodeDecodeError as error:
        raise UsageError(
            f"{path}: line {len(data[: error.start + 1].splitlines())} is not {encoding or 'UTF-8'} text. Save the "
            'file as "CSV UTF-8" or UTF-8, or name its encoding: --encoding cp1252 (Western) or cp1254 (Turkish).'
        ) from None
    text = re.sub(r"\r\n?", "\n", text.replace("\ufeff", "").rstrip("\x1a\0"))
    if "\0" in text:
        raise UsageError(f"{path} is not a text file.")
    return unicodedata.normalize("NFC", _FENCE.sub("", text))


def _lacking(columns: Sequence[str], wanted: Wanted) -> list[Sequence[str]]:
    keys = set(map(column_key, columns))
    return [names for names in wanted if keys.isdisjoint(map(column_key, names))]


def _no_column(columns: Sequence[str], wanted: Wanted) -> str:
    names = " or ".join(f'"{name}"' for name in _lacking(columns, wanted)[0])
    return f"It has no column {names}. Its header reads: {', '.join(columns)[:200]}"


def _json_rows(text: str, column: str) -> Iterator[Row]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False, object_pairs_hook=_unique)
    start, at, line = re.compile(r"[^\s,\[\]]"), 0, 1  # the rows may also be one array
    while found := start.search(text, at):
        line += text.count("\n", at, found.start())
        try:
            value, at = decoder.raw_decode(text, found.start())
            json.dumps(value, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", None) or getattr(error, "reason", error)
            raise UsageError(f"The row on line {line} is not valid JSON: {why}.") from None
        if not isinstance(value, dict):
            raise UsageError(f'Line {line} must be an object, such as {{"{column}": "..."}}.')
        yield Row(line, value)
        line += text.count("\n", found.start(), at)


def _unique(pairs: list[tuple[str, JsonValue]]) -> dict[str, JsonValue]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is there twice")
    return found


def _split(text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line on which it begins."""
    csv.field_size_limit(LARGEST)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip(",; \t\xa0") for cell in cells):
                yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise UsageError(
            f"The row on line {line} has a stray quotation mark. Put the whole cell in quotation marks, "
            "and double those inside it."
        ) from None


def _table_rows(text: str, wanted: Wanted, *, plain: bool) -> Iterator[Row]:
    # The header is the row that names the wanted columns, which also settles the delimiter.
    tops = [
        (line, cells, delimiter)
        for delimiter in (_NO_DELIMITER, "\t", ";", ",", "|")
        for line, cells in islice(_split(text, delimiter, strict=False), _HEADER_WITHIN)
    ]
    headers = [top for top in tops if not _lacking(top[1], wanted)]
    if plain and len(wanted) == 1:
        # In a list of lines, a goal that happens to hold ", question," is no header.
        first = tops[0][0] if tops else 0
        headers = [top for top in headers if top[0] == first or top[2] == "\t"]
        if not headers and not (tops and "\t" in tops[0][1][0]):  # tabs make it a table, with the wrong header
            lines = enumerate(text.split("\n"), 1)
            yield from (Row(number, {wanted[0][0]: line.strip()}) for number, line in lines if spelled(line))
            return
    if headers:
        yield from _below(text, *min(headers, key=lambda top: (top[0], -len(top[1]))))
    elif tops:
        raise UsageError(_no_column(max(tops, key=lambda top: (-top[0], len(top[1])))[1], wanted))


def _below(text: str, start: int, header: list[str], delimiter: str) -> Iterator[Row]:
    keys = [column_key(name) for name in header if name]
    if twice := next((name for name in header if keys.count(column_key(name)) > 1), None):
        raise UsageError(f'Line {start} names the column "{twice}" twice. Rename one.')
    width = max(number for number, name in enumerate(header, 1) if name)
    names = [name or f"column {number}" for number, name in enumerate(header, 1)]
    # Spaces after a closing quotation mark are no fault, and what stands above the header is not read.
    body = re.sub(rf'(?<!")" +(?={re.escape(delimiter)}|$)', '"', text.split("\n", start - 1)[-1], flags=re.M)
    for line, cells in islice(_split("\n" * (start - 1) + body, delimiter, strict=True), 1, None):
        if any(cells[width:]):
            raise UsageError(
                f"Line {line} has more cells than the header has names. Name every column, and put a cell that "
                f"holds {delimiter!r} in quotation marks."
            )
        if cells[:width] != header[:width]:  # lists that were joined repeat it
            padded = zip(names[:width], header, cells + [""] * width, strict=False)
            yield Row(line, {name: cell for name, named, cell in padded if named or cell})
