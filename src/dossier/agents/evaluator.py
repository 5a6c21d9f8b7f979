"""Grades a specialist's report. A model is asked only where code cannot tell."""

import re
from collections.abc import Sequence
from itertools import permutations

from dossier.agents.report import Grade, Report
from dossier.core.errors import ModelError
from dossier.core.records import Passage
from dossier.runtime import shapes
from dossier.runtime.answering import is_asked_about, names_subject
from dossier.runtime.ask import ask
from dossier.runtime.budget import CapReached
from dossier.runtime.citing import passages_behind
from dossier.runtime.relevance import Question, with_context
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.text.languages import detect_language

_PLAINLY_ON_POINT = 0.7
_PLAINLY_OFF_POINT = 0.35
_YEAR = re.compile(r"[12]\d{3}")
_GRADED = shapes.record(grade=shapes.choice(["PASS", "WEAK", "FAIL"]), reason=shapes.text(160))
_HOW_TO_GRADE = "Give the grade (PASS, WEAK if it holds in part, or FAIL) and a short reason."
# A small model gives every report a PASS, but it can answer yes or no.
_YES_OR_NO = shapes.record(answers=shapes.choice(["yes", "no"]))
_LACKING = "The findings do not hold what the question asks for."


def plain_grade(report: Report, *, small: bool) -> tuple[Grade, str] | None:
    if not report.findings:
        return "FAIL", report.stopped or "Nothing that was reported is in the passages."
    question = Question(report.task)
    said = " ".join(claim.text for claim in report.findings)
    behind = [passage for claim in report.findings for passage in passages_behind(claim, report.passages)]
    if question.is_echoed_by(said):
        return None if question.asks else ("WEAK", _LACKING)
    read = " ".join(map(with_context, report.passages))
    if years := [word.text for word in question.words if _YEAR.fullmatch(word.text) and word.text not in read]:
        return ("FAIL", f"Nothing that was read is about {years[0]}.") if small and question.asks else None
    plain = [word for word in question.words if not word.name]
    same_language = detect_language(said, question.lang) == question.lang
    # The pages that answer a comparison seldom have its words, such as "older", or speak of each other.
    if small and question.asks and not question.pairs:
        if len(plain) > 1 and question.held(read).isdisjoint(plain):
            return ("FAIL", f"Nothing that was read is about “{plain[-1].text}”.") if same_language else None
        if _are_strangers(question, behind):
            return "FAIL", "Nothing that was read brings the question's names together."
    held = question.held(" ".join([said, *(f"{passage.source.title} {passage.context}" for passage in behind)]))
    lacking = [word for word in question.words if word not in held]
    around = question.coverage([said, *map(with_context, behind)])
    # The first plain word is what is asked for, as "salary" is in "What is the salary of the mayor?".
    if around >= _PLAINLY_ON_POINT and len(lacking) <= len(held) // 3 and held.issuperset(plain[:1]):
        return "PASS", ""
    if question.coverage([read]) < _PLAINLY_OFF_POINT and same_language:
        return "FAIL", "The findings are about something else."
    return None


def _are_strangers(question: Question, passages: Sequence[Passage]) -> bool:
    """Each page is about one of the question's names, and none speaks of another."""
    apart = [(a, b) for a, b in permutations(passages, 2) if a.source.title != b.source.title]
    mentioned = any(names_subject(question, a, b) for a, b in apart)
    return bool(apart) and not mentioned and all(is_asked_about(question, passage) for passage in passages)


async def evaluate(run: Run, parent: Scope, name: str, report: Report, rubric: str) -> tuple[Grade, str]:
    model = run.model("evaluator", private=report.private)
    small = model.info.small
    if grade := plain_grade(report, small=small):
        return grade
    said = " ".join(claim.text for claim in report.findings)
    try:
        reply = await ask(
            parent.child(name, private=report.private),
            model,
            _YES_OR_NO if small else _GRADED,
            purpose="evaluate",
            system=f"{rubric} Reply with one line of JSON.",
            material=[f"{report.citation_check}\nText: {said}\nQuestion: {report.task}"],
            question="Does the text answer the question?" if small else _HOW_TO_GRADE,
            max_tokens=150,
        )
    except (ModelError, CapReached):
        return "WEAK", "It could not be evaluated."
    if not small:
        return reply["grade"], reply["reason"]
    if reply["answers"] == "yes":
        return "PASS", ""
    return "FAIL" if Question(report.task).asks else "WEAK", _LACKING
