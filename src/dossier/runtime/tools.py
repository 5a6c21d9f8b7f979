"""What an agent can do."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from dossier.core.messages import Schema, ToolSpec

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    """`run` returns the observation. A tool without `run` ends the loop; one without a description is unlisted."""

    name: str
    description: str
    parameters: Schema
    run: Callable[[Arguments], Awaitable[str]] | None = None
    barred: Callable[[], str | None] = lambda: None  # why it cannot be used yet
    narrow: Callable[[], Schema | None] | None = None  # the parameters with today's ids as enums; None: not offered
    parallel: bool = False  # several calls in one turn run at once
    repeatable: bool = False  # the same call again gives more
    aliases: tuple[str, ...] = ()

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(name=self.name, description=self.description, parameters=self.parameters)

    def offered(self) -> Schema | None:
        """The parameters to constrain a reply with, or None if choosing this tool now would be pointless."""
        if self.barred():
            return None
        return self.narrow() if self.narrow else self.parameters
