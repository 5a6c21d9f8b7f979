"""Figures and lists that are read off the journal, so that they hold across a resume."""

from collections.abc import Sequence
from itertools import pairwise

from dossier.core.events import Event, Fetched, ModelCalled, Resumed, Searched
from dossier.core.records import Source, Unread
from dossier.core.results import Usage


def sources_read(events: Sequence[Event]) -> tuple[Source, ...]:
    found = (event.source for event in events if isinstance(event, Fetched) and event.source)
    return tuple({(source.source, source.sha256): source for source in found}.values())


def unread(events: Sequence[Event]) -> tuple[Unread, ...]:
    found = (event.unread for event in events if isinstance(event, Fetched | Searched) and event.unread)
    return tuple(dict.fromkeys(found))


def unread_sources(events: Sequence[Event]) -> tuple[Unread, ...]:
    """Without the searches that failed."""
    return unread([event for event in events if isinstance(event, Fetched)])


def queries(events: Sequence[Event]) -> tuple[str, ...]:
    searches = (event for event in events if isinstance(event, Searched))
    return tuple(dict.fromkeys(query for event in searches for query in (event.query, *event.also_sent)))


def active_seconds(events: Sequence[Event]) -> float:
    """Without the time for which the run lay interrupted."""
    return sum(after.at - before.at for before, after in pairwise(events) if not isinstance(after, Resumed))


def usage(events: Sequence[Event]) -> Usage:
    calls = [event for event in events if isinstance(event, ModelCalled)]
    replies = [call.reply for call in calls if call.reply]
    sources = sources_read(events)
    return Usage(
        model_calls=len(calls),
        prompt_tokens=sum(reply.prompt_tokens for reply in replies),
        completion_tokens=sum(reply.completion_tokens for reply in replies),
        largest_prompt_tokens=max((reply.prompt_tokens for reply in replies), default=0),
        searches=len(queries(events)),
        pages_read=sum(source.kind == "page" for source in sources),
        files_read=sum(source.kind == "file" for source in sources),
        seconds=round(active_seconds(events), 2),
    )
