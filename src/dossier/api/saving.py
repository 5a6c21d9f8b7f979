"""From a strategy's outcome to the result and its reports."""

from datetime import UTC, datetime

from dossier.core.errors import DossierError
from dossier.core.events import Finished, Notice, Searched
from dossier.core.results import Outcome, Result
from dossier.journal import totals
from dossier.journal.writer import Writer
from dossier.runtime.run import Run
from dossier.text.phrases import say


def finish(run: Run, outcome: Outcome, writer: Writer | None) -> Result:
    events = run.journal.events
    usage = totals.usage(events)
    if run.pool.library:
        usage = usage.model_copy(update={"files_read": len(run.pool.library.sources)})
    result = Result(
        job=run.job,
        **dict(outcome),
        rejected=tuple(run.ledger.rejected),
        sources=totals.sources_read(events),
        unread=totals.unread(events),
        queries=totals.queries(events),
        withheld=tuple(dict.fromkeys(run.ledger.withheld)),
        shared_context=run.ledger.whole(),
        notices=_notices(run),
        models=run.roster.names if run.roster else (),
        usage=usage,
        started_at=datetime.fromtimestamp(events[0].at, UTC).isoformat(timespec="seconds"),
        report=str(writer.folder.beside("md")) if writer else None,
    )
    _hold_to_the_gate(run, result)
    if writer:
        _write_reports(run, result, writer)
    run.journal.append(Finished(result=result, private=run.has_files))
    return result


def _notices(run: Run) -> tuple[str, ...]:
    events = run.journal.events
    notices = [event.text for event in events if isinstance(event, Notice) and event.warning]
    searches = [event.unread for event in events if isinstance(event, Searched)]
    if run.pool.has_own_sources and searches and all(item and item.failure != "empty" for item in searches):
        notices.append(say(run.job.lang, "The web could not be searched, so only the given sources were used."))
    return tuple(dict.fromkeys(notices))


def _hold_to_the_gate(run: Run, result: Result) -> None:
    """The last way out. Whatever a strategy did, no answer holds a failed claim or a quote that was not saved."""
    for claim in (result.claims[index] for index in result.placed()):
        if claim.failed and result.job.kind in ("research", "ask"):
            raise DossierError(f"Internal error: a claim that failed its check reached the answer: {claim.text}")
        for found in claim.evidence if claim.passed else ():
            if found.quote and (run.journal.text(found.sha256 or "") or "")[found.start : found.end] != found.quote:
                raise DossierError(f"Internal error: a quote is not in the saved copy of {found.source}.")


def _write_reports(run: Run, result: Result, writer: Writer) -> None:
    from dossier.render.html import report_html
    from dossier.render.markdown import report_markdown
    from dossier.render.tables import evidence_table, result_csv

    events, texts = run.journal.events, run.journal.text
    reports = {"md": report_markdown(result, events), "html": report_html(result, events, texts)}
    if evidence_table(result):
        reports["csv"] = result_csv(result).decode("utf-8")
    for suffix, report in reports.items():
        writer.save_report(suffix, report)
