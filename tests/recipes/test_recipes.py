"""Recipes as files: finding them, running them, and being told what is wrong with them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dossier import api
from dossier.core.errors import UsageError
from dossier.core.recipe import Column, EvidenceTable, Place, Recipe, Specialist
from dossier.recipes import load_recipe
from tests.support.model_server import text_of
from tests.support.world import ASK_BRIDGE, BRIDGE, command

OWN = 'extends = "research"\ndescription = "Bridges, in my own words"\n'
TABLE = 'extends = "compare"\n[[table.columns]]\nkey = "extra"\n'


def write(text, path="mine.toml", encoding="utf-8"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return str(path)


async def test_a_file_runs_with_its_own_prompt_and_default_goal(world):
    write("You are a bridge inspector.", "prompt.md")
    path = write(
        f'{OWN}default_goal = "{ASK_BRIDGE}"\n[[specialists]]\nname = "researcher"\nprompt = {{ file = "prompt.md" }}'
    )
    result = await api.research(workflow=path)
    assert result.claims[0].text == BRIDGE and "bridge inspector" in text_of(world.asked("researcher")[0])


def test_the_list_has_built_in_own_and_packaged_recipes_and_survives_a_broken_one(capsys, monkeypatch, tmp_path):
    folder = Path(os.environ["DOSSIER_CONFIG_DIR"]) / "recipes"
    write(OWN, folder / "bridges.toml")
    write("name = ", folder / "broken.toml")
    write("Name: kit\nVersion: 1\n", tmp_path / "kit-1.dist-info/METADATA")
    write("[dossier.recipes]\npatents = recipe_kit:RECIPE\n", tmp_path / "kit-1.dist-info/entry_points.txt")
    docs = (Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8")
    write(re.search(r"```python\n(.*?)```", docs, re.S)[1], tmp_path / "recipe_kit.py")
    monkeypatch.syspath_prepend(tmp_path)
    status, out, err = command(capsys, "--list-workflows")
    assert status == 0 and "broken.toml" in err
    assert all(name in out for name in ("apartments", "compare", "research", "Bridges, in my own words", "patents"))


def test_listing_loads_nothing_heavy():
    code = "import sys; from dossier.cli import main\ntry: main(['--list-workflows'])\nfinally: print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "apartments" in loaded and not {"httpx2", "lxml", "dossier.agents.tables.page"} & set(loaded)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (f'{OWN}rubrik = "x"', "rubrik is not a known key. Did you mean rubric?"),
        ('description = "x"', "planner is missing. Add a [planner] section"),
        (f'{OWN}[planner]\nrubric = "x"', "planner.rubric belongs at the top of the file"),
        (f'{OWN}[[specialists]]\nname = "researcher"\ntools = ["shell"]', "specialists[1].tools[1] cannot be 'shell'"),
        (f'{OWN}[[specialists]]\nname = "researcher"\nafter = ["nobody"]', "specialists[1].after names 'nobody'"),
        (f'{OWN}rubric = {{ file = "../secret.txt" }}', "rubric names ../secret.txt, which is outside"),
        (f"{OWN}rubric = “x”", "line 3, column 10). Put text in straight quotes"),
        ('extends = "reserch"', "Did you mean research?"),
        ('extends = "report"\n[prompts]\nsumary = "x"', "prompts.sumary is not a known prompt. Did you mean summary?"),
        (f'{OWN}[sources]\nsince = "01/02/2024"', "sources.since must be a year, month or day"),
        ('extends = "mine.toml"', "must name one other recipe"),
        (f'{TABLE}function = "sum"\nof = ["prise"]', "of names 'prise', which is not a number column"),
        (f'{TABLE}function = "ratio"\nof = ["price"]', "of must list two columns"),
        (f"{TABLE}patterns = ['(']", "patterns"),
        (f'{TABLE}function = "nearest"', "function needs table.latitude"),
    ],
)  # fmt: skip
def test_a_mistake_names_the_file_the_key_and_the_fix(capsys, text, told):
    status, _, err = command(capsys, "A goal", "--workflow", write(text))
    assert status == 2 and "mine.toml" in err and told in err and "Traceback" not in err


def test_a_file_from_notepad_is_read_or_refused_by_name():
    text = 'extends = "research"\r\ndescription = "Köprüler"\r\n'
    assert load_recipe(write(text, encoding="utf-8-sig"), Path()).description == "Köprüler"
    for encoding in ("utf-16", "cp1252"):
        with pytest.raises(UsageError, match="Save it again as UTF-8"):
            load_recipe(write(text, encoding=encoding), Path())


@pytest.mark.parametrize("written", ["2024", '"2024-01"', "2024-01-01", '"20240101"'])
def test_since_becomes_a_day(written):
    assert load_recipe(write(f"{OWN}[sources]\nsince = {written}"), Path()).sources.since == "2024-01-01"


def test_a_misspelt_workflow_gets_a_suggestion(capsys):
    assert "Did you mean apartments?" in command(capsys, "--workflow", "apartment")[2]


def test_the_docs_name_every_key():
    docs = (Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8")
    keys = {key for part in (Recipe, Specialist, EvidenceTable, Column, Place) for key in part.model_fields}
    assert {key for key in keys if f"`{key}`" not in docs} == set()
