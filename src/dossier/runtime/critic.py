"""The critic: a score out of 10, and the gaps that another round could fill."""

from collections.abc import Sequence
from dataclasses import dataclass

from dossier.runtime import shapes
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages

PASS_MARK = 7
_PROMPT = """You review a research report. Name up to two subjects that its reader would miss, each in a few words, \
with a web search query for each. Then score the report from 1 to 10: 7 or more if it answers the topic with \
specific evidence, less if a main part of the topic is missing. Reply as JSON."""
_EXAMPLE = """Costs: Turbines became cheaper after 2010.
Harm to wildlife: Wind farms may be a threat to bats.

Topic: Wind power in cold countries
What is missing, and what is the score?
{"gaps":[{"subject":"Ice on the blades","query":"wind turbine icing"}],"score":5}
History: The first tram in Oslo ran in 1875.
Lines: Six lines serve 99 stops.
Passengers: The trams carry 50 million people a year.
Plans: New cars are replacing the old fleet.

Topic: Trams in Oslo
What is missing, and what is the score?
{"gaps":[{"subject":"Fares","query":"Oslo tram fares"}],"score":8}"""
_DOUBT_COST = 0.5
_MOST_DOUBT_COST = 2


@dataclass(frozen=True)
class Gap:
    subject: str
    query: str


@dataclass(frozen=True)
class Critique:
    score: float
    gaps: tuple[Gap, ...] = ()
    by_small_model: bool = False  # whose score says little

    @property
    def passed(self) -> bool:
        return self.score >= PASS_MARK


async def criticise(stages: Stages, scope: Scope, lines: Sequence[str], doubts: int = 0) -> Critique | None:
    """`doubts` counts the findings that CoVe found inconsistent. A gap's query needs `run.may_send(scope, query)`."""
    gap = shapes.record(subject=shapes.text(60), query=shapes.text(120))
    reply = await stages.ask(
        scope,
        "critic",
        shapes.record(gaps=shapes.many(gap, most=2), score=shapes.whole_number(1, 10)),
        system=stages.prompts.get("critic", _PROMPT),
        material=lines,
        question=f"Topic: {stages.run.job.goal}\nWhat is missing, and what is the score?",
        max_tokens=200,
        example=_EXAMPLE,
    )
    if reply is None:
        return None
    gaps = (Gap(" ".join(gap["subject"].split()), " ".join(gap["query"].split())) for gap in reply["gaps"])
    score = max(0, reply["score"] - min(doubts * _DOUBT_COST, _MOST_DOUBT_COST))
    return Critique(score, tuple(gap for gap in gaps if gap.query), not await stages.is_roomy("critic", scope))
