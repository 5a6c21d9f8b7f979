"""Going on from a saved run: resuming it, asking a follow-up, and refreshing it."""

import os
from dataclasses import replace
from pathlib import Path

from dossier.api.jobs import run_job
from dossier.api.researching import clean_goal
from dossier.api.saved import RunPath, find_folder
from dossier.api.session import Session, saved_settings
from dossier.core.errors import RunError, UsageError
from dossier.core.results import Job, Result
from dossier.core.settings import Settings
from dossier.journal.saved import open_folder
from dossier.journal.writer import is_running
from dossier.net.urls import is_url
from dossier.text.languages import output_language


async def resume(
    run: RunPath, *, model: str | None = None, settings: Settings | None = None, session: Session | None = None
) -> Result:
    """Finishes an interrupted run, with the limits that it began with. A finished run is returned as it is."""
    settings = settings or Settings.load()
    folder = find_folder(run, settings)
    saved = open_folder(folder)
    if not saved.result.interrupted:
        return saved.result
    if is_running(folder):
        raise RunError(f"{folder.path} is still running, in another process.")
    settings = saved_settings(settings, saved.started)
    if model:
        settings = settings.model_copy(update={"model": model})
    return await run_job(saved.started.job, settings, replace(session or Session(), folder=folder.path, save=True))


async def ask(
    run: RunPath,
    question: str,
    *,
    web: bool = True,
    lang: str | None = None,
    settings: Settings | None = None,
    session: Session | None = None,
) -> Result:
    """Answers from the run's saved sources, and researches further only where they fall short. Saves a new run."""
    settings = settings or Settings.load()
    return await run_job(follow_up_job(run, question, settings, web=web, lang=lang), settings, session or Session())


def follow_up_job(run: RunPath, question: str, settings: Settings, *, web: bool = True, lang: str | None = None) -> Job:
    folder = find_folder(run, settings)
    earlier = open_folder(folder).started.job
    goal = clean_goal(question)
    return Job(
        kind="ask",
        goal=goal,
        given=tuple(item for item in earlier.given if not is_url(item) and os.path.lexists(item)),
        web=web and earlier.web,
        lang=output_language(goal, lang or settings.output_lang),
        parent=str(folder.path.absolute()),
    )


async def refresh(run: RunPath, *, settings: Settings | None = None, session: Session | None = None) -> Result:
    """Reads the cited sources again and saves a new run, in which each claim has a `change`."""
    settings = settings or Settings.load()
    folder = find_folder(run, settings)
    earlier = open_folder(folder).result
    if earlier.job.kind == "refresh" and earlier.job.parent:  # only the first run knows what the claims rested on
        first = Path(earlier.job.parent)
        folder = find_folder(first if first.exists() else folder.path.parent / first.name, settings)
        earlier = open_folder(folder).result
    if not earlier.placed():
        raise UsageError(f"{Path(run)} has no cited answer to refresh.")
    job = earlier.job.model_copy(update={"kind": "refresh", "given": (), "parent": str(folder.path.absolute())})
    return await run_job(job, settings, session or Session())
