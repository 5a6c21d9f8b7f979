"""Gets the text behind each citation: a copy that the user gave, else the live page, else STORM's snippets."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from dossier.core.records import Document, Source, text_hash
from dossier.net.urls import canonical, is_url
from dossier.pipeline.audit.copies import Copies
from dossier.pipeline.audit.earlier import EarlierRun
from dossier.runtime.run import Run
from dossier.runtime.tasks import together
from dossier.verify.citations import Citation
from dossier.verify.citations.addresses import cite
from dossier.verify.citations.storm import StormSources

_AT_ONCE = 12


@dataclass(frozen=True)
class Reading:
    """Holds a source and its text, or why there is none."""

    source: Source | None = None
    text: str = ""
    problem: str = ""


def target(citation: Citation) -> tuple[str, str]:
    """Citations with the same target are read once."""
    address = citation.address or ""
    return (address, "") if is_url(address) else (address, citation.entry)


class CitedSources:
    def __init__(self, run: Run, storm: StormSources | None, earlier: EarlierRun | None) -> None:
        self._run = run
        self._scope = run.root.child("sources")
        self._earlier = earlier
        self._given = {canonical(item) for item in run.job.given if is_url(item)}
        pages = storm.url_to_info.items() if storm else ()
        self._snippets = {cited.address: page for url, page in pages if (cited := cite(url, "")) and page.snippets}
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def read(self, citations: Sequence[Citation]) -> dict[tuple[str, str], Reading]:
        wanted = {target(citation): citation for citation in citations}
        addresses = [address for address, _ in wanted]
        library = self._run.pool.library
        files = library.sources if library else []
        pages = (file for file in files if file.source.lower().endswith((".html", ".htm", ".xhtml")))
        origins = {file.source: origin for file in pages if library and (origin := library.document(file).origin)}
        given = Copies(files, origins, addresses)
        saved = Copies(self._earlier.files() if self._earlier else [], {}, addresses)
        readings = await together(self._read(citation, given, saved) for citation in wanted.values())
        return dict(zip(wanted, readings, strict=True))

    async def _read(self, citation: Citation, given: Copies, saved: Copies) -> Reading:
        address = citation.address or ""
        if files := given.find(citation):
            if len({file.sha256 for file in files}) > 1:
                names = " or ".join(file.source for file in files[:3])
                return Reading(problem=f"{address or citation.marker} could be {names}; give only the right one")
            return self._reading(self._run.pool.keep(files[0]))
        if kept := self._from_earlier(citation, saved):
            return kept
        if not is_url(address):
            return Reading(problem=f"{address} is a file, which is read only if you give it (--from, or an upload)")
        problem = f"{address} was not fetched, as the web is off, and no copy of it was given"
        if self._run.job.web or canonical(address) in self._given:
            async with self._slots:
                page = await self._run.pool.fetch(self._scope, address)
            if isinstance(page, Source):
                return self._reading(page)
            problem = f"{address} could not be read ({page.failure}): {page.reason.rstrip('.')}"
        return self._from_snippets(address) or Reading(problem=problem)

    def _reading(self, source: Source) -> Reading:
        return Reading(source, self._run.pool.document(source).text)

    def _from_earlier(self, citation: Citation, saved: Copies) -> Reading | None:
        if self._earlier is None:
            return None
        address = citation.address or ""
        source = (self._earlier.page(address) if is_url(address) else None) or next(iter(saved.find(citation)), None)
        if source is None:
            return None
        if document := self._earlier.document(source.sha256):
            return self._reading(self._run.pool.keep(source, document))
        return Reading(problem=f"the run's copy of {source.source} is missing or does not match its hash")

    def _from_snippets(self, address: str) -> Reading | None:
        if (page := self._snippets.get(address)) is None:
            return None
        text, now = "\n\n".join(page.snippets), datetime.now(UTC).isoformat(timespec="seconds")
        source = Source(
            source=address, title=page.title or "", sha256=text_hash(text), retrieved_at=now, kind="snippet"
        )
        return self._reading(self._run.pool.keep(source, Document(title=source.title, text=text, main=text)))
