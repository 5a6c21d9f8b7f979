"""Helpers for tests of saved runs."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from dossier.sources.read import Reader
from dossier.sources.read.formats import parse
from tests.support.world import command


@pytest.fixture
def quick_reader(monkeypatch):
    """Parses in this process. Starting a worker takes longer than all the rest of a scripted run."""

    async def here(self, data, **request):
        return parse(data, **request)

    monkeypatch.setattr(Reader, "parse", here)


def document(capsys, *arguments, status=0):
    """What `dossier ARGUMENTS --json` prints."""
    code, out, err = command(capsys, *arguments, "--json")
    assert code == status, err
    return json.loads(out)


def folder_of(report):
    return Path(report).with_suffix("")


def entries(folder):
    return [json.loads(line) for line in (folder / "journal.jsonl").read_bytes().split(b"\n")[:-1]]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def killed_at(folder, size, copy):
    """A run only appends, so a kill leaves the start of its journal, its lock file, and the sources saved so far."""
    shutil.copytree(folder, copy)
    kept = (folder / "journal.jsonl").read_bytes()[:size]
    (copy / "journal.jsonl").write_bytes(kept)
    for path in copy.glob("sources/*"):
        if path.stem.encode() not in kept:
            path.unlink()
    return copy


def members(path):
    with zipfile.ZipFile(path) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, data in files.items():
            bundle.writestr(name, data)
    return path
