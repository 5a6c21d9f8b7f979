"""`dossier batch` on one machine."""

import csv
import json
import signal
import threading
from pathlib import Path

import pytest

from dossier.api.batching import open_round
from tests.support.model_server import Answer, text_of
from tests.support.site import Response
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER, BRIDGE, HARBOUR, TOWER, command


def batch(capsys, text, *flags, name="goals.txt"):
    Path(name).write_text(text, encoding="utf-8")
    status, _, err = command(capsys, "batch", name, "-o", "out.csv", *flags)
    return status, table(), err


def table():
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def answers(rows):
    return [row["answer"] for row in rows]


def test_a_template_is_filled_and_the_table_is_safe_in_a_spreadsheet(world, capsys):
    text = "Thing;Status;=cmd\nVarda Bridge;=1+1;@x\n;open;\nVarda Bridge;b;\n"
    status, rows, err = batch(capsys, text, "--template", "How long is the {thing}?", name="things.csv")
    assert (status, answers(rows)) == (1, [BRIDGE, "", BRIDGE])
    assert (rows[0]["Status (list)"], rows[0]["'=cmd"], rows[0]["goal"]) == ("'=1+1", "'@x", ASK_BRIDGE)
    assert (rows[0]["passed"], rows[0]["failed"], rows[0]["sources"]) == ("1", "0", world.site.url("/bridge"))
    assert BRIDGE in Path(rows[0]["report"]).read_text(encoding="utf-8")
    assert rows[1]["error"] == 'Line 3: It has no value for "thing".' and rows[1]["error"] in err
    assert len(world.site.queries) == 1


def test_one_failure_stops_nothing_and_only_it_is_run_again(world, capsys):
    text = f"{ASK_BRIDGE}\n{ASK_TOWER}\n{ASK_HARBOUR}\n"
    world.script.planner = lambda body: Answer(error="not found", status=404) if ASK_TOWER in text_of(body) else None
    status, rows, _ = batch(capsys, text, "--parallel", "2")
    assert (status, answers(rows), rows[1]["status"]) == (1, [BRIDGE, "", HARBOUR], "failed")
    world.script.planner = None
    world.model.requests.clear()
    status, rows, err = batch(capsys, text)
    assert (status, answers(rows)) == (0, [BRIDGE, TOWER, HARBOUR])
    assert "1 done now, 2 done earlier" in err
    assert all(ASK_TOWER in text_of(body) for body in world.asked("planner"))


@pytest.mark.parametrize("parallel", ["1", "2"])
def test_a_missing_model_stops_it_at_once_and_loses_nothing(world, capsys, parallel):
    flags = ("--model", "fake:latest", "--parallel", parallel)
    batch(capsys, ASK_HARBOUR, *flags)
    text = f"{ASK_BRIDGE}\n{ASK_TOWER}\nWho founded Zzyzx?\n{ASK_HARBOUR}\n"
    installed, world.model.models = world.model.models, []
    status, rows, err = batch(capsys, text, *flags)
    assert (status, err.count("ollama pull"), answers(rows)) == (1, 1, ["", "", "", HARBOUR])
    assert sorted(row["status"] for row in rows) == ["complete", "failed", "waiting", "waiting"]
    world.model.models = installed
    _, rows, err = batch(capsys, text, *flags)
    assert answers(rows) == [BRIDGE, TOWER, "", HARBOUR] and "3 done now, 1 done earlier" in err


def test_an_edited_and_reordered_list_keeps_each_answer_with_its_goal(world, capsys):
    batch(capsys, f"{ASK_BRIDGE}\n{ASK_TOWER}\n")
    _, rows, err = batch(capsys, f"{ASK_HARBOUR}\n{ASK_BRIDGE}\n")
    assert answers(rows) == [HARBOUR, BRIDGE] and "1 done now, 1 done earlier" in err


@pytest.mark.parametrize("flags", [["--again"], ["--depth", "deep"]])
def test_other_settings_or_again_give_a_new_run(world, capsys, flags):
    first, second = batch(capsys, ASK_BRIDGE)[1][0], batch(capsys, ASK_BRIDGE, *flags)[1][0]
    assert first["report"] != second["report"] and Path(first["report"]).exists()


def test_a_changed_file_gives_a_new_answer(world, capsys):
    for length in ("1,240", "980"):
        Path("notes.txt").write_text(f"The Varda Bridge is {length} metres long.")
        assert length in batch(capsys, ASK_BRIDGE, "--from", "notes.txt", "--no-web")[1][0]["answer"]
    assert "1 done earlier" in batch(capsys, ASK_BRIDGE, "--from", "notes.txt", "--no-web")[2]


def test_a_goal_that_met_a_search_outage_is_tried_again_but_one_with_no_evidence_is_not(world, capsys):
    text = f"{ASK_BRIDGE}\nWho founded Zzyzx?"
    world.site.routes["/search"] = Response("Forbidden", 403)
    assert "could not be searched" in batch(capsys, text)[1][0]["error"]
    del world.site.routes["/search"]
    assert [row["status"] for row in batch(capsys, text)[1]] == ["complete", "no_evidence"]
    assert "2 done earlier" in batch(capsys, text)[2]


def test_ctrl_c_saves_the_table_and_the_run_goes_on_from_its_journal(world, capsys):
    reached, released = threading.Event(), threading.Event()

    def hold(body):
        if ASK_TOWER in world.site.queries:
            reached.set()
            released.wait(60)

    world.script.researcher = hold
    Path("goals.txt").write_text(f"{ASK_BRIDGE}\n{ASK_TOWER}\n")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in a background job, the child would ignore it
    with world.start("batch", "goals.txt", "-o", "out.csv") as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGINT)
        err = process.communicate(timeout=60)[1]
    released.set()
    assert (process.returncode, [row["status"] for row in table()]) == (1, ["complete", "waiting"])
    assert "1 left" in err and "Traceback" not in err
    status, out, _ = command(capsys, "batch", "goals.txt", "--json")
    assert (status, answers(json.loads(out)["rows"]), len(world.site.queries)) == (0, [BRIDGE, TOWER], 2)


@pytest.mark.parametrize("output", ["goals.csv", "budget.csv", "missing/out.csv", "notes/out.csv"])
def test_the_table_overwrites_nothing_but_an_earlier_table(world, capsys, output):
    for name in ("goals.csv", "budget.csv"):
        Path(name).write_text(f"goal\n{ASK_BRIDGE}\n")
    Path("notes").mkdir()
    assert command(capsys, "batch", "goals.csv", "--from", "notes", "-o", output)[0] == 2
    assert Path("goals.csv").read_text() == Path("budget.csv").read_text() == f"goal\n{ASK_BRIDGE}\n"


def test_one_list_is_worked_by_one_process(world, capsys):
    Path("goals.txt").write_text(ASK_BRIDGE)
    with open_round(f"batch {Path('goals.txt').resolve()}", world.settings()):
        assert "Another process" in command(capsys, "batch", "goals.txt")[2]
