"""The main job: from a goal to a checked answer."""

from collections.abc import Iterable

from dossier.api.given import Given, resolve_given
from dossier.api.jobs import run_job
from dossier.api.session import Session
from dossier.core.errors import UsageError
from dossier.core.paths import expand_home
from dossier.core.results import Job, Result
from dossier.core.settings import Settings
from dossier.recipes import load_recipe
from dossier.text.languages import output_language
from dossier.text.surrogates import well_formed

LONGEST_GOAL = 4000


async def research(
    goal: str | None = None,
    *,
    workflow: str = "research",
    sources: Iterable[Given] | Given = (),
    web: bool = True,
    lang: str | None = None,
    review_plan: bool = False,
    settings: Settings | None = None,
    session: Session | None = None,
) -> Result:
    """Researches a goal and saves the report. `sources` are files, folders and URLs, as for --from."""
    settings = settings or Settings.load()
    job = make_job(goal, settings, workflow=workflow, sources=sources, web=web, lang=lang, review_plan=review_plan)
    return await run_job(job, settings, session or Session())


def make_job(
    goal: str | None,
    settings: Settings,
    *,
    workflow: str = "research",
    sources: Iterable[Given] | Given = (),
    web: bool = True,
    lang: str | None = None,
    review_plan: bool = False,
) -> Job:
    """Raises UsageError for what could not be run, before anything is opened."""
    recipe = load_recipe(workflow, settings.config_dir)
    goal = clean_goal(goal or recipe.default_goal or "")
    given = resolve_given(sources)
    if not web and not given:
        raise UsageError("--no-web leaves nothing to read. Add --from with a file, folder or URL.")
    code = output_language(goal, lang or settings.output_lang)
    named = workflow if workflow == recipe.name else str(expand_home(workflow).absolute())
    return Job(goal=goal, workflow=named, given=given, web=web, lang=code, review_plan=review_plan)


def clean_goal(goal: str) -> str:
    if len(goal) > LONGEST_GOAL:
        raise UsageError(f"A goal may have {LONGEST_GOAL:,} characters. Put longer material in a file, for --from.")
    if not any(map(str.isalnum, goal)):
        raise UsageError('There is no goal. Try: dossier "Who designed the Sydney Opera House?"')
    return " ".join(well_formed(goal).split())
