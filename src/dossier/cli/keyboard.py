"""Questions to the person at the terminal."""

import asyncio
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager

from dossier.render.terminal import plain


class Keyboard:
    def __init__(self, paused: Callable[[], AbstractContextManager[object]]) -> None:
        self._paused = paused
        self._turn = asyncio.Lock()

    async def approve(self, query: str) -> bool:
        async with self._turn:
            with self._paused():
                answer = await _ask(f"This draws on your files:\n  {plain(query)}\nResearch it on the web? [y/N] ")
        return answer.lower() in ("y", "yes")

    async def edit_plan(self, queries: Sequence[str]) -> Sequence[str]:
        async with self._turn:
            with self._paused():
                print("The plan. Enter keeps a line, - drops it, and other text replaces it.", file=sys.stderr)
                edited = [await _ask(f"{n}. {plain(query)}\n> ") or query for n, query in enumerate(queries, 1)]
                while extra := await _ask("Add a line, or press Enter to start.\n> "):
                    edited.append(extra)
        return [line for line in edited if line != "-"]


async def _ask(prompt: str) -> str:
    """On a daemon thread, so that other agents go on and Ctrl-C need not wait for a line."""
    print(prompt, end="", file=sys.stderr, flush=True)
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()
    # The raw stream has no lock that a waiting thread could hold at exit.
    read = sys.stdin.buffer.raw.readline  # type: ignore[union-attr]
    threading.Thread(target=lambda: line.set_result(read().decode(errors="replace")), daemon=True).start()
    return (await asyncio.wrap_future(line)).strip()
