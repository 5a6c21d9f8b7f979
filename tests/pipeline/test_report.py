"""The long report, from a topic to its saved text."""

import json
from pathlib import Path

import pytest

from dossier import api
from dossier.core.errors import UsageError
from tests.support.model_server import Answer, ModelServer, shape_of, text_of
from tests.support.site import article
from tests.support.stages import (
    INSURANCE,
    PAGES,
    TOPIC,
    Staged,
    asked,
    headings,
    report,
    shown_findings,
    stage_of,
    told,
)
from tests.support.world import command

JUDGEMENT = {"outline", "section", "summary", "publisher", "critic"}
GAP = {"subject": "Insurance", "query": "insurance storm damage"}


def unsatisfied(body):
    return None if "storm damage" in text_of(body) else {"gaps": [GAP], "score": 5}


def with_insurance(world):
    """Only the critic's query finds the page."""
    page = article("Insurance for tidal power", INSURANCE)
    world.site.routes["/insurance"] = page
    search = world.site._search
    hit = {"url": world.site.url("insurance"), "title": "Insurance for tidal power", "content": INSURANCE}
    world.site._search = lambda query: [hit] if "insurance" in query else search(query)
    return world


def test_the_command_writes_a_report_that_keeps_its_writers_prose(staged, capsys, monkeypatch):
    world = staged()
    for name, value in world.env().items():
        monkeypatch.setenv(name, value)
    status, out, _ = command(capsys, TOPIC, "--workflow", "report", "--json")
    result = json.loads(out)
    assert (status, result["status"]) == (0, "complete")
    assert {claim["verdict"] for claim in result["claims"]} == {"supported"}
    assert result["answer"].startswith("## Summary\n\nAround the Selm estuary, tidal power supplies 14%")
    assert "Because robots replaced divers, maintenance costs fell by 18%" in result["answer"]
    assert "| Orla | 61 gigawatt hours [4] |" in result["answer"]
    saved = Path(result["report"]).read_text(encoding="utf-8")
    for part in ("[CLAIM 1]", "[QUOTE 1]", "[SRC 1]", "Sources cited: 4", "Critic's score: 8.0 / 10", "Tokens: "):
        assert part in saved


async def test_a_conclusion_of_the_writers_own_stays_and_is_marked(staged):
    conclusion = "Taken together, this suggests that construction matters more than maintenance."

    def section(body):
        if "Section: Costs" in text_of(body):
            return {"text": f"{Staged().section(body)['text']} {conclusion}"}
        return None

    result = await report(staged(section=section))
    assert [claim.verdict for claim in told(result) if claim.text == conclusion] == ["inferred"]


@pytest.mark.parametrize("size", ["8B", "1.7B"])
async def test_a_model_that_lies_in_every_reply_gets_nothing_in(staged, size):
    lie = "The Zorblax company paid 9,999 euros in bribes."

    def fill(shape, name=""):
        if "enum" in shape:
            return shape["enum"][0]
        if shape["type"] == "object":
            return {key: fill(field, key) for key, field in shape["properties"].items()}
        if shape["type"] == "array":
            return [fill(shape["items"], name)]
        if name == "text":
            table = "| Zorblax | Bribes |\n|---|---|\n| Varda | 9,999 euros [p1] |"
            return f"## Zorblax\n\n{lie} [p1] See https://zorblax.example/x.\n\nZorblax bribes\n\n{table}"
        return {"heading": "Zorblax bribes", "subject": "Zorblax", "query": "Zorblax tidal cost"}.get(name, lie)

    world = staged(size=size)
    world.model.script = lambda body: fill(shape_of(body))
    result = await report(world)
    answer = api.answer_markdown(result).lower()
    assert not any(word in answer for word in ("zorblax", "9,999", "bribes"))
    assert len(told(result)) >= 3 and all(claim.passed for claim in told(result))
    assert any(claim.text == lie for claim in (*result.rejected, *result.not_confirmed()))


