"""The citation inserter and verifier: ties each sentence of a finished text to its passages, and runs the gate."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from dossier.core.events import Checked
from dossier.core.results import Claim, Heading, Outcome, Paragraph
from dossier.net.urls import canonical
from dossier.pipeline.analyst import Finding
from dossier.pipeline.wording import share
from dossier.runtime import shapes
from dossier.runtime.citing import cite, passages_behind
from dossier.runtime.desk import Desk
from dossier.runtime.draft import DraftBlock, Prose, Sentence, parse_draft
from dossier.runtime.gate import Gate
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages
from dossier.runtime.vocabulary import Vocabulary

_TYPOS = 3
_PARAGRAPH = 5  # sentences, where code makes the paragraphs
_TELLS = 0.4  # of a finding's words


class Inserter:
    def __init__(
        self, stages: Stages, scope: Scope, desk: Desk, findings: Sequence[Finding], words: Vocabulary
    ) -> None:
        self._stages, self._run, self._scope = stages, stages.run, scope
        self._desk, self._findings, self._words = desk, findings, words

    async def trial(self, text: str) -> tuple[int, int]:
        """How many passages the text's passing sentences draw on, and how many sentences no passage supports."""
        pool = self._desk.passages
        claims = [await cite(self._run, sentence, pool) for sentence in _sentences(self._parse(text))]
        used = {passage for claim in claims if not claim.failed for passage in passages_behind(claim, pool)}
        return len(used), sum(claim.failed for claim in claims)

    async def admit(self, text: str, owed: Sequence[Finding] = ()) -> Outcome:
        """What passed of the text. Findings in `owed` that it failed to tell follow in their own words."""
        run, scope = self._run, self._scope
        draft, rewriter = self._parse(text), None
        if draft and await self._stages.is_roomy("citation_inserter", scope):
            draft, rewriter = await self._tie(draft), self._stages.model("citation_inserter", scope)
        known = [finding.claim for finding in self._findings]
        gate = Gate(run, scope, run.job.goal, self._desk.passages, known, rewriter=rewriter, vocabulary=self._words)
        await gate.admit(draft)
        body, claims = list(gate.body), list(gate.claims)
        missing = [finding for finding in owed if not any(_tells(claim, finding) for claim in claims)]
        if len(missing) <= len(owed) / 2:  # the writer chose, and only what it tried to say is owed
            tried = {passage for sentence in _sentences(draft) for passage in sentence.passages}
            missing = [finding for finding in missing if not tried.isdisjoint(finding.passages)]
        untold = [finding.claim for finding in missing]
        count = -(-len(untold) // _PARAGRAPH)
        for part in range(count):
            paragraph = untold[part * len(untold) // count : (part + 1) * len(untold) // count]
            body.append(Paragraph(claims=tuple(range(len(claims), len(claims) + len(paragraph)))))
            claims += paragraph
        for claim in untold:
            scope.record(Checked(claim=claim))
        return Outcome(status="complete", body=tuple(body), claims=tuple(claims))

    def _parse(self, text: str) -> list[DraftBlock]:
        """Headings are the outline's business."""
        return [
            replace(block, sentences=tuple(map(self._mended, block.sentences))) if isinstance(block, Prose) else block
            for block in parse_draft(text, self._desk)
            if not isinstance(block, Heading)
        ]

    def _mended(self, sentence: Sentence) -> Sentence:
        """A mistyped address becomes that of a source only if exactly one fits. The gate refuses any other."""
        read = {canonical(source.source) for source in self._run.pool.sources() if not source.private}

        def mend(url: str) -> str:
            typed = canonical(url if "://" in url else f"https://{url}")
            close = [address for address in read if Levenshtein.distance(typed, address) <= _TYPOS]
            if typed in read or len(close) != 1:
                return url
            return next(source.source for source in self._run.pool.sources() if canonical(source.source) in close)

        return replace(sentence, urls=tuple(map(mend, sentence.urls)))

    async def _tie(self, draft: list[DraftBlock]) -> list[DraftBlock]:
        """The model is asked only about sentences that have lost their marks, and that code cannot place."""
        bare = [sentence for sentence in _sentences(draft) if not sentence.passages and not sentence.urls]
        claims = [await cite(self._run, sentence, self._desk.passages) for sentence in bare]
        pairs = enumerate(zip(bare, claims, strict=True), 1)
        loose = {f"s{n}": sentence for n, (sentence, claim) in pairs if claim.verdict in ("partial", "conflict")}
        if not loose:
            return draft
        tie = shapes.record(id=shapes.choice(loose), passages=self._desk.ids(3))
        reply = await self._stages.ask(
            self._scope,
            "citation_inserter",
            shapes.record(ties=shapes.many(tie, most=len(loose))),
            system=self._stages.prompts["citation_inserter"],
            material=[f"[{self._desk.add(passage)}] {passage.text}" for passage in self._desk.passages],
            question="\n".join([*(f"[{name}] {each.text}" for name, each in loose.items()), "Tie each sentence."]),
            max_tokens=60 + 40 * len(loose),
        )
        tied = {loose[item["id"]]: self._desk.cited(item["passages"]) for item in reply["ties"]} if reply else {}
        return [
            replace(block, sentences=tuple(replace(s, passages=tied.get(s, s.passages)) for s in block.sentences))
            if isinstance(block, Prose)
            else block
            for block in draft
        ]


def _sentences(draft: Sequence[DraftBlock]) -> list[Sentence]:
    return [sentence for block in draft if isinstance(block, Prose) for sentence in block.sentences]


def _tells(claim: Claim, finding: Finding) -> bool:
    if claim.failed or claim.verdict == "inferred" or not passages_behind(claim, finding.passages):
        return False
    return max(share(finding.text, claim.text, finding.lang), share(claim.text, finding.text, finding.lang)) >= _TELLS
