"""What code does with a small model's questions, findings and answer."""

from collections.abc import Sequence

from dossier.core.results import Claim
from dossier.runtime.answering import best_answer, other_steps
from dossier.runtime.gate import Gate
from dossier.runtime.quoting import quote
from dossier.runtime.relevance import Question


def steadied(goal: str, tasks: Sequence[str], findings: Sequence[Claim], *, first: bool) -> list[str]:
    """It drops details when it rewords a goal, and brings in names from nowhere."""
    known = " ".join([goal, *(claim.text for claim in findings)])
    asked = {task: Question(task) for task in tasks}
    kept = [task for task, q in asked.items() if all(word in q.held(known) for word in q.words if word.name)]
    if not first or not Question(goal).asks or goal.count("?") > 1:
        return kept
    # Its parts help only where each is about another thing, as in a comparison.
    names = [{word.keys for word in asked[task].words if word.name} for task in kept[:2]]
    return [goal, *kept[:2]] if len(names) == 2 and names[0] - names[1] and names[1] - names[0] else [goal]


def with_best_words(gate: Gate, findings: list[Claim], said: str) -> list[Claim]:
    """It often reports something true and beside the point, so code's choice of sentence goes first."""
    question = Question(gate.question)
    best = best_answer(question, gate.pool, said)
    steps = [best, *other_steps(question, best, gate.pool)] if best else []
    quoted = list(filter(None, (quote(gate.run, step, question) for step in steps)))
    failed = {claim.text for claim in gate.claims if claim.failed}
    own = [claim for claim in findings if claim.draft not in failed and not question.is_echoed_by(claim.text)]
    if quoted:  # a second candidate that matches the question no further would only mislead the planner
        held, spans = question.held(" ".join(c.text for c in quoted)), {e for c in quoted for e in c.evidence}
        own = [claim for claim in own if question.held(claim.text) - held or not spans.isdisjoint(claim.evidence)]
    gate.place(quoted)
    return list({claim.text: claim for claim in (*quoted, *(own if question.asks else findings))}.values())


def repeats(goal: str, answer: str) -> bool:
    """A name from the goal answers only a goal that offers a choice."""
    question = Question(goal)
    return len(answer.split()) < 5 and not question.offers_choice and question.is_echoed_by(answer)


def passed_over(findings: Sequence[Claim], said: Sequence[Claim]) -> list[Claim]:
    """The first report's main finding, if the answer is true and leaves it out."""
    used = {found for claim in said for found in claim.evidence}
    return [claim for claim in findings[:1] if used.isdisjoint(claim.evidence)]
