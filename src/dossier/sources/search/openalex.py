"""Scholarly works in OpenAlex."""

import re
from typing import Any

from dossier.core.settings import Settings
from dossier.net.services import Service, Services
from dossier.sources.search.base import COUNT, Listing, Query, clip, listing, rows

_URL = "https://api.openalex.org/works"
_FIELDS = "id,doi,display_name,publication_date,best_oa_location,abstract_inverted_index"


class OpenAlex:
    def __init__(self, settings: Settings, services: Services) -> None:
        self._key = settings.openalex_api_key
        self._services = services
        self._service = Service("OpenAlex", interval=1.0, fix="Check DOSSIER_OPENALEX_API_KEY.")

    async def search(self, query: Query) -> list[Listing]:
        params: dict[str, str | int] = {
            "search": clip(" ".join(re.sub(r"[?*~|!]", " ", query.text).split()), 400),  # these are operators there
            "filter": "is_retracted:false" + (f",from_publication_date:{query.since}" if query.since else ""),
            "per-page": COUNT,
            "select": _FIELDS,
        }
        if self._key:
            params["api_key"] = self._key.get_secret_value()
        reply = await self._services.json(self._service, _URL, params=params)
        return [
            listing(_address(work), work.get("display_name"), _abstract(work), work.get("publication_date"))
            for work in rows(reply, "results")
        ]


def _address(work: dict[str, Any]) -> object:
    """An open copy where there is one, since the DOI often leads to a paywall."""
    copy = work.get("best_oa_location") or {}
    return copy.get("pdf_url") or copy.get("landing_page_url") or work.get("doi") or work.get("id")


def _abstract(work: dict[str, Any]) -> str:
    index = work.get("abstract_inverted_index") or {}
    return " ".join(word for _, word in sorted((place, word) for word, places in index.items() for place in places))
