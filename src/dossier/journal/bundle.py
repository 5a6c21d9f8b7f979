"""A run as one zip file. One from a stranger is read in memory, within limits, and never unpacked."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from dossier.core.errors import RunError
from dossier.core.events import Event
from dossier.core.records import text_hash
from dossier.journal.reading import parse_events
from dossier.journal.saved import SavedRun

LARGEST = 256 * 2**20  # unpacked
_MOST_MEMBERS = 20_000
_SOURCE = re.compile(r"sources/([0-9a-f]{64})\.txt")


def pack(events: Iterable[Event], texts: Mapping[str, str], reports: Mapping[str, str], left_out: set[str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("bundle.json", json.dumps({"left_out": sorted(left_out)}))
        bundle.writestr("journal.jsonl", "".join(f"{event.model_dump_json()}\n" for event in events))
        for name, report in reports.items():
            bundle.writestr(name, report)
        for sha256, text in texts.items():
            bundle.writestr(f"sources/{sha256}.txt", text)
    return buffer.getvalue()


def open_bundle(path: Path) -> SavedRun:
    try:
        with zipfile.ZipFile(path) as bundle:
            members = bundle.infolist()
            if len(members) > _MOST_MEMBERS or sum(member.file_size for member in members) > LARGEST:
                raise RunError(f"{path} unpacks to more than {LARGEST // 2**20} MB or {_MOST_MEMBERS:,} files.")
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise RunError(f"{path} uses a compression that Dossier does not write.")
            events = parse_events(_read(bundle, "journal.jsonl"), f"the journal in {path}")
            left_out = frozenset(map(str, json.loads(_read(bundle, "bundle.json"))["left_out"]))
            texts = {found[1]: _text(bundle, found[0]) for m in members if (found := _SOURCE.fullmatch(m.filename))}
    except (OSError, EOFError, KeyError, TypeError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise RunError(f"{path} is not a Dossier bundle, or is damaged.") from None
    intact = {sha256: text for sha256, text in texts.items() if text is not None and text_hash(text) == sha256}
    return SavedRun(events, intact.get, str(path), left_out - texts.keys())


def _read(bundle: zipfile.ZipFile, name: str) -> bytes:
    """No more than the size that it declares, which was held against the limit."""
    with bundle.open(name) as member:
        return member.read(bundle.getinfo(name).file_size + 1)


def _text(bundle: zipfile.ZipFile, name: str) -> str | None:
    try:
        return _read(bundle, name).decode("utf-8")
    except (UnicodeDecodeError, zipfile.BadZipFile, zlib.error):
        return None
