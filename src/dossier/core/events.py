"""The journal's entries. Every view of a run, live or replayed, is built from these."""

import time
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from dossier.core.messages import Message, Reply
from dossier.core.records import Hit, Record, Source, Unread
from dossier.core.results import Claim, Job, Result

FORMAT = 1


class Entry(Record):
    at: float = Field(default_factory=time.time, ge=0, lt=1e11)
    agent: str = ""  # a path such as "planner/researcher-1"; empty for the run itself
    step: int | None = None  # with `agent`, the key by which a resumed run finds work already done
    private: bool = False  # holds or derives from the user's files


class Started(Entry):
    type: Literal["started"] = "started"
    format: int = FORMAT
    job: Job
    settings: dict[str, JsonValue] = Field(default_factory=dict)  # those that shape the run; never keys


class Resumed(Entry):
    type: Literal["resumed"] = "resumed"


class Notice(Entry):
    type: Literal["notice"] = "notice"
    text: str
    warning: bool = False  # warnings are repeated in the report


class AgentStarted(Entry):
    type: Literal["agent_started"] = "agent_started"
    task: str


class AgentEnded(Entry):
    type: Literal["agent_ended"] = "agent_ended"
    outcome: str  # "done", "salvaged", or a grade: PASS, WEAK, FAIL
    summary: str = ""


class ModelCalled(Entry):
    """`messages` follow the first `kept` messages of the same agent's previous call."""

    type: Literal["model_called"] = "model_called"
    purpose: str = ""
    fingerprint: str = ""  # of the whole prompt, so that a resumed run reuses a reply only for the same question
    kept: int = 0
    messages: tuple[Message, ...]
    reply: Reply | None = None
    error: str | None = None
    failure: Literal["overflow", "bad_reply", "unavailable"] | None = None
    seconds: float = 0


class Acted(Entry):
    type: Literal["acted"] = "acted"
    thought: str = ""
    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    observation: str = ""


class Searched(Entry):
    type: Literal["searched"] = "searched"
    query: str
    also_sent: tuple[str, ...] = ()  # what a provider asked besides, to tell a block from no results
    provider: str = ""
    hits: tuple[Hit, ...] = ()
    unread: Unread | None = None
    seconds: float = 0


class Fetched(Entry):
    """Holds either `source`, whose address is the one after redirects, or `unread`."""

    type: Literal["fetched"] = "fetched"
    address: str
    raw: bool = False
    rendered: bool = False  # read again in the browser, for what its scripts add
    source: Source | None = None
    unread: Unread | None = None
    seconds: float = 0


class Checked(Entry):
    type: Literal["checked"] = "checked"
    claim: Claim


class Noted(Entry):
    """A value that depended on timing or on the user, such as the ledger digest that an agent saw."""

    type: Literal["noted"] = "noted"
    name: str
    value: JsonValue


class Finished(Entry):
    type: Literal["finished"] = "finished"
    result: Result


Event = Annotated[
    Started
    | Resumed
    | Notice
    | AgentStarted
    | AgentEnded
    | ModelCalled
    | Acted
    | Searched
    | Fetched
    | Checked
    | Noted
    | Finished,
    Field(discriminator="type"),
]
Listener = Callable[[Event], None]
