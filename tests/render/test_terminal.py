import io
import re

import pytest

from dossier.core import events as ev
from dossier.core.results import Cell, Grid, Job
from dossier.render.describe import describe
from dossier.render.live import progress
from dossier.render.markdown import answer_markdown
from dossier.render.terminal import print_result
from tests.support.results import HOSTILE, NEWS, ferry, hostile, journal


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def words(self):
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", self.getvalue())


@pytest.fixture(autouse=True)
def capable_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")


def watch(stream, events, verbose=False):
    with progress(verbose, stream) as listener:
        for event in events:
            listener(event)
    return stream


def test_a_pipe_gets_plain_markdown(capsys):
    print_result(ferry())
    out, err = capsys.readouterr()
    assert out.startswith(answer_markdown(ferry()))
    assert "## Not confirmed" in out
    assert f"[2] A quieter crossing: <{NEWS}>" in out
    assert "\x1b" not in out
    assert err == ""


def test_a_terminal_gets_the_same_numbers_without_markdown():
    print_result(ferry(figures=(("Coverage", "80%"),)), terminal := Terminal())
    for expected in (
        "March 2024. [2]",
        "(inferred)",
        "Not confirmed",
        f"[2] A quieter crossing  {NEWS}",
        "Coverage: 80%",
    ):
        assert expected in terminal.words()
    assert "##" not in terminal.words()


def test_a_narrow_encoding_loses_no_line():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    print_result(ferry(), stream)
    assert b"[3] \\u0130skele" in stream.buffer.getvalue()


@pytest.mark.parametrize("kind", [io.StringIO, Terminal])
def test_control_characters_and_markup_stay_inert(kind):
    stream = watch(kind(), [*journal(HOSTILE), ev.AgentStarted(agent=HOSTILE, task=HOSTILE)], verbose=True)
    print_result(hostile(), stream)
    assert not re.search("[\x00\x07\u202e]", stream.getvalue())
    assert "[bold red]rich[/]" in stream.getvalue()
    assert " [31m" in stream.getvalue()


def test_plain_progress_is_one_line_an_action_on_standard_error(capsys):
    watch(None, journal())
    out, err = capsys.readouterr()
    assert out == ""
    assert err.splitlines()[0] == "Model: scripted"
    assert "planner/researcher-1: searched “electric ferry running costs” (hits: 1)" in err.splitlines()
    assert "paywall: the page asks for a subscription" in err
    assert "dolphins" not in err


def test_the_model_is_named_first_even_if_a_source_was_read_before():
    events = [ev.Started(job=Job(goal="Why?")), ev.Fetched(address="a.md"), ev.Notice(text="Model: scripted")]
    assert watch(io.StringIO(), events).getvalue() == "Model: scripted\nread a.md\n"


def test_nothing_waits_for_a_model_that_was_already_named():
    with progress(False, stream := io.StringIO()) as listener:
        for event in (ev.Notice(text="Model: scripted"), ev.Started(job=Job(goal="Why?")), ev.Fetched(address="a.md")):
            listener(event)
        assert stream.getvalue() == "Model: scripted\nread a.md\n"


def test_the_tree_nests_agents_and_gives_the_cursor_back():
    terminal = watch(Terminal(), journal())
    assert terminal.words().startswith("Model: scripted\n")
    assert "\n  ✓ researcher-1 PASS What does the route cost to run?\n" in terminal.words()
    assert terminal.getvalue().rfind("\x1b[?25h") > terminal.getvalue().rfind("\x1b[?25l") >= 0


@pytest.mark.parametrize("kind", [io.StringIO, Terminal])
def test_verbose_shows_thought_action_and_observation(kind):
    shown = watch(kind(), journal(), verbose=True).getvalue()
    assert re.search("Thought.*dolphins.*Action.*web_search.*Observation", shown, re.DOTALL)


@pytest.mark.parametrize("kind", [io.StringIO, Terminal])
def test_nothing_is_written_or_lost_during_a_question(kind):
    with progress(False, stream := kind()) as listener:
        listener(ev.AgentStarted(agent="planner", task="Plan"))
        with listener.paused():
            before = stream.getvalue()
            listener(ev.Notice(text="Meanwhile"))
            assert stream.getvalue() == before
        assert "Meanwhile" in stream.getvalue()


def test_every_event_is_at_most_one_line():
    lines = [describe(event) for event in journal(HOSTILE)]
    assert lines[0] == ""
    assert all(line and line.isprintable() for line in lines[1:])


def wide(keys=()):
    names = tuple(f"Column {number}" for number in range(14))
    return Grid(header=names, rows=(tuple(Cell(text=f"value {n}") for n in range(14)),), keys=keys)


def test_a_table_too_wide_for_the_terminal_has_a_line_for_each_cell():
    print_result(ferry(body=(wide(),)), terminal := Terminal())
    assert re.search(r"^Column 12 +value 12 *\nColumn 13 +value 13", terminal.words(), re.M)


@pytest.mark.parametrize(("report", "times"), [("runs/a.md", 1), (None, 2)])
def test_a_wide_evidence_table_is_left_to_the_report_if_there_is_one(report, times):
    print_result(ferry(body=(wide(), wide(keys=tuple("abcdefghijklmn"))), report=report), terminal := Terminal())
    assert terminal.words().count("value 13") == times
    assert ("The report has" in terminal.words()) == bool(report)
