"""JSON can spell half a character, which could be neither saved nor printed."""

import json
from typing import Any


def well_formed(value: Any) -> Any:
    """A JSON value with each lone surrogate replaced."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
