"""Prints a result to standard output: styled on a terminal, and as plain Markdown anywhere else."""

import sys
from typing import TextIO

from dossier.core.results import Result
from dossier.render.markdown import brief_markdown
from dossier.render.safe import plain

__all__ = ["plain", "print_result", "write"]


def write(stream: TextIO, text: str) -> None:
    """A letter that the stream's encoding lacks must not cost the user the rest."""
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
    stream.flush()


def print_result(result: Result, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    if stream.isatty():
        from dossier.render.styled import styled_result

        write(stream, styled_result(result, stream))
    else:
        write(stream, brief_markdown(result))
