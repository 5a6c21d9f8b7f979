import os
import socket

import pytest

from dossier.core.settings import Settings, variable
from tests.support.scripted import Scripted
from tests.support.world import World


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


@pytest.fixture
def world(monkeypatch, tmp_path):
    with World(Scripted(), tmp_path / "runs") as world:
        for name, value in world.env().items():
            monkeypatch.setenv(name, value)
        yield world
