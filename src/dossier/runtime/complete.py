"""One reply from a model, within its window. A prompt is shortened only by its own author, and never silently."""

from collections.abc import Callable, Sequence

from dossier.core.errors import BadReply, ContextOverflow
from dossier.core.messages import Message, Reply, Request, Schema, ToolSpec
from dossier.models.base import Model
from dossier.runtime.budget import prompt_tokens
from dossier.runtime.scope import Scope

Fit = Callable[[int], Sequence[Message]]  # the prompt, in at most this many tokens if it can be done
_LEAST_OUTPUT = 400
_ATTEMPTS = 4


async def complete(
    scope: Scope,
    model: Model,
    fit: Fit,
    purpose: str,
    *,
    tools: Sequence[ToolSpec] = (),
    shape: Schema | None = None,
    think: bool = False,
    max_tokens: int | None = None,
    closing: bool = False,
) -> Reply:
    """The reply may still be `cut`. Raises ModelError or CapReached."""
    settings, window = scope.settings, model.info.window
    think = think and settings.ollama_reasoning and model.info.thinks
    wanted = min(settings.ollama_num_predict, max_tokens if max_tokens and not think else settings.ollama_num_predict)
    overhead = prompt_tokens((), tools)
    room = window - overhead - min(wanted, max(_LEAST_OUTPUT, window // 8))
    bad_samples = 0
    for attempt in range(1, _ATTEMPTS + 1):
        messages = fit(room)
        size = prompt_tokens(messages)
        if window - overhead - size < min(wanted, _LEAST_OUTPUT // 2):
            raise ContextOverflow(f"The prompt does not fit a window of {window:,} tokens. Raise DOSSIER_CONTEXT.")
        request = Request(
            messages=tuple(messages),
            max_tokens=min(wanted, window - overhead - size),
            tools=tuple(tools),
            shape=shape,
            think=think,
            temperature=settings.ollama_temperature,
        )
        try:
            reply = await scope.call(model, request, purpose, closing=closing)
        except ContextOverflow:
            if attempt == _ATTEMPTS:
                raise
            # Our count was too low, or the server's window is smaller than it said.
            room, wanted = int(size * 0.65), max(min(wanted, _LEAST_OUTPUT), wanted // 2)
        except BadReply:
            bad_samples += 1
            if bad_samples == 2 or attempt == _ATTEMPTS:
                raise
        else:
            if not (reply.cut and think) or attempt == _ATTEMPTS:
                return reply
            think = False  # thinking ate the output budget
    raise AssertionError("the last attempt returns or raises")
