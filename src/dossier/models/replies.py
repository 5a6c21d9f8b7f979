"""Puts a streamed reply together."""

import json
from dataclasses import dataclass, field
from typing import Any

from dossier.core.errors import BadReply
from dossier.core.messages import Reply, ToolCall
from dossier.models.markup import split_thinking
from dossier.text.surrogates import well_formed


@dataclass
class CallDraft:
    name: str = ""
    arguments: str = ""  # JSON
    id: str = ""


@dataclass
class Draft:
    content: str = ""
    thinking: str = ""
    calls: dict[int, CallDraft] = field(default_factory=dict)
    stop: str | None = None  # why the reply ended; None until it has
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def finish(self, model: str) -> Reply:
        if self.stop is None:
            raise BadReply(f"The reply of {model} broke off before its end.")
        if self.stop in ("error", "content_filter"):
            raise BadReply(f"The server stopped the reply of {model} ({self.stop}).")
        cut = self.stop == "length"
        calls = [_parse(call, number) for number, call in self.calls.items()]
        if None in calls and not cut:
            raise BadReply(f"{model} wrote a tool call whose arguments are not a JSON object.")
        content, thinking = split_thinking(well_formed(self.content), well_formed(self.thinking))
        return Reply(
            content=content,
            thinking=thinking,
            calls=tuple(call for call in calls if call),
            cut=cut,
            prompt_tokens=self.prompt_tokens,
            completion_tokens=self.completion_tokens,
            model=model,
        )


def _parse(call: CallDraft, number: int) -> ToolCall | None:
    try:
        fields: dict[str, Any] = {
            "name": call.name,
            "arguments": json.loads(call.arguments or "{}"),
            "id": call.id or f"call_{number}",
        }
        return ToolCall(**well_formed(fields))
    except ValueError:
        return None
