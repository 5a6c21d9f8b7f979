"""The Brave Search API."""

from dossier.core.settings import Settings
from dossier.net.services import Params, Service, Services
from dossier.sources.search.base import COUNT, Listing, Query, clip, listing, rows

_URL = "https://api.search.brave.com/res/v1/web/search"


class Brave:
    def __init__(self, settings: Settings, services: Services) -> None:
        self._key = settings.brave_api_key
        self._services = services
        self._service = Service(
            "Brave",
            interval=1.1,
            fix="Check DOSSIER_BRAVE_API_KEY.",
            statuses={
                402: ("blocked", "the plan's credits are used up."),
                422: ("misconfigured", "the key or the query was not accepted. Check DOSSIER_BRAVE_API_KEY."),
            },
        )

    async def search(self, query: Query) -> list[Listing]:
        if not self._key:
            raise self._service.misconfigured("needs a key")
        text = clip(" ".join(query.within_sites().split()[:50]), 400)
        params: Params = {"q": text, "count": COUNT, "text_decorations": "false"}
        headers = {"X-Subscription-Token": self._key.get_secret_value(), "Accept": "application/json"}
        reply = await self._services.json(self._service, _URL, params=params, headers=headers)
        if isinstance(reply, dict) and not reply.get("web"):
            return []
        return [
            listing(*map(row.get, ("url", "title", "description", "page_age"))) for row in rows(reply, "web", "results")
        ]
