"""The agent strategy, from a goal to a checked answer."""

from collections.abc import Sequence

from dossier.agents.planner import Planner
from dossier.core.recipe import Recipe
from dossier.core.results import Claim, Outcome, Status
from dossier.runtime.draft import parse_draft
from dossier.runtime.gate import Gate
from dossier.runtime.relevance import Question
from dossier.runtime.run import Run
from dossier.runtime.salvage import no_evidence, salvage


async def run_agents(run: Run, recipe: Recipe, background: str = "") -> Outcome:
    planner = Planner(run, recipe)
    ending = await planner.plan(background)
    outage = ending.outage or any(report.outage for report in planner.reports)
    if ending.arguments is None:
        planner.scope.end("salvaged", ending.stopped)
        return salvage(run, ending.stopped, interrupted=outage)
    if not planner.findings:
        planner.scope.end("FAIL", "No finding was confirmed.")
        return no_evidence(run).model_copy(update={"interrupted": outage})

    desk = planner.desk
    read = [passage for report in planner.reports for passage in report.passages]
    gate = Gate(run, planner.scope, run.job.goal, read, planner.findings, planner.calculations, planner.model)
    gate.literal = planner.model.info.small
    answer = ending.arguments["answer"]
    if not (gate.literal and _repeats(run.job.goal, answer)):
        await gate.admit(parse_draft(answer, desk, desk.cited(ending.arguments["passages"])))
    failed = [claim for claim in gate.claims if claim.failed]
    if len(failed) == len(gate.claims):
        if not failed and gate.body:  # the planner says that the findings do not answer the goal
            planner.scope.end("FAIL", "The findings do not answer the goal.")
            return no_evidence(run)
        gate.place(planner.findings)
    elif planner.model.info.small:
        gate.place(_passed_over(planner, gate.passing()))
    planner.scope.end("done")
    status: Status = "partial" if failed or outage else "complete"
    body, claims = tuple(gate.body), tuple(gate.claims)
    return Outcome(status=status, body=body, claims=claims, figures=planner.review.figures, interrupted=outage)


def _repeats(goal: str, answer: str) -> bool:
    """A name from the goal answers only a goal that offers a choice."""
    question = Question(goal)
    return len(answer.split()) < 5 and not question.offers_choice and question.is_echoed_by(answer)


def _passed_over(planner: Planner, said: Sequence[Claim]) -> list[Claim]:
    """The first report's main finding, if a small model wrote something true that leaves it out."""
    used = {found for claim in said for found in claim.evidence}
    return [claim for claim in planner.findings[:1] if used.isdisjoint(claim.evidence)]
