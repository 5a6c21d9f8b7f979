"""The one numbering of sources, which every view shares."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dossier.core.records import Source
from dossier.core.results import Claim, Evidence, Result
from dossier.render.safe import one_line, web_link
from dossier.render.wording import mark
from dossier.text.phrases import say


@dataclass(frozen=True)
class Reference:
    """An entry of the source list. One that was cited but never read has no `source`."""

    number: int
    address: str
    source: Source | None
    quotes: dict[str, Evidence] = field(default_factory=dict)  # of the passing claims in the body

    @property
    def title(self) -> str:
        title = one_line(self.source.title, 200) if self.source else ""
        return "" if title == self.address else title

    @property
    def link(self) -> str | None:
        return web_link(self.address)


@dataclass(frozen=True)
class Citation:
    reference: Reference
    evidence: Evidence
    label: str  # "3", or "3, p. 12"


def needs_attention(claim: Claim) -> bool:
    return claim.failed or claim.lapsed


class Citations:
    """Numbers sources in the order in which the body cites them, and then "Not confirmed" does."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.lang = result.job.lang
        self.placed = result.placed()
        self.unplaced = sorted(set(range(len(result.claims))) - set(self.placed))
        # A page that was read stands for its address, in place of the search snippet that led to it.
        ranked = sorted(result.sources, key=lambda source: source.kind != "snippet")
        self._by_address = {source.source: source for source in ranked}
        self._by_hash = {source.sha256: source for source in ranked}
        self._unread = {unread.source: unread for unread in result.unread}
        self._references: dict[str, Reference] = {}
        self._cited = {index: self._cite(result.claims[index], in_body=True) for index in self.placed}
        self._cited |= {index: self._cite(result.claims[index], in_body=False) for index in self.unplaced}
        self.references = list(self._references.values())

    def _cite(self, claim: Claim, *, in_body: bool) -> list[Citation]:
        cited = []
        for evidence in claim.evidence or (Evidence(source=earlier.source) for earlier in claim.previous):
            source = self._by_address.get(evidence.source) or self._by_hash.get(evidence.sha256 or "")
            if source is None and not in_body:
                continue  # an address that a model made up earns no place among the sources
            address = source.source if source else evidence.source
            reference = self._references.setdefault(address, Reference(len(self._references) + 1, address, source))
            if in_body and evidence.quote and not claim.failed:
                reference.quotes.setdefault(evidence.quote, evidence)
            label = f"{reference.number}, {self.page(evidence)}" if evidence.page else str(reference.number)
            cited.append(Citation(reference, evidence, label))
        return cited

    def of(self, index: int) -> list[Citation]:
        """Each piece of a claim's evidence."""
        return self._cited[index]

    def distinct(self, *indexes: int) -> list[Citation]:
        """One citation for each source and page behind these claims, in numerical order."""
        found = {citation.label: citation for index in indexes for citation in reversed(self._cited[index])}
        return sorted(found.values(), key=lambda citation: (citation.reference.number, citation.evidence.page or 0))

    def markers(self, *indexes: int) -> str:
        return "".join(f"[{citation.label}]" for citation in self.distinct(*indexes))

    def claims(self, indexes: Sequence[int]) -> list[Claim]:
        return [self.result.claims[index] for index in indexes]

    def marks(self, indexes: Sequence[int], *, cell: bool = False) -> dict[str, bool]:
        """The words to set beside a sentence or cell, each with whether it is a warning."""
        found = {mark(claim, self.lang, cell=cell): needs_attention(claim) for claim in self.claims(indexes)}
        return {one_line(words): warning for words, warning in found.items() if words}

    def number(self, address: str) -> int | None:
        reference = self._references.get(address)
        return reference.number if reference else None

    def uncited(self) -> list[Source]:
        return [source for address, source in self._by_address.items() if address not in self._references]

    def in_answer(self) -> set[int]:
        """An audit that confirmed nothing has claims in its body, and yet no answer."""
        return set() if self.result.status == "no_evidence" else set(self.placed)

    def flagged(self) -> list[int]:
        """The claims that stand in the body although they failed or changed."""
        return [index for index in self.placed if needs_attention(self.result.claims[index])]

    def lists(self) -> list[tuple[str, list[int]]]:
        """The headed lists of claims that follow the answer."""
        refresh = self.result.job.kind == "refresh"
        heading = say(self.lang, "What changed") if refresh else say(self.lang, "Claims that failed")
        found = [(heading, self.flagged()), (say(self.lang, "Not confirmed"), self.unplaced)]
        return [(heading, indexes) for heading, indexes in found if indexes]

    def page(self, evidence: Evidence) -> str:
        return say(self.lang, "p. {page}", page=evidence.page) if evidence.page else ""

    def quoted(self, evidence: Evidence, limit: int | None = None) -> str:
        words = f"“{one_line(evidence.quote or '', limit)}”"
        return f"{words} ({self.page(evidence)})" if evidence.page else words

    def passages(self, index: int, limit: int | None = None) -> list[tuple[str, str]]:
        """A claim's quotations under labels, with the earlier ones first where a refresh found a difference."""
        claim, lang = self.result.claims[index], self.lang
        moved = claim.lapsed
        before = [(say(lang, "Before"), evidence) for evidence in claim.previous if moved]
        label = say(lang, "Now") if moved else say(lang, "Source")
        now = [(f"{label} {citation.reference.number}", citation.evidence) for citation in self.of(index)]
        quoted = [(label, evidence) for label, evidence in before + now if evidence.quote]
        same = {evidence.quote for _, evidence in before} & {evidence.quote for _, evidence in now}
        differing = [(label, evidence) for label, evidence in quoted if evidence.quote not in same]
        return [(label, self.quoted(evidence, limit)) for label, evidence in differing or quoted]

    def provenance(self, reference: Reference) -> str:
        """When a source was published and read, or why it was not read."""
        source, lang = reference.source, self.lang
        if source is None:
            unread = self._unread.get(reference.address)
            return say(lang, "not read") + (f": {one_line(unread.reason)}" if unread else "")
        parts = [say(lang, "published {date}", date=source.published[:10])] if source.published else []
        parts.append(say(lang, "read {date}", date=source.retrieved_at[:10]))
        if source.kind == "snippet":
            parts.append(say(lang, "search snippet only"))
        return one_line(", ".join(parts))
