"""What the user gave with --from."""

import os
from collections.abc import Iterable
from pathlib import Path

from dossier.core.errors import UsageError
from dossier.core.events import Fetched
from dossier.core.paths import expand_home
from dossier.core.records import Source
from dossier.core.results import Job
from dossier.net.urls import is_url
from dossier.runtime.run import Run
from dossier.runtime.tasks import together
from dossier.sources.library import Library
from dossier.text.phrases import say
from dossier.text.surrogates import well_formed

Given = str | os.PathLike[str]


def resolve_given(given: Iterable[Given] | Given) -> tuple[str, ...]:
    """Paths become absolute, so that the run can be resumed from another folder."""
    items = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(dict.fromkeys(_resolve(os.fspath(item)) for item in items))


def _resolve(item: str) -> str:
    if not item.strip():  # as from an unset shell variable; it would stand for the whole current folder
        raise UsageError("--from is empty. Name a file, folder or URL, or write . for the current folder.")
    resolved = item if is_url(item) else str(expand_home(item).absolute())
    if well_formed(resolved) != resolved:
        raise UsageError(f"--from {well_formed(resolved)}: the name is not UTF-8. Rename it.")
    return resolved


def check_given(job: Job) -> None:
    for item in job.given:
        if not is_url(item) and not os.path.exists(item):  # noqa: PTH110 (Path.exists raises on a very long name)
            raise UsageError(f"--from {item}: no such file or folder. A web address starts with https://.")


async def read_given(run: Run, cache_dir: Path | None) -> None:
    scope = run.root.child("given")
    if paths := [Path(item) for item in run.job.given if not is_url(item)]:
        library = run.pool.library = await Library.open(paths, run.reader, cache_dir)
        scope.notice(f"Files read: {len(library.sources)}. Skipped: {len(library.skipped)}.")
        for skipped in library.skipped:
            scope.record(Fetched(address=skipped.source, unread=skipped, private=True))
        if not library.sources:
            scope.notice(say(run.job.lang, "None of the given files could be read."), warning=True)
    pages = await together(run.pool.fetch(scope, item, given=True) for item in run.job.given if is_url(item))
    run.pool.given += [page for page in pages if isinstance(page, Source)]
