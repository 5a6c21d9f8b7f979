"""How much a run may spend: depth, caps on tokens and minutes, and the size of a prompt."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

from dossier.core.errors import DossierError
from dossier.core.messages import Assistant, Message, ToolSpec
from dossier.core.results import Usage
from dossier.core.settings import Depth, Settings

# Research stops at this share of a cap, which leaves the rest for writing.
_RESEARCH_SHARE = 0.8


class CapReached(DossierError):
    """The run has spent what the user allowed, and must write what it has."""


@dataclass(frozen=True)
class Effort:
    pages: int  # read ahead after each search
    passages: int  # shown at a time to a small model
    steps: float  # scales the agents' step caps


EFFORT: dict[Depth, Effort] = {
    "quick": Effort(pages=3, passages=2, steps=0.5),
    "standard": Effort(pages=5, passages=3, steps=1),
    "deep": Effort(pages=10, passages=5, steps=2),
}


class Budget:
    def __init__(self, settings: Settings, spent: Usage) -> None:
        self._settings = settings
        self._began = time.monotonic() - spent.seconds
        self.tokens = spent.prompt_tokens + spent.completion_tokens
        self.reached = False

    def allow(self, prompt_tokens: int, *, closing: bool) -> None:
        """Raises CapReached. A closing call writes up what was found, and may use all that is left."""
        share = 1 if closing else _RESEARCH_SHARE
        tokens, minutes = self._settings.max_tokens, self._settings.max_minutes
        if tokens and self.tokens + prompt_tokens > tokens * share:
            cap = f"{tokens:,} tokens"
        elif minutes and time.monotonic() - self._began > minutes * 60 * share:
            cap = f"{minutes:g} minutes"
        else:
            return
        self.reached = True
        raise CapReached(f"The run reached its cap of {cap}, and reports what it had.")


def text_tokens(text: str) -> int:
    """A cautious guess that needs no tokenizer. Many tokenizers spend a token on each digit."""
    digits = sum(map(text.count, "0123456789"))
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return int((len(text) - digits) / 3.4 + digits + extra_bytes * 0.7) + 1


def prompt_tokens(messages: Sequence[Message], tools: Sequence[ToolSpec] = ()) -> int:
    calls = [call for message in messages if isinstance(message, Assistant) for call in message.calls]
    return (
        sum(text_tokens(message.content) + 6 for message in messages)
        + sum(text_tokens(json.dumps(call.arguments, ensure_ascii=False)) + 12 for call in calls)
        + sum(text_tokens(tool.model_dump_json()) + 30 for tool in tools)
    )
