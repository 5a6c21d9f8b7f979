import pytest

from dossier import api
from dossier.render.document import json_document
from tests.support.scripted import act, actions_of, last, own_text


@pytest.fixture
def team(world):
    """A scripted model that sends out the recipe's last specialist, and knows no answer for a cell."""

    def planner(body):
        if "Citation check" in own_text(body) or "Nothing new" in own_text(body):
            return act(body, "final_answer", answer="Done.", passages=[])
        spawn = [name for name in actions_of(body) if name.startswith("spawn_")][-2:]
        return act(body, max(spawn, key=len), questions=[last("Goal", body)])

    world.script.planner, world.script.other = planner, lambda body: {"answer": "unknown"}
    world.site.pages.clear()
    return world


@pytest.fixture
def hunt(team, tmp_path):
    """Runs a recipe on saved pages, and gives the result and its table's rows."""

    async def run(*pages, goal=None, workflow="apartments", web=False, **settings):
        folder = tmp_path / "saved"
        folder.mkdir(exist_ok=True)
        for number, page in enumerate(pages):
            (folder / f"{number}.html").write_text(page, encoding="utf-8")
        given = [folder] if pages else []
        result = await api.research(goal, workflow=workflow, sources=given, web=web, settings=team.settings(**settings))
        return result, json_document(result).get("table")

    return run
