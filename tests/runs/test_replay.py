"""Listing, showing and checking saved runs, all offline."""

import json
import shutil
import socket
from pathlib import Path

import pytest

from tests.support.runs import contents, document, killed_at
from tests.support.world import ASK_TOWER, BRIDGE, HARBOUR, TOWER, command


@pytest.fixture
def offline(run, monkeypatch):
    tried = []
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, lambda _, address: tried.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: tried.append(address))
    yield
    assert not tried


def change_a_byte(folder, words=b"1,240", into=b"1,250"):
    path = next(path for path in folder.glob("sources/*.txt") if words in path.read_bytes())
    path.write_bytes(path.read_bytes().replace(words, into))


def test_replay_and_reaudit_call_nothing_and_write_nothing(world, run, offline, capsys):
    before = contents(world.runs)
    for name in (run, f"{run}/", f"{run}.md", f"{run}.html", run.name):
        code, out, _ = command(capsys, "--replay", name)
        assert code == 0 and f"{BRIDGE} [1] {TOWER} [2] {HARBOUR} [3]" in out
    assert "Action: web_search" in command(capsys, "--replay", run, "--verbose")[2]
    saved, again = document(capsys, "--replay", run), document(capsys, "--replay", run, "--reaudit")
    assert again["claims"] == saved["claims"] and "3 of 3" in again["figures"].values()
    assert contents(world.runs) == before


def test_a_run_of_format_1_is_still_read(capsys, tmp_path):
    runs = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "runs")
    [listed] = document(capsys, "runs", "--report-dir", runs)
    for more in ([], ["--reaudit"]):
        found = document(capsys, "--replay", listed["report"], *more)
        assert (found["answer"], found["notices"]) == (f"{BRIDGE} [1] {TOWER} [2]", [])
        assert [claim["verdict"] == "quoted" for claim in found["claims"]] == [True, True, False]
    assert "Resumed" in command(capsys, "export", listed["report"], "--to", "html", "-o", "-")[1]


def test_a_changed_byte_is_reported(world, run, offline, capsys):
    change_a_byte(run, b"no toll", b"no tolL")
    assert f"does not match its hash: {world.site.url('bridge')}" in document(capsys, "--replay", run)["notices"][0]
    found = document(capsys, "--replay", run, "--reaudit", status=3)
    assert [claim["verdict"] for claim in found["claims"]] == ["unreadable", "quoted", "quoted"]
    assert found["status"] == "partial"
    code, _, err = command(capsys, "export", run, "--to", "bundle")
    assert code == 1 and "/bridge is missing or changed" in err


def test_reaudit_does_not_take_the_journals_word(run, capsys):
    journal = run / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b"1,240", b"9,240"))
    claim = document(capsys, "--replay", run, "--reaudit", status=3)["claims"][0]
    assert (claim["verdict"], claim["evidence"][0]["quote"]) == ("conflict", BRIDGE)


def test_a_moved_run_is_found_where_it_is(run, capsys, tmp_path):
    moved = shutil.move(run, tmp_path / "İskele 1.2")
    assert document(capsys, "--replay", moved, "--reaudit")["report"] == f"{moved}.md"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_without_its_folder_is_shown(capsys, tmp_path, encoding):
    report = tmp_path / "alone.md"
    report.write_text("# Köprü\r\n\r\nIt is long. [1]\x1b[2J\r\n", encoding=encoding, newline="")
    code, out, err = command(capsys, "--replay", report)
    assert (code, out) == (0, "# Köprü\n\nIt is long. [1][2J\n") and "nothing was checked" in err
    code, _, err = command(capsys, "--replay", report, "--reaudit")
    assert code == 2 and "dossier audit" in err


@pytest.mark.parametrize("verb", [["--replay"], ["resume"], ["refresh"], ["export", "--to", "html"]])
def test_a_newer_format_is_refused(run, capsys, verb):
    first, *_ = (run / "journal.jsonl").read_text(encoding="utf-8").splitlines()
    newer = json.dumps(json.loads(first) | {"format": 2, "job": "of a new kind"}) + '\n{"type": "new"}\n'
    (run / "journal.jsonl").write_text(newer, encoding="utf-8")
    code, _, err = command(capsys, *verb, run)
    assert code == 1 and "format 2" in err and "Upgrade" in err
    assert (run / "journal.jsonl").read_text(encoding="utf-8") == newer


@pytest.mark.parametrize("name", ["nothing", "nothing.md", "nothing.zip", ".", "x" * 5000 + ".md"], ids=len)
def test_what_is_no_run_is_named(capsys, name):
    for verb in (["--replay"], ["resume"], ["refresh"], ["export", "--to", "csv"]):
        code, _, err = command(capsys, *verb, name)
        assert code == 2 and "is not a saved run" in err


def test_runs_are_listed_newest_first_and_searched(world, run, capsys):
    later = document(capsys, f"{ASK_TOWER} \x1b[31mİSKELE")
    killed_at(run, 3000, world.runs / "00000000-000000")
    (world.runs / "broken").mkdir()
    (world.runs / "broken" / "journal.jsonl").write_text("not a journal\n")
    listed = document(capsys, "runs")
    assert [item["state"] for item in listed] == ["complete", "complete", "interrupted", "unreadable"]
    assert listed[0]["report"] == later["report"]
    for words, found in (("iskele", [0]), ("metres varda", [1]), ("interrupted", [2]), ("zeppelin", [])):
        assert document(capsys, "runs", *words.split()) == [listed[n] for n in found]
    out = command(capsys, "runs")[1]
    assert len(out.splitlines()) == 4 and "\x1b" not in out
