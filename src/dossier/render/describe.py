"""Journal events in words: one line each, and the longer texts behind them."""

import json
from typing import Any, Literal

from dossier.core import events as ev
from dossier.core.records import Unread
from dossier.render.safe import one_line, plain
from dossier.render.wording import duration, outcome
from dossier.text.phrases import say

Tone = Literal["good", "bad", "doubt", "neutral"]
_GRADES: dict[str, Tone] = {"done": "good", "PASS": "good", "WEAK": "doubt", "salvaged": "doubt", "FAIL": "bad"}


def describe(event: ev.Event, lang: str = "en") -> str:
    """What happened, as one line of plain text without the agent's name. Empty for bookkeeping."""
    return one_line(_sentence(event, lang))


def _sentence(event: ev.Event, lang: str) -> str:
    match event:
        case ev.Notice():
            return event.text
        case ev.Resumed():
            return say(lang, "Resumed")
        case ev.AgentStarted():
            return say(lang, "started: {task}", task=one_line(event.task, 160))
        case ev.AgentEnded():
            return f"{event.outcome}: {one_line(event.summary, 160)}" if event.summary else event.outcome
        case ev.ModelCalled():
            return _model_call(event, lang)
        case ev.Acted():
            return f"{one_line(event.tool, 40)} {one_line(_values(event.arguments) or event.observation, 120)}"
        case ev.Searched():
            found = _failure(event.unread) if event.unread else say(lang, "hits: {count}", count=len(event.hits))
            return say(lang, "searched “{query}” ({found})", query=one_line(event.query, 120), found=found)
        case ev.Fetched(unread=Unread() as unread):
            return say(lang, "could not read {address} ({cause})", address=event.address, cause=_failure(unread))
        case ev.Fetched():
            return say(lang, "read {address}", address=event.source.source if event.source else event.address)
        case ev.Checked(claim=claim):
            line = f"{outcome(claim, lang)}: {one_line(claim.text, 120)}"
            return f"{line} ({one_line(claim.reason, 160)})" if claim.failed and claim.reason else line
    return ""


def _failure(unread: Unread) -> str:
    return f"{unread.failure}: {one_line(unread.reason, 200)}"


def _values(value: Any) -> str:
    if isinstance(value, dict | list):
        return "; ".join(map(_values, value.values() if isinstance(value, dict) else value))
    return str(value)


def _model_call(event: ev.ModelCalled, lang: str) -> str:
    if event.reply is None:
        return say(lang, "model call failed: {error}", error=one_line(event.error or "", 200))
    line = say(
        lang,
        "model call: {prompt} tokens in, {completion} out, {time}",
        prompt=event.reply.prompt_tokens,
        completion=event.reply.completion_tokens,
        time=duration(event.seconds, lang),
    )
    return f"{line} ({event.purpose})" if event.purpose else line


def tone(event: ev.Event) -> Tone:
    """Whether an event is good or bad news, for a view that has colours."""
    match event:
        case ev.Checked(claim=claim):
            return "good" if claim.passed else "bad" if claim.failed else "doubt"
        case ev.AgentEnded():
            return _GRADES.get(event.outcome, "neutral")
        case ev.Notice(warning=True) | ev.Searched(unread=Unread()) | ev.Fetched(unread=Unread()):
            return "doubt"
        case ev.ModelCalled(reply=None):
            return "bad"
    return "neutral"


def _call(name: str, arguments: dict[str, Any]) -> str:
    return f"{name} {json.dumps(arguments, ensure_ascii=False, default=str)}"


def transcript(event: ev.Event, lang: str = "en") -> list[tuple[str, str]]:
    """The labelled texts that an event's line leaves out. None of them has been checked."""
    parts: list[tuple[str, str]] = []
    match event:
        case ev.Acted():
            parts = [
                (say(lang, "Thought"), event.thought),
                (say(lang, "Action"), _call(event.tool, event.arguments)),
                (say(lang, "Observation"), event.observation),
            ]
        case ev.ModelCalled(reply=reply) if reply:
            said = "\n".join([reply.content, *(_call(call.name, call.arguments) for call in reply.calls)])
            parts = [(say(lang, "Thought"), reply.thinking), (say(lang, "Reply"), said)]
        case ev.Searched():
            parts = [(say(lang, "Hits"), "\n".join(f"{hit.url} {one_line(hit.title)}" for hit in event.hits))]
        case ev.AgentStarted(task=text) | ev.AgentEnded(summary=text) if len(text) > 160:
            parts = [(say(lang, "In full"), text)]
        case ev.Checked(claim=claim) if claim.draft or len(claim.text) > 120:
            parts = [(say(lang, "Rejected draft"), claim.draft or ""), (say(lang, "In full"), claim.text)]
    return [(label, plain(text).strip()) for label, text in parts if text.strip()]
