"""Finding and opening a saved run."""

import os
from pathlib import Path

from dossier.core.errors import UsageError
from dossier.core.paths import expand_home
from dossier.core.settings import Settings
from dossier.journal.bundle import is_bundle, open_bundle
from dossier.journal.folder import RunFolder
from dossier.journal.saved import SavedRun, open_folder

RunPath = str | os.PathLike[str]


def find_folder(run: RunPath, settings: Settings) -> RunFolder:
    """`run` is a run's folder, its report, or its name in the report folder."""
    folder = RunFolder.find(run) or RunFolder.find(settings.report_dir / run)
    # A bundle's journal is a stranger's word, and must not choose which files are read or where they are sent.
    if is_bundle(folder.path if folder else Path(run)):
        raise UsageError(f"{run} is a bundle, which can only be replayed or exported.")
    if folder is None:
        raise UsageError(f"{run} is not a saved run. Name its folder, or the report beside it: see dossier runs.")
    return folder


def open_run(run: RunPath, *, settings: Settings | None = None) -> SavedRun:
    """A run's folder, report or bundle."""
    settings = settings or Settings.load()
    folder = RunFolder.find(run) or RunFolder.find(settings.report_dir / run)
    path = folder.path if folder else expand_home(run)
    return open_bundle(path) if is_bundle(path) else open_folder(find_folder(run, settings))


def damaged_sources(saved: SavedRun) -> list[str]:
    sources = saved.result.sources
    return [s.source for s in sources if s.sha256 not in saved.left_out and saved.text(s.sha256) is None]
