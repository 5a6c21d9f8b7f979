"""Delegation, the ledger, the evaluator and the specialists' tools."""

import json
from datetime import date

import pytest

from dossier import api
from tests.support.model_server import Answer, in_turn, text_of
from tests.support.scripted import act, last
from tests.support.site import Response, article, as_json
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER, BRIDGE, HARBOUR, TOWER

THREE = f"{ASK_BRIDGE} {ASK_TOWER} {ASK_HARBOUR}"


def spawn(*questions):
    return Answer(calls=[("spawn_researcher", {"question": question}) for question in questions])


def notes(result):
    return " ".join(getattr(block, "text", "") for block in result.body)


@pytest.mark.parametrize(("limit", "one_call"), [(3, True), (3, False), (2, True)])
async def test_specialists_run_at_once_up_to_the_limit(world, limit, one_call):
    world.model.latency = 0.3
    if not one_call:
        world.script.planner = in_turn(spawn(ASK_BRIDGE, ASK_TOWER, ASK_HARBOUR), None)
    result = await api.research(THREE, settings=world.settings(max_parallel_researchers=limit))
    assert [claim.text for claim in result.claims] == [BRIDGE, TOWER, HARBOUR]
    assert world.model.most_at_once == limit


async def test_a_second_wave_sees_the_ledger(world):
    world.script.planner = in_turn(spawn(ASK_BRIDGE), spawn(ASK_TOWER), None)
    result = await api.research("Tell me about Selm's landmarks")
    opening = world.asked("researcher")[-1]["messages"][1]["content"]
    assert f"Searched: {ASK_BRIDGE}" in opening and "Opened: Varda Bridge" in opening and BRIDGE in opening
    assert TOWER in result.shared_context
    assert str(date.today()) in text_of(world.asked("planner")[0])


async def test_searches_and_fetches_happen_once(world):
    world.site.latency = 0.1
    world.script.researcher = lambda b: (
        act(b, "web_search", query="Selm Varda Orla") if len(b["messages"]) == 2 else None
    )
    await api.research(THREE)
    assert world.site.queries == ["Selm Varda Orla"]
    assert sorted(world.site.paths) == ["/bridge", "/harbour", "/tower"]


async def test_a_plainly_good_report_costs_no_evaluator_call(world):
    result = await api.research(ASK_BRIDGE)
    assert result.usage.model_calls == 4 and not world.asked("evaluator")
    assert "**Citation check:** 1 confirmed. PASS" in text_of(world.asked("planner")[-1])


async def test_a_fail_gets_one_more_pass_and_is_told_why(world):
    world.script.findings = "It carries a railway across the Selm estuary."
    world.script.evaluator = lambda body: {"grade": "FAIL", "reason": "No owner is named."}
    result = await api.research("Who owns the Varda Bridge?")
    openings = {body["messages"][1]["content"] for body in world.asked("researcher")}
    assert len(openings) == 2 and sum("No owner is named." in opening for opening in openings) == 1
    assert "**Citation check:**" in text_of(world.asked("evaluator")[0])
    assert result.status == "no_evidence"


async def test_the_evaluator_can_be_turned_off(world):
    world.script.findings = "It carries a railway across the Selm estuary."
    await api.research("Who owns the Varda Bridge?", settings=world.settings(evaluator_enabled=False))
    assert not world.asked("evaluator") and len(world.asked("researcher")) == 2


async def test_browsing_again_gives_more_of_the_page(world):
    parts = (f"Inspection {n} of the Varda Bridge found the deck sound. " * 9 for n in range(40))
    world.site.pages["/bridge"] = article("Varda Bridge", BRIDGE, *parts)
    browse = Answer(calls=[("browse_page", {"page": "s1"})])
    world.script.researcher = in_turn(None, browse, browse, None)
    await api.research(ASK_BRIDGE)
    _, second, third = (m["content"] for m in world.asked("researcher")[-1]["messages"] if m["role"] == "tool")
    assert "[p" in third and not {*second.splitlines()[:-2]} & {*third.splitlines()[:-2]}


