"""Fixed stages: which model each one uses, and one way to ask it."""

import asyncio
from collections.abc import Sequence
from typing import Any

from dossier.core.errors import BadReply, ContextOverflow, UsageError
from dossier.core.messages import Role, Schema
from dossier.core.recipe import Recipe
from dossier.models.base import Model
from dossier.runtime.ask import ask
from dossier.runtime.budget import CapReached
from dossier.runtime.conversation import as_turns
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope

# Mechanical stages are fast, and those that take judgement are strong.
ROLES: dict[str, Role] = {
    "orchestrator": "fast",
    "filter": "fast",
    "analyst": "fast",
    "cove": "fast",
    "fact_checker": "fast",
    "synthesizer": "strong",
    "critic": "strong",
    "publisher": "strong",
    "citation_inserter": "strong",
    "translator": "strong",
}
_WRITING = ("synthesizer", "publisher", "translator")  # these may spend what is left of a cap
_AMONG_AGENTS: dict[Role, Role] = {"fast": "researcher", "strong": "planner"}


class Stages:
    def __init__(self, run: Run, recipe: Recipe) -> None:
        self.run = run
        self.prompts = recipe.prompts
        self._roles: dict[str, Role] = {**ROLES, **recipe.stages}
        if recipe.strategy == "agents":
            self._roles = {stage: _AMONG_AGENTS[role] for stage, role in self._roles.items()}
        if unknown := sorted(self._roles.keys() - ROLES.keys()):
            raise UsageError(f"The recipe has no stage called {unknown[0]!r}. The stages are: {', '.join(ROLES)}.")
        # Calls in flight are not counted yet, so only one at a time can keep to a cap on tokens.
        self._seats = asyncio.Semaphore(1 if run.settings.max_tokens else run.settings.max_parallel_researchers)

    def model(self, stage: str, scope: Scope) -> Model:
        return self.run.model(self._roles[stage], private=scope.private)

    async def is_roomy(self, stage: str, scope: Scope) -> bool:
        """Whether the stage's model can weigh several things at once. A fallback may change that during a run."""

        async def look() -> bool:
            return not self.model(stage, scope).info.small

        return await scope.remember("roomy", look)

    async def ask(
        self,
        scope: Scope,
        stage: str,
        shape: Schema,
        *,
        system: str,
        question: str,
        max_tokens: int,
        material: Sequence[str] = (),
        purpose: str = "",
        example: str = "",
    ) -> dict[str, Any] | None:
        """None after an unusable reply or at a cap, when the stage goes on by code alone. Raises ModelUnavailable.

        Only a small model is shown the worked `example`, which a recipe's `PURPOSE_example` replaces.
        """
        purpose = purpose or stage
        example = self.prompts.get(f"{purpose}_example", example)
        shown = as_turns(example) if example and not await self.is_roomy(stage, scope) else []
        async with self._seats:
            try:
                return await ask(
                    scope,
                    self.model(stage, scope),
                    shape,
                    purpose=purpose,
                    examples=shown,
                    system=system,
                    question=question,
                    material=material,
                    max_tokens=max_tokens,
                    closing=stage in _WRITING,
                )
            except (BadReply, ContextOverflow) as error:
                scope.notice(str(error))
            except CapReached:
                scope.notice(f"{purpose}: left out, to keep to the cap.")
            return None
