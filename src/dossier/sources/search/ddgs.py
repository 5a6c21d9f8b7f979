"""Public search engines through the ddgs library, which needs no key."""

import asyncio
import os
from typing import Any

from dossier.core.errors import SourceError
from dossier.core.settings import Settings
from dossier.net.addresses import addresses_of
from dossier.net.dial import proxy_for
from dossier.net.services import Services
from dossier.sources.search.base import COUNT, Listing, Query, listing

# Named, because the library's own choice starts with a model-written encyclopedia.
_ENGINES = {"duckduckgo": "duckduckgo.com", "startpage": "www.startpage.com", "yahoo": "search.yahoo.com"}
_REGIONS = {
    **{"en": "us", "ar": "xa", "cs": "cz", "da": "dk", "el": "gr", "he": "il", "ja": "jp", "ko": "kr", "pt": "br"},
    **{"sv": "se", "uk": "ua", "vi": "vn", "zh": "cn"},
    **{lang: lang for lang in ("bg", "de", "es", "fi", "fr", "hu", "it", "nl", "no", "pl", "ro", "ru", "th", "tr")},
}
_CONTROL = "weather"
INTERVAL = 2.0
_ALTERNATIVE = "Set SEARXNG_URL or TAVILY_API_KEY for steadier search."


class Ddgs:
    def __init__(self, settings: Settings, services: Services) -> None:
        self._services = services

    async def search(self, query: Query) -> list[Listing]:
        if not await self._online():
            raise SourceError("unreachable", "No search engine can be reached: there seems to be no network.")
        lang = query.lang if query.lang in _REGIONS else "en"
        results = await self._ask(query.within_sites(), f"{_REGIONS[lang]}-{lang}")
        # The library reports a block as no results. A word that always has some tells the two apart.
        if not results:
            query.also_sent.append(_CONTROL)
            if not await self._ask(_CONTROL, "us-en"):
                self._services.pace.hold("ddgs", 60)
                problem = "The public search engines are turning this machine away."
                raise SourceError("throttled", f"{problem} {_ALTERNATIVE}")
        return [listing(row.get("href"), row.get("title"), row.get("body")) for row in results]

    async def _online(self) -> bool:
        """Asked first, because with no network the library is slow to give up."""
        if os.environ.get("DDGS_PROXY") or proxy_for(_ENGINES["duckduckgo"], 443):
            return True
        return any(await asyncio.gather(*(addresses_of(host, self._services.resolver) for host in _ENGINES.values())))

    async def _ask(self, text: str, region: str) -> list[dict[str, Any]]:
        async with self._services.pace.turn("ddgs", INTERVAL):
            return await asyncio.to_thread(_scrape, text, region)


def _scrape(text: str, region: str) -> list[dict[str, Any]]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    try:
        return DDGS(timeout=6).text(text, region=region, max_results=COUNT, backend=",".join(_ENGINES))
    except TimeoutException:
        raise SourceError("timeout", f"The public search engines did not answer in time. {_ALTERNATIVE}") from None
    except DDGSException as error:
        if "No results" in str(error):
            return []
        raise SourceError("unreachable", f"The public search engines do not answer. {_ALTERNATIVE}") from None
