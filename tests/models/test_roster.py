from typing import get_args

import pytest

from dossier.core.errors import BadReply, ModelUnavailable, UsageError
from dossier.core.messages import Role
from dossier.models import server as transport
from dossier.models import weights
from dossier.models.hosts import ollama_url, remote_url
from dossier.models.roster import check_model
from tests.support.model_requests import asking
from tests.support.model_server import Answer, FakeModel, in_turn

ROLES = get_args(Role)
CLOUD = FakeModel("huge:latest", size="480B", remote_host="https://cloud.example")
EMBEDDER = FakeModel("vectors:latest", size="70B", capabilities=("embedding",))
SMALL, LARGE = FakeModel("small:latest", size="4B"), FakeModel("large:latest", size="14B")


@pytest.fixture
def far_server(serve, monkeypatch):
    """A loopback server that counts as being outside the user's network."""
    server = serve(in_turn("remote"))

    async def is_local(url):
        return url != server.openai_url

    monkeypatch.setattr(transport, "is_local", is_local)
    return server


@pytest.mark.parametrize(
    ("installed", "best"),
    [
        ([SMALL, CLOUD, LARGE, EMBEDDER], "large:latest"),
        ([LARGE, FakeModel("qwen3.8:latest", size="4B")], "qwen3.8:latest"),
        ([SMALL, FakeModel("qwen3.8:latest", remote_host="https://cloud.example")], "small:latest"),
        ([SMALL, FakeModel("giant:latest", size="670B", bytes=10**13)], "small:latest"),
        ([SMALL, FakeModel("some-coder:latest", size="30B")], "small:latest"),
    ],
)
async def test_the_best_local_chat_model_is_chosen(serve, open_roster, installed, best):
    roster = await open_roster(ROLES, ollama_host=serve(models=installed).url)
    assert roster.names == (f"ollama:{best}",)
    assert roster.describe() == f"Model: ollama:{best} (16,384-token window)"
    assert roster.model("planner") is roster.model("fast")


async def test_roles_have_their_own_models_unless_one_is_given(serve, open_roster):
    remote = serve()
    values = {"ollama_host": serve(models=[SMALL, LARGE]).url, "remote_base_url": remote.openai_url}
    values |= {"ollama_model": "large", "ollama_model_researcher": "small", "model_fast": "ollama:small"}
    roster = await open_roster(ROLES, **values)
    names = [roster.model(role).info.name for role in ROLES]
    assert names == ["ollama:large", "ollama:small", "ollama:large", "ollama:small", "remote:gpt-oss-120b"]
    assert "researcher, fast: ollama:small" in roster.describe()
    assert (await open_roster(ROLES, model="small", **values)).names == ("ollama:small",)


async def test_wrong_choices_name_their_fix(serve, open_roster):
    host = serve(models=[CLOUD, EMBEDDER]).url
    with pytest.raises(ModelUnavailable, match="ollama pull absent"):
        await open_roster(ollama_host=host, ollama_model="absent")
    with pytest.raises(ModelUnavailable, match="not a chat model"):
        await open_roster(ollama_host=host, ollama_model="vectors")
    with pytest.raises(ModelUnavailable, match="no chat model of its own"):
        await open_roster(ollama_host=host, model="ollama")
    with pytest.raises(ModelUnavailable, match="ollama serve"):
        await open_roster(ollama_model="small")
    with pytest.raises(UsageError, match="REMOTE_BASE_URL"):
        await open_roster(model="remote:any")
    with pytest.raises(UsageError, match="hub id"):
        await open_roster(model="embedded:../../nowhere")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("olama:x:8b", "Did you mean ollama:x:8b"),
        ("embeded:Qwen/Qwen3-1.7B", "Did you mean embedded:Qwen/Qwen3-1.7B"),
        ("remoet:x", "Did you mean remote:x"),
        ("llama:7b", "ollama pull llama:7b"),
        ("codellama:7b", "ollama pull codellama:7b"),
    ],
)
async def test_a_misspelt_provider_is_told_from_a_missing_model(serve, open_roster, name, advice):
    with pytest.raises(ModelUnavailable, match=advice):
        await open_roster(ollama_host=serve(models=[SMALL]).url, model=name)


async def test_a_host_that_is_passed_over_is_named_before_any_download(open_roster, notices, dead_url, monkeypatch):
    async def offline(*_):
        raise ModelUnavailable("The hub is out of reach.")

    monkeypatch.setattr(weights, "obtain", offline)
    with pytest.raises(ModelUnavailable, match="hub"):
        await open_roster(ollama_host=dead_url.replace("//", "//me:hunter2@"))
    assert notices == [f"OLLAMA_HOST is set, but no Ollama answers at {dead_url}. The embedded engine is used instead."]


