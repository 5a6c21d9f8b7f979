"""Preprints on arXiv."""

import re

from dossier.core.errors import SourceError
from dossier.core.settings import Settings
from dossier.net.services import Params, Service, Services
from dossier.sources.search.base import COUNT, Listing, Query, listing

_URL = "https://export.arxiv.org/api/query"
_ATOM = "{http://www.w3.org/2005/Atom}"


class Arxiv:
    def __init__(self, settings: Settings, services: Services) -> None:
        self._services = services
        self._service = Service("arXiv", interval=3.0)

    async def search(self, query: Query) -> list[Listing]:
        from lxml import etree

        # Bare words, so that nothing in the query is taken for an operator or a field. Relevance does the rest.
        words = [word for word in re.findall(r"\w+", query.text.lower()) if word not in ("and", "or", "andnot")]
        if not words:
            return []
        wanted = " OR ".join(f"all:{word}" for word in words[:20])
        if query.since:
            wanted = f"({wanted}) AND submittedDate:[{query.since.replace('-', '')}0000 TO 299912312359]"
        params: Params = {"search_query": wanted, "max_results": COUNT, "sortBy": "relevance"}
        answer = await self._services.request(self._service, _URL, params=params)
        feed = etree.fromstring(answer.body or b" ", etree.XMLParser(resolve_entities=False, recover=True))
        if feed is None or feed.tag != f"{_ATOM}feed":
            raise SourceError("unreachable", "arXiv did not answer with a feed.")
        found = []
        for entry in feed.iterfind(f"{_ATOM}entry"):
            url, title, summary, day = (
                entry.findtext(_ATOM + tag, "") for tag in ("id", "title", "summary", "published")
            )
            if "/api/errors" in url:  # an error is itself a feed of one entry
                raise SourceError("blocked", "arXiv refused the query.")
            found.append(listing(url.replace("http://", "https://", 1), title, summary, day))
        return found