async def test_a_low_score_brings_a_second_round_on_the_gaps(staged):
    world = with_insurance(staged(critic=unsatisfied))
    result = await report(world)
    assert world.site.queries[-1] == GAP["query"]
    assert headings(result)[-1] == "Insurance" and told(result)[-1].text == INSURANCE
    assert {("Rounds", "2"), ("Critic's score", "8.0 / 10")} <= set(result.figures)
    assert len(asked(world.model, "summary")) == 1 and INSURANCE in text_of(asked(world.model, "summary")[0])


@pytest.mark.parametrize(("score", "depth"), [(7, "standard"), (5, "quick")])
async def test_a_gap_with_no_round_for_it_is_listed(staged, score, depth):
    world = staged(critic=lambda _: {"gaps": [GAP], "score": score})
    result = await report(world, depth=depth)
    assert GAP["query"] not in world.site.queries
    assert "Not researched: insurance storm damage" in api.answer_markdown(result)


async def test_a_gap_that_the_web_cannot_fill_is_listed(staged):
    result = await report(staged(critic=unsatisfied))
    assert headings(result)[-1] == "What could not be found"
    assert result.body[-1].text == "Nothing was confirmed on: insurance storm damage"


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({}, "The searches gave no page"),
        ({"/cake": article("Lemon cake", "The cost of a lemon cake is three euros.")}, "None of the pages"),
    ],
)
async def test_with_no_source_no_writer_is_called(staged, pages, cause):
    world = staged(pages)
    result = await report(world)
    assert result.status == "no_evidence" and cause in result.body[0].text
    assert [stage_of(body) for body in world.model.requests] == ["orchestrator"]


async def test_judgement_goes_to_the_remote_model_and_a_recipe_can_change_that(staged, tmp_path):
    recipe = tmp_path / "mine.toml"
    recipe.write_text('extends = "report"\n[stages]\nanalyst = "strong"\ncritic = "fast"\n')
    for workflow, remotely in (("report", JUDGEMENT), (str(recipe), JUDGEMENT - {"critic"} | {"analyst"})):
        world = staged()
        with ModelServer(Staged(), name="big") as remote:
            await report(world, options={"workflow": workflow}, remote_base_url=remote.openai_url, remote_model="big")
        assert set(map(stage_of, remote.requests)) == remotely
        assert remotely.isdisjoint(map(stage_of, world.model.requests))


async def test_the_local_model_takes_over_from_a_remote_one_that_fails(staged):
    world = staged()
    with ModelServer(Staged(section=lambda _: Answer(error="Key revoked", status=401)), name="big") as remote:
        result = await report(world, remote_base_url=remote.openai_url, remote_model="big")
    assert result.status == "complete" and asked(remote, "outline") and asked(world.model, "summary")
    assert any("remote:big failed, so ollama:fake:latest takes over" in notice for notice in result.notices)


async def test_an_outage_leaves_a_run_that_resumes_without_repeating_a_call(staged):
    whole = with_insurance(staged(critic=unsatisfied))
    expected = await report(whole)
    world = with_insurance(staged(critic=unsatisfied, summary=lambda _: Answer(error="Gone", status=404)))
    stopped = await report(world)
    assert stopped.interrupted and told(stopped)

    del world.script.own["summary"]
    calls, requests = len(world.model.requests), len(world.site.requests)
    result = await api.resume(stopped.report, settings=world.settings())
    assert [stage_of(body) for body in world.model.requests[calls:]] == ["summary", "publisher"]
    assert len(world.site.requests) == requests
    assert api.answer_markdown(result) == api.answer_markdown(expected)


async def test_a_run_at_its_cap_writes_what_it_has(staged):
    result = await report(staged(), max_tokens=1500)
    assert result.status == "partial" and "Costs" in headings(result) and len(told(result)) >= 8
    assert result.usage.prompt_tokens <= 1500
    assert any("cap of 1,500 tokens" in notice for notice in result.notices)


async def test_stages_that_do_not_depend_on_each_other_run_at_once(staged):
    world = staged()
    world.model.latency = 0.02
    await report(world, parallel_calls=3)
    assert world.model.most_at_once > 1


