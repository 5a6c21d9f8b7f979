"""The outline: which sections there are, in what order, and under headings that smuggle nothing in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dossier.pipeline.analyst import Finding
from dossier.pipeline.plan import Subtopic
from dossier.runtime import shapes
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages
from dossier.runtime.vocabulary import Vocabulary
from dossier.text.languages import detect_language
from dossier.text.output import style
from dossier.text.phrases import say


@dataclass(frozen=True)
class Section:
    subtopic: Subtopic
    findings: tuple[Finding, ...]
    heading: str = ""


async def outline(stages: Stages, scope: Scope, sections: Sequence[Section], words: Vocabulary) -> list[Section]:
    """The overview stays first. A small model keeps the plan's order and headings."""
    first = [section for section in sections if section.subtopic.is_overview]
    named = {f"s{number}": section for number, section in enumerate(sections, 1) if section not in first}
    better: dict[str, str] = {}
    if len(named) > 1 and await stages.is_roomy("synthesizer", scope):
        reply = await stages.ask(
            scope,
            "synthesizer",
            shapes.record(outline=shapes.many(shapes.record(id=shapes.choice(named), heading=shapes.text(60)), 1)),
            purpose="outline",
            system=stages.prompts["outline"],
            material=[
                f"[{name}] {s.subtopic.heading}: {' '.join(f.text for f in s.findings[:2])}"
                for name, s in named.items()
            ],
            question=f"Topic: {stages.run.job.goal}\nOrder and name the sections.",
            max_tokens=300,
        )
        better = {item["id"]: " ".join(item["heading"].split()) for item in reply["outline"]} if reply else {}
    ordered = [(section, "") for section in first] + [(named[name], better.get(name, "")) for name in better | named]
    return [replace(each, heading=_heading(stages.run, each.subtopic, offer, words)) for each, offer in ordered]


def _heading(run: Run, subtopic: Subtopic, offer: str, words: Vocabulary) -> str:
    if subtopic.trusted:
        return subtopic.heading
    for heading in (offer, subtopic.heading, subtopic.english_heading):
        if words.can_head(heading):
            return style(detect_language(heading, run.job.lang)).capitalise(heading)
    return say(run.job.lang, "Further findings")
