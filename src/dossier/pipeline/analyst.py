"""The analyst: from excerpts to findings, each checked against its passage."""

from collections.abc import Sequence
from dataclasses import dataclass

from dossier.core.events import Checked
from dossier.core.records import Passage, Source
from dossier.core.results import Claim
from dossier.pipeline.clarity import is_clear
from dossier.pipeline.excerpts import Excerpt, narrowed
from dossier.pipeline.plan import Subtopic
from dossier.pipeline.wording import is_faithful, tidy
from dossier.runtime import shapes
from dossier.runtime.citing import cite
from dossier.runtime.desk import Desk
from dossier.runtime.draft import Prose, Sentence, parse_draft
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages
from dossier.runtime.tasks import together
from dossier.text.languages import detect_language
from dossier.text.sentences import sentence_spans

_ENOUGH = 3  # findings
_NEAR = 120  # characters


@dataclass(frozen=True)
class Finding:
    """A claim that passed, in its source's language. `passages` are its evidence and no more."""

    claim: Claim
    passages: tuple[Passage, ...]
    lang: str

    @property
    def text(self) -> str:
        return self.claim.text

    @property
    def source(self) -> Source:
        return self.passages[0].source


async def analyse(stages: Stages, scope: Scope, subtopic: Subtopic, excerpts: Sequence[Excerpt]) -> list[Finding]:
    """The most telling first. Where the model's words fail, the source's own stand in."""
    if not excerpts:
        return []
    if await stages.is_roomy("analyst", scope):
        return list(filter(None, await _weigh(stages, scope, subtopic, excerpts)))
    found = await together(_restate(stages, scope.child(str(n)), each) for n, each in enumerate(excerpts, 1))
    findings = list(filter(None, found))
    # No writer will mend these, so one that still leans on its source is used only for want of better.
    clear = [finding for finding in findings if is_clear(finding.text, finding.lang)]
    return clear if len(clear) >= _ENOUGH else findings


async def _weigh(stages: Stages, scope: Scope, subtopic: Subtopic, excerpts: Sequence[Excerpt]) -> list[Finding | None]:
    desk, run = Desk(scope), stages.run
    shown = {excerpt.around: _nearby(excerpt.around, excerpts) for excerpt in excerpts}
    material = [desk.show(passage) for passage in shown.values()]
    reply = await stages.ask(
        scope,
        "analyst",
        shapes.record(
            findings=shapes.many(shapes.record(passages=desk.ids(2), finding=shapes.text(500)), most=len(excerpts) + 2)
        ),
        system=stages.prompts["analyst"],
        material=material,
        question=f"Topic: {run.job.goal}\nSection: {subtopic.heading}\nWhat do the passages establish?",
        max_tokens=1200,
    )
    if reply is None:
        return [await _own_words(run, excerpt) for excerpt in excerpts]
    found: list[Finding | None] = []
    for item in reply["findings"]:
        for sentence in _sentences(item["finding"], desk, desk.cited(item["passages"])):
            finding = await _checked(run, scope, sentence, desk.passages)
            meant = [excerpt for excerpt in excerpts if shown[excerpt.around] in sentence.passages]
            found += [finding] if finding else [await _own_words(run, excerpt) for excerpt in meant]
    return found


def _nearby(passage: Passage, excerpts: Sequence[Excerpt]) -> Passage:
    """The passage without the sentences that lie far from what was picked in it."""
    picked = [excerpt.passage for excerpt in excerpts if excerpt.around == passage]
    low = min(each.start for each in picked) - passage.start - _NEAR
    high = max(each.end for each in picked) - passage.start + _NEAR
    spans = [(start, end) for start, end in sentence_spans(passage.text) if low < end and start < high]
    return narrowed(passage, spans[0][0], spans[-1][1]) if spans and not passage.text.startswith("|") else passage


async def _restate(stages: Stages, scope: Scope, excerpt: Excerpt) -> Finding | None:
    """A small model mixes sources up, so it sees one sentence at a time.

    It does not see the title, as it would move a general statement to the place that the title names.
    """
    desk = Desk(scope)
    desk.add(excerpt.passage)
    text = f"{excerpt.passage.context}\n{excerpt.text}" if excerpt.is_table else excerpt.text
    reply = await stages.ask(
        scope,
        "analyst",
        shapes.record(finding=shapes.text(500)),
        system=stages.prompts["analyst_small"],
        question=f"Sentence: {text}",
        max_tokens=200,
    )
    for sentence in _sentences(reply["finding"], desk, [excerpt.passage])[:1] if reply else ():
        faithful = excerpt.is_table or is_faithful(sentence.text, excerpt.text, excerpt.lang)
        finding = await _checked(stages.run, scope, sentence, [excerpt.passage], faithful=faithful)
        if finding and faithful:
            return finding
    return await _own_words(stages.run, excerpt)


def _sentences(text: str, desk: Desk, cited: Sequence[Passage]) -> list[Sentence]:
    return [each for block in parse_draft(text, desk, cited) if isinstance(block, Prose) for each in block.sentences]


async def _checked(
    run: Run, scope: Scope, sentence: Sentence, shown: Sequence[Passage], *, faithful: bool = True
) -> Finding | None:
    text = tidy(sentence.text, detect_language(sentence.text))
    claim = await cite(run, Sentence(text, sentence.passages, sentence.urls), shown)
    if claim.passed and not faithful:
        claim = claim.model_copy(
            update={"verdict": "partial", "reason": "it leaves out or adds to the source's sentence"}
        )
    scope.record(Checked(claim=claim))
    if claim.failed:
        run.ledger.rejected.append(claim)
    return _finding(claim, shown)


async def _own_words(run: Run, excerpt: Excerpt) -> Finding | None:
    if excerpt.is_table:
        return None
    shown = [excerpt.passage]
    return _finding(await cite(run, Sentence(excerpt.text, (excerpt.passage,)), shown), shown)


def _finding(claim: Claim, shown: Sequence[Passage]) -> Finding | None:
    sources = {(passage.source.source, passage.source.sha256): passage.source for passage in shown}
    passages = tuple(
        Passage(source=sources[found.source, found.sha256], start=found.start, end=found.end, text=found.quote)
        for found in claim.evidence
        if found.quote and found.sha256 and found.start is not None and found.end is not None
    )
    if claim.failed or not passages:
        return None
    return Finding(claim, passages, detect_language(claim.text, detect_language(passages[0].text)))