async def test_the_user_can_edit_the_plan(staged):
    class Editor:
        async def edit_plan(self, queries):
            return [query for query in queries if "wildlife" not in query] + ["Seals and birds"]

    world, session = staged(), api.Session(operator=Editor())
    result = await report(world, options={"review_plan": True, "session": session})
    assert "Seals and birds" in world.site.queries and not world.site.saw("wildlife")
    assert "Seals and birds" in headings(result) and "Effects on wildlife" not in headings(result)


class TestPrivateFiles:
    SECRET = "The Zyxquor bid for tidal power in the Selm estuary cost 52 million euros."

    @pytest.fixture
    def bid(self, tmp_path):
        path = tmp_path / "bid.md"
        path.write_text(f"# Bid\n\n{self.SECRET}\n")
        return path

    @staticmethod
    def leaking(body):
        return {"gaps": [{"subject": "Zyxquor rivals", "query": "Zyxquor rivals"}], "score": 3}

    async def test_neither_the_critics_query_nor_a_finding_leaves(self, staged, bid):
        world = staged(critic=self.leaking)
        world.model.models.append(type(world.model.models[0])("far:cloud", remote_host="https://models.example"))
        settings = {"model_fast": "fake:latest", "model_strong": "far:cloud"}
        result = await report(world, options={"sources": [bid]}, **settings)
        assert self.SECRET in api.answer_markdown(result) and "Varda" in api.answer_markdown(result)
        assert not world.site.saw("Zyxquor") and result.withheld == ("Zyxquor rivals",)
        assert not any("Zyxquor" in text_of(body) for body in world.model.requests if body["model"] == "far:cloud")

    async def test_a_query_that_the_user_approves_is_sent(self, staged, bid):
        class Willing:
            async def approve(self, query):
                return True

        world = staged(critic=self.leaking)
        result = await report(world, options={"sources": [bid], "session": api.Session(operator=Willing())})
        assert "Zyxquor rivals" in world.site.queries and not result.withheld

    async def test_a_report_from_files_alone_asks_the_web_nothing(self, staged, bid):
        world = staged(critic=self.leaking)
        result = await report(world, options={"sources": [bid], "web": False})
        assert self.SECRET in api.answer_markdown(result) and not world.site.requests


async def test_sources_that_disagree_stand_side_by_side(staged):
    other = "Building the Varda station cost 530 million euros, according to the auditor."
    world = staged(PAGES | {"/dearer": article("Tidal power cost more in the Selm estuary", other)})
    result = await report(world)
    table = next(block for block in result.body if block.kind == "grid" and block.header[0] == "One source says")
    [row] = table.rows
    assert {cell.text.split(" million")[0][-3:] for cell in row} == {"410", "530"}
    assert not any("million" in text for body in asked(world.model, "summary") for text, _ in shown_findings(body))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('description = "x"\nstrategy = "pipeline"', "has no prompts.orchestrator"),
        ('extends = "report"\n[stages]\npoet = "fast"', "no stage called 'poet'"),
    ],
)
async def test_a_faulty_recipe_is_refused_before_any_call(staged, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    world = staged()
    with pytest.raises(UsageError, match=message):
        await report(world, options={"workflow": str(tmp_path / "mine.toml")})
    assert not world.model.requests


@pytest.mark.parametrize("size", ["8B", "1.7B"])
async def test_with_the_check_off_nothing_looks_checked(staged, size):
    result = await report(staged(size=size), citation_check=False)
    assert headings(result)[0] == "Summary" and {claim.verdict for claim in told(result)} == {"unchecked"}


async def test_every_call_fits_a_small_window_even_with_the_longest_topic(staged):
    world = staged()
    result = await report(world, f"{TOPIC}, {'and what it means for the towns nearby, ' * 95}", context=4096)
    assert told(result)
    assert max(len(text_of(body)) // 4 + body["options"]["num_predict"] for body in world.model.requests) <= 4096
