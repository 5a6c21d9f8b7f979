"""The manual's examples run, its links lead somewhere, and it lists every setting."""

import ast
import asyncio
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

from dossier.cli.app import choose_app
from dossier.core.settings import Settings, variable
from dossier.recipes import load_recipe
from tests.support.world import ASK_BRIDGE, command

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These wait for ever, or need a service or a model that the tests lack. Their arguments are still parsed.
NOT_RUN = re.compile(r"^\w+=|dossier (serve|worker|eval(?! --list))|--model|--judge|report\.pdf|--workflow report")
RUN = re.compile(r"runs/\d{8}-\d{6}")


def blocks(page, *kinds):
    return re.findall(rf"^```(?:{'|'.join(kinds)})\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def having(*kinds):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, *kinds)], ids=lambda page: page.name)


@pytest.fixture
def desk(world, capsys):
    """A folder with the files that the examples name, and a saved run."""
    shutil.copytree(ROOT / "examples" / "documents", "examples/documents")
    shutil.copytree(ROOT / "examples" / "documents", "saved-pages")
    shutil.copy(ROOT / "README.md", ".")
    Path("report.md").write_text(f"The Varda Bridge is 1,240 metres long ({world.site.url('bridge')}).")
    Path("coffee.toml").write_text(blocks(ROOT / "docs" / "recipes.md", "toml")[1], encoding="utf-8")
    Path("companies.csv").write_text("company\nSelm Ferries\n")
    command(capsys, ASK_BRIDGE)
    (run,) = world.runs.glob("*.md")
    command(capsys, "export", run, "--to", "docx", "-o", "edited.docx")
    return run


@having("sh")
def test_commands(page, request, capsys):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").replace(".venv/bin/", "").splitlines()
    for line in lines:
        if not (found := re.search(r"(?:^|&& |=\S+ )\s*dossier (.*?)(?: >.*)?$", line)):
            continue
        if NOT_RUN.search(line):
            words = shlex.split(found[1].replace("\\$", "$"), comments=True)
            parser = typer.main.get_command(choose_app(words))
            parser = parser.commands[words.pop(0)] if hasattr(parser, "commands") else parser
            assert parser.make_context("dossier", words).params
        else:
            run = shlex.quote(str(request.getfixturevalue("desk")))
            status, out, err = command(capsys, *shlex.split(RUN.sub(run, found[1]), comments=True))
            # The made-up web cannot answer every question.
            assert status == 0 or (status in (1, 3) and "Report: " in err) or "batch" in line, (line, out, err)
            assert status != 2, (line, err)


@having("python")
def test_python(page, desk, monkeypatch, world):
    for code in blocks(page, "python"):
        code = code.replace("https://example.org", world.site.origin)
        names = {}
        done = eval(compile(code, page.name, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(done):
            asyncio.run(done)
        assert names.keys() & {"result", "RECIPE", "claim", "finding"}


@pytest.mark.parametrize("name", ["recipes.md", "apartments.md", "long-reports.md"])
def test_recipes(name, tmp_path):
    for text in blocks(ROOT / "docs" / name, "toml"):
        (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        assert load_recipe(str(path), tmp_path).description


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_setting_is_listed_and_the_example_names_real_ones():
    known = {variable(name) for name in Settings.model_fields}
    assert known <= set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")))
    assert set(re.findall(r"(\w+)=", (ROOT / ".env.example").read_text(encoding="utf-8"))) <= known
