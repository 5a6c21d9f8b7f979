"""What a model and a machine can be expected to do: window, tool calls and speed."""

import json
import re

from dossier.core.messages import Request
from dossier.core.settings import Settings

GIB = 2**30
DEFAULT_WINDOW = 16_384
SMALLEST_WINDOW = 4096
LOAD_SECONDS = 300.0

_PROMPT_TOKENS_A_SECOND = 15
_OUTPUT_TOKENS_A_SECOND = 2
_FEWEST_PARAMETERS_FOR_TOOLS = 3.5e9  # smaller models garble arguments, and do better under a schema


def total_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().total)


def choose_window(settings: Settings, limit: int | None, token_bytes: int = 0) -> int:
    """`limit` is the most that the model or server takes. `token_bytes` is the memory that a token needs here."""
    window = settings.context or DEFAULT_WINDOW
    if not settings.context:
        while window > SMALLEST_WINDOW and window * token_bytes > total_memory() / 5:
            window //= 2
    return min(window, limit or window)


def attention_bytes(layers: int, heads: int, head_size: int) -> int:
    """The memory that one token's keys and values take at 16 bits."""
    return layers * heads * head_size * 4


def parameter_count(label: str) -> float | None:
    """Reads a size such as "134.52M", "qwen3:4b" or "Mixtral-8x7B"."""
    found = re.search(r"(?<![a-z\d.])(?:(\d+)x)?(\d+(?:\.\d+)?)([mbt])(?![a-z\d])", label.lower())
    return int(found[1] or 1) * float(found[2]) * {"m": 1e6, "b": 1e9, "t": 1e12}[found[3]] if found else None


def uses_native_tools(settings: Settings, has_tools: bool, parameters: float | None) -> bool:
    if settings.tool_calls != "auto":
        return settings.tool_calls == "native"
    return has_tools and not is_small(parameters)


def is_small(parameters: float | None) -> bool:
    return parameters is not None and parameters < _FEWEST_PARAMETERS_FOR_TOOLS


def silent_seconds(request: Request) -> float:
    """How long a slow machine may work on a request and send nothing. Servers hold tool calls back until the end."""
    characters = len(json.dumps(request.model_dump(include={"messages", "tools"})))
    unseen_output = request.max_tokens if request.tools else 0
    return characters / 3 / _PROMPT_TOKENS_A_SECOND + unseen_output / _OUTPUT_TOKENS_A_SECOND
