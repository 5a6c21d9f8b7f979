"""Reading a journal back."""

import json
from collections.abc import Sequence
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
    lines = whole_lines(data).splitlines()
    if lines:
        _check_format(lines[0], name)
    events: list[Event] = []
    for number, line in enumerate(lines, 1):
        try:
            events.append(_adapter().validate_json(line))
        except ValidationError:
            raise RunError(f"Line {number} of {name} is damaged.") from None
    if events and not isinstance(events[0], Started):
        raise RunError(f"{name} is not a Dossier journal.")
    return events


def read_events(folder: RunFolder) -> list[Event]:
    try:
        return parse_events(folder.journal.read_bytes(), str(folder.journal))
    except OSError as error:
        raise RunError(f"Cannot read {folder.journal}: {error.strerror}.") from error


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
    except (ValueError, KeyError, TypeError):
        raise RunError(f"{name} is not a Dossier journal.") from None
    if version > FORMAT:
        raise RunError(f"{name} has format {version}, and this Dossier reads up to {FORMAT}. Upgrade Dossier.")
