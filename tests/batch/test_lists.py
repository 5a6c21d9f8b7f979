"""Lists as people save and type them."""

import csv
import io
import random
from pathlib import Path

import pytest

from dossier.api.batch_lists import MOST_ROWS, read_rows
from tests.support.world import command

GOALS = "Who audits Nestlé, S.A.?\nWho audits Şişecam?\n"


def dry_run(capsys, name, data, *flags):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return command(capsys, "batch", name, "--dry-run", *flags)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", 'company,n\r\n"Nestlé, S.A.",1\r\nŞişecam,2\r\n'.encode("utf-8-sig")),
        ("a.csv", "sep=;\nN;COMPANY ;\n1,5;Nestlé, S.A.;\n;;\n2;Şişecam;\n"),
        ("a.csv", 'Clients, 2025\n\nn, Company\n1, "Nestlé, S.A." \nn, Company\n2, Şişecam'),
        ("a.csv", "company\rNestlé, S.A.\rŞişecam\r"),
        ("a.txt", 'n\tcompany\r\n1\t"Nestlé,\nS.A."\r\n2\tŞişecam\r\n'.encode("utf-16")),
        ("a.txt", "Nestle\u0301,\xa0S.A.\n\n  Şişecam\n"),
        ("a.txt", "Company\nNestlé, S.A.\nŞişecam\n"),
        ("a.txt", "```text\nNestlé, S.A.\nŞişecam\n```\n"),
        ("a.jsonl", '{"company": "Nestlé, S.A."}\n\n{"Company": "Şişecam", "n": null}'),
        ("a.json", '[\n {"company": "Nestlé, S.A."},\n {"company": "Şişecam"}\n]'),
    ],
)
def test_each_form_gives_the_same_goals(capsys, name, data):
    assert dry_run(capsys, name, data, "--template", "Who audits {company}?")[:2] == (0, GOALS)


def test_an_old_encoding_is_named_and_not_guessed(capsys):
    status, _, err = dry_run(capsys, "a.txt", GOALS.encode("cp1254"))
    assert status == 2 and "line 1" in err and "--encoding" in err
    assert dry_run(capsys, "a.txt", GOALS.encode("cp1254"), "--encoding", "cp1254")[:2] == (0, GOALS)


def test_a_line_of_text_is_one_goal_whatever_it_holds(capsys):
    lines = '"Dune", question; who wrote it?\nWhat is a goal, question, or {aim}?\n'
    assert dry_run(capsys, "a.txt", lines)[:2] == (0, lines)


def test_a_cell_is_never_read_as_a_template(capsys):
    assert dry_run(capsys, "a.csv", "a,b\n{b},\\1\n", "--template", "{a} or {b}?")[1] == "{b} or \\1?\n"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "name,city\nAcme,Oslo\n", 'no column "goal" or "question". Its header reads: name, city'),
        ("a.txt", "name\tcity\nAcme\tOslo\n", "Its header reads: name, city"),
        ("a.csv", "goal,n\nWho, me?,1\n", "Line 2 has more cells"),
        ("a.csv", 'goal,n\nWhy?,1\n"Who?,2\nHow?,3\n', "line 3 has a stray quotation mark"),
        ("a.csv", "goal,Goal\na,b\n", "twice"),
        ("a.csv", "goal\n", "no rows"),
        ("a.txt", "", "no rows"),
        ("a.xlsx", b"PK\x03\x04", "CSV UTF-8"),
        ("a.jsonl", '{"goal": "Why?"}\n{“goal”: 1}', "line 2 is not valid JSON"),
        ("a.jsonl", '{"goal": "\\ud800"}', "line 1 is not valid JSON"),
        ("a.jsonl", '["Why?", "Oslo"]\n["Who?", "Rome"]', "must be an object"),
        pytest.param("a.txt", "Why?\n" * (MOST_ROWS + 1), "more than 10,000 rows", id="long"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(capsys, name, data, cause):
    status, out, err = dry_run(capsys, name, data)
    assert (status, out) == (2, "") and cause in err


def test_whatever_a_spreadsheet_writes_is_read_back():
    chance = random.Random(8)
    for _ in range(300):
        rows = [["x" + "".join(chance.choices('a ,;|"\n\tş', k=6)) + "x" for _ in range(3)] for _ in range(4)]
        out = io.StringIO()
        csv.writer(out, delimiter=chance.choice(",;\t")).writerows([["n", "goal", "note"], *rows])
        Path("a.csv").write_bytes(out.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
        assert [list(row.cells.values()) for row in read_rows(Path("a.csv"), [["goal"]])] == rows
