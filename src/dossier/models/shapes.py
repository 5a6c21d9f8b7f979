"""JSON schemas in the forms that engines accept. Property order is always kept."""

import json
from collections.abc import Callable
from typing import Any

from dossier.core.messages import Message, Schema, System, ToolSpec

_WRAPPER = "reply"
_LONGEST_REPEAT = 1000  # llama.cpp refuses a grammar that spells out a much longer bounded string
_LIMITS = ("minimum", "maximum", "minItems", "maxItems", "maxLength", "default")


def _rewrite(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """Applies `change` to every subschema, after putting definitions in place of their references."""

    def visit(node: Schema, open_refs: tuple[str, ...]) -> Schema:
        if ref := node.get("$ref"):
            target = {} if ref in open_refs else schema["$defs"][ref.rpartition("/")[2]]
            return visit(target | {key: value for key, value in node.items() if key != "$ref"}, (*open_refs, ref))
        node = {key: value for key, value in node.items() if key != "$defs"}
        if "properties" in node:
            node["properties"] = {name: visit(part, open_refs) for name, part in node["properties"].items()}
        if isinstance(node.get("items"), dict):
            node["items"] = visit(node["items"], open_refs)
        if "anyOf" in node:
            node["anyOf"] = [visit(part, open_refs) for part in node["anyOf"]]
        return change(node)

    return visit(schema, ())


def _close(node: Schema) -> Schema:
    values = [node["const"]] if "const" in node else node.get("enum")
    if values and all(isinstance(value, str) for value in values):
        node.setdefault("type", "string")
    if "properties" in node:
        node.setdefault("additionalProperties", False)
    return node


def for_engine(shape: Schema) -> Schema:
    """For the embedded engine, which can forbid whitespace between values."""
    return _rewrite(shape, _close) | {"x-guidance": {"whitespace_flexible": False}}


def for_server(shape: Schema) -> Schema:
    def change(node: Schema) -> Schema:
        if node.get("maxLength", 0) > _LONGEST_REPEAT:
            del node["maxLength"]
        return _close(node)

    return _rewrite(shape, change)


def is_strict(shape: Schema) -> bool:
    """Whether every property is required, which OpenAI demands before it enforces a schema."""
    optional: list[str] = []

    def note(node: Schema) -> Schema:
        optional.extend(name for name in node.get("properties", ()) if name not in node.get("required", ()))
        return node

    _rewrite(shape, note)
    return not optional


def wrap(shape: Schema) -> Schema:
    """For servers that want a plain object at the top."""
    return {"type": "object", "properties": {_WRAPPER: shape}, "required": [_WRAPPER], "additionalProperties": False}


def unwrap(content: str) -> str:
    try:
        return compact(json.loads(content)[_WRAPPER])
    except (ValueError, KeyError, TypeError):
        return content


def described(messages: tuple[Message, ...], shape: Schema) -> tuple[Message, ...]:
    """Asks for the shape in words, for servers that cannot enforce it."""
    wish = f"Reply with one line of JSON that follows this schema, and nothing else:\n{compact(shape)}"
    if isinstance(messages[0], System):
        return (System(content=f"{messages[0].content}\n\n{wish}"), *messages[1:])
    return (System(content=wish), *messages)


def function_spec(tool: ToolSpec) -> dict[str, Any]:
    """A tool as all three engines take it. Ollama drops a property's limits, so its description repeats them."""

    def change(node: Schema) -> Schema:
        if limits := ", ".join(f"{key} {node[key]}" for key in _LIMITS if key in node):
            node["description"] = f"{node.get('description', '')} ({limits})".strip()
        return node

    function = {"name": tool.name, "description": tool.description, "parameters": _rewrite(tool.parameters, change)}
    return {"type": "function", "function": function}


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
