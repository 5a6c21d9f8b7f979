"""Opens all that a run needs, lets a strategy work, and saves what came of it however it ended."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dossier.api.given import check_given, read_given
from dossier.api.judging import judge_for
from dossier.api.saving import finish
from dossier.core.errors import RunError
from dossier.core.events import Listener, Notice, Resumed, Started
from dossier.core.messages import Role
from dossier.core.records import SourcePolicy
from dossier.core.results import Job, Outcome, Result
from dossier.core.settings import Settings
from dossier.journal import totals
from dossier.journal.folder import RunFolder
from dossier.journal.journal import Journal
from dossier.journal.reading import last_result
from dossier.journal.writer import Writer
from dossier.models.roster import Roster
from dossier.runtime.budget import Budget
from dossier.runtime.pool import Pool
from dossier.runtime.run import Operator, Run
from dossier.runtime.salvage import salvage
from dossier.runtime.scope import Scope
from dossier.sources.read import Reader
from dossier.sources.web import Web
from dossier.text.phrases import say

Strategy = Callable[[Run], Awaitable[Outcome]]

# What a resumed run must share with its first part. Addresses and keys are the machine's, and are not saved.
SHAPING = {
    *("model", "context", "tool_calls", "ollama_temperature", "ollama_num_predict", "ollama_reasoning"),
    *("planner_max_iters", "researcher_max_iters", "max_parallel_researchers", "evaluator_enabled", "evaluator_retry"),
    *("depth", "max_tokens", "max_minutes", "citation_check", "citation_strict", "judge", "share_files"),
    *("allow_domains", "deny_domains", "since", "domain_quality"),
}


@dataclass(frozen=True)
class Session:
    """How a run meets its surroundings."""

    listener: Listener | None = None  # is told each event as it happens
    operator: Operator | None = None
    save: bool = True
    folder: Path | None = None  # in place of a new name in the report folder; a run already there is continued
    take_over: bool = False  # from a holder that was given up for dead


async def conduct(
    job: Job,
    settings: Settings,
    session: Session,
    strategy: Strategy,
    *,
    roles: Sequence[Role] = (),
    policy: SourcePolicy | None = None,
) -> Result:
    """If cancelled, it saves a partial report, tells the listener `Finished`, and lets the cancellation go on."""
    check_given(job)
    journal: Journal | None = None

    def notify(text: str) -> None:
        if journal:
            journal.append(Notice(text=text, warning=True))
        elif session.listener:
            session.listener(Notice(text=text))

    async with AsyncExitStack() as stack:
        # First, so that a wrong search setting costs no download and leaves no run behind.
        reader = Reader()
        stack.push_async_callback(reader.aclose)
        web = Web(settings, reader, policy or SourcePolicy())
        stack.push_async_callback(web.aclose)
        roster = None
        if roles:
            roster = await Roster.open(settings, notify, roles)
            stack.push_async_callback(roster.aclose)
            notify(roster.describe())
        judge = judge_for(settings)
        writer = _writer(settings, session)
        if writer:
            stack.callback(writer.close)
        journal = Journal(writer, session.listener)
        if (done := last_result(journal.events)) and not done.interrupted:
            return done  # another worker finished it while this one was getting ready
        shaping = settings.model_dump(mode="json", include=SHAPING)
        journal.append(Resumed() if journal.events else Started(job=job, settings=shaping))
        for warning in roster.warnings if roster else ():
            notify(warning)

        pool = Pool(journal, web)
        stack.push_async_callback(pool.aclose)
        budget = Budget(settings, totals.usage(journal.events))
        root = Scope("", journal, budget, settings)
        today = datetime.fromtimestamp(journal.events[0].at).date()
        run = Run(job, settings, journal, pool, reader, budget, root, today, roster, judge, session.operator)

        try:
            await read_given(run, settings.cache_dir if session.save else None)
            outcome = await strategy(run)
        except asyncio.CancelledError:
            finish(run, salvage(run, say(job.lang, "It was interrupted."), interrupted=True), writer)
            raise
        return finish(run, outcome, writer)


def saved_settings(settings: Settings, started: Started) -> Settings:
    saved = {name: value for name, value in started.settings.items() if name in SHAPING}
    try:
        return Settings.model_validate(dict(settings) | saved)
    except ValueError:
        raise RunError("The settings in this run's journal are damaged.") from None


def _writer(settings: Settings, session: Session) -> Writer | None:
    if not session.save:
        return None
    if session.folder:
        folder = RunFolder.create(session.folder.parent, session.folder.name)
    else:
        folder = RunFolder.create(settings.report_dir)
    return Writer(folder, settings.secrets(), take_over=session.take_over)
