"""Grades a specialist's report. A model is asked only where code cannot tell."""

from dossier.agents.report import Grade, Report
from dossier.core.errors import ModelError
from dossier.runtime import shapes
from dossier.runtime.ask import ask
from dossier.runtime.budget import CapReached
from dossier.runtime.citing import passages_behind
from dossier.runtime.relevance import Question, with_context
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.text.languages import detect_language

_PLAINLY_ON_POINT = 0.6
_PLAINLY_OFF_POINT = 0.35
_SHAPE = shapes.record(grade=shapes.choice(["PASS", "WEAK", "FAIL"]), reason=shapes.text(160))


def plain_grade(report: Report) -> tuple[Grade, str] | None:
    if not report.findings:
        return "FAIL", report.stopped or "Nothing that was reported is in the passages."
    question = Question(report.task)
    said = " ".join(claim.text for claim in report.findings)
    around = [with_context(p) for claim in report.findings for p in passages_behind(claim, report.passages)]
    if question.is_echoed_by(said):
        return "WEAK", "The findings do not hold what the question asks for."
    if question.coverage([said]) >= _PLAINLY_ON_POINT:
        return "PASS", ""
    if (
        question.coverage([said, *around]) < _PLAINLY_OFF_POINT
        and detect_language(said, question.lang) == question.lang
    ):
        return "FAIL", "The findings are about something else."
    return None


async def evaluate(run: Run, parent: Scope, name: str, report: Report, rubric: str) -> tuple[Grade, str]:
    if grade := plain_grade(report):
        return grade
    scope = parent.child(name, private=report.private)
    try:
        reply = await ask(
            scope,
            run.model("evaluator", private=report.private),
            _SHAPE,
            purpose="evaluate",
            system=rubric,
            material=[f"- {claim.text}" for claim in report.findings],
            question=f"{report.citation_check}\nQuestion: {report.task}",
            max_tokens=150,
        )
    except (ModelError, CapReached):
        return "WEAK", "It could not be evaluated."
    return reply["grade"], reply["reason"]
