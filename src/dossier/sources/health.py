"""The doctor's checks of search and of the browser."""

from contextlib import aclosing

from dossier.core.errors import DossierError, SourceError, UsageError
from dossier.core.records import Health
from dossier.core.settings import Settings
from dossier.net.addresses import Guard
from dossier.net.services import Services
from dossier.sources.browser import Browser
from dossier.sources.search import PROVIDERS, chosen
from dossier.sources.search.base import Query

_SETTING = {"searxng": "SEARXNG_URL", "tavily": "TAVILY_API_KEY", "brave": "DOSSIER_BRAVE_API_KEY"}


async def check_search(settings: Settings) -> Health:
    """Sends one query to each provider that a run could use."""
    try:
        names = chosen(settings)
    except UsageError as error:
        return Health(name="search", ok=False, detail=str(error), fix="Correct or unset DOSSIER_SEARCH.")
    details, fixes = [], []
    async with aclosing(Services(settings.contact, settings.cache_dir)) as services:
        for name in names:
            try:
                found = await PROVIDERS[name](settings, services).search(Query("water"))
                details.append(f"{name} answers ({len(found)} results).")
            except SourceError as error:
                details.append(f"{name} ({error.failure}): {error}")
                fixes.append(_fix(name, error))
    return Health(name="search", ok=not fixes, detail=" ".join(details), fix=" ".join(dict.fromkeys(fixes)))


async def check_browser(settings: Settings) -> Health:
    """Starts Chromium, and loads nothing."""
    async with aclosing(Browser(settings.chromium, Guard())) as browser:
        try:
            return Health(name="browser", ok=True, detail=f"Chromium {await browser.version()}")
        except DossierError as error:
            detail = "Not available, so pages that are built by scripts stay unread."
            return Health(name="browser", ok=False, detail=detail, fix=str(error))


def _fix(name: str, error: SourceError) -> str:
    if error.failure == "throttled":
        return "Wait, or set up another provider, such as SEARXNG_URL or TAVILY_API_KEY."
    if name == "searxng":
        return "Check that SearXNG runs at SEARXNG_URL, with json among its search.formats."
    if name in _SETTING and error.failure in ("misconfigured", "blocked"):
        return f"Check {_SETTING[name]} and its plan."
    return "Check the network, or research your own files with --from and --no-web."
