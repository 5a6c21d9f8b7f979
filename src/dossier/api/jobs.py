"""Which strategy serves which job."""

from functools import partial
from pathlib import Path

from dossier.agents.strategy import run_agents
from dossier.agents.tables.refresh import refresh_table
from dossier.agents.tables.strategy import run_table
from dossier.api.audits import run_audit_job
from dossier.api.session import Session, conduct
from dossier.core.events import Fetched
from dossier.core.messages import Role
from dossier.core.results import Job, Outcome, Result
from dossier.core.settings import Settings
from dossier.journal.folder import RunFolder
from dossier.journal.saved import SavedRun, open_folder
from dossier.pipeline import refresh
from dossier.pipeline.report import run_report
from dossier.recipes import load_recipe
from dossier.render.tables import evidence_table
from dossier.runtime.run import Run
from dossier.runtime.stages import Stages
from dossier.runtime.translate import translate

_AGENT_ROLES: tuple[Role, ...] = ("planner", "researcher", "evaluator")
_STAGE_ROLES: tuple[Role, ...] = ("fast", "strong")


async def run_job(job: Job, settings: Settings, session: Session) -> Result:
    """Runs any job. With `session.folder`, it goes on from whatever that folder already holds."""
    if job.kind == "audit":
        return await run_audit_job(job, settings, session)
    if job.kind == "refresh":
        earlier = _parent(job)
        return await conduct(job, settings, session, lambda run: _refresh(run, earlier))
    recipe = load_recipe(job.workflow, settings.config_dir)
    if recipe.strategy == "pipeline":
        report = partial(run_report, recipe=recipe)
        return await conduct(job, settings, session, report, roles=_STAGE_ROLES, policy=recipe.sources)
    parent = _parent(job) if job.kind == "ask" else None

    async def strategy(run: Run) -> Outcome:
        if recipe.table and not parent:
            return await run_table(run, recipe)
        outcome = await run_agents(run, recipe, _inherit(run, parent) if parent else "")
        return await translate(Stages(run, recipe), outcome)

    return await conduct(job, settings, session, strategy, roles=_AGENT_ROLES, policy=recipe.sources)


def _parent(job: Job) -> SavedRun:
    assert job.parent is not None
    return open_folder(RunFolder(Path(job.parent)))


def _inherit(run: Run, parent: SavedRun) -> str:
    """Takes over the earlier run's sources. Returns what the planner needs to understand a follow-up."""
    assert run.job.parent is not None
    result, folder = parent.result, RunFolder(Path(run.job.parent))
    for source in result.sources:
        if document := folder.document(source.sha256):
            run.pool.given.append(run.pool.keep(source, document))
    if any(event.private for event in parent.events):
        # Its answer may draw on the user's files, and a planner that saw it could send nothing to the web.
        return "" if result.job.workflow == "audit" else f"This follows up an earlier goal: {result.job.goal}"
    answer = " ".join(result.claims[index].text for index in result.placed())
    return f"This follows up an earlier goal: {result.job.goal}\nIts answer began: {answer[:600]}"


async def _refresh(run: Run, parent: SavedRun) -> Outcome:
    earlier = parent.result
    cited = {found.source for index in earlier.placed() for found in earlier.claims[index].evidence}
    raw = {event.source.source for event in parent.events if isinstance(event, Fetched) and event.raw and event.source}
    fresh = await refresh.read_again(run, [source for source in earlier.sources if source.source in cited], raw)
    for event in parent.events:
        if isinstance(event, Fetched) and event.rendered and event.source and event.address in fresh:
            fresh[event.address] = await run.pool.fetch(run.root, event.address, given=True, rendered=True)
    outcome = refresh.compare(run, parent, fresh)
    if evidence_table(earlier) and (table := load_recipe(earlier.job.workflow, run.settings.config_dir).table):
        outcome = refresh_table(run, table, earlier, fresh, outcome)
    return refresh.summarise(run, outcome)
