import json

import pytest

from tests.support.world import BRIDGE, command


def test_a_page_and_a_file_are_shown(world, tmp_path, capsys):
    status, out, _ = command(capsys, "read", world.site.url("bridge"), "--json")
    shown = json.loads(out)
    assert (status, shown["title"]) == (0, "Varda Bridge") and BRIDGE in shown["main"] and BRIDGE in shown["text"]
    (tmp_path / "a.txt").write_text("The rent\x1b[2J is 900.")
    status, out, _ = command(capsys, "read", tmp_path / "a.txt")
    assert status == 0 and "is 900." in out and "\x1b" not in out


@pytest.mark.parametrize(
    ("name", "status", "says"),
    [
        ("gone.pdf", 2, "no such file"),
        ("~nobody-here/a", 2, "no such file"),
        (".", 2, "folder"),
        ("a.pdf", 1, "broken"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, monkeypatch, capsys, name, status, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.pdf").write_text("%PDF-1.4")
    code, out, error = command(capsys, "read", name)
    assert (code, out) == (status, "") and says in error
