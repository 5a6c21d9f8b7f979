"""Paths as people type them."""

import os
from pathlib import Path


def expand_home(path: str | os.PathLike[str]) -> Path:
    """A name such as `~draft.md` is left as it is, where Path.expanduser would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
