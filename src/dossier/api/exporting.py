"""A saved run in another format."""

from pathlib import PurePath
from urllib.parse import urlsplit

from dossier.api.saved import DAMAGED, RunPath, damaged_sources, open_run
from dossier.core.errors import RunError, UsageError
from dossier.core.events import Event, Finished
from dossier.core.records import Source
from dossier.core.results import Result
from dossier.core.settings import Settings
from dossier.journal import totals
from dossier.journal.bundle import pack
from dossier.journal.saved import SavedRun
from dossier.net.urls import is_url
from dossier.render import export as render

SUFFIXES = {**render.SUFFIXES, "bundle": ".zip"}


def export(run: RunPath, to: str, *, include_files: bool = False, settings: Settings | None = None) -> bytes:
    """`include_files` lets a bundle carry the user's own files and the traces drawn from them."""
    if to not in SUFFIXES:
        raise UsageError(f"There is no format {to!r}. Use one of: {', '.join(SUFFIXES)}.")
    saved = open_run(run, settings=settings)
    if to == "bundle":
        return _bundle(saved, include_files)
    return render.export(saved.result, saved.events, saved.text, to)


def _bundle(saved: SavedRun, include_files: bool) -> bytes:
    from dossier.render.html import report_html
    from dossier.render.markdown import report_markdown

    if damaged := damaged_sources(saved):
        raise RunError(f"{DAMAGED}, so a bundle could not be verified: {damaged[0]}")
    result = saved.result.model_copy(update={"report": None})
    events = [event for event in saved.events if not isinstance(event, Finished)]
    if not include_files and (any(event.private for event in saved.events) or any(s.private for s in result.sources)):
        events = [event for event in events if not event.private]
        result = _without_files(result, events)
        events[0] = saved.started.model_copy(update={"job": result.job})
    events.append(Finished(result=result, at=saved.events[-1].at))

    kept = [s for s in result.sources if (include_files or not s.private) and not _is_arxiv_full_text(s)]
    texts = {source.sha256: text for source in kept if (text := saved.text(source.sha256)) is not None}
    reports = {"report.md": report_markdown(result, events), "report.html": report_html(result, events, texts.get)}
    return pack(events, texts, reports, {source.sha256 for source in result.sources} - texts.keys())


def _without_files(result: Result, public: list[Event]) -> Result:
    """Of the user's files, only the names and the quotes that the report cites are left."""
    cited = {found.sha256 for claim in result.claims for found in claim.evidence}
    given = tuple(item if is_url(item) else PurePath(item).name for item in result.job.given)
    return result.model_copy(
        update={
            "job": result.job.model_copy(update={"given": given, "parent": None}),
            "claims": tuple(claim.model_copy(update={"draft": None}) for claim in result.claims),
            "sources": tuple(source for source in result.sources if not source.private or source.sha256 in cited),
            "unread": totals.unread(public),
            "queries": totals.queries(public),
            "rejected": (),
            "withheld": (),
            "shared_context": "",
        }
    )


def _is_arxiv_full_text(source: Source) -> bool:
    """arXiv's terms let others pass on its abstracts, and not its papers."""
    address = urlsplit(source.source) if is_url(source.source) else None
    return bool(address and f".{address.hostname}".endswith(".arxiv.org") and not address.path.startswith("/abs/"))
