"""Orders for runs in the background, and how each stands."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from dossier.api.attending import Question
from dossier.core.records import Record
from dossier.core.results import Job
from dossier.core.settings import Depth

TICKET = "ticket.json"
Ended = Literal["complete", "partial", "no_evidence", "cancelled", "failed", "interrupted", "unreadable"]


class Ticket(Record):
    """An order for a run. It lies in the run's folder until the run is done, so a restart loses nothing."""

    job: Job
    depth: Depth | None = None
    text: str | None = None  # the report, for an audit
    approves: bool = False  # someone will say whether queries drawn from the files may go out
    state: Literal["queued", "cancelled", "failed"] = "queued"
    error: str = ""
    at: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))


class RunStatus(Record):
    name: str
    state: Literal["queued", "running", "waiting"] | Ended
    kind: str = ""
    goal: str = ""
    started_at: str = ""
    message: str = ""  # why it failed, or what it is doing before its first event
    question: Question | None = None  # while it is `waiting`

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running", "waiting")


def read_ticket(folder: Path) -> Ticket | None:
    try:
        return Ticket.model_validate_json((folder / TICKET).read_bytes())
    except (OSError, ValueError):
        return None


def ticket_status(name: str, ticket: Ticket) -> RunStatus:
    job, state = ticket.job, ticket.state
    return RunStatus(name=name, state=state, kind=job.kind, goal=job.goal, started_at=ticket.at, message=ticket.error)
