"""A saved run in another format."""

from dossier.api.replaying import replay
from dossier.api.saved import RunPath, open_run
from dossier.core.errors import UsageError
from dossier.core.settings import Settings
from dossier.journal.saved import SavedRun
from dossier.render import export as render

SUFFIXES = {**render.SUFFIXES, "bundle": ".zip"}


def export(run: RunPath | SavedRun, to: str, *, include_files: bool = False, settings: Settings | None = None) -> bytes:
    """`include_files` lets a bundle carry the user's own files and the traces drawn from them."""
    if to not in SUFFIXES:
        raise UsageError(f"There is no format {to!r}. Use one of: {', '.join(SUFFIXES)}.")
    saved = run if isinstance(run, SavedRun) else open_run(run, settings=settings)
    if to == "bundle":
        from dossier.api.bundling import bundle

        return bundle(saved, include_files)
    return render.export(replay(saved, settings=settings), saved.events, saved.text, to)
