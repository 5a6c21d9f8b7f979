"""Workers under a real Temporal server."""

import asyncio
import json
import signal
import threading
import uuid
from contextlib import ExitStack, asynccontextmanager
from itertools import count

import pytest

from dossier import api
from dossier.cluster import hand_over, work
from dossier.cluster.client import connect
from dossier.core.events import Finished, Resumed
from tests.cluster.rig import WorkerProcess, temporal_server, until
from tests.support.model_server import Answer, ModelServer
from tests.support.scripted import Scripted
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER, BRIDGE, HARBOUR, TOWER, command

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def address():
    with temporal_server() as address:
        yield address


@pytest.fixture
def settings(address, world, monkeypatch):
    world.runs.mkdir()
    for name, value in {"ADDRESS": address, "QUEUE": uuid.uuid4().hex, "HEARTBEAT": "5"}.items():
        monkeypatch.setenv(f"DOSSIER_TEMPORAL_{name}", value)
    return api.Settings.load()


@pytest.fixture
def spawn(settings, tmp_path):
    numbers = count()
    with ExitStack() as stack:
        yield lambda *script, **model: stack.enter_context(
            WorkerProcess(tmp_path / f"worker-{next(numbers)}.log", {}, *script, **model)
        )


@asynccontextmanager
async def working(settings, **own):
    """A worker in this process."""
    told = []
    task = asyncio.create_task(work(settings.model_copy(update=own), tell=told.append))
    try:
        yield told
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


class Hold:
    """A part in a script that keeps its caller waiting. As a researcher, it searches first."""

    def __init__(self, reply=None):
        self.reached, self.released, self._reply = threading.Event(), threading.Event(), reply

    def __call__(self, body):
        if body and not any(message["role"] == "assistant" for message in body["messages"]):
            return None
        self.reached.set()
        self.released.wait(90)
        return self._reply

    async def wait(self):
        assert await asyncio.to_thread(self.reached.wait, 90)


def send(settings, goal=ASK_BRIDGE, **options):
    return asyncio.create_task(
        hand_over(api.make_job(goal, settings, **options), settings, settings.report_dir / "one")
    )


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "lock"}


async def history(settings):
    client = await connect(settings)
    seen = b""
    async for run in client.list_workflows(f"TaskQueue = '{settings.temporal_queue}'"):
        events = (await client.get_workflow_handle(run.id, run_id=run.run_id).fetch_history()).events
        seen += b"".join(event.SerializeToString() for event in events)
    return seen


def test_each_goal_has_one_result_though_a_worker_is_killed(world, spawn, tmp_path, capsys):
    script = Scripted()
    script.researcher = hold = Hold()
    doomed = spawn(script)
    (tmp_path / "goals.txt").write_text(f"{ASK_BRIDGE}\n{ASK_TOWER}\n{ASK_HARBOUR}\n")
    with world.start("batch", tmp_path / "goals.txt", "--json") as batch:
        try:
            assert hold.reached.wait(90)
            doomed.process.kill()
            survivor = spawn()
            rows = json.loads(batch.communicate(timeout=90)[0])["rows"]
        finally:
            batch.kill()
    assert (batch.returncode, [row["answer"] for row in rows]) == (0, [BRIDGE, TOWER, HARBOUR])
    kinds = [[type(event) for event in api.open_run(row["report"]).events] for row in rows]
    assert [run.count(Finished) for run in kinds] == [1, 1, 1]
    assert sorted(run.count(Resumed) for run in kinds) == [0, 0, 1]
    assert (len(world.site.queries), world.model.requests) == (3, [])
    survivor.process.terminate()
    assert survivor.process.wait(30) == 0
    assert "Traceback" not in survivor.log
    assert "3 done earlier" in command(capsys, "batch", tmp_path / "goals.txt")[2]


