"""What goes to a model and what comes back, whichever server it is."""

from typing import Any, Literal

from dossier.core.records import Record

Role = Literal["planner", "researcher", "evaluator", "fast", "strong"]
Schema = dict[str, Any]


class ToolSpec(Record):
    name: str
    description: str
    parameters: Schema


class ToolCall(Record):
    name: str
    arguments: dict[str, Any]
    id: str = ""


class System(Record):
    role: Literal["system"] = "system"
    content: str


class User(Record):
    role: Literal["user"] = "user"
    content: str


class Assistant(Record):
    role: Literal["assistant"] = "assistant"
    content: str = ""
    calls: tuple[ToolCall, ...] = ()


class ToolResult(Record):
    role: Literal["tool"] = "tool"
    content: str
    call: ToolCall


Message = System | User | Assistant | ToolResult


class Request(Record):
    """Either `tools` or `shape` (a JSON schema that the reply must follow), or neither."""

    messages: tuple[Message, ...]
    max_tokens: int
    tools: tuple[ToolSpec, ...] = ()
    shape: Schema | None = None
    think: bool = False  # honoured only where the model can
    temperature: float = 0.2


class Reply(Record):
    content: str = ""  # never holds think tags
    thinking: str = ""
    calls: tuple[ToolCall, ...] = ()
    cut: bool = False  # stopped by the output cap
    prompt_tokens: int = 0
    completion_tokens: int = 0
    model: str = ""


class ModelInfo(Record):
    name: str  # as --model spells it, such as "ollama:qwen3.8:latest"
    window: int
    native_tools: bool  # has tool calls and is good at them
    small: bool = False  # does best with little to read and few choices
    thinks: bool = False
    local: bool = True  # prompts stay on the user's own network
