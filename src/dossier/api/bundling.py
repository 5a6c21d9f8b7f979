"""What goes into a bundle, and what stays on this machine."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from urllib.parse import urlsplit

from dossier.api.saved import damaged_sources
from dossier.core.errors import RunError
from dossier.core.events import Event, Finished, Notice
from dossier.core.records import Source
from dossier.core.results import Result
from dossier.journal import totals
from dossier.journal.bundle import pack
from dossier.journal.reading import parse_events
from dossier.journal.saved import SavedRun
from dossier.net.urls import is_url
from dossier.render.html import report_html
from dossier.render.markdown import report_markdown


def bundle(saved: SavedRun, include_files: bool) -> bytes:
    if damaged := damaged_sources(saved):
        raise RunError(f"The saved copy of {damaged[0]} is missing or changed, so a bundle could not be verified.")
    result = saved.result.model_copy(update={"report": None})
    events: list[Event] = [event for event in saved.events if not isinstance(event, Finished)]
    if not include_files and (any(event.private for event in saved.events) or any(s.private for s in result.sources)):
        result = _without_files(result, events)
        events = [event for event in events if not event.private]
    events = _without_paths([*events, Finished(result=result, at=saved.events[-1].at)], _paths(saved.result))
    result = SavedRun(events, saved.text, saved.report).result.model_copy(update={"report": None})

    kept = [s for s in result.sources if (include_files or not s.private) and not _is_arxiv_full_text(s)]
    texts = {source.sha256: text for source in kept if (text := saved.text(source.sha256)) is not None}
    reports = {"report.md": report_markdown(result, events), "report.html": report_html(result, events, texts.get)}
    return pack(events, texts, reports, {source.sha256 for source in result.sources} - texts.keys())


def _without_files(result: Result, events: Sequence[Event]) -> Result:
    """Of the user's files, only the names and the quotes that the report cites are left."""
    public = [event for event in events if not event.private]
    cited = {found.sha256 for claim in result.claims for found in claim.evidence}
    private_notices = {event.text for event in events if isinstance(event, Notice) and event.private}
    known = {(source.source, source.sha256) for source in totals.sources_read(public) if not source.private}
    return result.model_copy(
        update={
            "claims": tuple(claim.model_copy(update={"draft": None}) for claim in result.claims),
            "sources": tuple(s for s in result.sources if s.sha256 in cited or (s.source, s.sha256) in known),
            "unread": totals.unread(public),
            "queries": totals.queries(public),
            "notices": tuple(notice for notice in result.notices if notice not in private_notices),
            "rejected": (),
            "withheld": (),
            "shared_context": "",
        }
    )


def _paths(result: Result) -> list[str]:
    job = result.job
    named = [
        *(source.source for source in result.sources),
        *(found.source for claim in result.claims for found in (*claim.evidence, *claim.previous)),
        *(item.source for item in result.unread),
        *job.given,
        job.workflow,
        job.parent or "",
        job.goal if job.workflow == "audit" else "",
    ]
    return [item for item in dict.fromkeys(named) if PurePath(item).is_absolute() and PurePath(item).name]


def _without_paths(events: list[Event], paths: Iterable[str]) -> list[Event]:
    """A path tells of the user's name and folders, so each is cut to its last part. Namesakes are numbered."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for path in map(PurePath, paths):
        name, number = path.name, 1
        while name in taken:
            number += 1
            name = f"{path.stem} ({number}){path.suffix}"
        taken.add(name)
        names[_in_json(str(path))] = _in_json(name)
    if not names:
        return events
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    journal = "".join(f"{event.model_dump_json()}\n" for event in events)
    journal = re.sub(rf'(?<=[ "(])(?:{known})', lambda found: names[found[0]], journal)
    return parse_events(journal.encode(), "the bundle's journal")


def _in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _is_arxiv_full_text(source: Source) -> bool:
    """arXiv's terms let others pass on its abstracts, and not its papers."""
    address = urlsplit(source.source) if is_url(source.source) else None
    return bool(address and f".{address.hostname}".endswith(".arxiv.org") and not address.path.startswith("/abs/"))
