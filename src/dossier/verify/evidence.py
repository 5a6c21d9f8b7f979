"""From a finding to the record that is saved and shown."""

from collections.abc import Sequence

from dossier.core.records import Source, page_at
from dossier.core.results import Claim, Evidence
from dossier.verify.findings import Cited, Finding


def to_claim(text: str, finding: Finding, cited: Sequence[Cited], sources: Sequence[Source]) -> Claim:
    """`sources` runs parallel to `cited`. With no passage found, the evidence names where it was looked for."""
    evidence = [
        Evidence(
            source=sources[span.cited].source,
            quote=cited[span.cited].text[span.start : span.end],
            page=page_at(sources[span.cited].page_starts, span.start),
            sha256=sources[span.cited].sha256,
            start=span.start,
            end=span.end,
        )
        for span in finding.spans
    ] or [Evidence(source=source.source, sha256=source.sha256) for source in sources]
    return Claim(
        text=text,
        verdict=finding.verdict,
        reason=finding.reason,
        evidence=tuple(dict.fromkeys(evidence)),
        formula=finding.formula,
        rests_on=finding.rests_on,
    )
