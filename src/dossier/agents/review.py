"""CoVe and the critic, for an agent recipe that asks for them. Both look at findings before the answer is written."""

from collections.abc import Sequence
from dataclasses import replace

from dossier.agents.report import Report
from dossier.core.recipe import Recipe
from dossier.core.results import Claim
from dossier.runtime.cove import cove
from dossier.runtime.critic import criticise
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages
from dossier.text.phrases import say


class Review:
    def __init__(self, run: Run, recipe: Recipe) -> None:
        self._recipe, self._stages = recipe, Stages(run, recipe)
        self._doubts = 0
        self._criticised = False
        self.figures: tuple[tuple[str, str], ...] = ()

    async def verify(self, scope: Scope, report: Report) -> Report:
        """The report without the findings that a fresh reading contradicts."""
        if not self._recipe.cove:
            return report
        doubts = await cove(self._stages, scope, report.findings, report.passages)
        self._doubts += len(doubts)
        doubted, lowered = [doubt.claim for doubt in doubts], tuple(doubt.lowered() for doubt in doubts)
        findings = tuple(claim for claim in report.findings if claim not in doubted)
        return replace(report, findings=findings, rejected=report.rejected + lowered)

    async def gaps(self, planner: Scope, findings: Sequence[Claim]) -> list[str]:
        """Questions for one more wave, if the findings score under the pass mark. Only the first call asks."""
        if not self._recipe.critic or self._criticised or not findings:
            return []
        self._criticised = True
        lines = [claim.text for claim in findings]
        critique = await criticise(self._stages, planner.child("critic"), lines, self._doubts)
        if critique is None:
            return []
        self.figures = ((say(self._stages.run.job.lang, "Critic's score"), f"{critique.score:g} / 10"),)
        return [] if critique.passed else [gap.query for gap in critique.gaps]
