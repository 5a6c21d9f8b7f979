"""Any words make a goal, so a mistyped command or a stray file name would be sent to a search engine."""

import os
import re
from collections.abc import Sequence
from difflib import get_close_matches

import typer

from dossier.cli.app import COMMANDS
from dossier.core.errors import UsageError

_MEANT = {name: name for name in COMMANDS} | {
    "replay": "--replay",
    "version": "--version",
    "workflows": "--list-workflows",
    "list-workflows": "--list-workflows",
    "list": "runs",
}
_WHOLE_ALONE = ("doctor", "runs", "serve", "worker", "eval", "version", "workflows", "list-workflows")
_OPERAND = re.compile(r"https?://\S+|\d{8}-\d{6}\S*|\S+\.(?:md|txt|html|pdf|docx|csv|jsonl?|zip)", re.IGNORECASE)


def refuse_slips(app: typer.Typer, arguments: Sequence[str]) -> None:
    """`app` is the plain command. After `--`, words are a goal whatever they look like."""
    if "--" in arguments:
        return
    command = typer.main.get_command(app)
    flags = command.make_context("dossier", list(arguments), resilient_parsing=True, ignore_unknown_options=True).params
    words: Sequence[str] = flags.get("goal") or ()
    if not words:
        return
    if meant := _command_meant(words, topic=flags.get("workflow") not in (None, "research")):
        problem = "A command comes before its flags" if words[0] in COMMANDS else f"There is no command {words[0]!r}"
        raise UsageError(f"{problem}. Did you mean dossier {meant}? To research these words, put -- before them.")
    # An unknown flag is among the words, and is the better thing to hear of.
    if not any(word.startswith("-") for word in words) and (file := next(filter(_is_path, words), None)):
        raise UsageError(
            f"{file} is on this machine, and a goal's words go to a search engine. To read it, give each file or "
            "folder a --from of its own. To research these words, put -- before them."
        )


def _command_meant(words: Sequence[str], *, topic: bool) -> str | None:
    """Many plain words are one letter from a command, so what follows must also look like a command's."""
    first, rest = words[0], words[1:]
    if rest:
        fits = rest[0].startswith("-") or _OPERAND.fullmatch(rest[0]) or _is_path(rest[0])
        candidates = list(_MEANT) if fits else []
    else:
        candidates = [] if topic else [name for name in _MEANT if name in _WHOLE_ALONE or _swapped(name, first)]
    swapped = [name for name in candidates if _swapped(name, first)]
    close = swapped or get_close_matches(first.lower(), candidates, n=1, cutoff=0.8)
    return _MEANT[close[0]] if close else None


def _swapped(name: str, word: str) -> bool:
    return sorted(name) == sorted(word) and name[0] == word[0]


def _is_path(word: str) -> bool:
    """A plain word may happen to be a folder's name."""
    return bool(re.search(r"\w[./\\]|[./\\]\w", word)) and os.path.exists(word)  # noqa: PTH110 (a long name)
