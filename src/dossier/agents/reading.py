"""A specialist's tools for finding and reading passages."""

from collections.abc import Sequence

from dossier.agents.choosing import choose, linked_hits, missed_query, next_query
from dossier.core.events import Searched
from dossier.core.messages import Schema
from dossier.core.recipe import ToolName
from dossier.core.records import Hit, Passage, Source, Unread
from dossier.runtime import shapes
from dossier.runtime.answering import best_answer
from dossier.runtime.desk import Desk
from dossier.runtime.react import GiveUp
from dossier.runtime.relevance import Question
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.tasks import together
from dossier.runtime.tools import Arguments, Tool
from dossier.sources.mirrors import same_text
from dossier.sources.rank import rank

_QUERY = shapes.record(query=shapes.text(200))
_MOST_LINKED = 3
_MOST_ADDED = 10  # words
_NO_WAY_THROUGH = ("unreachable", "misconfigured")
_SNIPPET_STANDS = ("blocked", "throttled", "timeout", "unreachable", "needs_browser", "too_large")


class Reading:
    """`roomy` is for a model that can weigh more at once than a small one."""

    def __init__(self, run: Run, scope: Scope, desk: Desk, task: str, *, roomy: bool) -> None:
        self._run, self._scope, self._desk, self._task, self._roomy = run, scope, desk, task, roomy
        self._shown = run.effort.passages * (3 if roomy else 1)
        self._question = Question(task)
        self._pages: dict[str, str] = {}  # id to address
        self.opened: list[Source] = []
        self.searched = False
        self.dead_end = False

    def web_tools(self, names: Sequence[ToolName]) -> list[Tool]:
        page = shapes.record(page=shapes.text(about="a page id such as s2, or an address that you were shown"))
        tools = [
            Tool(
                "web_search",
                "search and read the top pages",
                _QUERY,
                self._search_web,
                narrow=self._offer_search,
            ),
            Tool(
                "browse_page",
                "read a page's best passages; call again for more",
                page,
                self._browse,
                narrow=self._page_ids,
                repeatable=True,
            ),
            Tool(
                "fetch_raw",
                "read a JSON, CSV or text address",
                page,
                self._fetch_raw,
                narrow=lambda: self._page_ids((".json", ".csv", ".txt", ".tsv", "/api/")),
                repeatable=True,
            ),
        ]
        return [tool for tool in tools if tool.name in names]

    def own_tools(self) -> list[Tool]:
        """These reach nothing but what the user gave, so their holder may see private text."""

        async def search(arguments: Arguments) -> str:
            return self.search_own(arguments["query"])

        about = "search the documents again in other words"
        return [Tool("search_files", about, _QUERY, search, narrow=self._offer_search, aliases=("web_search",))]

    def _offer_search(self) -> Schema | None:
        """With what looks like the answer in front of it, a small model would still repeat its search."""
        return _QUERY if self._roomy or best_answer(self._question, self._desk.passages) is None else None

    def search_own(self, query: str) -> str:
        self.searched = True
        found = self._run.pool.search_own(query, self._shown + len(self._desk.passages))
        self.opened += dict.fromkeys(p.source for p in found if p.source not in self.opened)
        return self._show(found)

    def offer(self, urls: Sequence[str]) -> str:
        """Addresses that the user wrote into the goal."""
        self._run.pool.allow(urls)
        return "\n".join(f"{self._page_id(url)}: {url}" for url in urls)

    async def _search_web(self, arguments: Arguments) -> str:
        query = " ".join(arguments["query"].split()) or self._task
        if not self._roomy:  # a small model leaves out words that matter
            held = self._question.held(query)
            query = " ".join([query, *[word.text for word in self._question.words if word not in held][:_MOST_ADDED]])
        self.searched = True
        found = await self._search(query)
        if found.unread and found.unread.failure in _NO_WAY_THROUGH:
            self.dead_end = True
            raise GiveUp(found.unread.reason)
        if found.unread or not found.hits:
            why = f"{found.unread.failure}: {found.unread.reason}" if found.unread else "empty"
            return f"No results ({why})."

        top, further = found.hits[: self._run.effort.pages], found.hits[self._run.effort.pages :]
        passages = await self._read(top)
        linked = linked_hits(self._question, further, choose(self._question, query, passages, 2))[:_MOST_LINKED]
        passages += await self._read(linked)
        if not self._roomy:
            if (missed := missed_query(self._question, passages)) and missed != query:
                passages += await self._read([hit for hit in (await self._search(missed)).hits[:2] if hit not in top])
            passages += await self._second_step(choose(self._question, query, passages, 1), [*top, *linked])
        best = choose(self._question, query, [p for p in passages if p not in self._desk], self._shown)
        shown = self._show(best)

        if self._roomy:
            read = [*top, *linked]
            listed = [self._list(hit, opened=hit in read) for hit in found.hits]
            return "\n".join(["Pages:", *listed, "", shown])
        pages = {passage.source.source: passage.source.title for passage in best}
        listed = [f"{self._page_id(url)} {title[:80]}" for url, title in pages.items()]
        return f"Pages: {'; '.join(listed)}\n{shown}" if listed else shown

    async def _search(self, query: str) -> Searched:
        self._run.ledger.add("Searched", query, private=self._scope.private)
        return await self._run.pool.search(self._scope, query, self._run.job.lang)

    async def _second_step(self, best: Sequence[Passage], read: Sequence[Hit]) -> list[Passage]:
        """A small model does not think of searching for a name that it has just read, so that is read ahead."""
        if not best or not (query := next_query(self._question, best[0])):
            return []
        known = {hit.url for hit in read}
        hits = [hit for hit in (await self._search(query)).hits if hit.url not in known]
        return await self._read(
            list(dict.fromkeys([*linked_hits(self._question, hits, best)[:_MOST_LINKED], *hits[:1]]))
        )

    async def _read(self, hits: Sequence[Hit]) -> list[Passage]:
        pages = await together(self._run.pool.fetch(self._scope, hit.url) for hit in hits)
        return [passage for hit, page in zip(hits, pages, strict=True) for passage in self._passages(hit, page)]

    def _passages(self, hit: Hit, page: Source | Unread) -> list[Passage]:
        if isinstance(page, Unread):
            return [self._run.pool.snippet(hit)] if hit.snippet and page.failure in _SNIPPET_STANDS else []
        pool = self._run.pool
        text = pool.document(page).main
        if any(other != page and same_text(text, pool.document(other).main) for other in self.opened):
            return []  # a mirror adds no source
        self._open(page)
        return pool.passages(page)

    def _list(self, hit: Hit, *, opened: bool) -> str:
        line = f"{self._page_id(hit.url)} {hit.title[:80]}"
        if opened or not hit.snippet:
            return f"{line} <{hit.url}>"
        return f"{line} <{hit.url}>, not opened: [{self._desk.add(self._run.pool.snippet(hit))}] {hit.snippet}"

    async def _browse(self, arguments: Arguments, *, raw: bool = False) -> str:
        asked = arguments["page"].strip("<>[] ")
        url = self._pages.get(asked.lower()) or self._run.pool.known_address(asked)
        if url is None:
            return "Not opened: that address came from no search, page or user. Search first, then use a page id."
        self.searched = True
        page = await self._run.pool.fetch(self._scope, url, raw=raw)
        if isinstance(page, Unread):
            return f"Could not read it ({page.failure}): {page.reason}"
        self._open(page)
        passages = self._run.pool.passages(page)
        shown = self._show([*rank(self._task, passages, len(passages)), *passages])
        return "\n".join(filter(None, [self._links(page), shown]))

    async def _fetch_raw(self, arguments: Arguments) -> str:
        return await self._browse(arguments, raw=True)

    def _links(self, page: Source) -> str:
        links = [link for link in self._run.pool.document(page).links if link.label]
        labels = [Passage(source=page, start=n, end=n, text=link.label) for n, link in enumerate(links)]
        best = [links[label.start] for label in rank(self._task, labels, 5 if self._roomy else 2)]
        return "Links: " + "; ".join(f"{self._page_id(link.url)} {link.label[:60]}" for link in best) if best else ""

    def _open(self, page: Source) -> None:
        if page not in self.opened:
            self.opened.append(page)
            self._run.ledger.add("Opened", page.title or page.source, private=self._scope.private)

    def _show(self, passages: Sequence[Passage]) -> str:
        lines: list[str] = []
        for passage in passages:
            if len(lines) < self._shown and passage not in self._desk:
                lines.append(self._desk.show(passage))
        # A small model answers best when the question is the last thing that it read.
        return "\n".join([*(lines or ["No new passage bears on it."]), "", f"Question: {self._task}"])

    def _page_id(self, url: str) -> str:
        name = next((name for name, known in self._pages.items() if known == url), f"s{len(self._pages) + 1}")
        self._pages[name] = url
        return name

    def _page_ids(self, marks: Sequence[str] = ("",)) -> Schema | None:
        names = [name for name, url in self._pages.items() if any(mark in url.lower() for mark in marks)]
        return shapes.record(page=shapes.choice(names)) if names else None
