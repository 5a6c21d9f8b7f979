"""What is refused before any worker is involved."""

import subprocess
import sys

import pytest

from dossier import api
from dossier.cluster import hand_over
from tests.support.world import ASK_BRIDGE, command


@pytest.mark.parametrize("linked", [False, True])
async def test_a_file_outside_the_shared_folder_is_refused_and_not_copied(world, tmp_path, closed_port, linked):
    (file := tmp_path / "private.txt").write_text("Private.")
    world.runs.mkdir()
    if linked:
        (world.runs / "link.txt").symlink_to(file)
    settings = world.settings(temporal_address=closed_port.removeprefix("http://"))
    job = api.make_job(ASK_BRIDGE, settings, sources=world.runs / "link.txt" if linked else file)
    with pytest.raises(api.DossierError, match="Workers see only the shared runs folder"):
        await hand_over(job, settings, world.runs / "one")
    assert not (world.runs / "one").exists()


def test_a_worker_names_what_it_lacks(world, monkeypatch, capsys, closed_port):
    assert "--report-dir" in command(capsys, "worker")[2]
    world.runs.mkdir()
    assert "Set DOSSIER_TEMPORAL_ADDRESS" in command(capsys, "worker")[2]
    monkeypatch.setenv("DOSSIER_TEMPORAL_ADDRESS", closed_port.removeprefix("http://"))
    status, _, err = command(capsys, "worker")
    assert status == 1 and "No Temporal server answers" in err


def test_without_the_extra_batch_works_and_worker_gives_the_install_line(world, tmp_path):
    (tmp_path / "goals.txt").write_text(ASK_BRIDGE)
    program = "import sys; sys.modules['temporalio'] = None; from dossier.cli import main; main()"

    def run(*arguments):
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)

    assert run("batch", tmp_path / "goals.txt").returncode == 0
    refused = run("worker")
    assert refused.returncode == 2 and 'pip install "dossier-research[cluster]"' in refused.stderr
