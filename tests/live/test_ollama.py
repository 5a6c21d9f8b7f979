"""The Ollama client against a real Ollama, in the folder that .ci/ollama.sh prepares."""

import asyncio
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

from dossier.core.errors import ContextOverflow, ModelUnavailable
from dossier.core.settings import Settings
from dossier.models.roster import Roster, check_model
from tests.support.model_requests import ACTIONS, asking, assert_is_action

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def host():
    if not (folder := os.environ.get("DOSSIER_TEST_OLLAMA")):
        pytest.skip("run with DOSSIER_TEST_OLLAMA=$(.ci/ollama.sh)")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    host = f"127.0.0.1:{port}"
    env = os.environ | {"OLLAMA_HOST": host, "OLLAMA_MODELS": str(Path(folder, "models")), "OLLAMA_NO_CLOUD": "1"}
    program = Path(folder, "program/bin/ollama")
    with subprocess.Popen([program, "serve"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while subprocess.run([program, "ps"], env=env, capture_output=True).returncode:
                assert server.poll() is None, "Ollama did not start"
                time.sleep(0.2)
            yield host
        finally:
            server.terminate()


@pytest.fixture
async def model(host, tmp_path):
    roster = await Roster.open(Settings(ollama_host=host, context=2048, cache_dir=tmp_path), print, ["planner"])
    yield roster.model("planner")
    await roster.aclose()


async def test_the_installed_model_is_found_and_described(host, model):
    info = model.info
    assert (info.name, info.native_tools, info.thinks, info.local) == ("ollama:tiny:latest", False, False, True)
    assert (await check_model(Settings(ollama_host=host))).detail == "ollama:tiny:latest (8,192-token window)"


async def test_replies_are_counted_and_cut(model):
    request = asking("Tell a long story.", max_tokens=4, think=True, temperature=0)
    for reply in await asyncio.gather(model.chat(request), model.chat(request)):
        assert reply.content
        assert (reply.cut, reply.completion_tokens) == (True, 4)
        assert reply.prompt_tokens > 4


async def test_a_shape_is_followed(model):
    assert_is_action((await model.chat(asking("Cite p1, in JSON.", shape=ACTIONS, max_tokens=200))).content)


async def test_a_long_prompt_is_refused(model):
    with pytest.raises(ContextOverflow):
        await model.chat(asking("one more word " * 1000))


async def test_a_missing_model_names_the_fix(host):
    with pytest.raises(ModelUnavailable, match="ollama pull absent"):
        await Roster.open(Settings(ollama_host=host, model="absent"), print, ["planner"])


async def test_ollama_given_as_a_remote_server_still_refuses_a_long_prompt(host):
    roster = await Roster.open(Settings(remote_base_url=host, model="remote:tiny", context=2048), print, ["planner"])
    with pytest.raises(ContextOverflow):
        await roster.model("planner").chat(asking("one more word " * 1000))
    await roster.aclose()
