"""One sentence against the passages that it cites, and against better ones if those fail. No model call."""

import asyncio
from collections.abc import Sequence

from dossier.core.records import Passage, Source, page_at
from dossier.core.results import Claim, Evidence
from dossier.net.urls import canonical
from dossier.runtime.draft import Sentence
from dossier.runtime.run import Run
from dossier.sources.rank import rank
from dossier.verify.checker import Cited, Judge, check
from dossier.verify.evidence import to_claim

_CANDIDATES = 6


async def cite(run: Run, sentence: Sentence, pool: Sequence[Passage]) -> Claim:
    """`pool` is all that the writer of the sentence could have cited."""
    if not run.settings.citation_check:
        return Claim(text=sentence.text, verdict="unchecked", evidence=tuple(map(_whole, sentence.passages)))
    passages = list(sentence.passages)
    for url in sentence.urls:
        address = canonical(url if "://" in url else f"https://{url}")
        named = [p for p in pool if not p.source.private and canonical(p.source.source) == address]
        if not named:
            return Claim(text=sentence.text, verdict="unresolved", reason=f"it cites {url}, which was not read")
        passages += named

    claim = await _check(run, sentence.text, passages)
    if claim.passed:
        return claim
    better = await _check(run, sentence.text, rank(sentence.text, pool, _CANDIDATES))
    if better.passed:
        return better.model_copy(update={"repair": "recited" if passages else None})
    return better if claim.verdict in ("uncited", "not_found") and better.verdict in ("partial", "conflict") else claim


def check_against(run: Run, text: str, passages: Sequence[Passage], judge: Judge | None = None) -> Claim:
    if not passages:
        return Claim(text=text, verdict="uncited", reason="it cites no passage that was read")
    spans: dict[Source, list[tuple[int, int]]] = {}
    for passage in passages:
        spans.setdefault(passage.source, []).append((passage.start, passage.end))
    cited = [
        Cited(source.source, run.pool.document(source).text, source.title, tuple(sorted(set(parts))))
        for source, parts in spans.items()
    ]
    return to_claim(text, check(text, cited, judge=judge), cited, list(spans))


def passages_behind(claim: Claim, pool: Sequence[Passage]) -> list[Passage]:
    """Those of the pool in which the claim's evidence lies."""
    return [
        passage
        for passage in pool
        if any(
            found.sha256 == passage.source.sha256 and found.start < passage.end and passage.start < found.end
            for found in claim.evidence
            if found.start is not None and found.end is not None
        )
    ]


async def _check(run: Run, text: str, passages: Sequence[Passage]) -> Claim:
    if run.judge is None:
        return check_against(run, text, passages)
    return await asyncio.to_thread(check_against, run, text, passages, run.judge)


def _whole(passage: Passage) -> Evidence:
    source = passage.source
    return Evidence(
        source=source.source,
        quote=passage.text,
        page=page_at(source.page_starts, passage.start),
        sha256=source.sha256,
        start=passage.start,
        end=passage.end,
    )
