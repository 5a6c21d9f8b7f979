"""The one gate: every sentence and table cell is checked, repaired where it can be, or left out with its reason."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from dossier.core.errors import ModelError
from dossier.core.events import Checked
from dossier.core.records import Passage
from dossier.core.results import Block, Cell, Claim, Grid, Heading, Note, Paragraph
from dossier.models.base import Model
from dossier.runtime import shapes
from dossier.runtime.ask import ask
from dossier.runtime.budget import CapReached
from dossier.runtime.citing import cite, passages_behind
from dossier.runtime.conversation import as_turns
from dossier.runtime.desk import Desk
from dossier.runtime.draft import DraftBlock, DraftTable, Prose, Sentence, parse_draft
from dossier.runtime.quoting import quote_answer, quote_in_full, quote_operands
from dossier.runtime.relevance import Question, with_context
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.vocabulary import Vocabulary
from dossier.text.words import terms
from dossier.verify.calculate import Calculation
from dossier.verify.checker import Finding
from dossier.verify.reasoning import derive, infer, is_phrase

_REWRITE = "Correct the sentence so that it says only what the passages say. Keep their names and figures exactly."
_EXAMPLE = """[p1] (Kelda Dam) Norvik Works finished the dam in 1961, after six years.
Question: When was the Kelda Dam finished?
Sentence: The Kelda Dam was finished in 1955.
Fault: the source says 1961; the claim says 1955
{"sentence":"The Kelda Dam was finished in 1961."}"""
_CONCLUDED = "the model's own conclusion from checked sentences"
_MOST_REWRITES = 8
_SHORT_CONCLUSION = 8  # words. In a longer one, a small model mixes up whose facts are whose.


@dataclass
class Gate:
    """Feed it drafts with `admit`. `body` and `claims` then hold what a result needs."""

    run: Run
    scope: Scope
    question: str
    pool: Sequence[Passage]  # all that the writer could have cited
    known: Sequence[Claim] = ()  # passing findings, on which a conclusion may rest
    calculations: Sequence[Calculation] = ()
    rewriter: Model | None = None
    literal: bool = False  # the writer is a small model, whose own words are more often invented than paraphrased
    vocabulary: Vocabulary | None = None  # by default, that of the pool's sources
    body: list[Block] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    _rewrites: int = 0

    async def admit(self, draft: Sequence[DraftBlock]) -> None:
        blocks = [self._heading_or_prose(block) for block in draft]
        stated = dict.fromkeys(sentence for block in blocks for sentence in _statements(block))
        first = {sentence: await self._cite(sentence) for sentence in stated}
        # A bare "308" is in the passage, but says nothing without the sentence that it rests on.
        cells = {cell for block in blocks if isinstance(block, DraftTable) for cell in _statements(block)}
        whole = {s: claim for s, claim in first.items() if claim.passed and (s in cells or not _is_fragment(s.text))}
        premises = list(whole.values())
        premises += [claim for claim in (*self.passing(), *self.known) if claim not in premises]
        premises += quote_operands(self.run, self.calculations, [self.question, *(c.text for c in premises)], self.pool)
        verdicts = {sentence: whole.get(sentence) or self._reason(claim, premises) for sentence, claim in first.items()}
        for block in blocks:
            if isinstance(block, Prose):
                await self._prose(block, verdicts)
            elif isinstance(block, DraftTable):
                self._table(block, verdicts)
            else:
                self.body.append(block)
        self._show_premises(premises)

    def place(self, claims: Sequence[Claim]) -> None:
        """Adds claims that have already passed to the last paragraph, or else as a new one."""
        indexes = tuple(self._add(claim) for claim in claims if not self._says(claim.text))
        last = self.body[-1] if self.body else None
        if isinstance(last, Paragraph) and not last.bullet and not self._is_short_answer(last):
            self.body[-1] = Paragraph(claims=last.claims + indexes)
        elif indexes:
            self.body.append(Paragraph(claims=indexes))

    def _is_short_answer(self, paragraph: Paragraph) -> bool:
        """It keeps a line of its own, above the sentences that bear it out."""
        return len(paragraph.claims) == 1 and _is_fragment(self.claims[paragraph.claims[0]].text)

    def passing(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.passed]

    @cached_property
    def _words(self) -> Vocabulary:
        return self.vocabulary or Vocabulary(self.run, {passage.source for passage in self.pool})

    async def _cite(self, sentence: Sentence) -> Claim:
        claim = await cite(self.run, sentence, self.pool)
        if self.literal and claim.verdict == "supported":
            said = Question(claim.text)
            steps = [known for known in self.known if not set(known.evidence).isdisjoint(claim.evidence)]
            read = [*map(with_context, passages_behind(claim, self.pool)), *(step.text for step in steps)]
            held = said.held(" ".join(read))
            own = [f"“{word.text}”" for word in said.words if not word.name and word not in held]
            if len(own) > 1 or (own and steps and len(claim.text.split()) > _SHORT_CONCLUSION):
                return claim.model_copy(update={"verdict": "partial", "reason": f"the passage lacks {', '.join(own)}"})
            # A word of its own, or a join of two pages, is a step of reasoning, which it often gets wrong.
            if (own or len({found.source for found in claim.evidence}) > 1) and steps:
                rests_on = tuple(step.text for step in steps)
                return _reasoned(claim.text, Finding("inferred", _CONCLUDED, rests_on=rests_on), steps)
        return claim

    def _heading_or_prose(self, block: DraftBlock) -> DraftBlock:
        if isinstance(block, Heading) and not self._words.can_head(block.text):
            return Prose((Sentence(block.text),))
        return block

    def _reason(self, claim: Claim, premises: Sequence[Claim]) -> Claim:
        """What no passage states may still be computed or concluded from those that passed."""
        if claim.verdict in ("unchecked", "unresolved", "inferred"):
            return claim
        texts = [premise.text for premise in premises]
        finding = derive(claim.text, self.calculations, texts, self.question)
        if finding and finding.verdict == "uncited":  # its reason names the figure that came from nowhere
            return claim.model_copy(update={"reason": finding.reason})
        if finding is None and texts and claim.verdict != "conflict":
            finding = infer(claim.text, texts, self.question)
        if finding is None or (finding.verdict not in ("derived", "inferred", "conflict")):
            return claim
        if self.literal and finding.verdict == "inferred" and len(claim.text.split()) > _SHORT_CONCLUSION:
            return claim
        return _reasoned(claim.text, finding, premises)

    async def _prose(self, prose: Prose, verdicts: dict[Sentence, Claim]) -> None:
        placed: list[int] = []
        notes: list[Note] = []
        for sentence in prose.sentences:
            claim: Claim | None = verdicts[sentence]
            assert claim is not None
            if claim.verdict in ("uncited", "not_found", "partial") and self._is_note(sentence.text):
                notes.append(Note(text=sentence.text, bullet=prose.bullet))
                continue
            if claim.passed and _is_fragment(claim.text) and not claim.rests_on and not prose.bullet:
                claim = quote_in_full(self.run, self.question, claim, self.pool)
            elif claim.failed:
                claim = await self._repair(sentence, claim, list(verdicts.values()))
            if claim and not self._says(claim.text):
                placed.append(self._add(claim))
        if placed:
            self.body.append(Paragraph(claims=tuple(placed), bullet=prose.bullet))
        self.body += notes

    def _is_note(self, text: str) -> bool:
        return not _is_fragment(text) and self._words.is_harmless(text)

    async def _repair(self, sentence: Sentence, failed: Claim, others: Sequence[Claim]) -> Claim | None:
        if rewritten := await self._rewrite(sentence, failed):
            return rewritten
        self._add(failed)
        quoted = self._source_words(sentence, failed)
        said = [found for claim in (*others, *self.claims) if claim.passed for found in claim.evidence]
        return quoted if quoted and not set(quoted.evidence) <= set(said) else None

    async def _rewrite(self, sentence: Sentence, failed: Claim) -> Claim | None:
        passages = passages_behind(failed, self.pool)[:2]
        if self.rewriter is None or self._rewrites == _MOST_REWRITES or failed.verdict == "not_found" or not passages:
            return None
        self._rewrites += 1
        desk = Desk(self.scope)
        try:
            reply = await ask(
                self.scope,
                self.rewriter,
                shapes.record(sentence=shapes.text(600)),
                purpose="rewrite",
                system=_REWRITE,
                material=[desk.show(passage) for passage in passages],
                question=f"Question: {self.question}\nSentence: {failed.text}\nFault: {failed.reason}",
                examples=as_turns(_EXAMPLE) if self.rewriter.info.small else (),
                max_tokens=300,
                closing=True,
            )
        except (ModelError, CapReached):
            return None
        for block in parse_draft(reply["sentence"], desk, passages)[:1]:
            for again in _statements(block)[:1]:
                claim = await self._cite(again)
                if claim.passed and not _is_fragment(claim.text):
                    return claim.model_copy(update={"repair": "rewritten", "draft": failed.text})
        return None

    def _source_words(self, sentence: Sentence, claim: Claim) -> Claim | None:
        passages = [*passages_behind(claim, self.pool), *sentence.passages]
        quoted = quote_answer(self.run, self.question, passages, claim.text)
        return quoted.model_copy(update={"draft": claim.text}) if quoted else None

    def _table(self, table: DraftTable, verdicts: dict[Sentence, Claim]) -> None:
        """A row or column stays only if a cell of it passed, which is what checks its label."""
        rows = [
            [Cell(text=row[0].text, value=row[0].text), *(self._cell(*pair, verdicts) for pair in _cells(table, row))]
            for row in table.rows
        ]
        rows = [row for row in rows if any(cell.claims for cell in row)]
        columns = [n for n in range(len(table.header)) if n == 0 or any(row[n].claims for row in rows)]
        if rows:
            corner = table.header[0] if self._words.can_head(table.header[0]) else ""
            header = (corner, *(table.header[n] for n in columns[1:]))
            self.body.append(Grid(header=header, rows=tuple(tuple(row[n] for n in columns) for row in rows)))

    def _cell(self, cell: Sentence, statement: Sentence | None, verdicts: dict[Sentence, Claim]) -> Cell:
        if statement is None:
            return Cell(text="")
        index = self._add(verdicts[statement])
        return Cell(text="") if verdicts[statement].failed else Cell(text=cell.text, value=cell.text, claims=(index,))

    def _show_premises(self, premises: Sequence[Claim]) -> None:
        """A conclusion stands only beside the sentences that it rests on."""
        needed = {text for claim in self.claims if not claim.failed for text in claim.rests_on}
        shown = {found for claim in self.passing() if not claim.rests_on for found in claim.evidence}
        missing = [claim for claim in premises if claim.text in needed and not set(claim.evidence) <= shown]
        said = set(terms(" ".join(claim.text for claim in self.claims if claim.rests_on))) - set(terms(self.question))
        self.place(sorted(missing, key=lambda claim: said.isdisjoint(terms(claim.text))))

    def _says(self, text: str) -> bool:
        return any(claim.text == text and not claim.failed for claim in self.claims)

    def _add(self, claim: Claim) -> int:
        self.scope.record(Checked(claim=claim))
        self.claims.append(claim)
        return len(self.claims) - 1


def _is_fragment(text: str) -> bool:
    return len(text.split()) < (5 if text.endswith(".") else 8) and is_phrase(text)


def _reasoned(text: str, finding: Finding, premises: Sequence[Claim]) -> Claim:
    evidence = (found for premise in premises if premise.text in finding.rests_on for found in premise.evidence)
    return Claim(
        text=text,
        verdict=finding.verdict,
        reason=finding.reason,
        evidence=tuple(dict.fromkeys(evidence)),
        formula=finding.formula,
        rests_on=finding.rests_on,
    )


def _cells(table: DraftTable, row: Sequence[Sentence]) -> list[tuple[Sentence, Sentence | None]]:
    """Each cell after the row's label, with the statement that it makes."""
    return [
        (cell, replace(cell, text=f"{row[0].text} {heading}: {cell.text}") if cell.text else None)
        for heading, cell in zip(table.header[1:], row[1:], strict=False)
    ]


def _statements(block: DraftBlock) -> list[Sentence]:
    if isinstance(block, DraftTable):
        return [statement for row in block.rows for _, statement in _cells(block, row) if statement]
    return list(block.sentences) if isinstance(block, Prose) else []
