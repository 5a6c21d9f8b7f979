"""An operator who is reached through requests: a run's question waits here until someone answers it."""

import asyncio
import uuid
from collections.abc import Sequence
from typing import Literal

from dossier.core.errors import DossierError, UsageError
from dossier.core.records import Record

PATIENCE_MINUTES = 10


class Question(Record):
    """A `plan` to edit, or one query drawn from the user's files that needs `approval`."""

    id: str
    kind: Literal["plan", "approval"]
    lines: tuple[str, ...]


class Attendant:
    """Asks one question at a time. Other runs may be queued behind, so it does not wait for ever."""

    def __init__(self, *, approves: bool) -> None:
        self.question: Question | None = None
        self._approves = approves
        self._turn = asyncio.Lock()
        self._reply: asyncio.Future[Sequence[str]] | None = None

    async def approve(self, query: str) -> bool:
        async with self._turn:
            try:
                return self._approves and list(await self._ask("approval", [query])) == [query]
            except TimeoutError:
                self._approves = False
                return False

    async def edit_plan(self, queries: Sequence[str]) -> Sequence[str]:
        async with self._turn:
            try:
                return await self._ask("plan", queries)
            except TimeoutError:
                raise DossierError(f"Nobody reviewed the plan within {PATIENCE_MINUTES} minutes.") from None

    def answer(self, question: str, lines: Sequence[str]) -> None:
        """`lines` are those to go on with. A query is approved by giving it back, and refused by giving none."""
        if self.question is None or self.question.id != question or self._reply is None or self._reply.done():
            raise UsageError("That question is no longer open.")
        if self.question.kind == "plan" and not any(line.strip() for line in lines):
            raise UsageError("The plan is empty. Keep at least one line, or cancel the run.")
        self._reply.set_result(lines)

    async def _ask(self, kind: Literal["plan", "approval"], lines: Sequence[str]) -> Sequence[str]:
        self._reply = asyncio.get_running_loop().create_future()
        self.question = Question(id=uuid.uuid4().hex, kind=kind, lines=tuple(lines))
        try:
            return await asyncio.wait_for(self._reply, PATIENCE_MINUTES * 60)
        finally:
            self.question = None
