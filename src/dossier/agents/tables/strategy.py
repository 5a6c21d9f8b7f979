"""The agent strategy for a recipe with columns: the team finds pages, and code makes the table of them."""

from collections.abc import Sequence

from dossier.agents.planner import Planner
from dossier.agents.tables.body import Body
from dossier.agents.tables.derive import derive
from dossier.agents.tables.facts import entries_of
from dossier.agents.tables.fill import fill
from dossier.agents.tables.finder import Finder
from dossier.agents.tables.gather import Gatherer
from dossier.agents.tables.goal import read_goal
from dossier.agents.tables.page import Sheet, rows_in
from dossier.agents.tables.places import survey
from dossier.agents.tables.ranking import rank
from dossier.core.events import Checked
from dossier.core.recipe import Recipe
from dossier.core.records import Document
from dossier.core.results import Claim, Outcome, Status
from dossier.runtime.run import Run
from dossier.runtime.salvage import no_evidence

_MOST_FINDINGS = 8


async def run_table(run: Run, recipe: Recipe) -> Outcome:
    assert recipe.table is not None
    lang = run.job.lang
    brief = read_goal(recipe.table, run.job.goal)
    gatherer, planner = Gatherer(run, brief.table), Planner(run, recipe)
    if not run.job.review_plan:  # nothing is searched before the user has seen the plan
        await gatherer.search()
    ending = await planner.plan()
    planner.scope.end("done" if ending.arguments else "salvaged", ending.stopped)
    if run.job.review_plan:
        await gatherer.search()

    sheets = await gatherer.sheets()
    outage = ending.outage or any(report.outage for report in planner.reports)
    outage = outage or not await fill(run, brief.table, sheets)
    entries = entries_of(brief.table, rows_in(brief.table, sheets), lang)
    if not entries:
        return no_evidence(run).model_copy(update={"interrupted": outage})

    places = await survey(run, brief.table, entries)
    derive(brief, entries, places, lang)
    body = Body(run, brief, rank(brief, entries), places)
    blocks = body.blocks(_beside_the_table(planner.findings, sheets))
    scope = run.root.child("table", private=run.has_files)
    for claim in body.cells.claims:
        scope.record(Checked(claim=claim))
    status: Status = "partial" if outage or any(claim.failed for claim in body.cells.claims) else "complete"
    return Outcome(status=status, body=tuple(blocks), claims=tuple(body.cells.claims), interrupted=outage)


def _beside_the_table(findings: Sequence[Claim], sheets: Sequence[Sheet]) -> list[Claim]:
    """Rows and their measures are for the table alone, where no model has chosen the words."""
    table, source = sheets[0].finder.table, sheets[0].finder.source
    listings = {sheet.finder.source.source for sheet in sheets if any(not item.weak for item in sheet.items)}

    def is_apart(claim: Claim) -> bool:
        said = Finder(table, source, Document(text=claim.text, main="")).mentions(0, len(claim.text))
        return table.measure not in said and not any(found.source in listings for found in claim.evidence)

    return list({claim.text: claim for claim in findings if is_apart(claim)}.values())[:_MOST_FINDINGS]
