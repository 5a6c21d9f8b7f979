"""Puts checked pieces together, with what could not be found and the figures of quality. No model."""

from collections.abc import Iterable, Mapping, Sequence

from dossier.core.results import Block, Cell, Claim, Grid, Heading, Note, Outcome, Paragraph
from dossier.journal import totals
from dossier.net.urls import site
from dossier.pipeline.analyst import Finding
from dossier.pipeline.plan import Subtopic
from dossier.render.wording import duration
from dossier.runtime.critic import Critique
from dossier.runtime.run import Run
from dossier.runtime.vocabulary import Vocabulary
from dossier.text.output import style
from dossier.text.phrases import say

_FEWEST = 2  # sentences


class Assembly:
    def __init__(self, run: Run) -> None:
        self._run, self._lang = run, run.job.lang
        self.body: list[Block] = []
        self.claims: list[Claim] = []

    def section(self, heading: str, pieces: Iterable[Outcome]) -> None:
        self.body.append(Heading(text=heading))
        said = {claim.text for claim in self.claims}
        for piece in pieces:
            fresh = [claim for claim in piece.claims if not claim.failed and claim.text not in said]
            # What the summary has said word for word is not said again, unless the section would be left bare.
            self._add(piece, said if len(fresh) >= _FEWEST else set())

    def _add(self, piece: Outcome, said: set[str]) -> None:
        prose = {index for block in piece.body if isinstance(block, Paragraph) for index in block.claims}
        kept = [n for n, claim in enumerate(piece.claims) if n not in prose or claim.text not in said]
        places = {old: new for new, old in enumerate(kept, len(self.claims))}
        self.claims += (piece.claims[index] for index in kept)
        blocks = (_renumbered(block, places) for block in piece.body)
        self.body += (block for block in blocks if not isinstance(block, Paragraph) or block.claims)

    def differences(self, pairs: Sequence[tuple[Finding, Finding]]) -> None:
        if pairs:
            rows = tuple(tuple(map(self._cell, pair)) for pair in pairs)
            header = (say(self._lang, "One source says"), say(self._lang, "Another says"))
            self.body += [Heading(text=say(self._lang, "Where sources differ")), Grid(header=header, rows=rows)]

    def gaps(self, empty: Sequence[Subtopic], open_gaps: Sequence[Subtopic], words: Vocabulary) -> None:
        """`empty` were researched in vain, and `open_gaps` are the critic's, with no round left for them."""

        def name(subtopic: Subtopic) -> str:
            offers = (subtopic.heading, *(query.text for query in subtopic.queries))
            return next((text for text in offers if subtopic.trusted or words.is_harmless(text)), "")

        lang, names = self._lang, [name(subtopic) for subtopic in empty if not subtopic.is_overview]
        lines = [say(lang, "Nothing was confirmed on: {subject}", subject=each) for each in names if each]
        if unnamed := names.count(""):
            lines.append(say(lang, "Other searches that gave no finding: {count}", count=unnamed))
        lines += [say(lang, "Not researched: {subject}", subject=each) for each in map(name, open_gaps) if each]
        if unread := len(totals.unread_sources(self._run.journal.events)):
            lines.append(say(lang, "Sources that could not be read: {count}", count=unread))
        if lines:
            self.body.append(Heading(text=say(lang, "What could not be found")))
            self.body += (Note(text=line, bullet=True) for line in dict.fromkeys(lines))

    def _cell(self, finding: Finding) -> Cell:
        self.claims.append(finding.claim)
        return Cell(text=finding.text, value=finding.text, claims=(len(self.claims) - 1,))


def quality(run: Run, claims: Sequence[Claim], critique: Critique | None, rounds: int) -> tuple[tuple[str, str], ...]:
    lang, usage = run.job.lang, totals.usage(run.journal.events)
    shown, numbers = [claim for claim in claims if not claim.failed], style(lang)
    cited = {found.source for claim in shown for found in claim.evidence}
    pages = cited - {source.source for source in run.pool.sources() if source.private}
    files = len(run.pool.library.sources) if run.pool.library else 0
    quoted = sum(len(claim.text) for claim in shown if claim.verdict == "quoted")
    return (
        (say(lang, "Sources read"), str(usage.pages_read + files)),
        (say(lang, "Sources cited"), str(len(cited))),
        (say(lang, "Independent sites"), str(len(set(map(site, pages))))),
        (say(lang, "Claims checked"), str(sum(claim.passed or claim.failed for claim in claims))),
        (say(lang, "Claims passed"), str(sum(claim.passed for claim in claims))),
        (say(lang, "Share of quotation"), numbers.percent(quoted / (sum(len(claim.text) for claim in shown) or 1))),
        (say(lang, "Critic's score"), _score(critique, lang)),
        (say(lang, "Rounds"), str(rounds)),
        (say(lang, "Tokens"), numbers.number(usage.prompt_tokens + usage.completion_tokens)),
        (say(lang, "Time"), duration(usage.seconds, lang)),
    )


def _score(critique: Critique | None, lang: str) -> str:
    if critique is None:
        return say(lang, "not scored")
    score = f"{style(lang).number(critique.score, 1)} / 10"
    return say(lang, "{score} (by a small model, so a rough guide)", score=score) if critique.by_small_model else score


def _renumbered(block: Block, places: Mapping[int, int]) -> Block:
    def moved(part: Paragraph | Cell) -> Paragraph | Cell:
        return part.model_copy(update={"claims": tuple(places[index] for index in part.claims if index in places)})

    if isinstance(block, Grid):
        return block.model_copy(update={"rows": tuple(tuple(map(moved, row)) for row in block.rows)})
    return block.model_copy(update={"claims": moved(block).claims}) if isinstance(block, Paragraph) else block
