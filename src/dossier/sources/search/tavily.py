"""Tavily, which also sends the text of the pages that it finds."""

from dossier.core.settings import Settings
from dossier.net.services import Service, Services
from dossier.sources.search.base import COUNT, Listing, Query, clip, listing, rows

_URL = "https://api.tavily.com/search"


class Tavily:
    def __init__(self, settings: Settings, services: Services) -> None:
        self._key = settings.tavily_api_key
        self._services = services
        self._service = Service(
            "Tavily",
            interval=0.6,
            fix="Check TAVILY_API_KEY.",
            statuses=dict.fromkeys((432, 433), ("blocked", "the plan's credits are used up.")),
        )

    async def search(self, query: Query) -> list[Listing]:
        if not self._key:
            raise self._service.misconfigured("needs a key")
        body = {
            "query": clip(query.text, 400),
            "search_depth": "basic",
            "max_results": COUNT,
            "include_raw_content": "markdown",
            "include_domains": query.allow,
            "exclude_domains": query.deny,
        }
        headers = {"Authorization": f"Bearer {self._key.get_secret_value()}"}
        reply = await self._services.json(self._service, _URL, headers=headers, body=body)
        return [
            listing(*map(row.get, ("url", "title", "content", "published_date", "raw_content")))
            for row in rows(reply, "results")
        ]
