"""One agent's or stage's thread through the journal."""

import hashlib
import time
from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar, cast

from pydantic import JsonValue

from dossier.core.errors import BadReply, ContextOverflow, ModelError, ModelUnavailable, UsageError
from dossier.core.events import AgentEnded, AgentStarted, Event, ModelCalled, Noted, Notice
from dossier.core.messages import Message, Reply, Request
from dossier.core.settings import Settings
from dossier.journal.journal import Journal
from dossier.models.base import Model
from dossier.runtime.budget import Budget, CapReached, prompt_tokens

J = TypeVar("J", bound=JsonValue)
_FAILURES: dict[Literal["overflow", "bad_reply"], type[ModelError]] = {
    "overflow": ContextOverflow,
    "bad_reply": BadReply,
}


class Scope:
    """Numbers its steps, so that a resumed run finds them again. Work that runs at once needs a scope each.

    `private` turns true for good once the scope has seen the user's files or anything drawn from them.
    """

    def __init__(self, path: str, journal: Journal, budget: Budget, settings: Settings, private: bool = False) -> None:
        self.path = path
        self.settings = settings
        self.private = private
        self._journal = journal
        self._budget = budget
        self._steps = 0
        self._previous: tuple[Message, ...] = ()

    @property
    def confined(self) -> bool:
        """Nothing that this scope writes may leave the user's network."""
        return self.private and not self.settings.share_files

    def child(self, name: str, task: str | None = None, *, private: bool | None = None) -> "Scope":
        """`name` must be unique here, and the same on every attempt. With a task, it shows in the live tree."""
        path = f"{self.path}/{name}" if self.path else name
        child = Scope(path, self._journal, self._budget, self.settings, self.private if private is None else private)
        if task is not None:
            child.record(AgentStarted(task=task))
        return child

    def record(self, event: Event) -> None:
        self._append(event, self._next())

    def notice(self, text: str, *, warning: bool = False) -> None:
        self.record(Notice(text=text, warning=warning))

    def end(self, outcome: str, summary: str = "") -> None:
        self.record(AgentEnded(outcome=outcome, summary=summary))

    async def remember(self, name: str, produce: Callable[[], Awaitable[J]]) -> J:
        """For a value that timing, the user or a service decides: a resumed run gets the same one."""
        step = self._next()
        earlier = self._journal.recall(self.path, step)
        if isinstance(earlier, Noted) and earlier.name == name:
            return cast(J, earlier.value)
        value = await produce()
        self._append(Noted(name=name, value=value), step)
        return value

    async def call(self, model: Model, request: Request, purpose: str, *, closing: bool = False) -> Reply:
        """The only way to a model. Raises ModelError or CapReached."""
        if self.confined and not model.info.local:
            raise UsageError(f"{model.info.name} is not on your own network. Use a local model, or --share-files.")
        step = self._next()
        fingerprint = hashlib.sha256(request.model_dump_json(include={"messages"}).encode()).hexdigest()[:16]
        kept = len(self._previous) if request.messages[: len(self._previous)] == self._previous else 0
        self._previous = request.messages

        earlier = self._journal.recall(self.path, step)
        if isinstance(earlier, ModelCalled) and earlier.fingerprint == fingerprint:
            if earlier.reply:
                return earlier.reply
            if earlier.failure is not None and earlier.failure != "unavailable":
                raise _FAILURES[earlier.failure](earlier.error)

        self._allow(request, closing)
        event = ModelCalled(purpose=purpose, fingerprint=fingerprint, kept=kept, messages=request.messages[kept:])
        began = time.monotonic()
        try:
            reply = await model.chat(request)
        except ModelError as error:
            failure = next((name for name, kind in _FAILURES.items() if isinstance(error, kind)), "unavailable")
            update = {"error": str(error), "failure": failure, "seconds": time.monotonic() - began}
            self._append(event.model_copy(update=update), step)
            if failure == "unavailable" and not isinstance(error, ModelUnavailable):
                raise ModelUnavailable(str(error)) from error
            raise
        self._budget.tokens += reply.prompt_tokens + reply.completion_tokens
        self._append(event.model_copy(update={"reply": reply, "seconds": time.monotonic() - began}), step)
        return reply

    def _allow(self, request: Request, closing: bool) -> None:
        first = not self._budget.reached
        try:
            self._budget.allow(prompt_tokens(request.messages, request.tools), closing=closing)
        except CapReached as cap:
            if first:
                self._journal.append(Notice(text=str(cap), warning=True))
            raise

    def _next(self) -> int:
        self._steps += 1
        return self._steps

    def _append(self, event: Event, step: int) -> None:
        stamp = {"agent": self.path, "step": step, "private": self.private or event.private, "at": time.time()}
        self._journal.append(event.model_copy(update=stamp))
