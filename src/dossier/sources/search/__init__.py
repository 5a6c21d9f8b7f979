"""Search providers, and falling back from one to the next."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from dossier.core.errors import SourceError, UsageError
from dossier.core.settings import Settings
from dossier.net.services import Services
from dossier.sources.policy import Policy
from dossier.sources.search.arxiv import Arxiv
from dossier.sources.search.base import Listing, Provider, Query
from dossier.sources.search.brave import Brave
from dossier.sources.search.ddgs import Ddgs
from dossier.sources.search.openalex import OpenAlex
from dossier.sources.search.searxng import Searxng
from dossier.sources.search.tavily import Tavily
from dossier.sources.search.wikipedia import Wikipedia

PROVIDERS: Mapping[str, Callable[[Settings, Services], Provider]] = {
    "searxng": Searxng,
    "tavily": Tavily,
    "brave": Brave,
    "ddgs": Ddgs,
    "wikipedia": Wikipedia,
    "arxiv": Arxiv,
    "openalex": OpenAlex,
}


@dataclass(frozen=True)
class Listings:
    provider: str
    listings: list[Listing]
    passed_over: tuple[str, ...]  # why each earlier provider failed


def chosen(settings: Settings) -> list[str]:
    """The providers to ask, in order. Someone who set up their own is never sent to a public engine as well."""
    names = list(dict.fromkeys(name.lower() for name in settings.search))
    if unknown := [name for name in names if name not in PROVIDERS]:
        raise UsageError(f"DOSSIER_SEARCH cannot hold {unknown[0]!r}. Choose from {', '.join(PROVIDERS)}.")
    own = {"searxng": settings.searxng_url, "tavily": settings.tavily_api_key, "brave": settings.brave_api_key}
    return names or [name for name, setting in own.items() if setting] or ["ddgs"]


class Search:
    def __init__(self, settings: Settings, services: Services, policy: Policy) -> None:
        self._providers = {name: PROVIDERS[name](settings, services) for name in chosen(settings)}
        self._policy = policy

    async def __call__(self, text: str, lang: str, also_sent: list[str]) -> Listings:
        """The first provider's hits that the policy lets through, in the order in which to read them."""
        text = " ".join(text.encode(errors="ignore").decode().split())[:1000]
        if not text:
            raise SourceError("empty", "The query is empty.")
        policy = self._policy
        query = Query(text, lang, policy.allowed_domains, policy.denied_domains, policy.since, also_sent)
        errors: dict[str, SourceError] = {}
        for name, provider in self._providers.items():
            try:
                listings = self._select(await provider.search(query))
            except SourceError as error:
                errors[name] = error
                continue
            return Listings(name, listings, tuple(f"{name}: {e}" for name, e in errors.items() if not _answered(e)))
        # If any provider answered, search works, and another query may do better.
        failure = min(errors.values(), key=lambda error: (not _answered(error), error.failure == "unreachable")).failure
        raise SourceError(failure, " ".join(f"{name}: {error}" for name, error in errors.items()))

    def _select(self, listings: list[Listing]) -> list[Listing]:
        by_url = {entry.hit.url: entry for entry in reversed(listings)}
        hits = self._policy.select([entry.hit for entry in listings])
        return [replace(by_url[hit.url], hit=hit) for hit in hits]


def _answered(error: SourceError) -> bool:
    return error.failure in ("empty", "filtered")
