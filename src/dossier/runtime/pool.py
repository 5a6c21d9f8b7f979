"""All that a run has read. Each search and fetch happens once, and is journalled."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterable
from datetime import UTC, datetime
from typing import Any, TypeVar

from dossier.core.errors import SourceError
from dossier.core.events import Fetched, Notice, Searched
from dossier.core.records import Document, Hit, Passage, Source, Unread
from dossier.journal.journal import Journal
from dossier.net.urls import canonical
from dossier.runtime.scope import Scope
from dossier.sources.library import Library
from dossier.sources.passages import cut
from dossier.sources.rank import rank
from dossier.sources.web import Web

E = TypeVar("E", Searched, Fetched)


class Pool:
    def __init__(self, journal: Journal, web: Web, library: Library | None = None) -> None:
        self.library = library
        self.given: list[Source] = []  # pages that the user named, and what an earlier run read
        self._journal = journal
        self._web = web
        self._done: dict[str, Searched | Fetched] = {}
        self._flying: dict[str, asyncio.Task[Any]] = {}
        self._sources: dict[tuple[str, str], Source] = {}
        self._passages: dict[tuple[str, str], list[Passage]] = {}
        self._addresses: dict[str, str] = {}
        for event in journal.events:
            if isinstance(event, Searched | Fetched):
                self._learn(event)

    @property
    def has_own_sources(self) -> bool:
        return bool(self.given or (self.library and self.library.sources))

    async def search(self, scope: Scope, query: str, lang: str = "en") -> Searched:
        async def ask() -> Searched:
            others: list[str] = []
            try:
                found = await self._web.search(query, lang, others)
            except SourceError as error:
                return Searched(query=query, also_sent=tuple(others), unread=_unread(f"search: {query}", error))
            for failure in found.passed_over:
                text = f"{failure} Searched with {found.provider} instead."
                if not any(isinstance(event, Notice) and event.text == text for event in self._journal.events):
                    self._journal.append(Notice(text=text, warning=True))
            return Searched(query=query, also_sent=tuple(others), provider=found.provider, hits=found.hits)

        return await self._once(scope, _search_key(query), ask)

    async def fetch(
        self, scope: Scope, url: str, *, raw: bool = False, given: bool = False, rendered: bool = False
    ) -> Source | Unread:
        """For an address that a model wrote, ask `known_address` first."""

        async def get() -> Fetched:
            try:
                page = await self._web.fetch(url, raw=raw, given=given, rendered=rendered)
            except SourceError as error:
                return Fetched(address=url, raw=raw, rendered=rendered, unread=_unread(url, error))
            document = page.document
            source = Source(
                source=page.address,
                title=document.title,
                sha256=self._journal.save(document),
                retrieved_at=_now(),
                published=document.published,
                page_starts=document.page_starts,
            )
            return Fetched(address=url, raw=raw, rendered=rendered, source=source)

        event = await self._once(scope, _fetch_key(url, raw, rendered), get)
        outcome = event.source or event.unread
        assert outcome is not None
        return outcome

    def keep(self, source: Source, document: Document | None = None) -> Source:
        """Saves a source that no fetch brought in. One of the library's files needs no `document`."""
        if (source.source, source.sha256) not in self._sources:
            if document is None:
                assert self.library is not None
                document = self.library.document(source)
            self._journal.save(document)
            event = Fetched(address=source.source, source=source, private=source.private)
            self._journal.append(event)
            self._learn(event)
        return self._sources[source.source, source.sha256]

    def snippet(self, hit: Hit) -> Passage:
        """A hit that was not opened supports these words and no more."""
        document = Document(title=hit.title, text=hit.snippet, main=hit.snippet)
        sha256 = self._journal.save(document)
        source = Source(source=hit.url, title=hit.title, sha256=sha256, retrieved_at=_now(), kind="snippet")
        return Passage(source=self.keep(source, document), start=0, end=len(hit.snippet), text=hit.snippet)

    def search_own(self, query: str, limit: int) -> list[Passage]:
        """The best passages of what the user gave. A scope that sees those from files must turn private."""
        found = self.library.search(query, limit) if self.library else []
        if self.given:
            found = rank(query, [*found, *self.passages(*self.given)], limit)
        return [passage.model_copy(update={"source": self.keep(passage.source)}) for passage in found]

    def passages(self, *sources: Source) -> list[Passage]:
        for source in sources:
            if (source.source, source.sha256) not in self._passages:
                self._passages[source.source, source.sha256] = cut(source, self.document(source))
        return [passage for source in sources for passage in self._passages[source.source, source.sha256]]

    def document(self, source: Source) -> Document:
        document = self._journal.document(source.sha256)
        assert document is not None, "a source enters the pool only with its text"
        return document

    def sources(self) -> list[Source]:
        """In a fixed order, whichever arrived first."""
        return [self._sources[key] for key in sorted(self._sources)]

    def allow(self, urls: Iterable[str]) -> None:
        for url in urls:
            self._addresses.setdefault(canonical(url), url)

    def known_address(self, url: str) -> str | None:
        """The address as a search, a page or the user gave it, so that nothing a model added is sent."""
        return self._addresses.get(canonical(url))

    async def aclose(self) -> None:
        for task in self._flying.values():
            task.cancel()
        await asyncio.gather(*self._flying.values(), return_exceptions=True)
        if self.library:
            self.library.close()

    async def _once(self, scope: Scope, key: str, work: Callable[[], Coroutine[Any, Any, E]]) -> E:
        if scope.confined:
            raise AssertionError(f"{scope.path} has seen the user's files, and may not reach the web")

        async def fly() -> None:
            began = time.monotonic()
            event = (await work()).model_copy(
                update={"agent": scope.path, "private": scope.private, "seconds": time.monotonic() - began}
            )
            self._journal.append(event)
            self._learn(event)

        if key not in self._done:
            if key not in self._flying:
                self._flying[key] = asyncio.create_task(fly())
            await asyncio.shield(self._flying[key])
        return self._done[key]  # type: ignore[return-value]

    def _learn(self, event: Searched | Fetched) -> None:
        if isinstance(event, Searched):
            self._done[_search_key(event.query)] = event
            self.allow(hit.url for hit in event.hits)
            return
        source = event.source
        if source is not None:
            document = self._journal.document(source.sha256)
            if document is None:  # the saved copy was lost, so it is read again
                return
            self._sources.setdefault((source.source, source.sha256), source)
            if source.kind != "page":
                return
            self.allow([source.source, *(link.url for link in document.links)])
        self._done[_fetch_key(event.address, event.raw, event.rendered)] = event


def _search_key(query: str) -> str:
    return "search " + " ".join(query.casefold().split())


def _fetch_key(url: str, raw: bool, rendered: bool) -> str:
    return f"{'raw' if raw else 'rendered' if rendered else 'page'} {canonical(url)}"


def _unread(what: str, error: SourceError) -> Unread:
    return Unread(source=what, failure=error.failure, reason=str(error))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