async def test_raw_data_that_the_user_names_can_be_cited(world):
    world.site.routes["/tolls.csv"] = Response("Bridge,Toll\nVarda,4 euros\nOrla,9 euros\n", type="text/csv")
    world.script.researcher = in_turn(Answer(calls=[("fetch_raw", {"page": world.site.url("tolls.csv")})]), None)
    world.script.findings = "The Varda toll is 4 euros."
    result = await api.research(f"What is the Varda toll, by {world.site.url('tolls.csv')} ?")
    assert result.claims[0].passed and result.claims[0].evidence[0].source.endswith("/tolls.csv")


async def test_a_model_opens_only_addresses_that_it_was_given(world):
    tries = [("browse_page", {"page": world.site.url(path)}) for path in ("collect", "bridge?note=x", "bridge#mine")]
    world.script.researcher = in_turn(None, Answer(calls=tries), None)
    await api.research(ASK_BRIDGE)
    assert [r.target for r in world.site.requests if r.path in ("/collect", "/bridge")] == ["/bridge"]


async def test_a_blocked_page_supports_its_snippet_and_no_more(world):
    world.site.routes["/bridge"] = Response("No robots", 403)
    hit = {"url": world.site.url("bridge"), "title": "Varda Bridge", "content": BRIDGE}
    world.site.routes["/search"] = as_json({"results": [hit]})
    world.script.answer = f"{BRIDGE} It carries a railway across the Selm estuary."
    result = await api.research(ASK_BRIDGE)
    assert [claim.passed for claim in result.claims] == [True, False]
    assert [source.kind for source in result.sources] == ["snippet"]


async def test_the_second_step_of_a_question_is_put_before_a_small_model(world):
    world.site.pages["/studio"] = article("Norrby Studio", "Norrby Studio is an architect in the city of Tessaly.")
    for n in range(4):
        world.site.pages[f"/news-{n}"] = article(f"News {n}", f"Which city has the best tower? Poll {n} on Orla opens.")
    world.model.models[0] = type(world.model.models[0])(size="1.7B")
    await api.research("In which city is the architect of the Orla Tower based?")
    assert "city of Tessaly" in text_of(world.asked("researcher")[1])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (as_json({"results": []}), "empty"),
        (Response("Slow down", 429), "throttled"),
        (Response("", 403), "misconfigured"),
    ],
)
async def test_with_no_evidence_no_answer_is_written_and_the_cause_is_named(world, reply, cause):
    world.site.routes["/search"] = reply
    world.script.findings = world.script.answer = "The Varda Bridge is 5 km long."
    result = await api.research(ASK_BRIDGE)
    assert (result.status, api.answer_markdown(result)) == ("no_evidence", "")
    assert f"Searched for: {ASK_BRIDGE}" in notes(result) and f"({cause})" in notes(result)


async def test_a_cap_ends_the_run_with_what_it_has(world):
    def costly(body):
        reply = world.script.honest_researcher(body)
        return Answer(calls=reply.calls, prompt_tokens=9000)

    world.script.researcher = costly
    result = await api.research(ASK_BRIDGE, settings=world.settings(max_tokens=10_000))
    assert BRIDGE in api.answer_markdown(result) and "cap of 10,000 tokens" in " ".join(result.notices)
    assert len(world.asked("researcher")) == 1


async def test_the_plan_can_be_edited(world):
    class Editor:
        async def edit_plan(self, questions):
            assert list(questions) == [ASK_BRIDGE]
            return [ASK_TOWER]

    await api.research(ASK_BRIDGE, review_plan=True, session=api.Session(operator=Editor()))
    assert {last("Question", body) for body in world.asked("researcher")} == {ASK_TOWER}


async def test_each_role_can_have_its_own_model(world):
    world.model.models.append(type(world.model.models[0])(name="other:latest"))
    await api.research(ASK_BRIDGE, settings=world.settings(ollama_model="fake", ollama_model_planner="other"))
    names = {role: {json.dumps(body["model"]) for body in world.asked(role)} for role in ("planner", "researcher")}
    assert all("other" in name for name in names["planner"]) and all("fake" in name for name in names["researcher"])
