"""Whether an answer is right, by the gold answer's words."""

import re
from collections.abc import Iterable, Sequence
from statistics import mean

from dossier.core.records import Record
from dossier.core.results import Result, Usage
from dossier.evals.sets import Question
from dossier.text.folding import UNSPACED, fold

FIRST_WORDS = 40  # so that pasting a whole page is no answer


class Answered(Record):
    id: str
    question: str
    gold: tuple[str, ...]
    right: bool = False
    answer: str = ""
    usage: Usage = Usage()
    report: str | None = None
    error: str = ""


def normal(text: str) -> str:
    """Whole words and figures between spaces, without case, accents, articles or commas in thousands."""
    words = re.findall(
        rf"\d+(?:[.,]\d+)+|[{UNSPACED}]|[^\W{UNSPACED}]+", re.sub(r"(?<=\d),(?=\d{3}\b)", "", fold(text))
    )
    return f" {' '.join([word for word in words if word not in ('a', 'an', 'the')] or words)} "


def is_right(answer: str, golds: Iterable[str]) -> bool:
    opening = normal(" ".join(re.sub(r"\[\d+[^\]]*\]", "", answer).split()[:FIRST_WORDS]))
    return any(normal(gold).strip() and normal(gold) in opening for gold in golds)


def score_answer(question: Question, result: Result | None, error: str = "") -> Answered:
    known = Answered(id=question.id, question=question.goal, gold=question.answers, error=error)
    if result is None:
        return known
    declined = result.status == "no_evidence"
    answer = "" if declined else " ".join(result.claims[index].text for index in result.placed())
    right = is_right(answer, question.answers) if question.answers else declined
    return known.model_copy(update={"right": right, "answer": answer, "usage": result.usage, "report": result.report})


def totals(answers: Sequence[Answered]) -> dict[str, float]:
    """A question that could not be run counts as wrong, and is left out of the means."""
    used = [answer.usage for answer in answers if not answer.error] or [Usage()]
    return {
        "questions": len(answers),
        "right": sum(answer.right for answer in answers),
        "accuracy": round(mean(float(answer.right) for answer in answers), 4),
        "mean_tokens": round(mean(usage.prompt_tokens + usage.completion_tokens for usage in used)),
        "mean_seconds": round(mean(usage.seconds for usage in used), 1),
    }
