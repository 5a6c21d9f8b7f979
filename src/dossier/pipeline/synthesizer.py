"""The synthesizer and the publisher: prose from findings. Nothing that they write counts until the gate has seen it."""

from collections.abc import Sequence

from dossier.core.results import Outcome
from dossier.pipeline.analyst import Finding
from dossier.pipeline.inserter import Inserter
from dossier.pipeline.outline import Section
from dossier.runtime import shapes
from dossier.runtime.desk import Desk
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages
from dossier.runtime.tasks import together
from dossier.runtime.vocabulary import Vocabulary
from dossier.text.languages import detect_language, language

_SUMMARY_FINDINGS = 18


async def write_section(
    stages: Stages, parent: Scope, number: int, section: Section, words: Vocabulary
) -> list[Outcome]:
    """One piece for each language, since a sentence is checked in the language of its source."""
    scope = parent.child(f"synthesizer-{number}", section.heading)
    pieces = await together(
        _Writer(stages, scope.child(lang), findings, words).section(section.heading)
        for lang, findings in _by_language(section.findings).items()
    )
    scope.end("done")
    return pieces


async def write_summary(stages: Stages, parent: Scope, sections: Sequence[Section], words: Vocabulary) -> Outcome:
    """From the leading findings of every section, in the language that most of them are in."""
    scope = parent.child("summary", stages.run.job.goal)
    ranked = sorted(((n, f) for section in sections for n, f in enumerate(section.findings)), key=lambda pair: pair[0])
    leading = max(_by_language([finding for _, finding in ranked]).values(), key=len)
    piece = await _Writer(stages, scope, leading[:_SUMMARY_FINDINGS], words).summary(len(sections))
    scope.end("done")
    return piece


def _by_language(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    return {lang: [f for f in findings if f.lang == lang] for lang in dict.fromkeys(f.lang for f in findings)}


class _Writer:
    def __init__(self, stages: Stages, scope: Scope, findings: Sequence[Finding], words: Vocabulary) -> None:
        self._stages, self._scope, self._findings, self._lang = stages, scope, findings, findings[0].lang
        desk = Desk(scope)
        self._lines = [f"- {f.text} [{', '.join(map(desk.add, f.passages))}]" for f in findings]
        self._inserter = Inserter(stages, scope, desk, findings, words)

    async def section(self, heading: str) -> Outcome:
        text = await self._draft("section", f"Section: {heading}\nWrite the section")
        return await self._inserter.admit(text, self._findings)

    async def summary(self, sections: int) -> Outcome:
        """Failing the model's, the finding that leads each section."""
        piece = await self._inserter.admit(await self._draft("summary", "Write the summary"))
        if any(claim.passed or claim.verdict == "unchecked" for claim in piece.claims):
            return piece
        self._stages.run.ledger.rejected += (claim for claim in piece.claims if claim.failed)
        return await self._inserter.admit("", self._findings[:sections])

    async def _draft(self, prompt: str, task: str) -> str:
        """A small model only copies its findings, or joins them wrongly, so code arranges those."""
        if not await self._stages.is_roomy("synthesizer", self._scope):
            return ""
        return await self._polish(await self._write("synthesizer", prompt, self._lines, task))

    async def _polish(self, draft: str) -> str:
        """The polish is undone if it costs a finding or brings in a sentence that fails."""
        if not draft or not await self._stages.is_roomy("publisher", self._scope):
            return draft
        polished = await self._write("publisher", "publisher", [draft], "Edit the text")
        (told, failed), (told_before, failed_before) = [await self._inserter.trial(text) for text in (polished, draft)]
        if polished and told >= told_before and failed <= failed_before:
            return polished
        self._scope.notice("The polish did not keep to the findings, so the draft stands.")
        return draft

    async def _write(self, stage: str, prompt: str, material: Sequence[str], task: str) -> str:
        """Empty if the model gave nothing, or twice wrote in another language."""
        name = language(self._lang).name
        question = f"Topic: {self._stages.run.job.goal}\n{task} in {name}."
        for again in ("", f"\nYour last reply was in another language. Write in {name} only."):
            reply = await self._stages.ask(
                self._scope,
                stage,
                shapes.record(text=shapes.text()),
                purpose=prompt,
                system=self._stages.prompts[prompt],
                material=material,
                question=question + again,
                max_tokens=1400,
            )
            text: str = reply["text"] if reply else ""
            if detect_language(text, self._lang) == self._lang:
                return text
            self._scope.notice(f"The text came back in another language than {name}.")
        return ""
