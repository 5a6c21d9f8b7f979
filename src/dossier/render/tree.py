"""The live tree of agents, redrawn in place on a terminal."""

import time
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.text import Text

from dossier.core import events as ev
from dossier.render.describe import describe, tone, transcript
from dossier.render.safe import one_line
from dossier.render.trace import clock, owner

_STYLES = {"good": "green", "bad": "red", "doubt": "yellow", "neutral": "dim"}
_MARKS = {"good": "✓", "bad": "✗", "doubt": "!", "neutral": "·"}
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


@dataclass
class _Agent:
    task: str = ""
    running: bool = False
    ended: ev.AgentEnded | None = None
    recent: deque[Text] = field(default_factory=lambda: deque(maxlen=3))


class AgentTree:
    def __init__(self, stream: TextIO, verbose: bool) -> None:
        self._console = Console(file=stream, highlight=False)
        self._verbose = verbose
        self._agents: dict[str, _Agent] = {}
        self._counts: Counter[str] = Counter()
        self._began = time.monotonic()
        self._live: Live | None = None

    @property
    def can_draw(self) -> bool:
        return self._console.is_interactive and self._console.encoding.startswith("utf")

    def show(self, event: ev.Event) -> None:
        line = describe(event)
        if isinstance(event, ev.Notice | ev.Resumed):
            self._console.print(Text(line, _STYLES[tone(event)]))
        elif line:
            self._record(event, line)
            if self._verbose:
                self._print_panels(event, line)
            # Not before the first step, since a model's download draws a progress bar of its own.
            if self._live is None:
                self._live = Live(
                    console=self._console, get_renderable=self._draw, transient=True, redirect_stdout=False
                )
                self._live.start(refresh=True)

    def clear(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def close(self) -> None:
        self.clear()
        if self._agents:
            self._console.print(self._draw(final=True))

    def _record(self, event: ev.Event, line: str) -> None:
        own = isinstance(event, ev.AgentStarted | ev.AgentEnded)
        agent = self._agents.setdefault(event.agent if own else owner(event.agent, self._agents), _Agent())
        match event:
            case ev.AgentStarted():
                agent.task, agent.running, agent.ended = one_line(event.task), True, None
                return
            case ev.AgentEnded():
                agent.running, agent.ended = False, event
                return
            case ev.ModelCalled(reply=reply) if reply:
                self._counts["tokens"] += reply.prompt_tokens + reply.completion_tokens
                return
            case ev.Searched():
                self._counts["searches"] += 1
            case ev.Fetched(source=source) if source:
                self._counts["sources read"] += 1
            case ev.Checked():
                self._counts["checks"] += 1
        agent.recent.append(Text(f"{_MARKS[tone(event)]} {line}", _STYLES[tone(event)]))

    def _print_panels(self, event: ev.Event, line: str) -> None:
        name = one_line(event.agent)
        self._console.print(Text.assemble((f"{name} " if name else "", "bold"), (line, _STYLES[tone(event)])))
        for label, text in transcript(event):
            self._console.print(Panel(Text(text), title=Text(label), title_align="left", border_style="dim"))

    def _draw(self, final: bool = False) -> Group:
        """Runs on the refresh thread too, so it works on copies."""
        agents = dict(self._agents)
        order = {path: position for position, path in enumerate(agents)}
        spinner = "·" if final else _SPINNER[int(time.monotonic() * 4) % len(_SPINNER)]

        def lineage(path: str) -> list[int]:
            parts = path.split("/")
            return [order[above] for end in range(len(parts)) if (above := "/".join(parts[: end + 1])) in order]

        rows: list[tuple[bool, Text]] = []
        for path in sorted(agents, key=lambda path: (not path, lineage(path))):
            agent, indent = agents[path], "  " * (len(lineage(path)) - 1)
            if path:
                rows.append((agent.ended is None, Text(indent) + _headline(path, agent, spinner)))
            if agent.ended is None and not final:
                rows += [(True, Text(indent + "  ") + line) for line in agent.recent.copy()]
        room = len(rows) if final else max(self._console.height - 2, 1)
        if len(rows) > room:  # finished agents give way first
            kept = sorted(range(len(rows)), key=lambda position: rows[position][0])[-room:]
            rows = [rows[position] for position in sorted(kept)]
        totals = [clock(time.monotonic() - self._began), *(f"{name}: {n:,}" for name, n in dict(self._counts).items())]
        for _, line in rows:
            line.no_wrap, line.overflow = True, "ellipsis"
        return Group(*(line for _, line in rows), Text(" · ".join(totals), "dim"))


def _headline(path: str, agent: _Agent, spinner: str) -> Text:
    name = (one_line(path.rpartition("/")[2]), "bold")
    if agent.ended is None:
        return Text.assemble((spinner if agent.running else "·", "cyan"), " ", name, " ", agent.task)
    mood = tone(agent.ended)
    outcome = "" if agent.ended.outcome == "done" else f"{one_line(agent.ended.outcome)} "
    return Text.assemble((_MARKS[mood], _STYLES[mood]), " ", name, " ", (outcome, _STYLES[mood]), (agent.task, "dim"))
