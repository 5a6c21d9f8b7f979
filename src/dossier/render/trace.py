"""The journal as a readable trace, and as a timeline of the agents."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from dossier.core import events as ev
from dossier.core.results import Result
from dossier.render.describe import Tone, describe, tone, transcript
from dossier.render.safe import one_line
from dossier.render.wording import labels, reason
from dossier.text.phrases import say


@dataclass(frozen=True)
class Stretch:
    """One agent's working time, in seconds from the start of the run."""

    agent: str
    task: str
    start: float
    end: float
    outcome: str
    tone: Tone
    moments: tuple[float, ...]  # its searches and page reads


def trace_warning(lang: str) -> str:
    return say(lang, "Working notes, not checked. They include model text that was rejected: do not cite them.")


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def elapsed(events: Sequence[ev.Event]) -> list[float]:
    """Each event's time since the start, less the time that an interrupted run lay waiting."""
    times: list[float] = []
    start = events[0].at if events else 0.0
    for event in events:
        if isinstance(event, ev.Resumed) and times:
            start = event.at - times[-1]
        times.append(max(event.at - start, 0.0))
    return times


def trace_text(events: Sequence[ev.Event], lang: str) -> str:
    """Every event in order. What a model or page said is indented, so it cannot pass for an event."""
    lines = []
    for event, seconds in zip(events, elapsed(events), strict=True):
        if line := describe(event, lang):
            agent = f"{one_line(event.agent)}: " if event.agent else ""
            lines.append(f"{clock(seconds):>5} {agent}{line}")
            lines += [
                f"        {label}: {text}".replace("\n", "\n" + " " * 10) for label, text in transcript(event, lang)
            ]
    return "\n".join(lines)


def rejected_text(result: Result) -> str:
    """Findings that failed the check on the way, and so never reached the answer's writer."""
    lang = result.job.lang
    lines = (f"{labels(lang)[claim.verdict]}: {claim.text} ({reason(claim, lang)})" for claim in result.rejected)
    return "\n".join(map(one_line, lines))


def owner(path: str, started: Container[str]) -> str:
    """A scope with no task of its own counts as part of the nearest agent above it, or else of the run."""
    while path and path not in started:
        path = path.rpartition("/")[0]
    return path


def timeline(events: Sequence[ev.Event]) -> list[Stretch]:
    """The agents in the order in which they began."""
    started = {event.agent for event in events if isinstance(event, ev.AgentStarted)}
    by_agent: dict[str, list[tuple[ev.Event, float]]] = {}
    for event, seconds in zip(events, elapsed(events), strict=True):
        if agent := owner(event.agent, started):
            by_agent.setdefault(agent, []).append((event, seconds))
    return [_stretch(agent, own) for agent, own in by_agent.items()]


def _stretch(agent: str, own: list[tuple[ev.Event, float]]) -> Stretch:
    ended = next((e for e, _ in reversed(own) if isinstance(e, ev.AgentEnded) and e.agent == agent), None)
    return Stretch(
        agent=agent,
        task=next((event.task for event, _ in own if isinstance(event, ev.AgentStarted)), ""),
        start=own[0][1],
        end=max(seconds for _, seconds in own),
        outcome=ended.outcome if ended else "",
        tone=tone(ended) if ended else "neutral",
        moments=tuple(seconds for event, seconds in own if isinstance(event, ev.Searched | ev.Fetched)),
    )
