"""However a run ends early, resuming it gives the unbroken run's answer and repeats nothing that had finished."""

import asyncio
import json
import random
import signal
import sys
import threading
from collections import Counter

import pytest

from dossier import api
from dossier.core.errors import RunError
from dossier.core.events import Notice
from dossier.journal.folder import RunFolder
from dossier.journal.writer import Writer
from tests.support import stages
from tests.support.model_server import Answer
from tests.support.runs import document, entries, folder_of, killed_at
from tests.support.scripted import Scripted
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER, BRIDGE, PAGES, TOWER, World, command

STRATEGIES = {
    "research": (Scripted, PAGES, f"{ASK_BRIDGE} {ASK_TOWER} {ASK_HARBOUR}"),
    "report": (stages.Staged, stages.PAGES, stages.TOPIC),
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def done(events, kind, field):
    return Counter(event[field] for event in events if event["type"] == kind)


@pytest.mark.parametrize("workflow", STRATEGIES)
async def test_killed_at_twenty_points(workflow, tmp_path):
    script, pages, goal = STRATEGIES[workflow]
    with World(script(), tmp_path / "runs", pages) as world:
        settings = world.settings()
        whole = await api.research(goal, workflow=workflow, settings=settings)
        assert whole.status == "complete"
        folder, calls = folder_of(whole.report), len(world.model.requests)
        lines = (folder / "journal.jsonl").read_bytes().splitlines(keepends=True)
        chance = random.Random(7)
        for number, kept in enumerate(chance.sample(range(1, len(lines)), 20)):
            torn = chance.choice([0, chance.randrange(len(lines[kept]))])
            copy = killed_at(folder, len(b"".join(lines[:kept])) + torn, tmp_path / f"killed-{number}")
            before = entries(copy)
            world.model.requests.clear()
            world.site.requests.clear()

            again = await api.resume(copy, settings=settings)

            assert (again.body, again.claims, again.status) == (whole.body, whole.claims, whole.status), kept
            assert len(world.model.requests) == calls - done(before, "model_called", "agent").total(), kept
            assert not set(world.site.queries) & set(done(before, "searched", "query"))
            assert not set(map(world.site.url, world.site.paths)) & set(done(before, "fetched", "address"))
            assert again.usage.model_calls == whole.usage.model_calls
            assert done(entries(copy), "checked", "agent") == done(entries(folder), "checked", "agent")


@pytest.fixture
def stalled(world):
    """The real command, at the moment when its planner has its findings and is asked for the answer."""
    reached, release = threading.Event(), threading.Event()

    def planner(body):
        if "Citation check" in json.dumps(body["messages"][2:]) and not reached.is_set():
            reached.set()
            release.wait(120)

    world.script.planner = planner
    with world.start(f"{ASK_BRIDGE} {ASK_TOWER}") as process:
        try:
            assert reached.wait(120), process.stderr.read()
            yield process, next(world.runs.glob("*/"))
        finally:
            process.kill()
            release.set()


def assert_resumes_with_one_call(world, capsys, folder):
    assert [run["state"] for run in document(capsys, "runs")] == ["interrupted"]
    world.model.requests.clear()
    world.site.requests.clear()
    found = document(capsys, "resume", folder.name)
    assert [claim["text"] for claim in found["claims"]] == [BRIDGE, TOWER]
    assert (found["status"], len(world.model.requests), world.site.requests) == ("complete", 1, [])
    assert "was interrupted" not in folder.with_suffix(".md").read_text(encoding="utf-8")
    assert [run["state"] for run in document(capsys, "runs")] == ["complete"]


@posix
def test_a_second_writer_is_refused_until_the_first_is_killed(world, stalled, capsys):
    process, folder = stalled
    journal = (folder / "journal.jsonl").read_bytes()
    assert [run["state"] for run in document(capsys, "runs")] == ["running"]
    code, _, err = command(capsys, "resume", folder)
    assert (code, (folder / "journal.jsonl").read_bytes()) == (1, journal) and "another process" in err

    process.send_signal(signal.SIGKILL)
    process.wait()
    assert "has not finished" in command(capsys, "--replay", folder)[1]
    assert_resumes_with_one_call(world, capsys, folder)


@posix
def test_ctrl_c_leaves_a_partial_report(world, stalled, capsys):
    process, folder = stalled
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=120)
    assert process.returncode == 1 and BRIDGE in out and "dossier resume" in err and "Traceback" not in err
    report = folder.with_suffix(".md").read_text(encoding="utf-8")
    assert BRIDGE in report and "was interrupted" in report
    assert_resumes_with_one_call(world, capsys, folder)


