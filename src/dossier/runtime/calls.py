"""Finding the tool calls in a reply, however the model wrote them."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from dossier.core.messages import Reply, ToolCall
from dossier.runtime.shapes import loads
from dossier.runtime.tools import Tool
from dossier.text.surrogates import well_formed

_NAME_KEYS = ("action", "name", "tool", "function")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "action_input", "input")
_LABELLED = re.compile(r"^\W*Action\W*:\W*(\w+)\W*?\n\W*Action Input\W*?:\**\s*(.+)", re.MULTILINE | re.DOTALL)
_TAGGED = re.compile(r"<function=(\w+)>(.*?)</function>", re.DOTALL)
_TAGGED_ARGUMENT = re.compile(r"<parameter=(\w+)>(.*?)</parameter>", re.DOTALL)
_WRITTEN_OUT = re.compile(r"^(?:Action:)?[ \t`\[]*(\w+\(.*\))[ \t`\]]*$", re.MULTILINE)


def read_reply(reply: Reply, tools: Mapping[str, Tool]) -> tuple[str, list[ToolCall]]:
    """The thought and the calls. Prose alone holds no call, even if it holds an answer."""
    if reply.calls:
        return reply.thinking or reply.content, list(reply.calls)
    content = reply.content
    if calls := _tagged(content) or _labelled(content, tools) or _written_out(content, tools):
        return reply.thinking, calls
    data = loads(content) if "{" in content else None
    thought = data.get("thought") if isinstance(data, dict) else None
    calls = _from_json(data)
    return reply.thinking or (thought if isinstance(thought, str) else "" if calls else content), calls


def _from_json(data: Any) -> list[ToolCall]:
    if isinstance(data, list):
        return [call for item in data for call in _from_json(item)]
    if not isinstance(data, dict):
        return []
    for key in ("tool_calls", *_NAME_KEYS):
        if isinstance(data.get(key), dict | list):
            return _from_json(data[key])
    name_key = next((key for key in _NAME_KEYS if isinstance(data.get(key), str)), None)
    if name_key is None:
        return []
    arguments = next((data[key] for key in _ARGUMENT_KEYS if key in data), None)
    if isinstance(arguments, str):
        arguments = loads(arguments)
    if not isinstance(arguments, dict):
        arguments = {key: value for key, value in data.items() if key not in (name_key, "thought")}
    return [ToolCall(name=data[name_key], arguments=arguments)]


def _tagged(content: str) -> list[ToolCall]:
    return [
        ToolCall(name=name, arguments={key: value.strip() for key, value in _TAGGED_ARGUMENT.findall(body)})
        for name, body in _TAGGED.findall(content)
    ]


def _labelled(content: str, tools: Mapping[str, Tool]) -> list[ToolCall]:
    found = _LABELLED.search(content)
    if not found or found[1] not in tools:
        return []
    arguments = loads(found[2]) if "{" in found[2] else None
    if not isinstance(arguments, dict):
        arguments = {next(iter(tools[found[1]].parameters["properties"])): found[2].strip().strip('"')}
    return [ToolCall(name=found[1], arguments=arguments)]


def _written_out(content: str, tools: Mapping[str, Tool]) -> list[ToolCall]:
    """Such as `web_search(query="...")` on a line of its own. Only literals are read."""
    calls = []
    for line in _WRITTEN_OUT.findall(content):
        try:
            node = ast.parse(line, mode="eval").body
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in tools:
                names = tools[node.func.id].parameters["properties"]
                nodes = dict(zip(names, node.args, strict=False)) | {k.arg: k.value for k in node.keywords if k.arg}
                arguments = {name: ast.literal_eval(value) for name, value in nodes.items()}
                calls.append(ToolCall(name=node.func.id, arguments=well_formed(arguments)))
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            continue
    return calls
