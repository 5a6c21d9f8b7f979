"""The SDK's own client, against the real command over stdio and against the server in this process."""

import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from dossier import api
from dossier.api.background import Background
from dossier.mcp.folders import Folders
from dossier.mcp.tools import create_server
from tests.server.served import Pause
from tests.support.model_server import Answer
from tests.support.world import ASK_BRIDGE, BRIDGE, TOWER, command

RENT = "The rent is $2,400 a month."
SECRET = "The vault code is 4,417."


@pytest.fixture
def allowed(tmp_path):
    folder = tmp_path / "allowed"
    folder.mkdir()
    (folder / "lease.md").write_text(RENT)
    (folder / ".hidden.md").write_text(SECRET)
    (tmp_path / "allowed-not").mkdir()
    (tmp_path / "allowed-not" / "secret.md").write_text(SECRET)
    (folder / "link.md").symlink_to(tmp_path / "allowed-not" / "secret.md")
    (folder / "linked").symlink_to(tmp_path / "allowed-not")
    return folder


def in_process(world, *folders):
    return Client(create_server(Background(world.settings()), Folders(folders)))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, arguments
    return result.content[0].text


async def test_research_an_audit_and_a_check_over_stdio(world, allowed):
    arguments = ["-m", "dossier", "mcp", "--folder", str(allowed)]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        run = (await call(client, "start_research", goal=ASK_BRIDGE))["run"]
        result = await call(client, "get_result", run=run, wait=120)
        assert BRIDGE in result["answer"]
        assert result["claims"][0]["evidence"][0]["source"] == world.site.url("bridge")
        assert (await call(client, "get_status", run=run))["state"] == "complete"

        text = f"{TOWER.replace('1987', '1978')} [1] {RENT} [2]\n\n[1] {world.site.url('tower')}\n[2] lease.md"
        audit = await call(client, "audit_text", text=text, files=["lease.md"], wait=120)
        assert [claim["verdict"] for claim in audit["claims"]] == ["conflict", "quoted"]

        checked = await call(client, "check_claim", claim="The rent is $2,900 a month.", source=RENT)
        assert (checked["verdict"], checked["passed"], checked["quote"]) == ("conflict", False, RENT)


async def test_files_are_read_only_under_the_named_folders(world, allowed):
    outside = allowed.parent / "allowed-not" / "secret.md"
    names = [str(outside), "../allowed-not/secret.md", "link.md", "linked/secret.md", "..", ".hidden.md", "", "a\0"]
    async with in_process(world, allowed) as client:
        for name in [*names, "missing.md", "x" * 5000, world.site.url("tower")]:
            assert "may be read" in await refusal(client, "start_research", goal=ASK_BRIDGE, files=[name])
            assert "may be read" in await refusal(client, "audit_text", text=SECRET, files=[name])

        cited = [outside, "link.md", "linked/secret.md", ".hidden.md"]
        text = "\n\n".join([*(f"{SECRET} ([source]({name}))" for name in cited), f"{RENT} ([source](lease.md))"])
        audit = await call(client, "audit_text", text=text, files=[str(allowed)])
        assert [source["source"] for source in audit["sources"]] == [str(allowed / "lease.md")]

        (allowed / "own.toml").write_text('extends = "research"')
        assert "workflow" in await refusal(client, "start_research", goal="x", workflow=str(allowed / "own.toml"))
    async with in_process(world) as client:
        assert "--folder" in await refusal(client, "audit_text", text=RENT, files=[str(allowed / "lease.md")])


async def test_the_users_other_runs_stay_closed(world, allowed):
    secret = allowed.parent / "allowed-not" / "secret.md"
    await api.audit_text(f"{SECRET} ([source](secret.md))", sources=[secret])
    [earlier] = api.list_runs()
    (allowed / "run.md").write_text("A report.")
    (allowed / "run").symlink_to(world.runs / earlier.name)
    async with in_process(world, allowed) as client:
        assert "No run" in await refusal(client, "get_result", run=earlier.name)
        assert "may be read" in await refusal(client, "audit_text", text=SECRET, files=["run.md"])


async def test_a_slow_run_can_be_polled_and_cancelled_and_a_failure_is_explained(world):
    pause = world.script.researcher = Pause()
    async with in_process(world) as client:
        run = (await call(client, "start_research", goal=ASK_BRIDGE))["run"]
        assert (await call(client, "get_result", run=run, wait=0.5))["state"] == "running"
        assert (await call(client, "cancel_run", run=run))["state"] == "cancelled"
        pause.lifted.set()

        world.script.planner = lambda body: Answer(error="model 'fake' not found", status=404)
        run = (await call(client, "start_research", goal=ASK_BRIDGE))["run"]
        assert "fake" in await refusal(client, "get_result", run=run)
        assert "`goal` is empty" in await refusal(client, "start_research", goal=" ")
        assert "--from" not in await refusal(client, "start_research", goal="why " * 2000)
        assert "no text" in await refusal(client, "audit_text", text=" ")
        assert "empty" in await refusal(client, "check_claim", claim="", source=RENT)


def test_a_folder_that_is_not_there_stops_it(capsys):
    status, _, error = command(capsys, "mcp", "--folder", "nowhere")
    assert status == 2 and "nowhere is not a folder" in error
