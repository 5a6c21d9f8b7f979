"""Lists the files that the user gave, and no others."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from dossier.core.records import Unread
from dossier.sources.read.kinds import SUFFIXES, UNSUPPORTED

_TOOL_FOLDERS = frozenset({"node_modules", "__pycache__", "__MACOSX", "site-packages", "$RECYCLE.BIN"})
_LITTER = frozenset({"thumbs.db", "desktop.ini"})


def list_files(paths: Sequence[Path]) -> tuple[list[Path], list[Unread]]:
    """A file that is named is always tried. In a folder, hidden files, runs and links that lead out are not."""
    roots = [Path(os.path.realpath(path)) for path in paths]
    files: dict[str, Path] = {}
    skipped: list[Unread] = []
    for path in paths:
        for found in _walk(path, roots) if os.path.isdir(path) else [path]:  # noqa: PTH112 (never raises)
            if isinstance(found, Unread):
                skipped.append(found)
            else:
                files.setdefault(os.path.realpath(found), found)
    return list(files.values()), [unread for unread in skipped if os.path.realpath(unread.source) not in files]


def printable(path: Path) -> str:
    """A name in an old encoding could not be written to the journal as it is."""
    return os.fsencode(path).decode(errors="replace")


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _TOOL_FOLDERS or name.lower() in _LITTER


def _is_run(folder: Path) -> bool:
    journal = folder / "journal.jsonl"
    try:
        if not journal.is_file():
            return False
        with journal.open("rb") as file:
            return re.search(rb'"type": ?"started", ?"format"', file.read(500)) is not None
    except OSError:
        return False


def _walk(folder: Path, roots: list[Path]) -> Iterator[Path | Unread]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Unread(source=printable(folder), failure="unreachable", reason=f"It cannot be opened: {error.strerror}.")
        return
    runs = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False) and _is_run(folder / entry.name)}
    if runs:
        reason = "Its Dossier runs are left out, since an earlier report is no evidence."
        yield Unread(source=printable(folder), failure="refused", reason=reason)
    # A browser puts a saved page's pictures, scripts and advertisements in a folder beside it.
    assets = {f"{entry.name.rpartition('.')[0]}_files" for entry in entries if entry.name.endswith((".html", ".htm"))}
    for entry in entries:
        path = folder / entry.name
        if _is_hidden(entry.name) or entry.name in assets or not runs.isdisjoint((path.name, path.stem)):
            continue
        if entry.is_symlink():
            # What a link leads to inside the folders is found under its own name.
            if not any(Path(os.path.realpath(path)).is_relative_to(root) for root in roots):
                reason = "It is a link that leads out of the folder. Name it with --from to have it read."
                yield Unread(source=printable(path), failure="refused", reason=reason)
        elif entry.is_dir():
            yield from _walk(path, roots)
        elif path.suffix.lower() in SUFFIXES:
            yield path
        else:
            yield Unread(source=printable(path), failure="unsupported", reason=UNSUPPORTED)
