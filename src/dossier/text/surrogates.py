"""JSON can spell half a character, which could be neither saved nor printed."""

import json
from typing import TypeVar, cast

T = TypeVar("T")


def well_formed(value: T) -> T:
    """A text, or any JSON value, with each lone surrogate replaced."""
    if isinstance(value, str):
        return cast(T, value.encode(errors="replace").decode())
    return cast(T, json.loads(well_formed(json.dumps(value, ensure_ascii=False))))