@pytest.mark.parametrize("frozen", ["midway", "before it opens the journal"])
async def test_a_worker_that_comes_back_late_changes_nothing(world, settings, spawn, frozen):
    script = Scripted()
    script.researcher = Hold()
    hold = script.researcher if frozen == "midway" else Hold({"models": [{"name": "fake:latest"}]})
    late = spawn(script, pages={} if frozen == "midway" else {"/api/tags": hold})
    sent = send(settings)
    await hold.wait()
    late.process.send_signal(signal.SIGSTOP)
    async with working(settings):
        assert BRIDGE in api.answer_markdown(await sent)
    before = files(world.runs)
    script.researcher.released.set()
    hold.released.set()
    late.process.send_signal(signal.SIGCONT)
    # It has one slot, so by the end of another run it has let go of the first.
    other = await hand_over(api.make_job(ASK_TOWER, settings), settings, world.runs / "two")
    assert other.usage.model_calls
    assert {path: path.read_bytes() for path in before} == before


async def test_a_cancelled_run_stops_and_can_be_handed_over_again(world, settings):
    world.script.researcher = hold = Hold()
    async with working(settings) as told:
        sent = send(settings)
        await hold.wait()
        sent.cancel()
        with pytest.raises(asyncio.CancelledError):
            await sent
        last = api.open_run(world.runs / "one").events[-1]
        assert isinstance(last, Finished) and last.result.interrupted
        hold.released.set()
        first, second = await asyncio.gather(send(settings), send(settings))
    assert (first.status, first, await send(settings)) == ("complete", second, second)
    assert (sum("started" in line for line in told), len(world.site.queries)) == (2, 1)


async def test_a_worker_that_is_stopped_passes_its_run_on(world, settings):
    world.script.researcher = hold = Hold()
    async with working(settings):
        sent = send(settings)
        await hold.wait()
    hold.released.set()
    async with working(settings):
        assert (await sent).status == "complete"


async def test_files_are_found_under_another_mount_and_temporal_learns_nothing(world, settings, tmp_path):
    (world.runs / "merger.txt").write_text("The Quillon merger closes in March 2031.")
    key = "key-of-the-sender"
    sender = api.Settings.load(remote_api_key=key, depth="quick")
    sent = send(sender, "When does the Quillon merger close?", sources=world.runs / "merger.txt", web=False)
    await asyncio.to_thread(until, (world.runs / "one" / "order.json").exists)
    mount = world.runs.rename(tmp_path / "mount")  # the sender's path now leads nowhere
    async with working(settings, report_dir=mount, share_files=True):
        await asyncio.gather(sent, return_exceptions=True)
    run = api.open_run(mount / "one")
    assert "March 2031" in api.answer_markdown(run.result)
    assert (run.started.settings["share_files"], run.started.settings["depth"]) == (False, "quick")
    seen = await history(settings)
    assert b'"folder":"one"' in seen
    assert not [word for word in ("Quillon", "merger", key, str(world.runs)) if word.encode() in seen]
    assert not any(key.encode() in data for data in files(mount).values())


async def test_a_failure_reaches_the_sender_and_not_temporal(world, settings):
    (gone := world.runs / "salaries.txt").write_text("Private.")
    sent = send(settings, sources=gone)
    gone.unlink()
    async with working(settings):
        with pytest.raises(api.DossierError, match=r"salaries\.txt: no such file"):
            await sent
    seen = await history(settings)
    assert b"failed on a worker" in seen and b"salaries" not in seen


@pytest.mark.parametrize("fault", ["model", "folder"])
async def test_an_unfit_worker_stands_aside(settings, tmp_path, fault):
    with ModelServer(lambda _: Answer(error="model 'fake' not found", status=404)) as broken:
        own = {"ollama_host": broken.url} if fault == "model" else {"report_dir": tmp_path}
        async with working(settings, **own) as told:
            sent = send(settings)
            await asyncio.to_thread(until, lambda: any("Taking no runs" in line for line in told))
            async with working(settings):
                assert (await sent).status == "complete"


def test_a_wrong_namespace_is_named(settings, monkeypatch, capsys):
    monkeypatch.setenv("DOSSIER_TEMPORAL_NAMESPACE", "elsewhere")
    status, _, err = command(capsys, "worker")
    assert status == 1 and "elsewhere" in err
