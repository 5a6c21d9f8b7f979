"""Wikipedia in the query's language. Articles are then read as pages, since the API's extracts omit tables."""

import re
from urllib.parse import quote

from dossier.core.errors import SourceError
from dossier.core.settings import Settings
from dossier.net.services import Params, Service, Services
from dossier.sources.search.base import COUNT, Listing, Query, clip, listing, rows


class Wikipedia:
    def __init__(self, settings: Settings, services: Services) -> None:
        self._services = services
        # About 200 requests a minute are allowed with the operator's contact in the User-Agent, and 10 without.
        self._service = Service("Wikipedia", interval=0.5 if settings.contact else 6.0)

    async def search(self, query: Query) -> list[Listing]:
        lang = re.match(r"[a-z]{2,3}\b", query.lang.lower())
        origin = f"https://{lang[0] if lang else 'en'}.wikipedia.org"
        params: Params = {
            "action": "query",
            "list": "search",
            "srsearch": clip(query.text, 300),
            "srlimit": COUNT,
            "format": "json",
            "formatversion": 2,
        }
        reply = await self._services.json(self._service, f"{origin}/w/api.php", params=params)
        if isinstance(reply, dict) and "error" in reply:
            if re.search("ratelimited|too-busy|maxlag", str(reply["error"])):
                raise SourceError(
                    "throttled", "Wikipedia is limiting requests. Setting DOSSIER_CONTACT raises the limit."
                )
            raise SourceError("blocked", "Wikipedia refused the query.")
        return [
            listing(f"{origin}/wiki/{quote(title.replace(' ', '_'), safe='/:,()')}", title, row.get("snippet"))
            for row in rows(reply, "query", "search")
            if isinstance(title := row.get("title"), str)
        ]
