"""Saved runs: listing, replaying and checking them again. Nothing here touches the network or a language model."""

import os
import zipfile
from pathlib import Path
from typing import Literal

from dossier.core.errors import RunError, UsageError
from dossier.core.records import Record
from dossier.core.results import Evidence, Result
from dossier.core.settings import Settings
from dossier.journal.bundle import open_bundle
from dossier.journal.folder import RunFolder
from dossier.journal.saved import SavedRun, open_folder
from dossier.journal.writer import is_running
from dossier.text.folding import fold

RunPath = str | os.PathLike[str]
DAMAGED = "The saved copy is missing or does not match its hash"


class RunSummary(Record):
    name: str
    report: str
    state: Literal["complete", "partial", "no_evidence", "interrupted", "running", "unreadable"]
    kind: str = ""
    workflow: str = ""
    goal: str = ""
    started_at: str = ""


def find_folder(run: RunPath, settings: Settings) -> RunFolder:
    """`run` is a run's folder, its report, or its name in the report folder."""
    if folder := RunFolder.find(run) or RunFolder.find(settings.report_dir / run):
        return folder
    if zipfile.is_zipfile(run):
        raise UsageError(f"{run} is a bundle, which can only be replayed or exported.")
    raise UsageError(f"{run} is not a saved run. Name its folder, or the report beside it: see dossier runs.")


def open_run(run: RunPath, *, settings: Settings | None = None) -> SavedRun:
    """A run's folder, report or bundle."""
    if Path(run).suffix == ".zip" or zipfile.is_zipfile(run):
        return open_bundle(Path(run))
    return open_folder(find_folder(run, settings or Settings.load()))


def damaged_sources(saved: SavedRun) -> list[str]:
    sources = saved.result.sources
    return [s.source for s in sources if s.sha256 not in saved.left_out and saved.text(s.sha256) is None]


def replay(run: RunPath | SavedRun, *, reaudit: bool = False, settings: Settings | None = None) -> Result:
    """The run's result. With `reaudit`, its claims carry today's verdicts on the saved sources."""
    settings = settings or Settings.load()
    saved = run if isinstance(run, SavedRun) else open_run(run, settings=settings)
    result = saved.result
    notices = (*result.notices, *(f"{DAMAGED}: {source}" for source in damaged_sources(saved)))
    result = result.model_copy(update={"notices": notices})
    return _reaudit(saved, result, settings) if reaudit else result


def _reaudit(saved: SavedRun, result: Result, settings: Settings) -> Result:
    from dossier.api.judging import judge_for
    from dossier.runtime.recheck import Copy, NoCopy, recheck

    sources = {(source.source, source.sha256): source for source in result.sources}

    def lookup(found: Evidence) -> Copy | NoCopy:
        if found.sha256 in saved.left_out:
            return NoCopy("its source was left out of the bundle", "unchecked")
        source = sources.get((found.source, found.sha256 or ""))
        if source is None:
            return NoCopy("its source was never read")
        text = saved.text(source.sha256)
        return NoCopy(DAMAGED.lower()) if text is None else Copy(source, text)

    return result.model_copy(update={"claims": tuple(recheck(result, lookup, judge_for(settings)))})


def list_runs(search: str = "", *, settings: Settings | None = None) -> list[RunSummary]:
    """Newest first. Each word of `search` must be in the goal, a claim or a source's title."""
    found = []
    for journal in (settings or Settings.load()).report_dir.glob("*/journal.jsonl"):
        summary, words = _summarise(RunFolder(journal.parent))
        if all(word in fold(words) for word in fold(search).split()):
            found.append(summary)
    return sorted(found, key=lambda run: (run.started_at, run.name), reverse=True)


def _summarise(folder: RunFolder) -> tuple[RunSummary, str]:
    name, report = folder.path.name, str(folder.beside("md"))
    try:
        result = open_folder(folder).result
    except RunError as error:
        return RunSummary(name=name, report=report, state="unreadable", goal=str(error)), name
    job = result.job
    summary = RunSummary(
        name=name,
        report=report,
        state=("running" if is_running(folder) else "interrupted") if result.interrupted else result.status,
        kind=job.kind,
        workflow=job.workflow,
        goal=job.goal,
        started_at=result.started_at,
    )
    words = [name, summary.state, job.goal, *(c.text for c in result.claims), *(s.title for s in result.sources)]
    return summary, " ".join(words)
