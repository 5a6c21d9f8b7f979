"""The real embedded engine, with a model of 135M parameters from the hub."""

import asyncio

import pytest

from dossier.core.errors import ContextOverflow
from dossier.core.messages import Assistant, ToolCall, ToolResult, ToolSpec, User
from dossier.core.settings import Settings
from dossier.models.roster import Roster
from tests.support.model_requests import ACTIONS, asking, assert_is_action

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    settings = Settings(model="embedded:HuggingFaceTB/SmolLM2-135M-Instruct", cache_dir=tmp_path_factory.mktemp("c"))

    async def prepare():
        await (await Roster.open(settings, print, ["planner"])).aclose()

    asyncio.run(prepare())
    return settings


@pytest.fixture
async def model(settings, monkeypatch, tmp_path):
    """A second start, with no network and none of the downloaded files."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    roster = await Roster.open(settings, pytest.fail, ["planner"])
    yield roster.model("planner")
    await roster.aclose()


async def test_it_answers_and_prints_nothing(model, capfd):
    reply = await model.chat(asking("What is the capital of France?", max_tokens=16, temperature=0))
    assert "Paris" in reply.content
    assert reply.prompt_tokens > 8
    assert capfd.readouterr() == ("", "")


async def test_a_shape_is_followed_with_no_spare_whitespace(model):
    reply = await model.chat(asking("Cite p1, in JSON.", shape=ACTIONS))
    assert_is_action(reply.content)
    assert reply.content.startswith('{"thought":"')


async def test_a_long_prompt_is_refused_and_a_long_reply_is_cut(model):
    with pytest.raises(ContextOverflow):
        await model.chat(asking("one more word " * 3000))
    reply = await model.chat(asking("Tell a long story.", max_tokens=4, temperature=0))
    assert (reply.cut, reply.completion_tokens) == (True, 4)


async def test_it_takes_tools_and_earlier_calls(model):
    tool = ToolSpec(name="look", description="Look.", parameters={"type": "object", "properties": {}})
    call = ToolCall(name="look", arguments={})
    messages = (User(content="Look."), Assistant(calls=(call,)), ToolResult(content="A cat.", call=call))
    assert (await model.chat(asking(messages=messages, tools=(tool,), max_tokens=4))).completion_tokens


async def test_it_works_again_after_a_cancelled_call(model):
    await model.chat(asking(max_tokens=1))
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(model.chat(asking("one more word " * 2000)), 0.5)
    assert (await model.chat(asking(max_tokens=2))).content