async def test_the_strong_model_takes_over_from_a_failed_remote(serve, open_roster, notices):
    remote = serve(in_turn("remote", Answer(error="no credit", status=402)))
    host = serve(in_turn("local"), models=[SMALL, LARGE]).url
    roster = await open_roster(["strong"], ollama_host=host, model_strong="small", remote_base_url=remote.openai_url)
    model = roster.model("strong")
    assert [(await model.chat(asking())).content for _ in range(3)] == ["remote", "local", "local"]
    assert len(remote.requests) == 2
    assert model.info.name == "ollama:small"
    [notice] = notices
    assert "ollama:small takes over" in notice
    assert "no credit" in notice


async def test_a_remote_that_keeps_breaking_off_is_given_up(serve, open_roster):
    remote = serve(in_turn(Answer("Half", stream_error="upstream reset")))
    model = (await open_roster(["strong"], ollama_host=serve().url, remote_base_url=remote.openai_url)).model("strong")
    with pytest.raises(BadReply):
        await model.chat(asking())
    assert (await model.chat(asking())).content == "OK"


async def test_a_remote_that_is_down_from_the_start(serve, open_roster, dead_url):
    address = dead_url.replace("//", "//me:hunter2@")
    roster = await open_roster(["strong"], ollama_host=serve().url, remote_base_url=address)
    assert roster.names == ("ollama:fake:latest",)
    assert "takes over" in roster.warnings[0]
    assert "hunter2" not in roster.warnings[0]


async def test_private_calls_stay_on_the_users_network(serve, far_server, open_roster, notices):
    values = {"ollama_host": serve(in_turn("local")).url, "remote_base_url": far_server.openai_url}
    roster = await open_roster(["strong"], **values)
    assert not roster.model("strong").info.local
    assert (await roster.model("strong", private=True).chat(asking("secret"))).content == "local"
    assert far_server.requests == []
    assert "--share-files" in notices[0]
    assert roster.names == ("remote:gpt-oss-120b", "ollama:fake:latest")

    shared = await open_roster(["strong"], share_files=True, **values)
    assert (await shared.model("strong", private=True).chat(asking())).content == "remote"


async def test_with_no_local_model_a_private_call_is_refused(far_server, open_roster):
    roster = await open_roster(model="remote:far", remote_base_url=far_server.openai_url)
    with pytest.raises(UsageError, match="--share-files"):
        roster.model("planner", private=True)


async def test_a_remote_server_on_the_users_network_may_read_files(serve, open_roster):
    roster = await open_roster(model="remote:near", remote_base_url=serve().openai_url)
    assert roster.model("planner", private=True).info.name == "remote:near"


@pytest.mark.parametrize("name", ["ollama:huge", "remote:huge"])
async def test_an_ollama_cloud_model_is_not_local(serve, open_roster, name):
    server = serve(models=[CLOUD, SMALL], pages={"/": "Ollama is running"})
    roster = await open_roster(model=name, ollama_host=server.url, remote_base_url=server.openai_url)
    assert "outside your network" in roster.describe()
    assert roster.model("planner", private=True).info.name == "ollama:small:latest"


async def test_the_doctor_only_looks(serve, configure, tmp_path, dead_url):
    server = serve()
    health = await check_model(configure(ollama_host=server.url))
    assert health.ok
    assert "ollama:fake:latest" in health.detail
    assert server.requests == []

    health = await check_model(configure(ollama_host=server.url, model_fast="absent"))
    assert (health.ok, health.fix) == (False, "Run `ollama pull absent`.")
    health = await check_model(configure(ollama_host=server.url, remote_base_url=dead_url))
    assert not health.ok
    assert "REMOTE_BASE_URL" in health.fix

    health = await check_model(configure())
    assert health.ok
    assert "the first run downloads" in health.detail
    assert dead_url in health.detail
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("::", "http://[::1]:11434"),
        ("[fd00::2]:9000", "http://[fd00::2]:9000"),
        (' "box" ', "http://box:11434"),
        ("http://box", "http://box"),
        ("https://box/ollama/", "https://box/ollama"),
        ("ollama.com", "https://ollama.com"),
    ],
)
def test_ollama_host_spellings(host, url):
    assert ollama_url(host) == url


@pytest.mark.parametrize(
    ("base", "url"),
    [
        ("localhost:8080", "http://localhost:8080/v1"),
        ("api.example/v1/", "https://api.example/v1"),
        ("https://api.example/openai/v1/chat/completions", "https://api.example/openai/v1"),
    ],
)
def test_remote_address_spellings(base, url):
    assert remote_url(base) == url


@pytest.mark.parametrize("host", ["box:port", "ftp://box", "[::1", "my box", "a..b", "box:99999"])
def test_a_bad_address_is_a_usage_error(host):
    with pytest.raises(UsageError, match="OLLAMA_HOST"):
        ollama_url(host)
