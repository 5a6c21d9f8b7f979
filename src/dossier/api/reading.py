"""What Dossier sees in a page or file."""

import os

from dossier.core.errors import SourceError, UsageError
from dossier.core.paths import expand_home
from dossier.core.records import Document
from dossier.core.settings import Settings
from dossier.net.urls import is_url
from dossier.sources.read import Reader
from dossier.sources.web import Web


async def read(source: str | os.PathLike[str], *, settings: Settings | None = None) -> Document:
    """Raises SourceError, which names the failure, for what could not be cited."""
    name, reader = os.fspath(source), Reader()
    try:
        if not name.strip():
            raise UsageError("Name a file or a web address.")
        if not is_url(name):
            path = expand_home(name)
            if not os.path.exists(path):  # noqa: PTH110 (Path's raises on a very long name)
                raise UsageError(f"{name}: no such file. A web address starts with https://.")
            if path.is_dir():
                raise UsageError(f"{name} is a folder. Name one file in it, or research it all with --from.")
            return await reader.read_file(path)
        web = Web(settings or Settings.load(), reader)
        try:
            return (await web.fetch(name, given=True)).document
        finally:
            await web.aclose()
    except SourceError as error:
        raise SourceError(error.failure, f"{name} was not read ({error.failure}): {error}") from None
    finally:
        await reader.aclose()
