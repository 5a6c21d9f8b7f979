"""A SearXNG server, usually the user's own."""

import re
from urllib.parse import urlsplit

from dossier.core.errors import SourceError
from dossier.core.settings import Settings
from dossier.net import urls
from dossier.net.addresses import is_local
from dossier.net.services import Service, Services
from dossier.sources.search.base import Listing, Query, listing, rows


class Searxng:
    def __init__(self, settings: Settings, services: Services) -> None:
        url = settings.searxng_url or ""
        self._url = url if "://" in url else f"http://{url}"
        self._services = services

    async def search(self, query: Query) -> list[Listing]:
        service = Service(
            "SearXNG",
            interval=0.0 if await is_local(self._url, self._services.resolver) else 1.0,
            fix="Check SEARXNG_URL.",
            statuses={403: ("misconfigured", "add json to search.formats in its settings.yml.")},
        )
        if not urls.is_url(self._url):
            raise service.misconfigured("has no usable address")
        parts = urlsplit(self._url)
        url = parts._replace(path=parts.path.rstrip("/").removesuffix("/search") + "/search", fragment="").geturl()
        # A word that starts with "!" or ":" is a command to SearXNG, and "!!" sends the query to another site.
        text = re.sub(r"(?<!\S)[!:]+", "", query.within_sites())
        reply = await self._services.json(service, url, params={"q": text, "format": "json", "language": query.lang})
        results = rows(reply, "results")
        if not results and (failed := reply.get("unresponsive_engines")):
            if re.search(r"captcha|too many|denied|suspended|limit", str(failed), re.IGNORECASE):
                raise SourceError("throttled", "The engines behind SearXNG are turning it away. Try again later.")
            raise SourceError("unreachable", "The engines behind SearXNG do not answer.")
        return [
            listing(row.get("url"), row.get("title"), row.get("content"), row.get("publishedDate")) for row in results
        ]
