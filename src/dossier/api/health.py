"""Is this machine ready?"""

from dossier.core.records import Health
from dossier.core.settings import Settings
from dossier.models.roster import check_model
from dossier.runtime.tasks import together
from dossier.sources.web import check_browser, check_search


async def doctor(settings: Settings | None = None) -> list[Health]:
    """The model, search and the browser, each with its fix."""
    settings = settings or Settings.load()
    return await together(check(settings) for check in (check_model, check_search, check_browser))
