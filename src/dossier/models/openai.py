"""Any OpenAI-compatible chat server. What one does not accept is learnt from its refusals."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from dossier.core.errors import BadReply, ModelUnavailable
from dossier.core.messages import Assistant, Message, ModelInfo, Reply, Request, ToolResult
from dossier.core.settings import Settings
from dossier.models import capacity, shapes
from dossier.models.markup import as_text
from dossier.models.replies import CallDraft, Draft
from dossier.models.server import Chunk, Rejected, Server, parallel_calls

# The fields that a request can do without. `max_tokens` then goes by its newer name.
_OPTIONAL = (
    *("max_tokens", "temperature", "stream_options", "parallel_tool_calls"),
    *("chat_template_kwargs", "reasoning_effort"),
)
# Ways to ask for a shape, best first: as it is, inside an object, as any JSON object, and in words alone.
_SCHEMA, _WRAPPED, _OBJECT, _WORDS = range(4)
_THINKERS = ("gpt-oss", "qwen3", "deepseek-r", "qwq", "magistral", "think", "reason")


@dataclass(frozen=True)
class Served:
    """What a server lets on about a model."""

    window: int | None = None
    parameters: float | None = None
    has_tools: bool = True
    template: str | None = None


@dataclass(frozen=True)
class _Dialect:
    refused: frozenset[str] = frozenset()
    shaping: int = _SCHEMA


async def inspect(server: Server, name: str) -> Served:
    """Asks in the ways of llama.cpp, vLLM and LM Studio. A server that answers none of them may still chat."""
    listed = (await _ask_with_key(server, "models")).get("data") or []
    entries = [entry for entry in listed if isinstance(entry, dict)]
    entry = next((entry for entry in entries if entry.get("id") == name), entries[0] if len(entries) == 1 else {})
    parameters = (entry.get("meta") or {}).get("n_params") or capacity.parameter_count(entry.get("id") or name)
    if "max_model_len" in entry:  # vLLM takes tools only when started for them, and does not say whether it was
        return Served(entry["max_model_len"], parameters, has_tools=False)
    # llama.cpp lists its models to anyone, so a wrong key first shows here.
    props = await (_ask_with_key if entry.get("owned_by") == "llamacpp" else peek)(server, "../props")
    if settings := props.get("default_generation_settings"):
        template = props.get("chat_template") or ""
        return Served(settings.get("n_ctx"), parameters, "tool" in template, template)
    for model in (await peek(server, "../api/v1/models")).get("models") or ():
        if model.get("key") == name:
            windows = [loaded["config"]["context_length"] for loaded in model.get("loaded_instances") or ()]
            # LM Studio loads a model on demand with a small window.
            return Served(min(windows, default=capacity.SMALLEST_WINDOW), parameters)
    return Served(entry.get("context_length") or entry.get("context_window"), parameters)


async def _ask_with_key(server: Server, path: str) -> Chunk:
    """Waits for a server that is still loading its model, since it reports its window only afterwards."""
    for _ in range(int(capacity.LOAD_SECONDS)):
        try:
            return await server.ask(path)
        except Rejected as error:
            if error.status == 401:
                raise ModelUnavailable(f"{error} Check REMOTE_API_KEY.") from None
            if error.status != 503 or "loading" not in error.reason.lower():
                break
        await asyncio.sleep(1)
    return {}


async def peek(server: Server, path: str) -> Chunk:
    try:
        return await server.ask(path)
    except ModelUnavailable:
        return {}


class OpenAIModel:
    def __init__(self, server: Server, name: str, served: Served, settings: Settings) -> None:
        self._server = server
        self._name = name
        self._slots = parallel_calls(settings)
        self._dialect = _Dialect()
        if served.template is None:
            self._can_think = any(word in name.lower() for word in _THINKERS)
        else:
            self._can_think = "think" in served.template or "reasoning" in served.template
        self.info = ModelInfo(
            name=f"remote:{name}",
            window=capacity.choose_window(settings, served.window),
            native_tools=capacity.uses_native_tools(settings, served.has_tools, served.parameters),
            small=capacity.is_small(served.parameters),
            thinks=self._can_think and settings.ollama_reasoning,
            local=server.local,
        )

    async def chat(self, request: Request) -> Reply:
        async with self._slots:
            dialect = self._dialect
            while True:
                body = self._body(request, dialect)
                try:
                    draft = await self._server.generate("chat/completions", body, request, _read)
                    break
                except Rejected as error:
                    dialect = self._adapt(dialect, body, request, error)
        # Only what worked is remembered, so that an unrelated error does not weaken later calls.
        self._dialect = _Dialect(self._dialect.refused | dialect.refused, max(self._dialect.shaping, dialect.shaping))
        reply = draft.finish(self.info.name)
        if request.shape and dialect.shaping == _WRAPPED:
            return reply.model_copy(update={"content": shapes.unwrap(reply.content)})
        return reply

    async def aclose(self) -> None:
        await self._server.aclose()

    def _adapt(self, dialect: _Dialect, body: dict[str, Any], request: Request, error: Rejected) -> _Dialect:
        """The next dialect to try, or the error as the user should see it."""
        if error.status in (400, 422):
            if named := {field for field in _OPTIONAL if field in body and field in error.reason}:
                return replace(dialect, refused=dialect.refused | named)
            if request.shape and dialect.shaping < _WORDS:
                return replace(dialect, shaping=dialect.shaping + 1)
            if request.tools and "tool" in error.reason.lower():
                self.info = self.info.model_copy(update={"native_tools": False})
                raise BadReply(f"{error} Set DOSSIER_TOOL_CALLS=schema for this server.") from None
        if error.status in (401, 403):
            raise ModelUnavailable(f"{error} Check REMOTE_API_KEY.") from None
        if error.status == 404:
            raise ModelUnavailable(f"{error} Check REMOTE_BASE_URL and the model's name, {self._name}.") from None
        raise error

    def _body(self, request: Request, dialect: _Dialect) -> dict[str, Any]:
        messages = request.messages
        body: dict[str, Any] = {
            "model": self._name,
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": request.temperature,
            "max_completion_tokens" if "max_tokens" in dialect.refused else "max_tokens": request.max_tokens,
        }
        if self._can_think and not (request.think and self.info.thinks):
            if "gpt-oss" in self._name:  # it always thinks
                body["reasoning_effort"] = "low"
            else:
                body["chat_template_kwargs"] = {"enable_thinking": False}
        if request.tools:
            body |= {"tools": [shapes.function_spec(tool) for tool in request.tools], "parallel_tool_calls": True}
        if request.shape and dialect.shaping < _OBJECT:
            schema = shapes.for_server(request.shape)
            schema = shapes.wrap(schema) if dialect.shaping == _WRAPPED else schema
            wanted = {"name": "reply", "strict": shapes.is_strict(schema), "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": wanted}
        elif request.shape:
            messages = shapes.described(messages, request.shape)
            if dialect.shaping == _OBJECT:
                body["response_format"] = {"type": "json_object"}
        body["messages"] = [_message(message) for message in messages]
        return {field: value for field, value in body.items() if field not in dialect.refused}


def _message(message: Message) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": as_text(message.content)}
    if isinstance(message, Assistant) and message.calls:
        sent["tool_calls"] = [
            {
                "id": call.id or call.name,
                "type": "function",
                "function": {"name": call.name, "arguments": shapes.compact(call.arguments)},
            }
            for call in message.calls
        ]
    elif isinstance(message, ToolResult):
        sent["tool_call_id"] = message.call.id or message.call.name
    return sent


def _read(draft: Draft, chunk: Chunk) -> None:
    if usage := chunk.get("usage"):
        draft.prompt_tokens = usage.get("prompt_tokens") or 0
        draft.completion_tokens = usage.get("completion_tokens") or 0
    for choice in chunk.get("choices") or ():
        delta = choice.get("delta") or choice.get("message") or {}  # some servers ignore `stream`
        draft.content += delta.get("content") or ""
        draft.thinking += delta.get("reasoning_content") or delta.get("reasoning") or ""
        for fragment in delta.get("tool_calls") or ():
            function = fragment.get("function") or {}
            # Without an index, a name begins the next call.
            index = fragment.get("index", len(draft.calls) - (not function.get("name")))
            call = draft.calls.setdefault(index, CallDraft())
            call.id = call.id or fragment.get("id") or ""
            call.name = call.name or function.get("name") or ""
            arguments = function.get("arguments") or ""
            call.arguments += arguments if isinstance(arguments, str) else shapes.compact(arguments)
        draft.stop = choice.get("finish_reason") or draft.stop
