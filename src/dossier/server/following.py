"""A run as a stream of events. Each client reads the journal at its own pace, so a slow one costs no memory."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi.sse import ServerSentEvent
from pydantic import TypeAdapter, ValidationError

from dossier.api.background import Background, NoSuchRun
from dossier.core.events import Event
from dossier.core.records import Record
from dossier.render.describe import Tone, describe, tone

_EVENTS: TypeAdapter[Event] = TypeAdapter(Event)
_PAUSE = 0.25
_BATCH = 2**18


class Step(Record):
    """An entry of the journal, with a line that describes it."""

    line: str
    tone: Tone
    entry: Event


async def follow(runs: Background, name: str, after: int) -> AsyncIterator[ServerSentEvent]:
    """A step's id is its line in the journal. The stream ends with the status of a run that is no longer active."""
    journal, offset, number, told = runs.folder(name).journal, 0, 0, None
    while True:
        try:
            # Before the journal is read, so that nothing can be written after the last look at it.
            status = await asyncio.to_thread(runs.status, name)
        except NoSuchRun:
            return
        if runs.closed:
            return
        while lines := await asyncio.to_thread(_lines, journal, offset):
            for line in lines:
                offset, number = offset + len(line), number + 1
                if number > after and (step := _step(line)):
                    yield ServerSentEvent(event="step", id=str(number), raw_data=step.model_dump_json())
        if status != told:
            told = status
            yield ServerSentEvent(event="status", raw_data=status.model_dump_json(), retry=1000)
        if not status.active:
            return
        await asyncio.sleep(_PAUSE)


def _lines(journal: Path, offset: int) -> list[bytes]:
    """Opened anew each time, since a resumed run puts a new file, with the same whole lines, under the old name."""
    try:
        with journal.open("rb") as file:
            file.seek(offset)
            lines = file.readlines(_BATCH)
    except FileNotFoundError:
        return []
    # A line that is still being written may be read in pieces, so nothing after its first piece counts.
    return lines[: next((index for index, line in enumerate(lines) if not line.endswith(b"\n")), len(lines))]


def _step(line: bytes) -> Step | None:
    """None for a damaged line, which the run's status reports."""
    try:
        event = _EVENTS.validate_json(line)
    except ValidationError:
        return None
    return Step(line=describe(event), tone=tone(event), entry=event)
