"""The plain command, as a user meets it."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from dossier import api
from dossier.cli.app import COMMANDS
from tests.support.site import as_json
from tests.support.world import ASK_BRIDGE, ASK_TOWER, BRIDGE, TOWER, command


def test_the_answer_goes_to_stdout_and_progress_to_stderr(world, capsys):
    status, out, err = command(capsys, ASK_BRIDGE)
    assert status == 0 and out.startswith(f"{BRIDGE} [1]") and "searched" not in out
    assert err.startswith("Model: ollama:fake") and "searched" in err and "\x1b" not in err
    (report,) = world.runs.glob("*.md")
    for part in (BRIDGE, "## Citation audit (final answer)", "## Shared context", world.site.url("bridge")):
        assert part in report.read_text()
    assert report.with_suffix(".html").exists() and (report.with_suffix("") / "journal.jsonl").exists()


def test_json_is_one_document(world, capsys):
    document = json.loads(command(capsys, ASK_BRIDGE, "--json")[1])
    assert {"status", "answer", "claims", "sources", "usage", "report"} <= document.keys()
    assert document["claims"][0]["evidence"][0]["quote"] == BRIDGE
    assert document["usage"]["model_calls"] == len(world.model.requests)


def test_verbose_shows_each_step(world, capsys):
    err = command(capsys, ASK_BRIDGE, "--verbose")[2]
    assert "Action" in err and "Observation" in err


def test_no_save_writes_nothing(world, capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("DOSSIER_CACHE_DIR", str(tmp_path / "cache"))
    (note := tmp_path / "note.txt").write_text(BRIDGE)
    assert BRIDGE in command(capsys, ASK_BRIDGE, "--no-save", "--from", note)[1]
    assert list(tmp_path.iterdir()) == [note]


def test_two_runs_in_one_second_get_different_names(world, capsys, tmp_path):
    for _ in range(3):
        command(capsys, ASK_BRIDGE, "--report-dir", tmp_path / "here")
    assert len(list((tmp_path / "here").glob("*.md"))) == 3


def test_a_piped_goal_is_read_whole(world, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\ufeffHow long is\r\nthe Varda Bridge?\r\n"))
    document = json.loads(command(capsys, "--json")[1])
    assert document["goal"] == ASK_BRIDGE and BRIDGE in document["answer"]


def test_a_piped_goal_in_another_encoding_is_refused(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("Café?".encode("cp1252")), "utf-8"))
    status, _, err = command(capsys)
    assert status == 2 and "UTF-8" in err


def test_the_word_help_is_no_goal(capsys):
    assert command(capsys, "help")[1].startswith("Usage: dossier")


def test_a_placeholder_key_changes_no_saved_word(world, capsys, monkeypatch):
    monkeypatch.setenv("REMOTE_API_KEY", "completed")
    report = json.loads(command(capsys, ASK_TOWER, "--json")[1])["report"]
    status, out, _ = command(capsys, "--replay", report, "--reaudit")
    assert status == 0 and TOWER in out


@pytest.mark.parametrize(("strict", "said", "status"), [("0", "It cost €9.", 0), ("1", "It cost €9.", 3), ("1", "", 0)])
def test_strict_exits_3_on_anything_unverified(world, capsys, monkeypatch, strict, said, status):
    monkeypatch.setenv("CITATION_STRICT", strict)
    world.script.answer = f"{BRIDGE} {said}"
    assert command(capsys, ASK_BRIDGE)[0] == status


def test_no_evidence_exits_1(world, capsys):
    world.site.routes["/search"] = as_json({"results": []})
    status, out, _ = command(capsys, ASK_BRIDGE)
    assert status == 1 and "No answer" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["  "], "no goal"),
        (["x" * 5000], "4,000 characters"),
        (["Why?", "--from", "nowhere"], "no such file"),
        (["Why?", "--from", ""], "--from is empty"),
        (["Why?", "--from", "caf\udce9.txt"], "not UTF-8"),
        (["Why?", "--from", "~$draft.docx"], "no such file"),
        (["Why?", "--workflow", "~draft.toml"], "not there"),
        (["audit", "~draft.md"], "~draft.md"),
        (["resume", "~draft"], "not a saved run"),
        (["--replay", "~draft"], "not a saved run"),
        (["Why?", "--no-web"], "nothing to read"),
        (["Why?", "--workflow", "nope"], "nope"),
        (["Why?", "--depth", "huge"], "--depth"),
        (["Why?", "--lang", "Turkish"], "language code"),
        (["Why?", "--since", "yesterday"], "--since"),
        (["Why?", "--max-tokens", "0"], "--max-tokens"),
        (["--reaudit"], "--replay"),
        (["???"], "no goal"),
        (["Why?", "--replay", "run"], "dossier ask run"),
        (["Why?", "--since", "86400"], "2024-03-31"),
        (["read", ""], "Name a file"),
        (["export", "run", "-o", "answer"], "--to"),
        (["docter"], "dossier doctor?"),
        (["audti", "--help"], "dossier audit?"),
        (["raed", "draft.pdf"], "dossier read?"),
        (["exprot", "20260503-090000", "--to", "pdf"], "dossier export?"),
        (["replay", "20260503-090000"], "dossier --replay?"),
        (["--json", "runs"], "before its flags"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(world, capsys, arguments, cause):
    status, out, err = command(capsys, *arguments)
    assert (status, out) == (2, "") and cause in err
    assert not world.model.requests and not world.runs.exists()


def test_a_file_name_is_not_sent_as_part_of_the_goal(world, capsys):
    for name in ("a.md", "layoffs.md"):
        Path(name).write_text(BRIDGE)
    for arguments in ([ASK_BRIDGE, "--from", "a.md", "layoffs.md"], ["layoffs.md"]):
        status, _, err = command(capsys, *arguments)
        assert status == 2 and "layoffs.md" in err and "--from" in err
    assert not world.site.requests


@pytest.mark.parametrize(
    ("flags", "goal"),
    [([], "audio"), ([], "server racks"), ([], "what is in runs"), (["--"], "doctor"), (["--"], "docter")],
)
def test_words_that_only_resemble_a_command_are_a_goal(world, capsys, flags, goal):
    Path("runs").mkdir()
    assert json.loads(command(capsys, "--json", *flags, *goal.split())[1])["goal"] == goal


def test_a_wrong_search_setting_leaves_no_run(world, capsys, monkeypatch):
    monkeypatch.setenv("DOSSIER_SEARCH", "gogle")
    status, _, err = command(capsys, ASK_BRIDGE)
    assert status == 2 and "gogle" in err and not world.runs.exists()


def test_an_export_takes_its_format_from_the_file_name(world, capsys):
    report = json.loads(command(capsys, ASK_BRIDGE, "--json")[1])["report"]
    assert command(capsys, "export", report, "-o", "refs.BIB")[0] == 0
    assert "@" in Path("refs.BIB").read_text() and "Varda Bridge" in Path("refs.BIB").read_text()


def test_lists_are_json_when_asked(capsys):
    assert "research" in [recipe["name"] for recipe in json.loads(command(capsys, "--list-workflows", "--json")[1])]
    assert "heat-pumps" in [case["id"] for case in json.loads(command(capsys, "eval", "--list", "--json")[1])]


def test_check_tells_of_a_json_array_once(capsys):
    Path("pairs.json").write_text(json.dumps([{"claim": BRIDGE, "source": BRIDGE}], indent=2))
    status, _, err = command(capsys, "check", "pairs.json")
    assert status == 2 and "array" in err and len(err.splitlines()) == 1


def test_a_report_folder_that_cannot_be_made_is_named(world, capsys, tmp_path):
    (taken := tmp_path / "file").touch()
    status, _, err = command(capsys, ASK_BRIDGE, "--report-dir", taken)
    assert status and str(taken) in err and not world.model.requests


def test_the_doctor_names_a_fix(world, capsys, monkeypatch, closed_port):
    monkeypatch.setenv("DOSSIER_CHROMIUM", "nowhere")
    assert command(capsys, "doctor")[0] == 0
    monkeypatch.setenv("SEARXNG_URL", closed_port)
    status, out, _ = command(capsys, "doctor")
    assert status == 1 and "SEARXNG_URL" in out


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_is_listed(capsys, name):
    text = command(capsys, name, "--help")[1]
    assert f"Usage: dossier {name}" in text and "str>" not in text and command(capsys, "help", name)[1] == text
    assert f"  {name} " in command(capsys, "--help")[1]


def test_listing_workflows_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "dossier", "--list-workflows"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith(("apartments", "research"))
    assert not loaded & {
        "httpx2",
        "trafilatura",
        "lxml",
        "mistralrs",
        "fastapi",
        "mcp",
        "temporalio",
        "playwright",
        "torch",
    }


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(api, name)) for name in api.__all__)
