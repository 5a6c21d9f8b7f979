"""What code does with a small model's questions, findings and answer."""

import re
from collections.abc import Sequence

from dossier.core.results import Claim
from dossier.runtime.answering import best_answer, last_step, other_steps, referred_to, tied
from dossier.runtime.citing import passages_behind
from dossier.runtime.gate import Gate
from dossier.runtime.quoting import quote
from dossier.runtime.relevance import Question
from dossier.text.words import fold

_YES_OR_NO = re.compile(r"(?:is|are|was|were|do|does|did|has|have|had|can|will)\b")


def steadied(goal: str, tasks: Sequence[str], findings: Sequence[Claim], *, first: bool) -> list[str]:
    """It drops details when it rewords a goal, and brings in names from nowhere."""
    known = " ".join([goal, *(claim.text for claim in findings)])
    asked = {task: Question(task) for task in tasks}
    kept = [task for task, q in asked.items() if all(word in q.held(known) for word in q.words if word.name)]
    if not first or not Question(goal).asks or goal.count("?") > 1:
        return kept
    # Its parts help only where each is about another thing, as in a comparison.
    names = [{word.keys for word in asked[task].words if word.name} for task in kept[:2]]
    apart = len(names) == 2 and names[0] - names[1] and names[1] - names[0]
    return [goal, *kept[:2]] if apart and Question(goal).pairs else [goal]


def with_best_words(gate: Gate, findings: list[Claim], said: str) -> list[Claim]:
    """It often reports something true and beside the point, so code's choice of sentence goes first."""
    question = Question(gate.question)
    best = best_answer(question, gate.pool, said)
    steps = [best, *other_steps(question, best, gate.pool)] if best else []
    if best and question.asks and (before := referred_to(best)):
        steps.insert(0, before)
    if steps and question.asks and (last := last_step(question, steps, gate.pool)):
        steps.insert(0, last)
    quoted = list(filter(None, (quote(gate.run, step, question) for step in steps)))
    failed = {claim.text for claim in gate.claims if claim.failed}
    own = [claim for claim in findings if claim.draft not in failed and not question.is_echoed_by(claim.text)]
    if best and quoted:  # a look-alike from a page with no tie to it would only mislead the planner
        held, chain = question.held(" ".join(c.text for c in quoted)), tied(question, best.passage, gate.pool)
        lacking = {word for word in question.words if word.name or word in question.asked_for} - held
        own = [claim for claim in own if question.held(claim.text) & lacking or passages_behind(claim, chain)]
        # Its rewording of a sentence that is quoted anyway can only add a mistake.
        spans = {found for claim in quoted for found in claim.evidence}
        own = [claim for claim in own if spans.isdisjoint(claim.evidence)]
    gate.place(quoted)
    return list({claim.text: claim for claim in (*quoted, *(own if question.asks else findings))}.values())


def repeats(goal: str, answer: str) -> bool:
    """A name from the goal answers only a goal that offers a choice."""
    question = Question(goal)
    if _YES_OR_NO.match(fold(goal)) and not question.terms_of(answer):  # "No" has no word of its own
        return False
    return len(answer.split()) < 5 and not question.offers_choice and question.is_echoed_by(answer)


def passed_over(findings: Sequence[Claim], said: Sequence[Claim]) -> list[Claim]:
    """The main finding, if the answer leaves it out, and the next one too if none of the model's own words stood."""
    used = {found for claim in said for found in claim.evidence}
    wanted = 2 if all(claim.repair == "source_words" for claim in said) else 1
    return [claim for claim in findings[:wanted] if used.isdisjoint(claim.evidence)]
