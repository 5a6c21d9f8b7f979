"""The agent strategy for a recipe with columns: the team finds pages, and code makes the table of them."""

from collections.abc import Iterator, Sequence

from dossier.agents.planner import Planner
from dossier.agents.tables.body import Body
from dossier.agents.tables.derive import derive
from dossier.agents.tables.facts import entries_of
from dossier.agents.tables.fill import fill
from dossier.agents.tables.finder import Finder
from dossier.agents.tables.gather import Gatherer
from dossier.agents.tables.goal import read_goal
from dossier.agents.tables.items import phrases
from dossier.agents.tables.page import Sheet, rows_in
from dossier.agents.tables.places import survey
from dossier.agents.tables.ranking import rank
from dossier.core.events import Checked
from dossier.core.recipe import Recipe
from dossier.core.records import Document, Passage
from dossier.core.results import Claim, Outcome, Status
from dossier.runtime.citing import check_against
from dossier.runtime.run import Run
from dossier.runtime.salvage import no_evidence
from dossier.sources.rank import rank as rank_passages
from dossier.text.figures import scan
from dossier.text.sentences import sentence_spans
from dossier.text.words import fold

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
    blocks = body.blocks(_beside_the_table(run, planner.findings, sheets))
    scope = run.root.child("table", private=run.has_files)
    for claim in body.cells.claims:
        scope.record(Checked(claim=claim))
    status: Status = "partial" if outage or any(claim.failed for claim in body.cells.claims) else "complete"
    return Outcome(status=status, body=tuple(blocks), claims=tuple(body.cells.claims), interrupted=outage)


def _beside_the_table(run: Run, findings: Sequence[Claim], sheets: Sequence[Sheet]) -> list[Claim]:
    """Rows and their measures are for the table alone, where no model has chosen the words."""
    table, source = sheets[0].finder.table, sheets[0].finder.source
    listings = {sheet.finder.source.source for sheet in sheets if any(not item.weak for item in sheet.items)}

    def is_apart(claim: Claim) -> bool:
        said = Finder(table, source, Document(text=claim.text, main="")).mentions(0, len(claim.text))
        priced = table.measure in said or (table.anchor in said and any(figure.currency for figure in scan(claim.text)))
        return not priced and not any(found.source in listings for found in claim.evidence)

    others = run.pool.passages(*(s.finder.source for s in sheets if s.finder.source.source not in listings))
    kept = list(filter(is_apart, findings)) or list(filter(is_apart, _quoted(run, table.topics, others)))
    return list({claim.text: claim for claim in kept}.values())[:_MOST_FINDINGS]


def _quoted(run: Run, topics: Sequence[str], passages: Sequence[Passage]) -> Iterator[Claim]:
    for topic in topics:
        on_topic = [passage for passage in passages if phrases((topic,)).search(fold(passage.text))]
        for passage in rank_passages(f"{topic} {run.job.goal}", on_topic, 1):
            sentences = (passage.text[start:end] for start, end in sentence_spans(passage.text))
            said = next((s for s in sentences if s.endswith(".") and phrases((topic,)).search(fold(s))), "")
            if said and (claim := check_against(run, said, [passage])).passed:
                yield claim
