"""One specialist on one question: research, the gate, a grade, and another pass if it failed."""

import math
import re
from dataclasses import dataclass, replace

from dossier.agents.evaluator import evaluate
from dossier.agents.reading import Reading
from dossier.agents.report import Report
from dossier.agents.review import Review
from dossier.agents.small import with_best_words
from dossier.core.recipe import Specialist
from dossier.runtime import shapes
from dossier.runtime.desk import Desk
from dossier.runtime.draft import parse_draft
from dossier.runtime.gate import Gate
from dossier.runtime.react import react
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.tools import Tool

_URL = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)]")


@dataclass(frozen=True)
class Assignment:
    """`own`: read what the user gave, and have no way to the web. Else read the web, and never see their files."""

    specialist: Specialist
    task: str
    own: bool = False


async def investigate(run: Run, scope: Scope, job: Assignment, rubric: str, review: Review) -> Report:
    async def one_pass(number: int, fault: str = "") -> Report:
        found = await review.verify(scope.child(f"pass-{number}"), await _research(run, scope, job, fault))
        run.ledger.rejected += found.rejected
        return found

    report = await one_pass(0)
    if run.settings.evaluator_enabled:
        for attempt in range(1, run.settings.evaluator_retry + 2):
            grade, fault = await evaluate(run, scope, f"evaluator-{attempt}", report, rubric)
            report = replace(report, grade=grade, fault=fault)
            if grade != "FAIL" or report.dead_end or attempt > run.settings.evaluator_retry:
                break
            scope.notice(f"FAIL: {fault}")
            again = await one_pass(attempt, fault)
            # What passed the gate is still true, even if it was not enough.
            report = again if again.findings else replace(report, dead_end=True, outage=again.outage)
            if not again.findings:
                break
    summary = " ".join(claim.text for claim in report.findings) or report.stopped or "Nothing found."
    run.ledger.add("Reported", f"{job.task} {summary}", private=report.private)
    if report.grade != "FAIL":
        run.ledger.findings += report.findings
    scope.end(report.grade or ("salvaged" if report.stopped else "done"), summary)
    return report


async def _research(run: Run, scope: Scope, job: Assignment, fault: str) -> Report:
    async def digest() -> str:
        return run.ledger.digest(private=scope.private)

    model = run.model("researcher", private=scope.private)
    desk = Desk(scope)
    reading = Reading(run, scope, desk, job.task, roomy=not model.info.small)
    known = await scope.remember("ledger", digest)
    goal = run.job.goal
    opening = [
        f"Already done by the team:\n{known}" if known else "",
        f"Your first attempt failed: {fault} Try other words or other pages." if fault else "",
        f"Today is {run.today}. This serves the goal: {goal}" if not model.info.small else "",
        "" if job.own else reading.offer(_URL.findall(goal)),
        reading.search_own(job.task) if job.own else f"Question: {job.task}",
    ]
    finish = _finish(reading, desk, small=model.info.small)
    ending = await react(
        scope,
        model,
        system=job.specialist.prompt,
        example=job.specialist.example,
        task="\n\n".join(filter(None, opening)),
        tools=[*(reading.own_tools() if job.own else reading.web_tools(job.specialist.tools)), finish],
        steps=max(2, math.ceil(run.settings.researcher_max_iters * run.effort.steps)),
    )

    gate = Gate(run, scope, job.task, desk.passages, literal=model.info.small)
    said = ending.arguments["answer"] if ending.arguments else ""
    if ending.arguments:
        await gate.admit(parse_draft(said, desk, desk.cited(ending.arguments["passages"])))
    findings = [claim for claim in gate.claims if claim.passed or claim.verdict == "unchecked"]
    gave_up = ending.arguments is not None and not gate.claims
    # With no report, or none of it confirmed, what was read may still hold the answer.
    if not gave_up and (not findings or (model.info.small and run.settings.citation_check)):
        findings = with_best_words(gate, findings, said)
    return Report(
        task=job.task,
        findings=tuple(findings),
        rejected=tuple(claim for claim in gate.claims if claim.failed),
        passages=tuple(desk.passages),
        opened=tuple(reading.opened),
        stopped=ending.stopped,
        outage=ending.outage,
        dead_end=reading.dead_end or ending.outage or run.budget.reached or (job.own and gave_up),
        private=scope.private,
    )


def _finish(reading: Reading, desk: Desk, *, small: bool) -> Tool:
    findings = shapes.text(about="full sentences, each followed by its passage ids, such as [p2]")
    return Tool(
        "report_findings",
        "answer in a few words, and end" if small else "answer in full sentences with their passage ids, and end",
        shapes.record(answer=findings, passages=shapes.many(shapes.text(), about="the ids used")),
        barred=lambda: None if reading.searched else "Search before you report.",
        narrow=lambda: shapes.record(answer=shapes.text(1200), passages=desk.ids()),
    )
