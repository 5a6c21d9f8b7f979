"""One statement's verdict, from the checker's finding and from what became of each of its citations."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from dossier.core.results import Claim, Evidence, Verdict
from dossier.pipeline.audit.earlier import EarlierRun, wording
from dossier.pipeline.audit.reading import Reading, target
from dossier.text.languages import detect_language
from dossier.verify.checker import check
from dossier.verify.citations import Citation, Statement
from dossier.verify.citations.locate import find_fragment, find_quote
from dossier.verify.evidence import to_claim
from dossier.verify.findings import Cited, Finding, Judge, quoted
from dossier.verify.reasoning import infer, states_fact
from dossier.verify.translation import check_translation

Spans = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Assessor:
    readings: Mapping[tuple[str, str], Reading]
    judge: Judge | None = None
    earlier: EarlierRun | None = None

    def is_claim(self, statement: Statement) -> bool:
        """A sentence that carries a citation always is. Lead-ins and notes on gaps are not."""
        if self.earlier and self.earlier.is_note(statement.text) and not self.earlier.claim(statement.text):
            return False
        if statement.citations and statement.cover == "own":
            return True
        return bool(self.earlier and self.earlier.claim(statement.text)) or states_fact(statement.text)

    def against_sources(self, statement: Statement) -> Claim:
        citations = statement.citations
        if not citations:
            return Claim(text=statement.text, verdict="uncited", reason="it has no citation")
        pairs = [(citation, self.readings[target(citation)]) for citation in citations]
        read = [(citation, reading) for citation, reading in pairs if reading.source]
        unread = {c.address: reading.problem for c, reading in pairs if c.address and not reading.source}
        unresolved = [c.problem for c, reading in pairs if not c.address and not reading.source]
        claim = self._checked(statement.text, read) if read else Claim(text=statement.text, verdict="unreadable")
        verdict: Verdict = claim.verdict
        reasons = [claim.reason, *unresolved, *unread.values()]
        if unresolved and verdict != "conflict" and (statement.cover == "own" or not claim.passed):
            verdict, reasons = "unresolved", [*unresolved, *unread.values(), claim.reason]
        elif unread and verdict in ("partial", "not_found"):
            verdict, reasons = "unreadable", [*unread.values(), f"of those that were read, {claim.reason}"]
        elif verdict == "not_found" and statement.cover == "nearby":
            markers = "".join(dict.fromkeys(citation.marker for citation in citations))
            verdict, reasons = (
                "uncited",
                [f"it has no citation of its own, and the nearest, {markers}, does not say it"],
            )
        evidence = (*claim.evidence, *(Evidence(source=address) for address in unread))
        reason = "; ".join(dict.fromkeys(filter(None, reasons)))
        return claim.model_copy(update={"verdict": verdict, "reason": reason, "evidence": evidence})

    def as_before(self, statement: Statement, passed: Container[str]) -> Claim | None:
        """The earlier run's conclusion, if all that it rests on is among the `passed` wordings."""
        before = self.earlier.claim(statement.text) if self.earlier else None
        if before and before.verdict in ("derived", "inferred") and all(wording(p) in passed for p in before.rests_on):
            # Its inputs hold as they did, so the run's own arithmetic does too.
            saved = {reading.source.sha256 for reading in self.readings.values() if reading.source}
            if all(evidence.sha256 in saved for evidence in before.evidence):
                return before.model_copy(update={"text": statement.text, "repair": None, "draft": None})
        return None

    def from_premises(self, statement: Statement, claim: Claim, near: Sequence[str]) -> Claim:
        """A second look at a failed sentence that may be a conclusion."""
        if statement.citations and (
            statement.cover == "own" or claim.verdict not in ("uncited", "not_found", "partial")
        ):
            return claim
        finding = infer(statement.text, near, self.earlier.result.job.goal if self.earlier else "")
        if finding.verdict == "uncited" and statement.citations:
            return claim
        return to_claim(statement.text, finding, (), ())

    def _checked(self, text: str, read: Sequence[tuple[Citation, Reading]]) -> Claim:
        texts = {reading.source: reading.text for _, reading in read if reading.source}
        sources = list(texts)
        if self.earlier and (cell := self.earlier.cell(text, {s.sha256: words for s, words in texts.items()})):
            return cell
        whole = [Cited(source.source, texts[source], source.title) for source in sources]
        for citation, reading in read:
            if citation.quote and not find_quote(citation.quote, reading.text):
                nearest = check(citation.quote, whole)
                verdict: Verdict = "conflict" if nearest.verdict == "conflict" else "not_found"
                reason = f"the quotation {quoted(citation.quote)} is not in the source"
                reason += f": {nearest.reason}" if verdict == "conflict" else ""
                return to_claim(text, Finding(verdict, reason, nearest.spans), whole, sources)
        before = self.earlier.claim(text) if self.earlier else None
        original = before.original if before and before.verdict == "translated" else None
        pointed = [
            replace(
                cited, spans=_pointed_at([c for c, r in read if r.source == source], cited.text, source.sha256, before)
            )
            for cited, source in zip(whole, sources, strict=True)
        ]
        # A pointer only says where to look first: the citation is to the whole source.
        finding = check(original or text, pointed, judge=self.judge)
        if finding.verdict != "conflict" and not finding.passed and pointed != whole:
            finding = check(original or text, whole, judge=self.judge)
        if original and finding.passed and self.earlier:
            translation = check_translation(original, text, detect_language(original), self.earlier.result.job.lang)
            finding = replace(translation, spans=finding.spans)
        if not finding.passed and any(source.kind == "snippet" for source in sources):
            finding = replace(finding, reason=f"{finding.reason} (only saved snippets of the page were at hand)")
        claim = to_claim(text, finding, whole, sources)
        found = {evidence.source for evidence in claim.evidence}
        others = (Evidence(source=s.source, sha256=s.sha256) for s in sources if s.source not in found)
        return claim.model_copy(update={"evidence": (*claim.evidence, *others), "original": original})


def _pointed_at(citations: Sequence[Citation], text: str, sha256: str, before: Claim | None) -> Spans:
    spans = [find_quote(citation.quote, text) for citation in citations if citation.quote]
    spans += (find_fragment(*fragment, text) for citation in citations for fragment in citation.fragments[:10])
    spans += ((e.start or 0, e.end) for e in (before.evidence if before else ()) if e.sha256 == sha256 and e.end)
    return tuple(span for span in spans if span)
