"""Printing. The answer goes to standard output, and all else to standard error."""

from __future__ import annotations

import io
import json
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dossier.core.results import Result


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def complain(message: str) -> None:
    from dossier.render.terminal import plain

    print(f"dossier: {plain(message)}", file=sys.stderr)


def print_json(document: object) -> None:
    # Escaping keeps control characters from pages out of a terminal.
    print(json.dumps(document, indent=2))


def show(result: Result, *, as_json: bool) -> None:
    from dossier.render.document import json_document
    from dossier.render.terminal import print_result

    if as_json:
        print_json(json_document(result))
    else:
        print_result(result)
