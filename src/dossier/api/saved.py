"""Saved runs: listing, replaying and checking them again. Nothing here touches the network or a language model."""

import os
from pathlib import Path
from typing import Literal

from dossier.core.errors import RunError, UsageError
from dossier.core.paths import expand_home
from dossier.core.records import Record
from dossier.core.results import Evidence, Result
from dossier.core.settings import Settings
from dossier.journal.bundle import is_bundle, open_bundle
from dossier.journal.folder import RunFolder
from dossier.journal.saved import SavedRun, open_ends, open_folder
from dossier.journal.writer import is_running
from dossier.text.folding import fold
from dossier.text.phrases import say

RunPath = str | os.PathLike[str]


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


def replay(run: RunPath | SavedRun, *, reaudit: bool = False, settings: Settings | None = None) -> Result:
    """The run's result. With `reaudit`, its claims carry today's verdicts on the saved sources."""
    saved = run if isinstance(run, SavedRun) else open_run(run, settings=settings)
    result = _reaudit(saved, settings or Settings.load()) if reaudit else saved.result
    lang = result.job.lang
    notices = [
        say(lang, "The saved copy is missing or does not match its hash: {source}", source=source)
        for source in damaged_sources(saved)
    ]
    notices += [say(lang, "The bundle's {name} was changed after it was packed.", name=name) for name in saved.altered]
    if saved.bundled and not reaudit:
        notices.append(say(lang, "These verdicts are the bundle's own. Check them with --replay BUNDLE --reaudit."))
    return result.model_copy(update={"notices": (*result.notices, *notices)})


def reaudit_status(saved: SavedRun, result: Result) -> int:
    """3 if the answer holds a failed claim or a file was changed, 1 if nothing in it was confirmed, else 0."""
    answer = [result.claims[index] for index in result.placed()]
    if any(claim.failed for claim in answer) or damaged_sources(saved) or saved.altered:
        return 3
    return 0 if any(claim.passed for claim in answer) else 1


def _reaudit(saved: SavedRun, settings: Settings) -> Result:
    from dossier.api.judging import judge_for
    from dossier.runtime.recheck import Copy, NoCopy, recheck, saved_copies

    result = saved.result
    lang, copies = result.job.lang, saved_copies(result, saved.text)

    def lookup(found: Evidence) -> Copy | NoCopy:
        absent = found.sha256 in saved.left_out
        return NoCopy("its source was left out of the bundle", "unchecked") if absent else copies(found)

    claims = recheck(result, lookup, judge_for(settings), trusted=not saved.bundled)
    moved = sum(old.failed != new.failed for old, new in zip(result.claims, claims, strict=True))
    carried = [source for source in result.sources if source.sha256 not in saved.left_out]
    intact = say(lang, "{part} of {whole}", part=len(carried) - len(damaged_sources(saved)), whole=len(carried))
    figures = (
        (say(lang, "Saved sources that match their hashes"), intact),
        (say(lang, "Claims that passed and now fail, or the reverse"), str(moved)),
    )
    failed = result.status == "complete" and any(claims[index].failed for index in result.placed())
    status = "partial" if failed else result.status
    return result.model_copy(update={"claims": tuple(claims), "figures": figures, "status": status, "reaudited": True})


def list_runs(search: str = "", *, settings: Settings | None = None) -> list[RunSummary]:
    """Newest first. Each word of `search` must be in the goal, a claim or a source's title."""
    found, wanted = [], fold(search).split()
    for journal in (settings or Settings.load()).report_dir.glob("*/journal.jsonl"):
        summary, words = _summarise(RunFolder(journal.parent))
        folded = fold(words) if wanted else ""
        if all(word in folded for word in wanted):
            found.append(summary)
    return sorted(found, key=lambda run: (run.started_at, run.name), reverse=True)


def _summarise(folder: RunFolder) -> tuple[RunSummary, str]:
    name, report = folder.path.name, str(folder.beside("md"))
    try:
        result = open_ends(folder).result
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