@posix
@pytest.mark.parametrize("room", [1500, 5000, 14_000])
def test_a_full_disk_loses_nothing(world, capsys, room):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))  # a write past it is cut short, as on a full disk
    try:
        code, _, err = command(capsys, ASK_BRIDGE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 1 and "Cannot write" in err and "dossier resume" in err
    assert not list(world.runs.rglob("*.tmp"))
    folder = next(world.runs.glob("*/"))
    finished = done(entries(folder), "model_called", "agent").total()
    world.model.requests.clear()
    found = document(capsys, "resume", folder)
    assert (found["claims"][0]["text"], len(world.model.requests)) == (BRIDGE, found["usage"]["model_calls"] - finished)


@pytest.mark.parametrize("workflow", STRATEGIES)
@pytest.mark.parametrize("share", [0, 0.5, 0.95])
async def test_a_dead_model_server(workflow, share, tmp_path):
    script, pages, goal = STRATEGIES[workflow]
    with World(script(), tmp_path / "runs", pages) as world:
        settings = world.settings()
        whole = await api.research(goal, workflow=workflow, settings=settings)
        calls, answered = len(world.model.requests), []

        def dying(body):
            if len(answered) >= int(calls * share):
                return Answer(error="model 'fake' not found", status=404)
            answered.append(body)
            return world.script(body)

        world.model.script = dying
        cut = await api.research(goal, workflow=workflow, settings=settings)
        assert cut.interrupted and not any(cut.claims[index].failed for index in cut.placed())
        # A reply that was still on its way when another call failed is not finished work.
        finished = sum(bool(getattr(event, "reply", None)) for event in api.open_run(cut.report).events)
        world.model.script = world.script
        world.model.requests.clear()
        again = await api.resume(cut.report, settings=settings)
        assert (again.body, again.claims, again.status) == (whole.body, whole.claims, "complete")
        assert len(world.model.requests) == calls - finished
        assert again.notices == whole.notices


def test_a_run_keeps_the_limits_that_it_began_with(world, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("OLLAMA_TEMPERATURE", "0.9")
    folder = folder_of(document(capsys, ASK_BRIDGE)["report"])
    monkeypatch.setenv("OLLAMA_TEMPERATURE", "0.1")
    first_line = (folder / "journal.jsonl").read_bytes().index(b"\n") + 1
    document(capsys, "resume", killed_at(folder, first_line, tmp_path / "moved"))
    assert {body["options"]["temperature"] for body in world.model.requests} == {0.9}


def test_a_lost_source_is_read_again(world, run, capsys, tmp_path):
    copy = killed_at(run, (run / "journal.jsonl").stat().st_size - 1, tmp_path / "copy")
    next(path for path in copy.glob("sources/*.txt") if BRIDGE in path.read_text(encoding="utf-8")).write_bytes(b"")
    assert document(capsys, "resume", copy)["claims"][0]["text"] == BRIDGE
    assert world.site.paths == ["/bridge"]


def test_a_finished_run_is_only_shown(world, run, capsys):
    journal = (run / "journal.jsonl").read_bytes()
    assert document(capsys, "resume", run)["status"] == "complete"
    assert ((run / "journal.jsonl").read_bytes(), world.model.log) == (journal, [])


def test_a_damaged_line_is_named_and_left_alone(run, capsys):
    lines = (run / "journal.jsonl").read_bytes().splitlines(keepends=True)
    damaged = b"".join([*lines[:2], b"{oops\n", *lines[3:-1]])
    (run / "journal.jsonl").write_bytes(damaged)
    code, _, err = command(capsys, "resume", run)
    assert (code, (run / "journal.jsonl").read_bytes()) == (1, damaged) and "Line 3" in err


async def test_two_resumes_at_once_write_one_run(world, run, tmp_path):
    copy = killed_at(run, 2000, tmp_path / "copy")
    outcomes = await asyncio.gather(api.resume(copy), api.resume(copy), return_exceptions=True)
    assert sorted(type(outcome).__name__ for outcome in outcomes) == ["Result", "RunError"]
    assert done(entries(copy), "resumed", "type").total() == 1


def test_a_writer_that_was_taken_over_writes_no_more(run):
    old = Writer(RunFolder(run))
    new = Writer(RunFolder(run), take_over=True)
    with pytest.raises(RunError, match="taken over"):
        old.append(Notice(text="late"))
    new.append(Notice(text="in time"))
    old.close()
    new.close()
    assert [event["text"] for event in entries(run)[-2:] if "text" in event] == ["in time"]
