"""Reading a journal back."""

import io
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from pydantic import TypeAdapter, ValidationError

from dossier.core.errors import RunError
from dossier.core.events import FORMAT, Event, Finished, Resumed, Started
from dossier.core.results import Result
from dossier.journal.folder import RunFolder


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def whole_lines(data: bytes) -> bytes:
    """Without a last line that a crash tore."""
    return data[: data.rfind(b"\n") + 1]


def parse_events(data: bytes, name: str) -> list[Event]:
    events: list[Event] = []
    for number, line in enumerate(io.BytesIO(whole_lines(data)), 1):
        if number == 1:
            _check_format(line, name)
        try:
            events.append(_adapter().validate_json(line))
        except ValidationError:
            raise RunError(f"Line {number} of {name} is damaged.") from None
    if events and not isinstance(events[0], Started):
        raise RunError(f"{name} is not a Dossier journal.")
    return events


def read_events(folder: RunFolder, *, ends: bool = False) -> list[Event]:
    """With `ends`, only the first and the last."""
    try:
        data = whole_lines(folder.journal.read_bytes())
    except OSError as error:
        raise RunError(f"Cannot read {folder.journal}: {error.strerror}.") from error
    if ends and data.count(b"\n") > 2:
        with suppress(RunError):  # the whole is then read, so that the error names the right line
            return parse_events(data[: data.index(b"\n")] + data[data.rindex(b"\n", 0, -1) :], "")
    return parse_events(data, str(folder.journal))


def last_result(events: Sequence[Event]) -> Result | None:
    """None while the run is going, or if it was killed."""
    for event in reversed(events):
        if isinstance(event, Finished):
            return event.result
        if isinstance(event, Resumed):
            break
    return None


def _check_format(first_line: bytes, name: str) -> None:
    try:
        version = int(json.loads(first_line)["format"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise RunError(f"{name} is not a Dossier journal.") from None
    if version > FORMAT:
        raise RunError(f"{name} has format {version}, and this Dossier reads up to {FORMAT}. Upgrade Dossier.")
