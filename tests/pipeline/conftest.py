from contextlib import ExitStack

import pytest

from dossier.sources.read import Reader
from tests.support.stages import PAGES, Staged
from tests.support.world import World


@pytest.fixture(scope="session")
def warm_reader():
    """Starting a parser costs more than a whole scripted report, so each run hands its own on to the next."""
    idle = []

    class Warm(Reader):
        def __init__(self):
            super().__init__()
            self._idle, idle[:] = list(idle), []

        async def aclose(self):
            idle[:], self._idle = self._idle, []
            await super().aclose()

    return Warm


@pytest.fixture
def staged(tmp_path, monkeypatch, warm_reader):
    """Makes a world for the long report. Keywords take over stages of the script."""
    monkeypatch.setattr("dossier.api.session.Reader", warm_reader)
    with ExitStack() as stack:

        def make(pages=PAGES, size="8B", **own):
            return stack.enter_context(World(Staged(**own), tmp_path / "runs", pages, size=size))

        yield make
