"""The embedded engine's process, cache and downloads, with stand-ins for the engine and the hub."""

import asyncio
import hashlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from dossier.core.errors import ContextOverflow, ModelUnavailable
from dossier.models import weights
from dossier.models.roster import check_model
from tests.support.model_requests import ACTIONS, asking
from tests.support.model_server import FakeModel

FILES = {"config.json": b'{"max_position_embeddings": 8192}', "model.safetensors": b"weights"}
LAST_RESORT = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


class Hub(BaseHTTPRequestHandler):
    """Serves the last default model, and refuses the others."""

    def do_GET(self):
        self.server.asked.append(self.path)
        commit = "a" * 40
        if "/resolve/" in self.path:
            data = FILES[self.path.rpartition("/")[2]]
        elif "/tree/" in self.path:
            tree = [{"type": "file", "path": name, "size": len(FILES[name]), "oid": commit} for name in FILES]
            data = json.dumps(tree).encode()
        else:
            data = json.dumps({"id": LAST_RESORT, "sha": commit}).encode()
        self.send_response(200 if LAST_RESORT in self.path else 403)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(data)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "stand_in"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE"):
            monkeypatch.delenv(name, raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my model"
    folder.mkdir()
    for name, data in FILES.items():
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture
async def model(open_roster, folder):
    return (await open_roster(model=f"embedded:{folder}")).model("planner")


async def test_the_first_default_that_is_served_is_fetched_once(serve, open_roster, hub, notices, memory, capfd):
    memory(32)
    only_cloud = serve(models=[FakeModel(remote_host="https://cloud.example")])
    roster = await open_roster(ollama_host=only_cloud.url)
    assert roster.names == (f"embedded:{LAST_RESORT}",)
    assert "Qwen3-4B" in next(path for path in hub.asked if "/models/" in path)
    assert f"{only_cloud.url} has no chat model" in notices[0]
    assert f"embedded:{LAST_RESORT} (0.0 GB)" in notices[1]
    output = capfd.readouterr()
    assert output.out == ""
    assert "40/40 bytes" in output.err

    hub.asked.clear()
    assert (await open_roster()).names == roster.names
    assert hub.asked == []


def test_a_small_machine_skips_the_large_defaults(memory):
    memory(8)
    assert weights.defaults() == ["Qwen/Qwen3-1.7B", LAST_RESORT]


async def test_a_model_that_is_not_served_names_the_way_out(open_roster):
    with pytest.raises(ModelUnavailable, match=r"did not serve some/model.*Install Ollama"):
        await open_roster(model="embedded:some/model")


async def test_a_failed_preparation_leaves_nothing_behind(open_roster, folder, tmp_path):
    (folder / "broken").touch()
    with pytest.raises(ModelUnavailable, match="unknown architecture"):
        await open_roster(model=f"embedded:{folder}")
    assert list((tmp_path / "cache").rglob("*.uqff")) == []


async def test_two_starts_at_once_prepare_once(open_roster, folder, notices):
    await asyncio.gather(*(open_roster(model=f"embedded:{folder}") for _ in range(2)))
    assert len(notices) == 1


async def test_a_shape_is_compact_and_the_engine_is_silent(model, capfd):
    reply = await model.chat(asking("ramble", shape=ACTIONS))
    assert json.loads(json.loads(reply.content)["grammar"])["x-guidance"] == {"whitespace_flexible": False}
    assert (reply.cut, reply.prompt_tokens, model.info.window) == (True, 5, 8192)
    assert capfd.readouterr() == ("", "")


async def test_the_engine_outlives_an_overflow_and_restarts_after_a_crash(model):
    before = json.loads((await model.chat(asking())).content)["pid"]
    with pytest.raises(ContextOverflow):
        await model.chat(asking("overflow"))
    assert json.loads((await model.chat(asking())).content)["pid"] == before
    with pytest.raises(ModelUnavailable, match="status 3"):
        await model.chat(asking("crash"))
    assert json.loads((await model.chat(asking())).content)["pid"] != before


async def test_cancelling_a_call_ends_the_engine(model):
    pid = json.loads((await model.chat(asking())).content)["pid"]
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(model.chat(asking("hang")), 0.1)
    assert not psutil.pid_exists(pid)
    assert "Again" in (await model.chat(asking("Again"))).content


async def test_a_missing_engine_names_the_way_out(open_roster, configure, monkeypatch):
    monkeypatch.setitem(sys.modules, "mistralrs", None)
    with pytest.raises(ModelUnavailable, match="not installed"):
        await open_roster()
    assert "Install Ollama" in (await check_model(configure())).fix


async def test_closing_ends_a_call_that_is_under_way(model):
    await model.chat(asking())
    call = asyncio.create_task(model.chat(asking("hang")))
    await asyncio.sleep(0.05)
    await model.aclose()
    with pytest.raises(ModelUnavailable, match="closed"):
        await call
