"""The ReAct loop, seen from the wire."""

import json

import pytest

from dossier import api
from dossier.core.events import Acted
from tests.support.model_server import Answer, in_turn, prompt_tokens, shape_of, text_of, tools_of
from tests.support.scripted import Scripted, act, actions_of
from tests.support.site import article
from tests.support.world import ASK_BRIDGE, BRIDGE, World


async def answer(world, goal=ASK_BRIDGE, **settings):
    result = await api.research(goal, settings=world.settings(**settings))
    return result, api.answer_markdown(result)


def observations(result):
    return [event.observation for event in api.open_run(result.report).events if isinstance(event, Acted)]


@pytest.mark.parametrize(
    ("model", "native"),
    [({"size": "8B"}, True), ({"size": "1.7B"}, False), ({"size": "8B", "capabilities": ("completion",)}, False)],
)
async def test_tools_are_native_only_where_the_model_is_good_at_them(tmp_path, model, native):
    with World(Scripted(), tmp_path / "runs", **model) as world:
        result, text = await answer(world)
    assert (result.status, text.strip()) == ("complete", f"{BRIDGE} [1]")
    assert all(bool(tools_of(body)) == native != bool(shape_of(body)) for body in world.model.requests)


async def test_a_schema_offers_only_what_can_be_done_and_ids_that_exist(tmp_path):
    with World(Scripted(), tmp_path / "runs", size="1.7B") as world:
        await answer(world)
    first, reporting = world.asked("planner")[0], world.asked("researcher")[-1]
    assert actions_of(first) == ["spawn_researchers"]
    assert '"enum": ["p1"]' in json.dumps(shape_of(reporting))


@pytest.mark.parametrize(
    "written",
    [
        '<tool_call>[{"name": "web_search", "arguments": {"query": "Varda length"}}]</tool_call>',
        '```json\n{"name": "web_search", "parameters": {"query": {"type": "string", "value": "Varda length"}}}\n```',
        'Thought: look it up.\nAction: web_search\nAction Input: {"query": "Varda length"}',
        "Action: web_search\nAction Input: Varda length",
        'web_search(query="Varda length")',
        "<function=web_search><parameter=query>\nVarda length\n</parameter></function>",
        "<think>Hmm.</think>{'action': 'web_search', 'query': 'Varda length',}",
    ],
)
async def test_a_call_written_as_text_is_recovered(world, written):
    world.script.researcher = in_turn(written, None)
    result, _ = await answer(world)
    assert (world.site.queries, result.status) == (["Varda length"], "complete")


@pytest.mark.parametrize(
    ("bad", "correction"),
    [
        (Answer(calls=[("send_email", {})]), "There is no tool 'send_email'"),
        (Answer(calls=[("browse_page", {})]), '"page" is missing'),
        (Answer(calls=[("web_search", {"query": "varda BRIDGE"})]), "already made this call"),
        (Answer("It is long, I am sure."), "not an action"),
        (Answer('{"action": "report_findings", "answer": "The Varda Bridge is 1,2', cut=True), "cut off"),
    ],
)
async def test_a_bad_call_gets_a_short_correction(world, bad, correction):
    world.script.researcher = in_turn(Answer(calls=[("web_search", {"query": "Varda Bridge"})]), bad, None)
    result, text = await answer(world)
    assert any(correction in seen and len(seen) < 160 for seen in observations(result))
    assert BRIDGE in text and len(world.site.queries) == 1


async def test_only_final_answer_ends_the_run_and_not_before_a_search(world):
    early = Answer(calls=[("final_answer", {"answer": "It is 5 km long."})])
    world.script.planner = in_turn(early, Answer("Final answer: it is 5 km long."), None)
    result, text = await answer(world)
    assert observations(result)[0].startswith("Nothing has been searched yet")
    assert text.strip() == f"{BRIDGE} [1]"


async def test_an_answer_sent_with_the_spawn_waits_for_its_reports(world):
    both = [("spawn_researcher", {"question": ASK_BRIDGE}), ("final_answer", {"answer": "It is 5 km long."})]
    world.script.planner = in_turn(Answer(calls=both), None)
    assert (await answer(world))[1].strip() == f"{BRIDGE} [1]"


async def test_thinking_that_eats_the_budget_is_tried_again_without(tmp_path):
    script = Scripted()
    script.researcher = lambda body: Answer(thinking="Hmm. " * 50, cut=True) if body["think"] else None
    with World(script, tmp_path / "runs", capabilities=("completion", "tools", "thinking")) as world:
        assert BRIDGE in (await answer(world))[1]


async def test_an_error_in_mid_stream_is_tried_again(world):
    world.script.planner = in_turn(Answer("{", stream_error="error parsing tool call"), None)
    assert (await answer(world))[0].status == "complete"


async def test_a_long_conversation_is_compacted_to_fit_and_keeps_its_task(world):
    filler = [f"Survey {n} of the Varda Bridge noted how long its cables had weathered. " * 8 for n in range(80)]
    world.site.pages["/bridge"] = article("Varda Bridge", BRIDGE, *filler)
    more = Answer(calls=[("browse_page", {"page": "s1"})])
    world.script.researcher = in_turn(None, more, more, more, more, None)
    await answer(world, context=4096)
    assert all(prompt_tokens(body) + body["options"]["num_predict"] <= 4096 for body in world.model.requests)
    final = world.asked("researcher")[-1]
    assert "Shortened to fit" in text_of(final) and ASK_BRIDGE in final["messages"][1]["content"]


async def test_a_prompt_that_the_server_refuses_is_shrunk_and_sent_again(world):
    world.site.pages["/bridge"] = article("Varda Bridge", BRIDGE, *(f"Varda Bridge note {n}. " * 25 for n in range(9)))
    refusal = Answer(error="the input length exceeds the context length", status=400)
    world.script.researcher = in_turn(None, refusal, None)
    await answer(world)
    _, refused, again = world.asked("researcher")[:3]
    assert len(text_of(again)) < len(text_of(refused))


async def test_prompts_only_grow_at_the_end(world):
    await answer(world)
    for role in ("planner", "researcher"):
        first, second = world.asked(role)
        assert second["messages"][: len(first["messages"])] == first["messages"] and second["tools"] == first["tools"]


@pytest.mark.parametrize(
    "then",
    [
        lambda body: act(body, "web_search", query=f"Varda Bridge {len(body['messages'])}"),
        lambda body: Answer("Let me think."),
        lambda body: Answer(error="no such model", status=404),
    ],
    ids=["step cap", "stall", "error"],
)
async def test_a_specialist_that_never_reports_still_returns_its_evidence(world, then):
    world.script.researcher = lambda body: then(body) if len(body["messages"]) > 2 else None
    assert BRIDGE in (await answer(world))[1]


async def test_a_planner_that_only_talks_still_gets_the_goal_researched(world):
    world.script.planner = lambda body: Answer("The bridge is 5 km long.")
    result, text = await answer(world)
    assert result.status == "partial" and BRIDGE in text and "5 km" not in text
