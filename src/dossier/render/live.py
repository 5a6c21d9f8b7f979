"""Shows a run's progress on standard error: a live tree on a terminal, and plain lines anywhere else."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, TextIO

from dossier.core import events as ev
from dossier.render.describe import describe, transcript
from dossier.render.safe import one_line
from dossier.render.terminal import write


class Display(Protocol):
    def show(self, event: ev.Event) -> None: ...

    def clear(self) -> None:
        """Leaves the screen to others until the next event."""

    def close(self) -> None: ...


class Lines:
    """One line an event, for logs and pipes."""

    def __init__(self, stream: TextIO, verbose: bool) -> None:
        self._stream, self._verbose = stream, verbose

    def show(self, event: ev.Event) -> None:
        line = describe(event)
        if not line or (isinstance(event, ev.ModelCalled) and event.reply and not self._verbose):
            return
        lines = [f"{one_line(event.agent)}: {line}" if event.agent else line]
        if self._verbose:
            lines += [f"  {label}: {text}".replace("\n", "\n    ") for label, text in transcript(event)]
        write(self._stream, "\n".join(lines) + "\n")

    def clear(self) -> None:
        self._stream.flush()

    close = clear


class Progress:
    """A `Listener` that any thread may call."""

    def __init__(self, display: Display, verbose: bool) -> None:
        self._display, self._verbose = display, verbose
        self._lock = threading.RLock()
        self._waiting: list[ev.Event] = []
        self._pauses = 0
        self._awaiting_model = self._begun = False
        self._reported: set[str] = set()

    def __call__(self, event: ev.Event) -> None:
        with self._lock:
            if self._repeats(event):
                return
            if self._awaiting_model and isinstance(event, ev.Notice):
                self._waiting.insert(0, event)  # the first line says which model runs
            else:
                self._waiting.append(event)
            if isinstance(event, ev.Started):
                self._awaiting_model = event.job.kind in ("research", "ask") and not self._begun
            elif isinstance(event, ev.Notice | ev.AgentStarted | ev.ModelCalled):
                self._awaiting_model, self._begun = False, True
            if not (self._pauses or self._awaiting_model):
                self._flush()

    def _repeats(self, event: ev.Event) -> bool:
        """An action adds nothing to the line that its search or fetch just gave."""
        if isinstance(event, ev.Searched | ev.Fetched):
            self._reported.add(event.agent)
        elif isinstance(event, ev.Acted) and event.agent in self._reported:
            self._reported.remove(event.agent)
            return not self._verbose
        return False

    def _flush(self) -> None:
        waiting, self._waiting = self._waiting, []
        for event in waiting:
            self._display.show(event)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Frees the terminal for a question to the user. What happens meanwhile is shown afterwards."""
        with self._lock:
            self._pauses += 1
            self._display.clear()
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                if not self._pauses:
                    self._flush()

    def close(self) -> None:
        with self._lock:
            self._flush()
            self._display.close()


@contextmanager
def progress(verbose: bool = False, stream: TextIO | None = None) -> Iterator[Progress]:
    stream = stream or sys.stderr
    display: Display = Lines(stream, verbose)
    if stream.isatty():
        from dossier.render.tree import AgentTree

        tree = AgentTree(stream, verbose)
        display = tree if tree.can_draw else display
    listener = Progress(display, verbose)
    try:
        yield listener
    finally:
        listener.close()
