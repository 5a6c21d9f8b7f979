"""The web as a run sees it: search, and pages read under the run's policy."""

import re
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

import httpx2

from dossier.core.errors import SourceError
from dossier.core.records import Document, Hit, Record, SourcePolicy
from dossier.core.settings import Settings
from dossier.net import urls
from dossier.net.addresses import Guard, Resolver, resolve
from dossier.net.http import Answer
from dossier.net.pages import Pages, require_web_address, status_error
from dossier.net.services import Services
from dossier.sources.browser import Browser
from dossier.sources.health import check_browser, check_search
from dossier.sources.policy import Policy
from dossier.sources.search import Search
from dossier.sources.search.base import Listing

if TYPE_CHECKING:
    from dossier.sources.read import Reader

__all__ = ["Found", "Page", "Web", "check_browser", "check_search"]


class Found(Record):
    """`hits` are in the order in which to read them. `passed_over` says why providers before this one failed."""

    provider: str
    hits: tuple[Hit, ...]
    passed_over: tuple[str, ...] = ()


class Page(Record):
    """`address` is the one after redirects."""

    address: str
    document: Document


class Web:
    """`resolver` and `transport` stand in for DNS and for the search services."""

    def __init__(
        self,
        settings: Settings,
        reader: "Reader",
        policy: SourcePolicy | None = None,
        *,
        resolver: Resolver = resolve,
        transport: httpx2.AsyncBaseTransport | None = None,
    ) -> None:
        guard = Guard(settings.allow_hosts, resolver)
        self.policy = Policy(settings, policy or SourcePolicy())
        self.services = Services(settings.contact, settings.cache_dir, resolver=resolver, transport=transport)
        self._reader = reader
        self._search = Search(settings, self.services, self.policy)
        self._pages = Pages(guard)
        self._browser = Browser(settings.chromium, guard)
        self._listed: dict[str, Listing] = {}

    async def search(self, query: str, lang: str = "en", also_sent: list[str] | None = None) -> Found:
        """Any other query that a provider sends is added to `also_sent`, even if the search then fails."""
        found = await self._search(query, lang, [] if also_sent is None else also_sent)
        self._listed |= {urls.canonical(entry.hit.url): entry for entry in found.listings}
        hits = tuple(entry.hit for entry in found.listings)
        return Found(provider=found.provider, hits=hits, passed_over=found.passed_over)

    async def fetch(self, url: str, *, raw: bool = False, given: bool = False, rendered: bool = False) -> Page:
        """`raw` keeps JSON, CSV and text as they are. A page that the user has `given` is exempt from the policy.

        `rendered` runs a page's scripts even where it has text without them.
        """
        url = url.strip()
        require_web_address(url)

        def check(address: str) -> None:
            if not given:
                self.policy.check_address(address)
            elif urls.canonical(address) != urls.canonical(url):
                self.policy.check_denied(address)

        check(url)
        listed = self._listed.get(urls.canonical(url))
        page = await self._delivered(listed) if listed and not (raw or rendered) else None
        page = page or await self._read(url, check, raw, rendered)
        if not given:
            self.policy.check_date(page.document.published)
        return page

    async def aclose(self) -> None:
        async with AsyncExitStack() as closing:
            for part in (self.services, self._pages, self._browser):
                closing.push_async_callback(part.aclose)

    async def _delivered(self, listed: Listing) -> Page | None:
        """The page as the search provider sent it, if it did and the text is usable."""
        if not listed.page:
            return None
        hit = listed.hit
        try:
            document = await self._reader.parse(
                listed.page.encode(), name=hit.url, media_type="text/markdown; charset=utf-8"
            )
        except SourceError:
            return None
        known = {"title": hit.title or document.title, "published": hit.published or document.published}
        return Page(address=hit.url, document=document.model_copy(update=known))

    async def _read(self, url: str, check: Callable[[str], None], raw: bool, rendered: bool) -> Page:
        answer = await self._pages.get(url, check)
        try:
            if rendered and answer.ok and re.search(rb"(?i)<script(?![^>]*ld\+json)", answer.body):
                raise SourceError("needs_browser", "Scripts may add to the page.")
            return await self._parse(answer, raw)
        except SourceError as error:
            if error.failure not in ("needs_browser", "challenge"):
                raise
            return await self._render(answer.url, check, error)

    async def _parse(self, answer: Answer, raw: bool) -> Page:
        media_type = answer.headers.get("content-type")
        if answer.ok:
            document = await self._reader.parse(answer.body, name=answer.url, media_type=media_type, raw=raw)
            return Page(address=answer.url, document=document)
        if answer.headers.get("cf-mitigated") == "challenge":
            raise SourceError(
                "challenge", f"{urls.authority(answer.url)} checks for a browser before it shows the page."
            )
        if answer.status in (401, 403, 503) and "html" in (media_type or ""):
            # The page may say what kind of wall it is.
            try:
                await self._reader.parse(answer.body, name=answer.url, media_type=media_type)
            except SourceError as error:
                if error.failure in ("challenge", "consent", "paywall"):
                    raise
        raise status_error(answer.url, answer.status)

    async def _render(self, url: str, check: Callable[[str], None], plain: SourceError) -> Page:
        """Reads with the browser a page that plain HTTP could not."""

        async def admit(address: str) -> None:
            require_web_address(address)
            check(address)
            await self._pages.permit(address)

        try:
            answer = await self._browser.render(url, admit)
        except SourceError as error:
            if error.failure != "misconfigured":
                raise
            raise SourceError(plain.failure, f"{plain} {error}") from None
        try:
            return await self._parse(answer, raw=False)
        except SourceError as error:
            if plain.failure == "challenge" and error.failure in ("needs_browser", "empty", "blocked", "unreachable"):
                raise plain from None
            if error.failure == "needs_browser":
                raise SourceError("empty", "The page shows no text, even in a browser.") from None
            raise
