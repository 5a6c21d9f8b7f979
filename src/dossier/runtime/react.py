"""The Thought / Action / Observation loop that serves every agent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from dossier.core.errors import ModelError, ModelUnavailable
from dossier.core.events import Acted
from dossier.core.messages import Reply, ToolCall
from dossier.models.base import Model
from dossier.runtime.budget import CapReached
from dossier.runtime.calls import read_reply
from dossier.runtime.complete import complete
from dossier.runtime.conversation import Conversation
from dossier.runtime.scope import Scope
from dossier.runtime.shapes import conform
from dossier.runtime.tasks import together
from dossier.runtime.tools import Arguments, Tool

_STALL = 3  # wasted turns in a row


class GiveUp(Exception):
    """Raised by a tool when code can tell that no further step would help."""


@dataclass(frozen=True)
class Ending:
    """The arguments of the tool that ends the loop, or else why the agent stopped without calling it."""

    arguments: Arguments | None = None
    stopped: str = ""
    outage: bool = False  # the model server failed, so a resumed run could do better


async def react(
    scope: Scope,
    model: Model,
    *,
    system: str,
    example: str,
    task: str,
    tools: Sequence[Tool],
    steps: int,
    closing: bool = False,
) -> Ending:
    """Exactly one of `tools` has no `run`, and only a call to that one ends the loop with a result.

    A `closing` agent writes the answer, so it may spend the last of a capped budget.
    """
    try:
        return await _Loop(scope, model, tools, closing).run(system, example, task, steps)
    except (ModelError, CapReached, GiveUp) as error:
        return Ending(stopped=str(error), outage=isinstance(error, ModelUnavailable))


class _Loop:
    def __init__(self, scope: Scope, model: Model, tools: Sequence[Tool], closing: bool) -> None:
        self.scope, self.model, self.tools, self.closing = scope, model, tools, closing
        self.by_name = {name: tool for tool in tools for name in (tool.name, *tool.aliases)}
        self.finish = next(tool for tool in tools if tool.run is None)
        self.made: set[str] = set()

    async def run(self, system: str, example: str, task: str, steps: int) -> Ending:
        talk = Conversation(system, example, task, self.tools, self.model.info)
        wasted = 0
        for step in range(1, steps + 1):
            if wasted == _STALL:
                return Ending(stopped="It stalled.")
            reply = await self.think(talk, wrap_up=step == steps or wasted > 0)
            thought, calls = ("", []) if reply.cut else read_reply(reply, self.by_name)
            if not calls:
                wasted += 1
                fault = "Your reply was too long and was cut off." if reply.cut else "That was not an action."
                correction = f"{fault} Call one tool. Only {self.finish.name} ends your work."
                self.scope.record(Acted(thought=thought, tool="correction", observation=correction))
                talk.correct(reply.content, correction)
                continue

            # All calls are judged before any runs: an answer cannot rest on results that the model has not seen.
            vetted = [self.vet(call) for call in calls]
            work = [item for item in vetted if not isinstance(item, str)]
            if work and all(tool is self.finish for tool, _ in work):
                self.scope.record(Acted(thought=thought, tool=self.finish.name, arguments=work[0][1]))
                return Ending(arguments=work[0][1])
            wasted = 0 if work else wasted + 1

            if all(tool.parallel for tool, _ in work):
                observations = await together(self.act(item) for item in vetted)
            else:
                observations = [await self.act(item) for item in vetted]
            for number, (call, seen) in enumerate(zip(calls, observations, strict=True)):
                said = "" if number else thought
                self.scope.record(Acted(thought=said, tool=call.name, arguments=call.arguments, observation=seen))
            if step == steps - 1:
                observations[-1] += f"\nThis is your last step: call {self.finish.name}."
            talk.add("" if reply.thinking else thought, calls, observations)
        return Ending(stopped="It reached its step cap.")

    async def think(self, talk: Conversation, *, wrap_up: bool) -> Reply:
        can_finish = not self.finish.barred()
        reply = partial(complete, self.scope, self.model, talk.fit, "step", think=True, closing=self.closing)
        if self.model.info.native_tools:
            return await reply(tools=[tool.spec for tool in self.tools if tool.description])
        return await reply(shape=talk.shape([self.finish] if wrap_up and can_finish else self.tools))

    def vet(self, call: ToolCall) -> tuple[Tool, Arguments] | str:
        """The tool and its arguments, or a short correction."""
        tool = self.by_name.get(call.name)
        if tool is None:
            return f"There is no tool {call.name[:40]!r}. Use one of: {', '.join(t.name for t in self.tools)}."
        if reason := tool.barred():
            return reason
        try:
            arguments = conform(call.arguments, tool.parameters)
        except ValueError as problem:
            return f"{tool.name} was not run: {problem}."
        key = json.dumps([tool.name, arguments]).casefold()
        if key in self.made and not tool.repeatable and tool is not self.finish:
            return f"You already made this call. Try something else, or call {self.finish.name}."
        self.made.add(key)
        return tool, arguments

    async def act(self, item: tuple[Tool, Arguments] | str) -> str:
        if isinstance(item, str):
            return item
        tool, arguments = item
        if tool.run is None:
            return f"Read the other results first, then call {tool.name} alone."
        return await tool.run(arguments)
