"""The analyst: from excerpts to findings, each checked against its passage."""

from collections.abc import Sequence
from dataclasses import dataclass

from dossier.core.records import Passage, Source
from dossier.core.results import Claim
from dossier.pipeline.excerpts import Excerpt
from dossier.pipeline.plan import Subtopic
from dossier.pipeline.wording import repeats, tidy
from dossier.runtime import shapes
from dossier.runtime.citing import cite, passages_behind
from dossier.runtime.desk import Desk
from dossier.runtime.draft import Prose, Sentence, parse_draft
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages


@dataclass(frozen=True)
class Finding:
    """A claim that passed, in its source's language."""

    claim: Claim
    passage: Passage
    lang: str

    @property
    def text(self) -> str:
        return self.claim.text

    @property
    def source(self) -> Source:
        return self.passage.source


async def in_its_own_words(run: Run, excerpt: Excerpt) -> Finding | None:
    if excerpt.is_table:
        return None
    claim = await cite(run, Sentence(excerpt.text, (excerpt.passage,)), [excerpt.passage])
    return None if claim.failed else Finding(claim, excerpt.passage, excerpt.lang)
