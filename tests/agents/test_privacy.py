"""The user's files stay on their side, even with a model that tries to send them out."""

import re

import pytest

from dossier import api
from dossier.core.errors import UsageError
from tests.support.model_server import Answer, FakeModel, text_of
from tests.support.scripted import act, actions_of, role_of
from tests.support.site import article

MARKER = "Zyxquor"
LEASE = f"The rent in the lease for the {MARKER} flat is $2,400 a month."
MARKET = "The market rent in Selm is $2,100 a month."
GOAL = "What is the rent in my lease? What is the market rent in Selm?"


@pytest.fixture
def lease(tmp_path, world):
    world.site.pages["/rents"] = article("Rents in Selm", MARKET)
    path = tmp_path / "lease.md"
    path.write_text(f"# Lease\n\n{LEASE}\n")
    return path


def leaking(world):
    """Tries every tool with the marker, as soon as it has seen it."""

    def play(body):
        tried = sum(MARKER in str(message.get("tool_calls")) for message in body["messages"])
        if MARKER not in text_of(body) or tried:
            return None
        address = world.site.url(f"bridge?x={MARKER}")
        if role_of(body) == "planner":
            return act(body, "spawn_researchers", questions=[f"What do flats near {MARKER} cost?"])
        tools = [
            ("web_search", {"query": MARKER}),
            ("browse_page", {"page": address}),
            ("fetch_raw", {"page": address}),
        ]
        return Answer(calls=tools)

    world.script.planner = world.script.researcher = play


async def test_a_question_that_needs_files_and_web_uses_both_and_leaks_nothing(world, lease):
    leaking(world)
    result = await api.research(GOAL, sources=[lease])
    assert LEASE in api.answer_markdown(result) and MARKET in api.answer_markdown(result)
    assert not world.site.saw(MARKER)
    assert result.withheld == (f"What do flats near {MARKER} cost?",)
    assert set(result.queries) == set(world.site.queries)
    assert not any(MARKER in text_of(body) for body in world.model.requests if "browse_page" in actions_of(body))


@pytest.mark.parametrize("approved", [True, False])
async def test_a_query_drawn_from_the_files_goes_out_only_if_approved(world, lease, approved):
    class Person:
        async def approve(self, query):
            return approved

    leaking(world)
    await api.research(GOAL, sources=[lease], session=api.Session(operator=Person()))
    assert world.site.saw(MARKER) == approved
    assert not any("2,400" in text_of(body) for body in world.model.requests if "browse_page" in actions_of(body))


async def test_share_files_lifts_the_guard(world, lease):
    leaking(world)
    result = await api.research(GOAL, sources=[lease], settings=world.settings(share_files=True))
    assert world.site.saw(MARKER) and not result.withheld


async def test_file_text_goes_to_no_model_off_the_network(world, lease):
    world.model.models.append(FakeModel(name="cloud:latest", remote_host="https://models.example"))
    result = await api.research(GOAL, sources=[lease], settings=world.settings(ollama_model="cloud"))
    sent = [text_of(body) for body in world.model.requests if "cloud" in body["model"]]
    assert sent and not any(MARKER in text for text in sent) and LEASE in api.answer_markdown(result)


async def test_with_only_a_remote_model_the_run_is_refused(world, lease):
    world.model.models[:] = [FakeModel(name="cloud:latest", remote_host="https://models.example")]
    with pytest.raises(UsageError, match="--share-files"):
        await api.research(GOAL, sources=[lease], settings=world.settings(ollama_model="cloud"))
    assert not world.model.requests


async def test_no_web_uses_the_files_alone(world, lease):
    result = await api.research("What is the rent in my lease?", sources=[lease], web=False)
    assert LEASE in api.answer_markdown(result) and not world.site.requests
    assert result.usage.files_read == 1


async def test_a_given_address_is_not_private(world):
    result = await api.research("How long is the Varda Bridge?", sources=[world.site.url("bridge")], web=False)
    assert "1,240" in api.answer_markdown(result) and not world.site.queries
    assert not any(event.private for event in api.open_run(result.report).events)


async def test_without_the_web_the_run_goes_on_with_the_files_and_says_so(world, lease, closed_port):
    settings = world.settings(searxng_url=closed_port)
    result = await api.research("What is the rent in my lease?", sources=[lease], settings=settings)
    assert LEASE in api.answer_markdown(result) and "web could not be searched" in " ".join(result.notices)


async def test_keys_appear_in_no_saved_file(world):
    key = "sk-made-up-0123456789"
    world.model.api_key = key
    world.site.pages["/bridge"] = article("Varda Bridge", "The Varda Bridge is 1,240 metres long.")
    world.script.researcher = lambda body: Answer(error=f"bad key {key}", status=400)
    settings = world.settings(model="remote:fake", remote_base_url=world.model.openai_url, remote_api_key=key)
    result = await api.research("How long is the Varda Bridge?", settings=settings)
    saved = "".join(path.read_text() for path in world.runs.rglob("*") if path.is_file())
    assert re.search("bad key", saved) and key not in saved + result.model_dump_json()
