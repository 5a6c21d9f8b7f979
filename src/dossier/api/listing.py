"""The runs in the report folder."""

from typing import Literal

from dossier.core.errors import RunError
from dossier.core.records import Record
from dossier.core.settings import Settings
from dossier.journal.folder import RunFolder
from dossier.journal.saved import open_ends
from dossier.journal.writer import is_running
from dossier.text.folding import fold


class RunSummary(Record):
    name: str
    report: str
    state: Literal["complete", "partial", "no_evidence", "interrupted", "running", "unreadable"]
    kind: str = ""
    workflow: str = ""
    goal: str = ""
    started_at: str = ""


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
