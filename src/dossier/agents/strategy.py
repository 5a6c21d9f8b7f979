"""The agent strategy, from a goal to a checked answer."""

from dossier.agents import small
from dossier.agents.planner import Planner
from dossier.core.recipe import Recipe
from dossier.core.results import Outcome, Status
from dossier.runtime.draft import parse_draft
from dossier.runtime.gate import Gate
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
    if not (gate.literal and small.repeats(run.job.goal, answer)):
        await gate.admit(parse_draft(answer, desk, desk.cited(ending.arguments["passages"])))
    failed = [claim for claim in gate.claims if claim.failed]
    if len(failed) == len(gate.claims):
        if not failed and gate.body:  # the planner says that the findings do not answer the goal
            planner.scope.end("FAIL", "The findings do not answer the goal.")
            return no_evidence(run)
        gate.place(planner.findings)
    elif planner.model.info.small:
        gate.place(small.passed_over(planner.findings, gate.passing()))
    planner.scope.end("done")
    status: Status = "partial" if failed or outage else "complete"
    body, claims = tuple(gate.body), tuple(gate.claims)
    return Outcome(status=status, body=body, claims=claims, figures=planner.review.figures, interrupted=outage)
