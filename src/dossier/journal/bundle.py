"""A run as one zip file. One from a stranger is read in memory, within limits, and never unpacked."""

import hashlib
import io
import json
import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from dossier.core.errors import RunError
from dossier.core.events import Event
from dossier.core.records import Record, text_hash
from dossier.core.results import Grid, Paragraph, Result
from dossier.journal.reading import parse_events, whole_lines
from dossier.journal.saved import SavedRun

LARGEST = 256 * 2**20  # unpacked
_MOST_MEMBERS = 20_000
_MOST_RECORDS = 500_000
_MANIFEST, _JOURNAL = "bundle.json", "journal.jsonl"
_MEMBER = re.compile(r"sources/([0-9a-f]{64})\.txt|bundle\.json|journal\.jsonl|report\.md|report\.html")


class _Manifest(Record):
    left_out: frozenset[str]  # hashes of the sources that it does not carry
    reports: dict[str, str]  # by name, the hash of each report


def pack(events: Iterable[Event], texts: Mapping[str, str], reports: Mapping[str, str], left_out: set[str]) -> bytes:
    hashes = {name: text_hash(report) for name, report in reports.items()}
    members = {
        _MANIFEST: json.dumps({"left_out": sorted(left_out), "reports": hashes}),
        _JOURNAL: "".join(f"{event.model_dump_json()}\n" for event in events),
        **reports,
        **{f"sources/{sha256}.txt": text for sha256, text in texts.items()},
    }
    _check_sizes([len(text.encode()) for text in members.values()], "This run's bundle")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bundle:
        for name, text in members.items():
            member = zipfile.ZipInfo(name)  # with no date, so that the same run gives the same bytes
            member.external_attr = 0o644 << 16
            bundle.writestr(member, text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def is_bundle(path: Path) -> bool:
    """A zip file, or the folder that one was unpacked into."""
    try:
        return (path / _MANIFEST).is_file() or (path.is_file() and (path.suffix == ".zip" or zipfile.is_zipfile(path)))
    except OSError:
        return False


def open_bundle(path: Path) -> SavedRun:
    try:
        return _open_unpacked(path) if path.is_dir() else _open_zip(path)
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise RunError(f"{path} is not a Dossier bundle, or is damaged.") from None


def _open_zip(path: Path) -> SavedRun:
    _check_sizes([path.stat().st_size], str(path))
    with zipfile.ZipFile(path) as bundle:
        members = {member.filename: member for member in bundle.infolist()}
        _check_sizes([member.file_size for member in bundle.infolist()], str(path))
        if len(members) < len(bundle.infolist()):
            raise RunError(f"{path} holds two files of one name, so it could show one and be checked by the other.")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members.values()):
            raise RunError(f"{path} uses a compression that Dossier does not write.")

        def read(name: str) -> bytes:
            """No more than the size that it declares, which was held against the limit."""
            try:
                with bundle.open(name) as member:
                    return member.read(members[name].file_size + 1)
            except (zipfile.BadZipFile, zlib.error):
                return b""  # which matches no hash

        return _opened(path, members, read)


def _open_unpacked(path: Path) -> SavedRun:
    found = (file for pattern in ("*", "sources/*") for file in path.glob(pattern))
    files = {file.relative_to(path).as_posix(): file for file in found if file.is_file() and not file.is_symlink()}
    _check_sizes([file.stat().st_size for file in files.values()], str(path))
    return _opened(path, files, lambda name: files[name].read_bytes())


def _opened(path: Path, names: Iterable[str], read: Callable[[str], bytes]) -> SavedRun:
    members = {name: read(name) for name in names if _MEMBER.fullmatch(name)}
    journal = whole_lines(members[_JOURNAL])
    if journal.count(b"{") > _MOST_RECORDS:
        raise RunError(f"The journal in {path} has more than {_MOST_RECORDS:,} records.")
    events = parse_events(journal, f"the journal in {path}")
    for line in io.BytesIO(journal):
        json.loads(line, parse_float=_finite, parse_constant=_finite)
    manifest = _Manifest.model_validate_json(members[_MANIFEST])
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    carried = {found[1]: name for name in members if (found := _MEMBER.fullmatch(name)) and found[1]}
    texts = {sha256: members[name].decode() for sha256, name in carried.items() if hashes[name] == sha256}
    altered = [name for name in members if name.startswith("report.") and hashes[name] != manifest.reports.get(name)]
    saved = SavedRun(
        events,
        texts.get,
        str(path if path.name else path.resolve()),
        True,
        manifest.left_out - carried.keys(),
        tuple(altered),
    )
    if _laid_out(saved.result) > 4 * len(journal):
        raise RunError(f"The report in {path} repeats itself far beyond what any run writes.")
    return saved


def _check_sizes(sizes: list[int], name: str) -> None:
    if len(sizes) > _MOST_MEMBERS or sum(sizes) > LARGEST:
        raise RunError(f"{name} unpacks to more than {LARGEST // 2**20} MB or {_MOST_MEMBERS:,} files.")


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(number)
    return value


def _laid_out(result: Result) -> int:
    """Roughly the size of the body, which can place one long claim any number of times."""
    sizes = [len(claim.text) + len(claim.formula or "") + len(claim.evidence) for claim in result.claims]
    total = 0
    for block in result.body:
        if isinstance(block, Paragraph):
            total += sum(sizes[index] for index in block.claims)
        elif isinstance(block, Grid):
            total += len(block.rows) * max([len(block.header), len(block.keys), *map(len, block.rows)])
    return total
