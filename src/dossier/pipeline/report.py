"""The long report: fixed stages in rounds, from a topic to a checked text."""

from collections.abc import Sequence

from dossier.core.errors import ModelUnavailable, UsageError
from dossier.core.recipe import Recipe
from dossier.core.results import Outcome
from dossier.pipeline.analyst import Finding, analyse
from dossier.pipeline.assembly import Assembly, quality
from dossier.pipeline.depth import SIZES
from dossier.pipeline.differences import differences
from dossier.pipeline.excerpts import Excerpt, Picker
from dossier.pipeline.facts import fact_check
from dossier.pipeline.outline import Section, outline
from dossier.pipeline.plan import Plan, Query, Subtopic, orchestrate
from dossier.pipeline.scout import Scout
from dossier.pipeline.synthesizer import write_section, write_summary
from dossier.pipeline.wording import repeats, share
from dossier.runtime.cove import cove
from dossier.runtime.critic import Critique, criticise
from dossier.runtime.run import Run
from dossier.runtime.salvage import no_evidence, salvage
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages
from dossier.runtime.tasks import together
from dossier.runtime.translate import translate
from dossier.runtime.vocabulary import Vocabulary
from dossier.text.languages import detect_language
from dossier.text.phrases import say

_PROMPTS = (
    *("orchestrator", "filter", "analyst", "analyst_small", "fact_checker", "outline", "section", "summary"),
    *("publisher", "citation_inserter"),
)
_PAGES_FOR_A_GAP = 5


async def run_report(run: Run, recipe: Recipe) -> Outcome:
    if missing := [name for name in _PROMPTS if name not in recipe.prompts]:
        raise UsageError(f'The recipe {recipe.name} has no prompts.{missing[0]}. Add it, or extends = "report".')
    stages = Stages(run, recipe)
    try:
        return await _Report(stages, await orchestrate(stages, SIZES[run.settings.depth])).write()
    except ModelUnavailable as error:
        return salvage(run, str(error), interrupted=True)


