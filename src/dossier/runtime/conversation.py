"""An agent's messages, in the form that its model handles best, and their compaction."""

import json
from collections.abc import Sequence
from itertools import groupby

from dossier.core.messages import Assistant, Message, ModelInfo, Schema, System, ToolCall, ToolResult, User
from dossier.runtime import shapes
from dossier.runtime.budget import prompt_tokens
from dossier.runtime.tools import Tool

_STUB_LENGTH = 240
_SHORTENED = "\n(Shortened to fit the window.)"


class Conversation:
    """Grows only at the end while it fits, so that the server's prefix cache hits."""

    def __init__(self, system: str, example: str, task: str, tools: Sequence[Tool], model: ModelInfo) -> None:
        self._native, self._small = model.native_tools, model.small
        shown: list[Message] = []
        if not self._native:
            system = f"{system}\n\n{_manual(tools, self._small)}"
            shown = as_turns(example) if self._small else []
        self._opening: list[Message] = [System(content=system), *shown, User(content=task)]
        self._turns: list[list[Message]] = []

    def shape(self, tools: Sequence[Tool]) -> Schema:
        """One flat object for each tool on offer. A small model that is given a thought first invents in it."""
        thought = {} if self._small else {"thought": shapes.text(400)}
        options = [
            shapes.record(**thought, action=shapes.choice([tool.name]), **parameters["properties"])
            for tool in tools
            if (parameters := tool.offered())
        ]
        return options[0] if len(options) == 1 else {"anyOf": options}

    def add(self, thought: str, calls: Sequence[ToolCall], observations: Sequence[str]) -> None:
        if self._native:
            named = [
                call.model_copy(update={"id": call.id or f"call_{len(self._turns)}_{number}"})
                for number, call in enumerate(calls)
            ]
            results = [ToolResult(content=seen, call=call) for call, seen in zip(named, observations, strict=True)]
            self._turns.append([Assistant(content=thought, calls=tuple(named)), *results])
        else:
            opening = {"thought": thought} if thought else {}
            actions = [{**opening, "action": call.name, **call.arguments} for call in calls]
            said = "\n".join(json.dumps(action, ensure_ascii=False, separators=(",", ":")) for action in actions)
            self._turns.append([Assistant(content=said), User(content="\n\n".join(observations))])

    def correct(self, said: str, correction: str) -> None:
        """As a user turn: some templates merge or drop a later system message."""
        self._turns.append([Assistant(content=said[:_STUB_LENGTH] or "(nothing)"), User(content=correction)])

    def fit(self, room: int) -> list[Message]:
        """Shortens old observations, then drops old turns, then shortens the newest. The task always stays."""
        for turn in self._turns[:-1]:
            if prompt_tokens(self._messages()) <= room:
                break
            turn[1:] = [_shorten(message, _STUB_LENGTH) for message in turn[1:]]
        while len(self._turns) > 1 and prompt_tokens(self._messages()) > room:
            del self._turns[0]
        while self._turns and prompt_tokens(self._messages()) > room:
            newest = self._turns[-1]
            longest = max(len(message.content) for message in newest[1:])
            if longest <= 2 * _STUB_LENGTH:
                break
            newest[1:] = [_shorten(message, int(longest * 0.7)) for message in newest[1:]]
        return self._messages()

    def _messages(self) -> list[Message]:
        return [*self._opening, *(message for turn in self._turns for message in turn)]


def _manual(tools: Sequence[Tool], small: bool) -> str:
    lines = [f"- {t.name}({', '.join(t.parameters['properties'])}): {t.description}" for t in tools if t.description]
    parts = "an action and its arguments" if small else "a short thought, an action and its arguments"
    return "\n".join([f"Reply with one line of JSON: {parts}. Actions:", *lines])


def as_turns(example: str) -> list[Message]:
    """Lines of JSON are the model's. Inside a system prompt, a small model would copy them word for word."""
    turns = groupby(example.strip().splitlines(), key=lambda line: line.startswith("{"))
    return [(Assistant if own else User)(content="\n".join(lines)) for own, lines in turns]


def _shorten(message: Message, length: int) -> Message:
    if len(message.content) <= length + len(_SHORTENED):
        return message
    return message.model_copy(update={"content": message.content[:length].rsplit(" ", 1)[0] + _SHORTENED})
