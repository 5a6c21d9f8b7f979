"""The scout, the scraper and the relevance filter: from queries to the sources that a report may use."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, zip_longest

from dossier.core.records import Hit, Source
from dossier.net.urls import canonical
from dossier.pipeline.plan import Plan, Query
from dossier.runtime import shapes
from dossier.runtime.budget import CapReached
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages
from dossier.runtime.tasks import together
from dossier.sources.mirrors import Fingerprint, fingerprint
from dossier.sources.rank import rank
from dossier.text.languages import detect_language
from dossier.text.words import WORD, terms

_WAVE = 10
_WIDER = 4  # queries
_GOOD_DOMAIN = 2
_DWELLS = 0.25


class Scout:
    """Its scopes see the topic and web pages, and never the user's files."""

    def __init__(self, stages: Stages, plan: Plan) -> None:
        self._stages, self._run, self._lock, self._lang = stages, stages.run, plan.lock, plan.subject.lang
        # While under this share of the pages wanted, these are searched for with words from the titles.
        headings = [subtopic.heading for subtopic in plan.subtopics if not subtopic.is_overview]
        self._widenings = ((0.8, [plan.subject.text]), (0.6, headings))
        self.kept: list[Source] = []
        self.quality: dict[Source, int] = {}
        self.off_topic = 0
        self._tried = {canonical(source.source) for source in self._run.pool.given if not source.private}
        self._prints: list[Fingerprint] = []

    async def gather(self, parent: Scope, queries: Sequence[Query], most: int, *, widen: bool) -> None:
        """Reads up to `most` more pages, best first."""
        scope = parent.child("scout", "; ".join(query.text for query in queries), private=False)
        read = await self._read(scope, queries, most)
        for enough, stems in self._widenings if widen else ():
            if read and len(read) < most * enough and await self._has_time(scope):
                pairs = zip(cycle(stems), self._shared_words(read), strict=False)
                wider = [Query(f"{stem} {word}", self._lang) for stem, word in pairs]
                read += await self._read(scope, wider, most - len(read))
        scope.end("done", f"Pages read: {len(read)}.")
        if read:
            await self._filter(parent.child("filter", "Which pages are about the topic?", private=False), read)

    async def _read(self, scope: Scope, queries: Sequence[Query], most: int) -> list[tuple[Hit, Source]]:
        hits = await self._search(scope, queries)
        read: list[tuple[Hit, Source]] = []
        while hits and len(read) < most and (not read or await self._has_time(scope)):
            count = min(_WAVE, most - len(read))
            wave, hits = hits[:count], hits[count:]
            self._tried |= {canonical(hit.url) for hit in wave}
            pages = await together(self._run.pool.fetch(scope, hit.url) for hit in wave)
            read += [(hit, page) for hit, page in zip(wave, pages, strict=True) if isinstance(page, Source)]
        return read

    def _shared_words(self, read: Sequence[tuple[Hit, Source]]) -> list[str]:
        """What the titles have in common beyond the topic, which leads to more pages like them."""
        lang = self._lang
        known = set(terms(self._run.job.goal, lang))
        titles = [page.title for _, page in read if detect_language(page.title, lang) == lang]
        words = (word for title in titles for word in dict.fromkeys(WORD.findall(title.lower())) if len(word) > 4)
        shared = Counter(word for word in words if not known.issuperset(terms(word, lang)))
        return [word for word, count in shared.most_common(_WIDER) if count > 2]

    async def _search(self, scope: Scope, queries: Sequence[Query]) -> list[Hit]:
        """Each query's best hit comes before any query's second, and all of them before hits that seem off topic."""
        for query in queries:
            self._run.ledger.add("Searched", query.text, private=False)
        found = await together(self._run.pool.search(scope, query.text, query.lang) for query in queries)
        hits: dict[str, Hit] = {}
        for hit in (hit for row in zip_longest(*(each.hits for each in found)) for hit in row if hit):
            if canonical(hit.url) not in self._tried:
                hits.setdefault(canonical(hit.url), hit)
        return sorted(hits.values(), key=lambda hit: (not self._looks_relevant(hit), -hit.quality))

    def _looks_relevant(self, hit: Hit) -> bool:
        return self._lock.standing(hit.title, f"{hit.title}. {hit.snippet}") != "off"

    async def _has_time(self, scope: Scope) -> bool:
        async def look() -> bool:
            try:
                self._run.budget.allow(0, closing=False)
            except CapReached as cap:
                self._run.root.child("cap").notice(str(cap), warning=True)
                return False
            return True

        return await scope.remember("within the caps", look)

    async def _filter(self, scope: Scope, read: Sequence[tuple[Hit, Source]]) -> None:
        fresh = [(hit, page) for hit, page in read if self._is_new(page)]
        verdicts = await together(self._admits(scope.child(f"page-{n}"), *pair) for n, pair in enumerate(fresh, 1))
        for (hit, page), admitted in zip(fresh, verdicts, strict=True):
            if admitted:
                self.kept.append(page)
                self.quality[page] = hit.quality
                self._run.ledger.add("Opened", page.title or page.source, private=False)
            else:
                self.off_topic += 1
                scope.notice(f"Off topic: {page.title or page.source}")
        scope.end("done", f"Kept {sum(verdicts)} of {len(read)}.")

    def _is_new(self, page: Source) -> bool:
        mark = fingerprint(self._run.pool.document(page).main)
        if any(mark.matches(other) for other in self._prints):
            return False
        self._prints.append(mark)
        return True

    async def _admits(self, scope: Scope, hit: Hit, page: Source) -> bool:
        document = self._run.pool.document(page)
        text = document.main or document.text
        standing = self._lock.standing(page.title, text)
        if standing == "off":
            return False
        if standing == "sure" and hit.quality >= 0:
            return True
        if hit.quality >= _GOOD_DOMAIN and self._lock.mentions(text, detect_language(text)):
            return True
        # A small model turns down half of the good pages, so it decides only where the topic is marginal.
        dwells = hit.quality >= 0 and self._lock.focus(f"{page.title}. {text}", detect_language(text)) >= _DWELLS
        if dwells and not await self._stages.is_roomy("filter", scope):
            return True
        goal, passages = self._run.job.goal, self._run.pool.passages(page)
        sample = next((passage.text[:300] for passage in (*rank(goal, passages, 1), *passages)), "")
        reply = await self._stages.ask(
            scope,
            "filter",
            shapes.record(useful=shapes.choice(["yes", "no"])),
            system=self._stages.prompts["filter"],
            question=f"Topic: {goal}\nPage: {page.title[:150]}\n{sample}\nIs this page about the topic?",
            max_tokens=30,
        )
        return reply["useful"] == "yes" if reply else standing == "sure"
