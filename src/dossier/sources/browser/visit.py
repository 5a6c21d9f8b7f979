"""One page in the browser: load it, wait until its text settles, and take what is visible."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files

import httpx2
from playwright.async_api import Error, Page, Request, Response, Route

from dossier.core.errors import SourceError
from dossier.net import urls
from dossier.net.http import MAX_BYTES, Answer
from dossier.net.socks import SocksProxy

Admit = Callable[[str], Awaitable[None]]

_POLL = 0.2
_LONGEST_SETTLING = 10.0
_QUIET = 0.6
_QUIET_WHEN_BARE = 3.0  # a page with next to no text is probably still to come
_BARE = 200


class Visit:
    def __init__(self, page: Page, proxy: SocksProxy, admit: Admit) -> None:
        self._page = page
        self._proxy = proxy
        self._admit = admit
        self._addresses: list[str] = []  # of the page itself, redirects included
        self._status = 200
        self._pending: set[Request] = set()

    async def read(self, url: str) -> Answer:
        page = self._page
        page.on("request", self._requested)
        page.on("response", self._answered)
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", lambda request: self._pending.discard(request))
        await page.context.route("**/*", self._route)
        with suppress(Error):  # a script may move on in mid-load; where the page ends up is judged below
            await page.goto(url, wait_until="domcontentloaded", timeout=0)
        await self._settle()
        # The route hook does not see redirects, so each address is put to `admit` again.
        for address in dict.fromkeys(self._addresses):
            await self._admit(address)
        host = urls.authority(url)
        too_large = SourceError("too_large", f"The page at {host} is larger than the limit.")
        if self._proxy.exhausted:
            raise too_large
        if not urls.is_url(page.url):
            last = self._addresses[-1] if self._addresses else url
            failure = self._proxy.failures.get((urls.host(last), urls.port(last)))
            raise failure or SourceError("unreachable", f"The browser could not load the page at {host}.")
        script = files("dossier.sources.browser").joinpath("visible.js").read_text(encoding="utf-8")
        address, html = await page.evaluate(script, MAX_BYTES)
        if address != page.url or not isinstance(html, str):
            raise SourceError("broken", f"The page at {host} kept changing in the browser.")
        await self._admit(address)
        if len(body := html.encode(errors="replace")) > MAX_BYTES:
            raise too_large
        return Answer(address, self._status, httpx2.Headers({"content-type": "text/html; charset=utf-8"}), body)

    def _is_page(self, request: Request) -> bool:
        try:
            return request.is_navigation_request() and request.frame == self._page.main_frame
        except Error:  # a pop-up's first request has no frame yet
            return False

    def _requested(self, request: Request) -> None:
        if self._is_page(request):
            self._addresses.append(request.url)
            self._pending.clear()
        if request.resource_type in ("document", "script", "stylesheet", "xhr", "fetch"):
            self._pending.add(request)

    def _answered(self, response: Response) -> None:
        if self._is_page(response.request):
            self._status = response.status

    async def _route(self, route: Route) -> None:
        wanted = route.request.resource_type not in ("image", "media", "font")
        if self._is_page(route.request):
            try:
                await self._admit(route.request.url)
            except SourceError:
                wanted = False
        with suppress(Error):  # the page may be gone by now
            await (route.continue_() if wanted else route.abort())

    async def _settle(self) -> None:
        """Waits for the text to stop changing. Many pages never leave the network idle, so that is not awaited."""
        began = changed = time.monotonic()
        length = -1
        while time.monotonic() - began < _LONGEST_SETTLING and not self._page.url.startswith("chrome-error:"):
            try:
                now = await self._page.evaluate("document.body ? document.body.innerText.length : 0")
            except Error:  # between two documents
                now = -1
            if now != length or self._pending:
                length, changed = now, time.monotonic()
            elif time.monotonic() - changed >= (_QUIET if length >= _BARE else _QUIET_WHEN_BARE):
                return
            await asyncio.sleep(_POLL)
