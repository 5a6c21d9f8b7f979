"""CoVe and the critic, in an agent recipe."""

from dossier import api
from tests.support.model_server import shape_of, text_of
from tests.support.site import article
from tests.support.world import ASK_BRIDGE, ASK_TOWER, BRIDGE, TOWER


def recipe(tmp_path, switch):
    (path := tmp_path / "mine.toml").write_text(f'extends = "research"\n{switch} = true\n')
    return str(path)


async def test_the_critic_sends_one_more_wave(world, tmp_path):
    world.script.other = lambda body: {"gaps": [{"subject": "The tower", "query": ASK_TOWER}], "score": 4}
    result = await api.research(ASK_BRIDGE, workflow=recipe(tmp_path, "critic"))
    assert [claim.text for claim in result.claims] == [BRIDGE, TOWER]
    assert len(world.asked("other")) == 1 and result.figures[0][1].startswith("4")


async def test_cove_keeps_a_doubted_finding_from_the_planner(world, tmp_path):
    other = "The Varda Bridge is 980 metres long."
    world.site.pages["/survey"] = article("Varda Bridge survey", other)
    world.script.findings = BRIDGE
    replies = {"question": ASK_BRIDGE, "answer": other, "verdict": "INCONSISTENT"}
    world.script.other = lambda body: {field: replies[field] for field in shape_of(body)["properties"]}
    result = await api.research(ASK_BRIDGE, workflow=recipe(tmp_path, "cove"))
    assert "980" in result.rejected[0].reason and "1,240" not in text_of(world.asked("planner")[-1])
