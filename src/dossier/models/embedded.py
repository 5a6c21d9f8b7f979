"""A model run by mistral.rs on this machine, with no server to install."""

import asyncio
import json
from typing import Any

from dossier.core.errors import BadReply, ContextOverflow, ModelUnavailable
from dossier.core.messages import Assistant, Message, ModelInfo, Reply, Request, ToolResult
from dossier.core.settings import Settings
from dossier.models import capacity, shapes, weights
from dossier.models.markup import as_text
from dossier.models.replies import CallDraft, Draft
from dossier.models.worker import JobFailed, Worker

_TYPICAL_CONVERSATION = 2048  # tokens


class EmbeddedModel:
    """Loads weights that `weights.obtain` has cached, at the first call."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._folder = weights.folder_of(name, settings)
        try:
            config = json.loads((self._folder / "config.json").read_bytes())
            templates = [*self._folder.glob("tokenizer_config.json"), *self._folder.glob("chat_template.*")]
            thinks = any(b"enable_thinking" in path.read_bytes() for path in templates)
        except (OSError, ValueError) as error:
            raise self._damaged(error) from None
        token_bytes = _token_bytes(config)
        self.info = ModelInfo(
            name=f"embedded:{name}",
            window=capacity.choose_window(settings, config.get("max_position_embeddings"), token_bytes),
            # The engine enforces a schema exactly, which serves models of this size better than their tool calls.
            native_tools=settings.tool_calls == "native",
            small=capacity.is_small(capacity.parameter_count(name)),
            thinks=thinks and settings.ollama_reasoning,
        )
        # Agents take turns, so the prefix cache holds as many conversations as a quarter of the memory allows.
        room = capacity.total_memory() // 4 // max(token_bytes * _TYPICAL_CONVERSATION, 1)
        self._conversations = min(max(room, 4), 16)
        self._turn = asyncio.Lock()  # one call already uses every core
        self._worker: Worker | None = None

    async def chat(self, request: Request) -> Reply:
        async with self._turn:
            try:
                return await self._generate(await self._running(), request)
            except JobFailed as error:
                if "truncate_sequence" in str(error):
                    raise ContextOverflow(f"The prompt does not fit the window of {self.info.name}.") from None
                raise BadReply(f"{self.info.name} failed: {error}") from None
            except (asyncio.CancelledError, ModelUnavailable):
                await self.aclose()  # the only way to stop the engine; the next call starts it again
                raise

    async def aclose(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.stop()

    async def _running(self) -> Worker:
        if self._worker and self._worker.alive:
            return self._worker
        await self.aclose()
        self._worker = worker = await Worker.start("serve", self._folder, self._conversations)
        try:
            await worker.wait(capacity.LOAD_SECONDS)
        except JobFailed as error:
            raise self._damaged(error) from None
        return worker

    async def _generate(self, worker: Worker, request: Request) -> Reply:
        options: dict[str, Any] = {
            "messages": [_message(message) for message in request.messages],
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            # A grammar binds from the first token, which leaves no room to think.
            "enable_thinking": request.think and self.info.thinks and not request.shape,
        }
        if request.shape:
            options |= {"grammar_type": "json_schema", "grammar": json.dumps(shapes.for_engine(request.shape))}
        if request.tools:
            options["tool_schemas"] = [json.dumps(shapes.function_spec(tool)) for tool in request.tools]
        worker.send(options)
        draft = Draft()
        async for chunk in worker.messages(capacity.LOAD_SECONDS + capacity.silent_seconds(request)):
            if not chunk.get("done"):
                draft.content += chunk["content"]
                draft.thinking += chunk["thinking"]
                for name, arguments in chunk["calls"]:
                    draft.calls[len(draft.calls)] = CallDraft(name, arguments)
                draft.stop = chunk["stop"]
                draft.prompt_tokens, draft.completion_tokens = chunk["tokens"]
        return draft.finish(self.info.name)

    def _damaged(self, error: Exception) -> ModelUnavailable:
        return ModelUnavailable(f"The cached model cannot be loaded ({error}). Delete {self._folder} and try again.")


def _token_bytes(config: dict[str, Any]) -> int:
    heads = config.get("num_attention_heads", 1)
    head_size = config.get("head_dim") or config.get("hidden_size", 0) // heads
    layers = config.get("num_hidden_layers", 0)
    return capacity.attention_bytes(layers, config.get("num_key_value_heads") or heads, head_size)


def _message(message: Message) -> dict[str, str]:
    """Earlier calls and their results go as the text that the default models' templates would make of them."""
    content = as_text(message.content)
    if isinstance(message, ToolResult):
        return {"role": "user", "content": f"<tool_response>\n{content}\n</tool_response>"}
    if isinstance(message, Assistant):
        for call in message.calls:
            written = as_text(shapes.compact({"name": call.name, "arguments": call.arguments}))
            content += f"\n<tool_call>\n{written}\n</tool_call>"
    return {"role": message.role, "content": content}
