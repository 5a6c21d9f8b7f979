import asyncio
import os
import signal
import subprocess
import sys

import psutil
import pytest

from dossier.core.errors import SourceError
from dossier.sources.read import Reader

SLOW = b"*a* " * 2_000_000
SCRIPT = """
import asyncio
from dossier.sources.read import Reader

async def main():
    reader = Reader()
    print((await reader.parse(b"a,b", name="a.csv")).text, flush=True)
    await reader.parse(b"*a* " * 2_000_000, name="slow.md")

try:
    asyncio.run(main())
except KeyboardInterrupt:
    pass
"""


def workers(process):
    return {child for child in process.children() if "dossier.sources.read.worker" in child.cmdline()}


async def test_a_worker_starts_late_is_reused_and_is_stopped():
    before = workers(psutil.Process())
    async with Reader(workers=1) as reader:
        assert workers(psutil.Process()) == before
        documents = await asyncio.gather(*(reader.parse(f"Note {n}".encode(), name="a.txt") for n in range(5)))
        assert [document.text for document in documents] == [f"Note {n}" for n in range(5)]
        [worker] = workers(psutil.Process()) - before
    assert not worker.is_running()


async def test_a_slow_file_is_given_up():
    async with Reader(seconds=0.2) as reader:
        with pytest.raises(SourceError) as caught:
            await reader.parse(SLOW, name="slow.md")
    assert caught.value.failure == "timeout"


async def test_reading_goes_on_after_a_crash_a_cancellation_and_a_damaged_file():
    before = workers(psutil.Process())
    async with Reader(workers=1) as reader:
        task = asyncio.create_task(reader.parse(SLOW, name="slow.md"))
        while not (started := workers(psutil.Process()) - before):
            await asyncio.sleep(0.01)
        started.pop().kill()
        with pytest.raises(SourceError, match="crashed"):
            await task
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(reader.parse(SLOW, name="slow.md"), 0.1)
        with pytest.raises(SourceError, match="damaged"):
            await reader.parse(b"PK\x03\x04 cut short", name="a.docx")
        assert (await reader.parse(b"Fine.", name="a.txt")).text == "Fine."


async def test_files_that_are_not_worth_opening(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(100_000_001)
    for name, failure in (("pipe.txt", "unsupported"), ("huge.txt", "too_large"), ("gone.txt", "missing")):
        with pytest.raises(SourceError) as caught:
            await Reader().read_file(tmp_path / name)
        assert caught.value.failure == failure


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_worker_of_an_unguarded_script_ends_quietly_with_it(tmp_path, stop):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "files").mkdir()
    (tmp_path / "files/csv.py").write_text("raise SystemExit")
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        cwd=tmp_path / "files",
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        assert script.stdout.readline() == b"| a | b |\n"
        [worker] = workers(psutil.Process(script.pid))
        os.killpg(script.pid, stop)
        assert script.communicate(timeout=30) == (b"", b"")
    for _ in range(300):
        try:
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            worker.wait(0.1)
        except psutil.TimeoutExpired:
            continue
        except psutil.NoSuchProcess:
            return
    pytest.fail("The worker outlived its parent.")
