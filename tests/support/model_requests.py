"""Requests for the model clients' tests."""

import json

from dossier.core.messages import Request, User


def _action(name):
    properties = {
        "thought": {"type": "string", "maxLength": 40},
        "action": {"const": name},
        "ids": {"type": "array", "items": {"enum": ["p1", "p2"]}, "minItems": 1, "maxItems": 2},
    }
    return {"type": "object", "properties": properties, "required": list(properties)}


ACTIONS = {"anyOf": [_action("cite"), _action("open")]}


def asking(text="Hello", **options):
    return Request(**{"messages": (User(content=text),), "max_tokens": 100, **options})


def assert_is_action(content):
    action = json.loads(content)
    assert list(action) == ["thought", "action", "ids"]
    assert len(action["thought"]) <= 40
    assert action["action"] in ("cite", "open")
    assert 1 <= len(action["ids"]) <= 2
    assert set(action["ids"]) <= {"p1", "p2"}
