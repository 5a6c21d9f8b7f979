"""The folders whose files an agent may have read."""

import os
from collections.abc import Iterable
from pathlib import Path

from dossier.core.errors import UsageError
from dossier.core.paths import expand_home


class Folders:
    def __init__(self, named: Iterable[Path]) -> None:
        self.roots = [Path(os.path.realpath(expand_home(path))) for path in named]
        for root in self.roots:
            if not os.path.isdir(root):  # noqa: PTH112 (never raises)
                raise UsageError(f"{root} is not a folder.")

    def resolve(self, name: str) -> Path:
        """With its links followed. The answer is the same whether a path outside exists or not."""
        if not self.roots:
            raise UsageError("This server may read no files. To allow some, start it as: dossier mcp --folder DIR")
        for base in self.roots if name.strip() and name.isprintable() else ():
            path = Path(os.path.realpath(base / expand_home(name)))
            if os.path.exists(path) and any(_is_open_in(path, root) for root in self.roots):  # noqa: PTH110
                return path
        allowed = ", ".join(map(str, self.roots))
        raise UsageError(f"{name!r} is not a visible file or folder under those that may be read: {allowed}")


def _is_open_in(path: Path, root: Path) -> bool:
    """Hidden files, such as .env, stay closed even when they are asked for by name."""
    return path.is_relative_to(root) and not any(part.startswith(".") for part in path.relative_to(root).parts)
