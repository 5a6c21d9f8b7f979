"""The one object that a strategy is handed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

from dossier.core.messages import Role
from dossier.core.results import Job
from dossier.core.settings import Settings
from dossier.journal.journal import Journal
from dossier.models.base import Model
from dossier.models.roster import Roster
from dossier.runtime.budget import EFFORT, Budget, Effort
from dossier.runtime.ledger import Ledger
from dossier.runtime.pool import Pool
from dossier.runtime.scope import Scope
from dossier.sources.read import Reader
from dossier.verify.checker import Judge


class Operator(Protocol):
    """The person at the keyboard, where there is one."""

    async def approve(self, query: str) -> bool:
        """May this, which draws on their files, be researched on the web?"""

    async def edit_plan(self, queries: Sequence[str]) -> Sequence[str]:
        """The questions or queries to go on with."""


@dataclass
class Run:
    job: Job
    settings: Settings
    journal: Journal
    pool: Pool
    reader: Reader
    budget: Budget
    root: Scope
    today: date
    roster: Roster | None = None  # an audit has none
    judge: Judge | None = None
    operator: Operator | None = None
    ledger: Ledger = field(default_factory=Ledger)

    @property
    def effort(self) -> Effort:
        return EFFORT[self.settings.depth]

    @property
    def has_files(self) -> bool:
        inherited = any(source.private for source in self.pool.given)
        return inherited or bool(self.pool.library and self.pool.library.sources)

    def model(self, role: Role, *, private: bool = False) -> Model:
        """`private`: it will see the user's files, or something drawn from them."""
        assert self.roster is not None
        return self.roster.model(role, private=private)

    async def may_send(self, scope: Scope, query: str) -> bool:
        """Whether words that `scope` wrote may go to the web. If so, use them from a scope that is not private."""

        async def ask() -> bool:
            return self.operator is not None and await self.operator.approve(query)

        if not scope.confined or await scope.remember("approval", ask):
            return True
        self.ledger.withheld.append(query)
        scope.notice(f"Not sent to the web, because it draws on your files: {query}")
        return False

    async def review_plan(self, scope: Scope, queries: Sequence[str]) -> list[str]:
        async def ask() -> str:
            assert self.operator is not None
            return "\n".join(await self.operator.edit_plan(queries))

        async def keep() -> str:
            return "\n".join(queries)

        if not self.job.review_plan:
            return list(queries)
        edited = await scope.remember("plan", ask if self.operator else keep)
        return [line.strip() for line in edited.splitlines() if line.strip()] or list(queries)
