"""Audits of anyone's report."""

import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import JsonValue

from dossier.api.given import Given, check_given, resolve_given
from dossier.api.session import Session, conduct
from dossier.core.errors import RunError, SourceError, UsageError
from dossier.core.paths import expand_home
from dossier.core.results import Job, Outcome, Result
from dossier.core.settings import Settings
from dossier.journal.folder import RunFolder
from dossier.journal.reading import last_result, read_events
from dossier.net.urls import is_url
from dossier.pipeline.audit import EarlierRun, Submission, run_audit
from dossier.runtime.run import Run
from dossier.sources.read import Reader
from dossier.text.languages import output_language
from dossier.text.surrogates import well_formed
from dossier.verify.citations import parse_report, storm

LONGEST_REPORT = 2_000_000


async def audit(
    report: str | os.PathLike[str],
    *,
    sources: Iterable[Given] | Given = (),
    web: bool = True,
    settings: Settings | None = None,
    session: Session | None = None,
) -> Result:
    """Audits a Markdown, text, HTML, DOCX or PDF file. `sources` are saved copies, or a run, as for --from."""
    name = os.fsencode(report).decode(errors="replace")
    if is_url(name):
        raise UsageError(f"{name} is an address. Save the report as a file, and audit that.")
    path, given = expand_home(report), resolve_given(sources)
    return await _start(await _read(path, given), name, given, web, settings, session)


async def audit_text(
    text: str,
    *,
    name: str = "pasted text",
    sources: Iterable[Given] | Given = (),
    web: bool = True,
    settings: Settings | None = None,
    session: Session | None = None,
) -> Result:
    """Audits Markdown or plain text. No file is opened but those in `sources`."""
    submission = Submission(text=well_formed(text))
    return await _start(submission, name, resolve_given(sources), web, settings, session)


def audit_status(result: Result) -> int:
    """3 if a claim failed, 1 if nothing was checked, else 0."""
    if result.interrupted:
        return 1
    if any(claim.failed for claim in result.claims):
        return 3
    return 0 if any(claim.passed for claim in result.claims) else 1


async def run_audit_job(job: Job, settings: Settings, session: Session, submission: Submission | None = None) -> Result:
    """With no `submission` it resumes the run in `session.folder`, whose journal holds the report as it was."""
    earlier = _earlier(job.parent) if job.parent else None

    async def report() -> JsonValue:
        # Any other goal is a label, or a path from a folder that may not be this one.
        if submission is None and not Path(job.goal).is_absolute():
            raise UsageError("This audit stopped before it had saved its report. Start the audit again.")
        return (submission or await _read(Path(job.goal), job.given)).model_dump(mode="json")

    async def strategy(run: Run) -> Outcome:
        remembered = await run.root.child("report", private=True).remember("report", report)
        return await run_audit(run, Submission.model_validate(remembered), earlier)

    return await conduct(job, settings, session, strategy)


async def _start(
    submission: Submission,
    name: str,
    given: tuple[str, ...],
    web: bool,
    settings: Settings | None,
    session: Session | None,
) -> Result:
    settings = settings or Settings.load()
    if not submission.text.strip():
        raise UsageError("There is no text to audit.")
    if len(submission.text) > LONGEST_REPORT:
        raise UsageError(f"A report may have {LONGEST_REPORT:,} characters. Audit it in parts.")
    check_given(Job(goal=name, given=given))
    runs = {item: str(run.path) for item in given if not is_url(item) and (run := RunFolder.find(item))}
    if len(set(runs.values())) > 1:
        raise UsageError("--from names more than one run. Give the one that the report came from.")
    job = Job(
        kind="audit",
        goal=name,
        workflow="audit",
        given=tuple(item for item in given if item not in runs and Path(item).name != storm.FILE_NAME),
        web=web,
        lang=output_language(submission.text[:5000], settings.output_lang),
        parent=next(iter(runs.values()), None),
    )
    return await run_audit_job(job, settings, session or Session(), submission)


async def _read(path: Path, given: Iterable[str]) -> Submission:
    async with Reader(workers=1) as reader:
        try:
            text = (await reader.read_file(path, report=True)).text
        except SourceError as error:
            raise UsageError(f"{path}: {error}") from None
    named = [Path(item) for item in given if Path(item).name == storm.FILE_NAME and not is_url(item)]
    beside = [*named, path.with_name(storm.FILE_NAME)][0]
    # Another report may lie in STORM's folder, and has a source list of its own.
    if not named and not (beside.is_file() and not parse_report(text[:LONGEST_REPORT]).listed):
        return Submission(text=text)
    try:
        return Submission(text=text, storm=storm.read_storm(beside.read_text(encoding="utf-8-sig", errors="replace")))
    except OSError as error:
        raise UsageError(f"{beside} cannot be read: {error.strerror}.") from None


def _earlier(path: str) -> EarlierRun:
    folder = RunFolder(Path(path))
    result = last_result(read_events(folder))
    if result is None:
        raise RunError(f"The run {path} has not finished. Continue it first with: dossier resume {path}")
    return EarlierRun(result, folder.document)
