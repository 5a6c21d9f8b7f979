import os
import signal
import socket

import pytest

from dossier.core.settings import Settings, variable
from dossier.sources.read import reader
from tests.support.scripted import Scripted
from tests.support.world import World

# A background job ignores Ctrl-C, and would pass that on to the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def closed_port():
    """Ours, and refusing every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, tmp_path_factory, closed_port):
    """No test reads the user's settings, runs or caches, or finds a real model by accident."""
    home = tmp_path_factory.mktemp("home")
    for name in Settings.model_fields:
        if name != "chromium":
            monkeypatch.delenv(variable(name), raising=False)
    monkeypatch.chdir(home)
    monkeypatch.setenv("OLLAMA_HOST", closed_port)
    monkeypatch.setenv("DOSSIER_CACHE_DIR", os.fspath(home / "cache"))
    monkeypatch.setenv("DOSSIER_CONFIG_DIR", os.fspath(home / "config"))
    if not request.node.get_closest_marker("live"):
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(scope="session")
def spare_parsers():
    return []


@pytest.fixture(autouse=True)
def warm_parsers(request, monkeypatch, spare_parsers):
    """Starting a parsing process is most of a scripted run's time, so runs outside tests/sources share them."""
    if request.path.parent.name == "sources":
        return
    start, close = reader._Worker, reader.Reader.aclose

    async def pass_on(self):
        spare_parsers.extend(self._idle)
        self._idle = []
        await close(self)

    def take():
        spare_parsers[:] = [worker for worker in spare_parsers if worker.process.poll() is None]
        return spare_parsers.pop() if spare_parsers else start()

    monkeypatch.setattr(reader, "_Worker", take)
    monkeypatch.setattr(reader.Reader, "aclose", pass_on)


@pytest.fixture
def world(monkeypatch, tmp_path):
    with World(Scripted(), tmp_path / "runs") as world:
        for name, value in world.env().items():
            monkeypatch.setenv(name, value)
        yield world
