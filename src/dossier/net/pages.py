"""Getting pages from the open web: the guard, robots.txt and the pace, at every redirect."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from urllib.parse import urldefrag, urljoin, urlsplit

import httpx2
from protego import Protego

from dossier.core.errors import SourceError
from dossier.net import urls
from dossier.net.addresses import Guard
from dossier.net.dial import GuardedTransport
from dossier.net.http import AGENT, DEADLINE, MAX_REDIRECTS, Answer, exchange, new_client
from dossier.net.pace import Pace

INTERVAL = 1.0
_LONGEST_CRAWL_DELAY = 30.0
_ROBOTS_BYTES = 512_000  # RFC 9309 asks for at least 500 KiB
_STUB_BYTES = 16_000
_PROMPT_REFRESH = re.compile(r"""\s*[0-3]\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)
_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"


class Pages:
    """`deadline` is the seconds allowed for each answer, from dialling to its last byte."""

    def __init__(self, guard: Guard, *, deadline: float = DEADLINE) -> None:
        self._guard = guard
        self._deadline = deadline
        self._pace = Pace()
        self._robots: dict[str, Protego] = {}
        self._asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def get(self, url: str, check: Callable[[str], None] = lambda _: None) -> Answer:
        """The last answer after redirects, whatever its status. `check` may refuse each address on the way."""

        async def admit(address: str) -> float:
            check(address)
            return await self.permit(address)

        return await self._follow(url.strip(), admit)

    async def permit(self, url: str) -> float:
        """Raises if robots.txt bars this address, and otherwise gives the seconds to leave between requests."""
        require_web_address(url)
        rules = await self._rules(f"{urlsplit(url).scheme}://{urls.authority(url)}")
        if not rules.can_fetch(url, AGENT):
            raise SourceError("robots", f"The robots.txt of {urls.authority(url)} asks programs not to read this page.")
        if self._guard.is_own(urls.host(url), urls.port(url)):
            return 0.0
        return min(max(INTERVAL, float(rules.crawl_delay(AGENT) or 0)), _LONGEST_CRAWL_DELAY)

    async def aclose(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    @cached_property
    def _client(self) -> httpx2.AsyncClient:
        return new_client(GuardedTransport(self._guard))

    async def _follow(self, url: str, admit: Callable[[str], Awaitable[float]] | None) -> Answer:
        first = url
        for _ in range(MAX_REDIRECTS + 1):
            require_web_address(url)
            interval = await admit(url) if admit else 0.0
            # robots.txt has a queue of its own, so that the first page of a site need not wait behind it.
            pace = self._pace if admit else Pace()
            request = self._client.build_request("GET", url, headers={"Accept": _ACCEPT})
            answer = await exchange(self._client, request, pace, interval, self._deadline)
            if (location := answer.location or _forwarded(answer)) is None:
                return answer
            url = location
        raise SourceError("broken", f"{urls.authority(first)} redirects more than {MAX_REDIRECTS} times.")

    async def _rules(self, origin: str) -> Protego:
        async with self._asking[origin]:
            if origin not in self._robots:
                self._robots[origin] = Protego.parse(await self._robots_text(origin))
            return self._robots[origin]

    async def _robots_text(self, origin: str) -> str:
        """As RFC 9309 has it, a site without the file allows everything, and one that is failing allows nothing."""
        try:
            answer = await self._follow(f"{origin}/robots.txt", None)
        except SourceError as error:
            if error.failure in ("broken", "too_large"):
                return ""
            raise
        if answer.status >= 500:
            raise SourceError(
                "unreachable", f"{urls.authority(origin)} is failing (HTTP {answer.status} for robots.txt)."
            )
        return answer.body[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace") if answer.ok else ""


def _forwarded(answer: Answer) -> str | None:
    """Where a stub page sends its visitors at once with <meta refresh>, as DOI resolvers and moved pages do."""
    if not answer.ok or "html" not in answer.headers.get("content-type", "") or len(answer.body) > _STUB_BYTES:
        return None
    if b"refresh" not in answer.body.lower():
        return None
    from lxml import etree

    root = etree.HTML(answer.body)
    for meta in () if root is None else root.iter("meta"):
        refreshes = meta.get("http-equiv", "").lower() == "refresh" and not list(meta.iterancestors("noscript"))
        if refreshes and (match := _PROMPT_REFRESH.match(meta.get("content", ""))):
            with suppress(ValueError):
                target = urljoin(answer.url, match[1].strip())
                return target if urldefrag(target).url != urldefrag(answer.url).url else None
    return None


def require_web_address(url: str) -> None:
    try:
        valid = urls.is_url(url) and bool(urls.host(url)) and bool(httpx2.URL(url).host)
    except (httpx2.InvalidURL, UnicodeError):
        valid = False
    if not valid:
        raise SourceError("refused", "Only well-formed http:// and https:// addresses are read.")
    if "@" in urlsplit(url).netloc:
        raise SourceError("refused", "An address with a user name or password in it is not read.")


def status_error(url: str, status: int) -> SourceError:
    """What a page's status means for a reader."""
    host = urls.authority(url)
    if status in (404, 410):
        return SourceError("missing", f"{host} has no such page (HTTP {status}).")
    if status == 402:
        return SourceError("paywall", f"{host} asks for payment (HTTP 402).")
    if status == 429:
        return SourceError("throttled", f"{host} is limiting requests (HTTP 429).")
    if 500 <= status < 600:
        return SourceError("unreachable", f"{host} is failing (HTTP {status}).")
    return SourceError("blocked", f"{host} refused the request (HTTP {status}).")
