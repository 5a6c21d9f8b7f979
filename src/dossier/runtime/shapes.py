"""Flat JSON schemas for replies, and bringing a model's near miss into shape."""

import re
from collections.abc import Iterable
from typing import Any

from dossier.core.messages import Schema
from dossier.text.surrogates import well_formed


def text(longest: int | None = None, about: str | None = None) -> Schema:
    limits = {"minLength": 1, "maxLength": longest} if longest else {}
    return {"type": "string"} | limits | ({"description": about} if about else {})


def choice(options: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(options)}


def whole_number(low: int, high: int) -> Schema:
    return {"type": "integer", "enum": list(range(low, high + 1))}


def many(item: Schema, fewest: int = 0, most: int | None = None, about: str | None = None) -> Schema:
    limits = ({"minItems": fewest} if fewest else {}) | ({"maxItems": most} if most is not None else {})
    return {"type": "array", "items": item} | limits | ({"description": about} if about else {})


def record(**fields: Schema) -> Schema:
    """Fields are written in this order."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def loads(reply: str) -> Any:
    """The JSON in a reply, or None. Never pass a reply that was cut: mending would close it and hide the loss."""
    import json_repair

    try:
        return well_formed(json_repair.loads(reply)) or None
    except (ValueError, RecursionError):
        return None


def conform(value: Any, shape: Schema, name: str = "the reply") -> Any:
    """Raises ValueError in words that a model can act on. Items of a list that do not fit are left out."""
    if isinstance(value, dict) and "value" in value and "value" not in shape.get("properties", ()):
        value = value["value"]  # small models wrap an argument in its own schema
    match shape["type"]:
        case "object":
            if not isinstance(value, dict):
                raise ValueError(f"{name} must be a JSON object")
            fields: dict[str, Schema] = shape["properties"]
            return {
                key: conform(value.get(key), field, f'"{key}"')
                for key, field in fields.items()
                if key in shape.get("required", ()) or value.get(key) is not None
            }
        case "array":
            return _conform_list(value, shape, name)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = " ".join(value)
    words = str(value).strip()
    if value is None or isinstance(value, dict | list) or re.match(r'{\s*"', words):  # a whole reply, inside a field
        raise ValueError(f"{name} is missing, or is not plain text")
    if "enum" not in shape:
        return words
    for option in shape["enum"]:
        if str(option).casefold() == words.strip("[]").casefold():
            return option
    raise ValueError(f"{name} must be one of: {', '.join(map(str, shape['enum']))}")


def _conform_list(value: Any, shape: Schema, name: str) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith('["'):
        value = loads(value)
    items = []
    for item in value if isinstance(value, list) else [] if value is None else [value]:
        try:
            items.append(conform(item, shape["items"], f"each of {name}"))
        except ValueError:
            continue
    if not items and shape.get("minItems"):
        raise ValueError(f"{name} needs at least one item")
    return items[: shape.get("maxItems")]
