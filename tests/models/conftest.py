import socket
from contextlib import AsyncExitStack

import pytest

from dossier.core.settings import Settings
from dossier.models.roster import Roster
from tests.support.model_server import ModelServer


@pytest.fixture
def dead_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def notices():
    return []


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    return lambda *script, **options: stack.enter_context(ModelServer(*script, **options))


@pytest.fixture
def configure(tmp_path, dead_url):
    return lambda **values: Settings(**{"ollama_host": dead_url, "cache_dir": tmp_path / "cache", **values})


@pytest.fixture
def open_roster(stack, configure, notices):
    async def open_roster(roles=("planner",), **values):
        roster = await Roster.open(configure(**values), notices.append, roles)
        stack.push_async_callback(roster.aclose)
        return roster

    return open_roster


@pytest.fixture
def memory(monkeypatch):
    """Sets the machine's memory, in GiB."""
    import psutil

    real = psutil.virtual_memory()
    return lambda size: monkeypatch.setattr(psutil, "virtual_memory", lambda: real._replace(total=size * 2**30))
