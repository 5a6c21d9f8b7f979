"""A worker: each run is one heartbeating activity, which goes on from whatever the run's journal holds."""

import asyncio
import socket
import uuid
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from dossier import api
from dossier.api.batching import explain, finished, why_unfinished
from dossier.cluster.client import connect, count_workers
from dossier.cluster.order import Order, note_failure, read_order, shared_name
from dossier.cluster.workflow import ACTIVITY, RunWorkflow, Ticket
from dossier.core.errors import ModelUnavailable, UsageError
from dossier.core.settings import Settings

_BEAT_SECONDS = 1
_REST_SECONDS = 30


async def work(settings: Settings, *, slots: int = 1, tell: Callable[[str], None] = lambda _: None) -> None:
    """Takes runs, `slots` at a time, until it is cancelled. Those under way then go to other workers."""
    if not settings.report_dir.is_dir():
        raise UsageError(f"{settings.report_dir} is not a folder. Name the shared runs folder with --report-dir.")
    await count_workers(settings)
    client = await connect(settings)
    while True:
        shift = _Shift(settings, tell)
        async with Worker(
            client,
            task_queue=settings.temporal_queue,
            workflows=[RunWorkflow],
            activities=[shift.run],
            max_concurrent_activities=slots,
            max_cached_workflows=0,  # or a dead worker's workflows would wait for it
            max_heartbeat_throttle_interval=timedelta(seconds=_BEAT_SECONDS),
        ):
            tell(f"Taking runs from the queue {settings.temporal_queue}, in {settings.report_dir}.")
            await shift.unfit.wait()
        # A worker that fails at once is always free, so it would use up the attempts of every run in the queue.
        tell(f"Taking no runs for {_REST_SECONDS} seconds.")
        await asyncio.sleep(_REST_SECONDS)


class _Shift:
    """Lasts until a run fails for a cause that lies with this machine."""

    def __init__(self, settings: Settings, tell: Callable[[str], None]) -> None:
        self._settings = settings
        self._tell = tell
        self.unfit = asyncio.Event()

    @activity.defn(name=ACTIVITY)
    async def run(self, ticket: Ticket) -> None:
        folder = self._settings.report_dir / ticket.folder
        attempt = uuid.uuid4().hex
        beating = asyncio.create_task(_beat())
        order = None
        try:
            shared_name(folder, self._settings)
            found = read_order(folder)
            if found is None or found.id != ticket.order:
                raise UsageError(f"The run is not in {self._settings.report_dir}. Is that the shared runs folder?")
            order = found
            await self._carry_out(order, folder)
        except Exception as error:
            message = explain(error, self._settings)
            self._tell(f"{ticket.folder}: {message}")
            if order is None or isinstance(error, ModelUnavailable):
                self.unfit.set()
            if order is None:
                raise ApplicationError("A worker cannot see the run in its runs folder.", attempt) from None
            note_failure(folder, attempt, f"On {socket.gethostname()}: {message}")
            final = isinstance(error, UsageError)
            raise ApplicationError("The run failed on a worker.", attempt, non_retryable=final) from None
        finally:
            beating.cancel()

    async def _carry_out(self, order: Order, folder: Path) -> None:
        if finished(folder):  # its worker died before it could say so
            return
        again = activity.info().attempt > 1
        self._tell(f"{folder.name}: {'taken over' if again else 'started'}")
        session = api.Session(folder=folder, take_over=again)
        result = await api.run_job(order.job(self._settings), order.settings(self._settings), session)
        if result.interrupted:
            raise ModelUnavailable(why_unfinished(result))
        self._tell(f"{folder.name}: {result.status}")


async def _beat() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(_BEAT_SECONDS)
