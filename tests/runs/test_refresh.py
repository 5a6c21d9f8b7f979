"""Going back to a run's sources: refreshing it, and asking a follow-up."""

import json

import pytest

from tests.support.runs import contents, document, entries, folder_of, killed_at
from tests.support.site import Response, article, redirect
from tests.support.world import ASK_BRIDGE, ASK_TOWER, BRIDGE, HARBOUR, PAGES, TOWER, command

LONGER = "The Varda Bridge is 1,310 metres long."


def changes(found):
    return [claim["change"] for claim in found["claims"]]


def last_claim_was(run, **fields):
    *events, finished = entries(run)
    finished["result"]["claims"][-1] |= fields
    (run / "journal.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in [*events, finished]))


def test_what_holds_exits_0_even_on_a_page_that_moved_or_grew(world, run, capsys):
    world.site.pages["/bridge"] = article("Varda Bridge", "The deck was painted last spring.", BRIDGE)
    world.site.routes |= {"/tower": redirect("/new-tower"), "/new-tower": PAGES["/tower"]}
    found = document(capsys, "refresh", run)
    assert (changes(found), found["status"], found["kind"]) == (["holds"] * 3, "complete", "refresh")
    assert (world.model.log, world.site.queries) == ([], [])
    assert command(capsys, "--replay", found["report"], "--reaudit")[0] == 0


def test_what_changed_and_what_is_gone(world, run, capsys):
    world.site.pages["/bridge"] = article("Varda Bridge", LONGER)
    del world.site.pages["/tower"]
    before = contents(world.runs)
    found = document(capsys, "refresh", run, status=3)
    assert changes(found) == ["changed", "gone", "holds"]
    assert [found["claims"][0][side][0]["quote"] for side in ("previous", "evidence")] == [BRIDGE, LONGER]
    assert before.items() < contents(world.runs).items()
    out = command(capsys, "--replay", found["report"])[1]
    assert f"Before: “{BRIDGE}”" in out and f"Now 1: “{LONGER}”" in out and f"Before: “{TOWER}”" in out
    assert changes(document(capsys, "refresh", found["report"], status=3)) == changes(found)


def test_a_conclusion_changes_with_what_it_rests_on(world, run, capsys):
    evidence = document(capsys, "--replay", run)["claims"][0]["evidence"]
    last_claim_was(run, text="So it is a long walk.", verdict="inferred", rests_on=[BRIDGE], evidence=evidence)
    world.site.pages["/bridge"] = article("Varda Bridge", LONGER)
    claim = document(capsys, "refresh", run, status=3)["claims"][2]
    assert claim["change"] == "changed" and BRIDGE in claim["reason"]
    assert [claim[side][0]["quote"] for side in ("previous", "evidence")] == [BRIDGE, LONGER]


def test_a_sentence_that_left_its_page_is_gone(world, run, capsys):
    world.site.pages["/harbour"] = article("Opening hours", "The ticket office opens at eight and closes at six.")
    assert changes(document(capsys, "refresh", run, status=3)) == ["holds", "holds", "gone"]


def test_a_site_that_says_no_is_not_gone(world, run, capsys):
    world.site.routes["/bridge"] = Response("No robots", 403)
    code, out, _ = command(capsys, "refresh", run, "--no-save")
    assert code == 3 and "still hold: 2; changed: 0; gone: 0; not reached: 1." in out and "HTTP 403" in out
    assert len(list(world.runs.glob("*/"))) == 1


def test_a_paraphrase_that_the_judge_passed_holds_while_its_passage_stands(world, run, capsys):
    last_claim_was(run, text="Crowds of voyagers thronged the port.", verdict="supported")
    world.site.pages["/harbour"] = article("Selm Harbour", "A cafe has opened.", HARBOUR)
    assert changes(document(capsys, "refresh", run)) == ["holds"] * 3
    world.site.pages["/harbour"] = article("Selm Harbour", "A cafe has opened on the quay, beside the ticket office.")
    assert changes(document(capsys, "refresh", run, status=3))[2] == "gone"


def test_your_own_file_is_read_again(world, capsys, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text(BRIDGE)
    report = document(capsys, ASK_BRIDGE, "--from", notes, "--no-web")["report"]
    assert changes(document(capsys, "refresh", report)) == ["holds"]
    notes.write_text(LONGER)
    assert changes(document(capsys, "refresh", report, status=3)) == ["changed"]
    notes.unlink()
    assert changes(document(capsys, "refresh", report, status=3)) == ["gone"]
    assert world.site.requests == []


def test_a_refresh_can_be_resumed_and_an_unfinished_run_cannot_be_refreshed(world, run, capsys, tmp_path):
    world.site.pages["/bridge"] = article("Varda Bridge", LONGER)
    folder = folder_of(document(capsys, "refresh", run, status=3)["report"])
    copy = killed_at(folder, (folder / "journal.jsonl").stat().st_size // 2, tmp_path / "copy")
    assert changes(document(capsys, "resume", copy, status=3)) == ["changed", "holds", "holds"]
    code, _, err = command(capsys, "refresh", killed_at(run, 3000, tmp_path / "unfinished"))
    assert code == 2 and "no cited answer" in err


@pytest.mark.parametrize("size", ["8B", "1.7B"])
def test_a_follow_up_is_answered_from_the_runs_own_sources(world, run, capsys, size):
    world.model.models[0] = type(world.model.models[0])(size=size)
    before = contents(world.runs)
    found = document(capsys, "ask", run, "Who was the architect?")
    assert "Norrby Studio" in found["answer"] and found["claims"][0]["evidence"][0]["source"].endswith("/tower")
    assert world.site.requests == []
    assert before.items() < contents(world.runs).items()
    assert command(capsys, "--replay", found["report"], "--reaudit")[0] == 0


def test_a_follow_up_goes_to_the_web_where_the_run_falls_short(world, capsys):
    report = document(capsys, ASK_BRIDGE)["report"]
    world.site.requests.clear()
    assert document(capsys, "ask", report, ASK_TOWER, "--no-web", status=1)["status"] == "no_evidence"
    assert world.site.requests == []
    assert TOWER in document(capsys, "ask", report, ASK_TOWER)["answer"]
    assert "/bridge" not in world.site.paths


def test_a_follow_up_takes_the_plain_commands_limits(world, capsys):
    report = document(capsys, ASK_BRIDGE)["report"]
    document(capsys, "ask", report, ASK_TOWER, "--allow-domain", "example.org", "--depth", "quick", status=1)
    assert "/tower" not in world.site.paths


def test_a_follow_up_sends_nothing_that_the_earlier_files_said(world, capsys, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("The Quenby ferry fare is 17 crowns, says Zanzibar.")
    report = document(capsys, "What is the Quenby ferry fare?", "--from", notes)["report"]
    world.model.requests.clear()
    assert TOWER in document(capsys, "ask", report, ASK_TOWER)["answer"]
    writers = [body for body in world.model.requests if "web_search" in json.dumps(body.get("tools", ""))]
    assert writers and "Zanzibar" not in json.dumps(writers) and not world.site.saw("Zanzibar")
