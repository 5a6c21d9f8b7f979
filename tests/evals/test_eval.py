"""`dossier eval`, with a scripted model."""

import json
from pathlib import Path

import pytest

from tests.support.model_server import Answer, text_of
from tests.support.site import article
from tests.support.world import ASK_BRIDGE, ASK_TOWER, command

BRIDGE_CASE = {"id": "bridge", "topic": ASK_BRIDGE, "must_cover": ["metre", "Varda"], "expected_min_score": 5}
TOWER_CASE = {"id": "tower", "topic": ASK_TOWER, "must_cover": ["1987"], "expected_min_score": 5}


def evaluate(capsys, cases, *flags):
    Path("set.jsonl").write_text("\n".join(map(json.dumps, cases)))
    return command(capsys, "eval", "--set", "set.jsonl", "--workflow", "research", *flags)


def test_a_fall_exits_1_and_does_not_become_the_baseline(world, capsys):
    status, out, _ = evaluate(capsys, [BRIDGE_CASE, TOWER_CASE])
    assert status == 0 and "pass 10.00 bridge (no earlier score)" in out
    assert "pass 10.00 tower (was 10)" in evaluate(capsys, [BRIDGE_CASE, TOWER_CASE], "tower")[1]
    baseline = (world.runs / "eval_latest.json").read_bytes()
    world.site.pages["/bridge"] = article("Varda Bridge", "The Varda Bridge is 4,068 feet long.")
    for _ in range(2):
        status, out, _ = evaluate(capsys, [BRIDGE_CASE, TOWER_CASE], "bridge")
        assert status == 1 and "FAIL 8.75 bridge (fell from 10)" in out and "not covered: metre" in out
    assert (world.runs / "eval_latest.json").read_bytes() == baseline


def test_a_score_under_its_minimum_exits_1(world, capsys):
    status, out, _ = evaluate(capsys, [BRIDGE_CASE | {"must_cover": ["cost"], "expected_min_score": 8}], "--json")
    [case] = json.loads(out)["topics"]
    assert (status, case["score"], case["fault"]) == (1, 7.5, "under its minimum of 8")
    assert not (world.runs / "eval_latest.json").exists()


def test_a_damaged_baseline_stops_it_before_any_run(world, capsys):
    world.runs.mkdir()
    (world.runs / "eval_latest.json").write_text("{")
    assert (evaluate(capsys, [BRIDGE_CASE])[0], world.model.requests) == (2, [])


def test_questions_give_accuracy_tokens_and_time_and_go_on_where_they_stopped(world, capsys):
    Path("q.csv").write_text(f"Question;Answer\n{ASK_BRIDGE};1 km | 1240 metres\n{ASK_TOWER};1978\nWho is Zzyzx?;\n")
    world.script.planner = lambda body: Answer(error="not found", status=404) if ASK_TOWER in text_of(body) else None
    status, out, _ = command(capsys, "eval", "q.csv")
    assert (status, [line.split()[0] for line in out.splitlines()]) == (1, ["right", "error", "right", "Accuracy"])
    world.script.planner = None
    status, out, err = command(capsys, "eval", "q.csv", "--json")
    totals = json.loads(out)["totals"]
    assert (status, totals["right"], totals["accuracy"]) == (0, 2, 0.6667)
    assert totals["mean_tokens"] > 0 and "mean_seconds" in totals and "1 done now, 2 done earlier" in err


def test_a_missing_model_stops_it_at_the_first_case(world, capsys):
    status, out, err = evaluate(capsys, [BRIDGE_CASE, TOWER_CASE], "--model", "remote:absent")
    assert (status, out, err.count("REMOTE_BASE_URL")) == (1, "", 1) and "1 failed, 1 left" in err
    assert not (world.runs / "eval_latest.json").exists()


def test_there_are_five_golden_topics(capsys):
    assert len(command(capsys, "eval", "--list")[1].splitlines()) == 5
    status, _, err = command(capsys, "eval", "heat-pump")
    assert status == 2 and "heat-pumps" in err


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        ([BRIDGE_CASE, BRIDGE_CASE], "line 2: Its id"),
        ([BRIDGE_CASE | {"expected_min_score": 70}], "from 0 to 10"),
        ([BRIDGE_CASE | {"expected_min_score": None}], "is missing"),
        ([BRIDGE_CASE | {"must_cover": []}], 'needs "must_cover"'),
        ([{"question": "Why?", "answers": {"text": ["So."]}}], "list of texts"),
    ],
)
def test_a_bad_set_is_refused_with_its_cause(capsys, cases, cause):
    status, _, err = evaluate(capsys, cases)
    assert status == 2 and cause in err