class _Report:
    def __init__(self, stages: Stages, plan: Plan) -> None:
        self._stages, self._run, self._plan = stages, stages.run, plan
        self._size = SIZES[self._run.settings.depth]
        self._scout = Scout(stages, plan)
        self._picker = Picker(self._run.pool, plan.lock, self._scout.quality)
        self._seen: list[Finding] = []
        self._sections: list[Section] = []
        self._pieces: dict[str, list[Outcome]] = {}  # by heading
        self._differences: list[tuple[Finding, Finding]] = []
        self._empty: list[Subtopic] = []
        self._doubts = 0

    async def write(self) -> Outcome:
        run, subtopics, pages = self._run, list(self._plan.subtopics), self._size.sources
        queries = [query for subtopic in subtopics for query in subtopic.queries]
        for number in range(1, self._size.rounds + 1):
            # With files in a run, all that follows the search is private, whatever it happens to be shown.
            scope = run.root.child(
                f"round-{number}", say(run.job.lang, "Round {number}", number=number), private=run.has_files
            )
            if run.job.web and queries:
                # A plan that the user has reviewed is all that is sent.
                await self._scout.gather(scope, queries, pages, widen=number == 1 and not run.job.review_plan)
            await self._round(scope, subtopics)
            if not self._sections and not self._differences:
                scope.end("FAIL")
                return no_evidence(run, self._cause())
            critic = scope.child("critic", run.job.goal)
            critique = await self._criticise(critic)
            subtopics = self._gaps(critique)
            again = number < self._size.rounds and critique and not critique.passed and subtopics
            queries = [
                q
                for each in subtopics
                for q in each.queries
                if again and run.job.web and await run.may_send(critic, q.text)
            ]
            critic.end("done", f"{critique.score:g} / 10" if critique else "")
            scope.end("done")
            if not again:
                break
            pages = _PAGES_FOR_A_GAP * len(queries)
        # A small critic names a gap whether or not there is one, so its score has to bear it out.
        idle = critique is not None and critique.by_small_model and critique.passed
        outcome = await translate(self._stages, await self._assemble([] if idle else subtopics))
        figures = quality(run, outcome.claims, critique, number)
        return outcome.model_copy(update={"figures": figures})

    async def _round(self, scope: Scope, subtopics: Sequence[Subtopic]) -> None:
        stages = self._stages
        excerpts = self._picker.pick(subtopics, self._scout.kept, self._size.findings)
        pairs = enumerate(zip(subtopics, excerpts, strict=True), 1)
        found = [self._new(each) for each in await together(self._analyse(scope, n, *pair) for n, pair in pairs)]
        differing = differences([finding for each in found for finding in each])
        self._differences += differing
        agreed = [[finding for finding in each if not any(finding in pair for pair in differing)] for each in found]
        standing = await self._verify(scope, agreed, excerpts)
        self._run.ledger.findings += (finding.claim for each in standing for finding in each)

        sections = [Section(subtopic, tuple(each)) for subtopic, each in zip(subtopics, standing, strict=True) if each]
        self._empty += [s for s, a, b, c in zip(subtopics, standing, found, agreed, strict=True) if not a and b == c]
        words = Vocabulary(self._run)
        sections = await outline(stages, scope.child("outline"), sections, words)
        written = await together(write_section(stages, scope, n, each, words) for n, each in enumerate(sections, 1))
        self._sections += sections
        for section, pieces in zip(sections, written, strict=True):
            self._pieces.setdefault(section.heading, []).extend(pieces)

    async def _analyse(self, parent: Scope, number: int, subtopic: Subtopic, excerpts: list[Excerpt]) -> list[Finding]:
        scope = parent.child(f"analyst-{number}", subtopic.heading)
        findings = await analyse(self._stages, scope, subtopic, excerpts)
        scope.end("done" if findings else "FAIL", f"Findings: {len(findings)}.")
        return findings

    def _new(self, findings: Sequence[Finding]) -> list[Finding]:
        before = len(self._seen)
        for finding in findings:
            if not any(repeats(finding.text, earlier.text, finding.lang) for earlier in self._seen):
                self._seen.append(finding)
        return self._seen[before:]

    async def _verify(
        self, parent: Scope, found: Sequence[Sequence[Finding]], excerpts: Sequence[Sequence[Excerpt]]
    ) -> list[list[Finding]]:
        scope = parent.child("fact-checker", "Do the findings hold?")
        claims = [finding.claim for each in found for finding in each]
        passages = list(dict.fromkeys(excerpt.around for each in excerpts for excerpt in each))
        doubts = {
            doubt.claim: doubt for doubt in await cove(self._stages, scope, claims, passages, self._size.verified)
        }
        self._doubts += len(doubts)
        standing = await together(
            fact_check(self._stages, scope.child(str(number)), each, doubts) for number, each in enumerate(found, 1)
        )
        scope.end("done", f"Kept {sum(map(len, standing))} of {len(claims)}.")
        return standing

    async def _criticise(self, scope: Scope) -> Critique | None:
        """It reads checked sentences only. Each section gets an equal part of the window."""
        most = 2 * self._size.findings if await self._stages.is_roomy("critic", scope) else 2
        room = self._stages.model("critic", scope).info.window * 2 // (len(self._pieces) or 1)
        lines = [f"{heading}: {' '.join(_told(pieces)[:most])}"[:room] for heading, pieces in self._pieces.items()]
        return await criticise(self._stages, scope, lines, self._doubts)

    def _gaps(self, critique: Critique | None) -> list[Subtopic]:
        """Without those that have a section already, or were sought in vain."""
        lang = detect_language(self._run.job.goal)
        tried = [self._run.job.goal, *self._pieces, *(subtopic.heading for subtopic in self._empty)]
        return [
            Subtopic(gap.subject, (Query(gap.query, detect_language(gap.query, lang)),))
            for gap in (critique.gaps if critique else ())
            if all(share(gap.subject, heading, lang) < 1 for heading in tried)
        ]

    async def _assemble(self, open_gaps: Sequence[Subtopic]) -> Outcome:
        run, report, words = self._run, Assembly(self._run), Vocabulary(self._run)
        if self._sections:
            scope = run.root.child("report", private=run.has_files)
            report.section(
                say(run.job.lang, "Summary"), [await write_summary(self._stages, scope, self._sections, words)]
            )
        for heading, pieces in self._pieces.items():
            report.section(heading, pieces)
        report.differences(self._differences)
        report.gaps(self._empty, open_gaps, words)
        whole = not run.budget.reached and not any(claim.failed for claim in report.claims)
        body, claims = tuple(report.body), tuple(report.claims)
        return Outcome(status="complete" if whole else "partial", body=body, claims=claims, claim_blocks=True)

    def _cause(self) -> str:
        lang = self._run.job.lang
        if self._scout.kept or self._run.pool.has_own_sources:
            return say(lang, "The sources gave no finding that passed the checks.")
        if self._scout.off_topic:
            return say(lang, "None of the pages that were read is about the topic.")
        return say(lang, "The searches gave no page that could be read.")


def _told(pieces: Sequence[Outcome]) -> list[str]:
    return [claim.text for piece in pieces for claim in piece.claims if not claim.failed]
