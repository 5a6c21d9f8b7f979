"""The reading that code does whatever the model does: the recipe's searches, the user's sources and telling links."""

import asyncio
from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from dossier.agents.tables.items import phrases, tokens
from dossier.agents.tables.page import Sheet, read_page
from dossier.core.recipe import EvidenceTable
from dossier.core.records import Source
from dossier.net import urls
from dossier.runtime.run import Run
from dossier.runtime.tasks import together
from dossier.text.words import fold

_HITS = 2  # opened for each search, as a multiple of the depth's pages
_LINKS = 4  # likewise, in each round
_ROUNDS = 2
_SHORT = 1000  # characters


class Gatherer:
    def __init__(self, run: Run, table: EvidenceTable) -> None:
        self._run, self._table = run, table
        self._scope = run.root.child("table-reader", private=False)
        self._sheets: dict[Source, Sheet] = {}

    async def search(self) -> None:
        run = self._run
        if run.job.web:
            queries = [query.replace("{goal}", run.job.goal) for query in self._table.searches]
            found = await together(run.pool.search(self._scope, query, run.job.lang) for query in queries)
            hits = [hit.url for search in found for hit in search.hits[: _HITS * run.effort.pages]]
            named = [word.strip("<>().,;:!?") for word in run.job.goal.split()]
            await self._open([*filter(urls.is_url, named), *hits])

    async def sheets(self) -> list[Sheet]:
        """Every page that anyone read, those that they link to, and the user's files."""
        run = self._run
        # A resumed run must follow the links that the first attempt did, though it starts with more pages.
        for _ in range(_ROUNDS if run.job.web else 0):
            links = await self._scope.remember("links", self._links)
            await self._open([str(link) for link in links])
        given = {source.source for source in run.pool.given}
        empty = map(str, await self._scope.remember("empty", self._empty))
        await together(run.pool.fetch(self._scope, url, given=url in given, rendered=True) for url in empty)
        sheets = await self._pages()
        if (library := run.pool.library) is None:
            return sheets
        for source in sorted(library.sources, key=lambda source: source.source):
            sheet = await asyncio.to_thread(read_page, self._table, source, library.document(source))
            if sheet.items or sheet.loose or any(len(group.found) > 1 for group in sheet.groups):
                run.pool.keep(source)
                sheets.append(sheet)
        return sheets

    async def _open(self, addresses: Sequence[str]) -> None:
        await together(self._run.pool.fetch(self._scope, url) for url in addresses)

    async def _pages(self) -> list[Sheet]:
        pool = self._run.pool
        pages = [source for source in pool.sources() if source.kind == "page"]
        for source in pages:
            if source not in self._sheets:
                self._sheets[source] = await asyncio.to_thread(read_page, self._table, source, pool.document(source))
        return [self._sheets[source] for source in pages]

    async def _links(self) -> list[JsonValue]:
        """Each page's best links first, so that one large site cannot take every turn."""
        sheets = await self._pages()
        read = {urls.canonical(sheet.finder.source.source) for sheet in sheets}
        offers = [[url for url in self._worth_opening(sheet) if urls.canonical(url) not in read] for sheet in sheets]
        turns = sorted((turn, url) for links in offers for turn, url in enumerate(links))
        return [*list(dict.fromkeys(url for _, url in turns))[: _LINKS * self._run.effort.pages]]

    async def _empty(self) -> list[JsonValue]:
        """Short pages, and those about a group, that give no measure: a script may add their things."""
        table, sheets = self._table, await self._pages()
        empty = [
            (len(sheet.finder.text), sheet.finder.source.source)
            for sheet in sheets
            if not any(item.first(table.measure) for item in (*sheet.items, *sheet.loose))
            and (len(sheet.finder.text) < _SHORT or any(group.first(table.address) for group in sheet.groups))
        ]
        return [url for _, url in sorted(empty)[: self._run.effort.pages]] if table.measure else []

    def _worth_opening(self, sheet: Sheet) -> Iterator[str]:
        table, source = self._table, sheet.finder.source
        named = (item.first(key) for item in sheet.items for key in (table.name_key, table.group))
        names = {name.meaning for name in named if name}
        sorts = phrases(table.column(table.anchor).suffixes if table.anchor else ())
        for link in self._run.pool.document(source).links:
            label = fold(link.label)
            telling = phrases(table.follow).search(label) or sorts.search(label) or tuple(tokens(label)) in names
            if telling and urls.is_url(link.url) and urls.site(link.url) == urls.site(source.source):
                yield link.url
