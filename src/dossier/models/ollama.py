"""Ollama's native API, which unlike its /v1 layer can set the window and refuse truncation."""

import asyncio
import re
from dataclasses import dataclass
from typing import Any

from dossier.core.errors import ContextOverflow, ModelUnavailable
from dossier.core.messages import Assistant, Message, ModelInfo, Reply, Request, ToolResult
from dossier.core.settings import Settings
from dossier.models import capacity, shapes
from dossier.models.markup import as_text
from dossier.models.replies import CallDraft, Draft
from dossier.models.server import Chunk, Rejected, Server, parallel_calls

PREFERRED = "qwen3.8:latest"
_SPECIALIST = re.compile(r"code|sql|math|guard|shield|ocr|llava|moondream|translat|[-:_](base|text)\b")
_NOT_FOR_CHAT = re.compile(r"embed|rerank")


@dataclass(frozen=True)
class Card:
    """What Ollama says about an installed model."""

    name: str
    capabilities: tuple[str, ...]
    parameters: float | None
    trained_window: int | None
    token_bytes: int
    cloud: bool  # Ollama passes its prompts on to another host


async def read_card(server: Server, name: str) -> Card:
    try:
        shown = await server.ask("api/show", {"model": name})
    except Rejected as error:
        if error.status == 404:
            raise ModelUnavailable(f"Ollama at {server.address} lacks {name}. Run `ollama pull {name}`.") from None
        raise
    # Keys are prefixed with the architecture, as in "llama.context_length".
    facts = {key.partition(".")[2]: value for key, value in (shown.get("model_info") or {}).items() if value}
    numbers = {key: value for key, value in facts.items() if isinstance(value, int)}
    head_size = numbers.get("embedding_length", 0) // numbers.get("attention.head_count", 1)
    size = (shown.get("details") or {}).get("parameter_size") or name
    return Card(
        name=name,
        capabilities=tuple(shown.get("capabilities") or ("completion",)),
        parameters=numbers.get("parameter_count") or capacity.parameter_count(size),
        trained_window=numbers.get("context_length"),
        token_bytes=capacity.attention_bytes(
            numbers.get("block_count", 0),
            numbers.get("attention.head_count_kv", 0),
            numbers.get("attention.key_length", head_size),
        ),
        cloud=bool(shown.get("remote_host")) or name.endswith((":cloud", "-cloud")),
    )


async def best_card(server: Server) -> Card | None:
    """The best installed chat model that Ollama runs itself."""
    if re.match(r"https?://([\w.-]+\.)?ollama\.com\b", server.address):
        return None
    listed = (await server.ask("api/tags")).get("models") or ()
    sizes = {entry["name"]: entry.get("size", 0) for entry in listed if not entry.get("remote_host")}

    def merit(card: Card) -> tuple[float, ...]:
        fits = not server.on_this_machine or sizes[card.name] <= 0.8 * capacity.total_memory()
        size = card.parameters or 0
        general = not _SPECIALIST.search(card.name.lower())
        # Tool calls mark a recent model, which is worth about twice its size.
        strength = size * (2 if "tools" in card.capabilities else 1)
        return card.name == PREFERRED, fits, general and size >= 1e9, strength if fits else -size

    # One damaged model must not hide the others.
    cards = await asyncio.gather(*(read_card(server, name) for name in sizes), return_exceptions=True)
    usable = [
        card
        for card in cards
        if isinstance(card, Card)
        and "completion" in card.capabilities
        and "embedding" not in card.capabilities
        and not (card.cloud or _NOT_FOR_CHAT.search(card.name.lower()))
    ]
    return max(usable, key=merit, default=None)


class OllamaModel:
    def __init__(self, server: Server, card: Card, settings: Settings, provider: str = "ollama") -> None:
        if "completion" not in card.capabilities:
            raise ModelUnavailable(f"{card.name} is not a chat model. Choose another from `ollama list`.")
        self._server = server
        self._card = card
        self._slots = parallel_calls(settings)
        token_bytes = card.token_bytes if server.on_this_machine and not card.cloud else 0
        self.info = ModelInfo(
            name=f"{provider}:{card.name}",
            window=capacity.choose_window(settings, card.trained_window, token_bytes),
            native_tools=capacity.uses_native_tools(settings, "tools" in card.capabilities, card.parameters),
            small=capacity.is_small(card.parameters),
            thinks="thinking" in card.capabilities and settings.ollama_reasoning,
            local=server.local and not card.cloud,
        )

    async def chat(self, request: Request) -> Reply:
        async with self._slots:
            draft = await self._server.generate("api/chat", self._body(request), request, _read)
        # An older server ignores `truncate`, and gives itself away by a prompt that fills the window exactly.
        if draft.prompt_tokens >= self.info.window and not self._card.cloud:
            raise ContextOverflow(f"The prompt does not fit the window of {self.info.name}.")
        return draft.finish(self.info.name)

    async def aclose(self) -> None:
        await self._server.aclose()

    def _body(self, request: Request) -> dict[str, Any]:
        messages = request.messages
        if request.shape and self._card.cloud:  # the cloud ignores `format`
            messages = shapes.described(messages, request.shape)
        think = request.think and self.info.thinks
        by_level = "gpt-oss" in self._card.name and "thinking" in self._card.capabilities  # it ignores true and false
        body: dict[str, Any] = {
            "model": self._card.name,
            "messages": [_message(message) for message in messages],
            "stream": True,
            "think": ("medium" if think else "low") if by_level else think,
            # A change of `shift` or `num_ctx` reloads the model, so every call sends the same.
            "truncate": False,
            "shift": False,
            "options": {
                "num_ctx": self.info.window,
                "num_predict": request.max_tokens,
                "temperature": request.temperature,
            },
        }
        if request.shape:
            body["format"] = shapes.for_server(request.shape)
        if request.tools:
            body["tools"] = [shapes.function_spec(tool) for tool in request.tools]
        return body


def _message(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": as_text(message.content)}
    if isinstance(message, Assistant) and message.calls:
        sent["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": call.arguments}} for call in message.calls
        ]
    elif isinstance(message, ToolResult):
        sent |= {"tool_name": message.call.name, "tool_call_id": message.call.id}
    return sent


def _read(draft: Draft, chunk: Chunk) -> None:
    message = chunk.get("message") or {}
    draft.content += message.get("content") or ""
    draft.thinking += message.get("thinking") or ""
    for call in message.get("tool_calls") or ():
        arguments = shapes.compact(call["function"].get("arguments") or {})
        draft.calls[len(draft.calls)] = CallDraft(call["function"]["name"], arguments, call.get("id") or "")
    if chunk.get("done"):
        draft.stop = chunk.get("done_reason") or "stop"
        draft.prompt_tokens = chunk.get("prompt_eval_count", 0)
        draft.completion_tokens = chunk.get("eval_count", 0)
