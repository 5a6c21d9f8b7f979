"""The main job: from a goal to a checked answer."""

from collections.abc import Iterable
from pathlib import Path

from dossier.agents.strategy import run_agents
from dossier.api.given import Given, resolve_given
from dossier.api.session import Session, conduct
from dossier.core.errors import UsageError
from dossier.core.messages import Role
from dossier.core.recipe import Recipe
from dossier.core.results import Job, Outcome, Result
from dossier.core.settings import Settings
from dossier.recipes import load_recipe
from dossier.runtime.run import Run
from dossier.text.languages import detect_language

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
    code = (lang or settings.output_lang or detect_language(goal)).lower().replace("_", "-").partition("-")[0]
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise UsageError(f"{code!r} is not a language code. Use one such as en or tr.")
    named = workflow if workflow == recipe.name else str(Path(workflow).expanduser().absolute())
    return Job(goal=goal, workflow=named, given=given, web=web, lang=code, review_plan=review_plan)


def clean_goal(goal: str) -> str:
    if len(goal) > LONGEST_GOAL:
        raise UsageError(f"A goal may have {LONGEST_GOAL:,} characters. Put longer material in a file, for --from.")
    if not goal.strip():
        raise UsageError('There is no goal. Try: dossier "Who designed the Sydney Opera House?"')
    return " ".join(goal.encode("utf-8", "replace").decode().split())


async def run_job(job: Job, settings: Settings, session: Session) -> Result:
    recipe = load_recipe(job.workflow, settings.config_dir)

    async def strategy(run: Run) -> Outcome:
        return await work(run, recipe)

    return await conduct(job, settings, session, strategy, roles=roles_of(recipe), policy=recipe.sources)


def roles_of(recipe: Recipe) -> tuple[Role, ...]:
    return ("planner", "researcher", "evaluator")


async def work(run: Run, recipe: Recipe) -> Outcome:
    return await run_agents(run, recipe)
