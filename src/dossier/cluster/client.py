"""Handing a run to whichever worker is free."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowFailureError
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.envconfig import ClientConfig
from temporalio.exceptions import ActivityError, ApplicationError
from temporalio.service import RPCError

from dossier.api.batching import finished
from dossier.cluster.order import place_order, read_failure, shared_name
from dossier.cluster.workflow import MOST_ATTEMPTS, RunWorkflow, Ticket
from dossier.core.errors import DossierError, UsageError
from dossier.core.results import Job, Result
from dossier.core.settings import Settings
from dossier.journal.folder import RunFolder
from dossier.journal.saved import open_folder
from dossier.journal.writer import is_running

_PATIENCE = timedelta(seconds=10)


async def connect(settings: Settings) -> Client:
    if not settings.temporal_address:
        raise UsageError("Set DOSSIER_TEMPORAL_ADDRESS to your Temporal server, such as localhost:7233.")
    try:
        # TLS and the API key come from Temporal's own variables.
        config = ClientConfig.load_client_connect_config(disable_file=True)
        config.update({"target_host": settings.temporal_address, "namespace": settings.temporal_namespace})
        return await asyncio.wait_for(Client.connect(**config), 3 * _PATIENCE.seconds)
    except (RuntimeError, ValueError, TimeoutError):
        raise DossierError(
            f"No Temporal server answers at {settings.temporal_address}. "
            "Start it, or correct DOSSIER_TEMPORAL_ADDRESS, which is HOST:PORT."
        ) from None


async def count_workers(settings: Settings) -> int:
    """Those that asked for work in the last few minutes. Raises if the server or the namespace is not there."""
    request = DescribeTaskQueueRequest(
        namespace=settings.temporal_namespace,
        task_queue=TaskQueue(name=settings.temporal_queue),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
    )
    client = await connect(settings)
    try:
        return len((await client.workflow_service.describe_task_queue(request, retry=True)).pollers)
    except RPCError as error:
        raise _refusal(error, settings) from None


async def hand_over(job: Job, settings: Settings, folder: Path) -> Result:
    """Has a worker run the job in `folder`, which is inside `settings.report_dir`, and returns its result.

    Called again for the same folder, it waits for the run under way, continues a stopped one, or returns a finished
    one. Cancelling stops the worker, which saves a partial report.
    """
    if result := finished(folder):
        return result
    name = shared_name(folder, settings)
    order = place_order(job, settings, folder)
    client = await connect(settings)
    workflow_id = f"dossier-{order.id}"
    try:
        handle = await client.start_workflow(
            RunWorkflow.run,
            Ticket(name, order.id, settings.temporal_heartbeat),
            id=workflow_id,
            task_queue=settings.temporal_queue,
            task_timeout=timedelta(seconds=min(settings.temporal_heartbeat, 120)),  # Temporal's limit
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )
        await handle.result()
    except asyncio.CancelledError:
        await _stop(client, workflow_id, RunFolder(folder))
        raise
    except WorkflowFailureError as error:
        if not finished(folder):
            raise _failure(error, folder) from None
    except RPCError as error:
        raise _refusal(error, settings) from None
    return open_folder(RunFolder(folder)).result


async def _stop(client: Client, workflow_id: str, folder: RunFolder) -> None:
    # Unlike a cancellation, this needs no worker to act on it. One that has the run is told at its next heartbeat.
    with suppress(RPCError, TimeoutError):
        async with asyncio.timeout(_PATIENCE.seconds):
            await client.get_workflow_handle(workflow_id).terminate(reason="Cancelled", rpc_timeout=_PATIENCE)
            while is_running(folder):
                await asyncio.sleep(0.2)


def _refusal(error: RPCError, settings: Settings) -> DossierError:
    return DossierError(f"Temporal at {settings.temporal_address} failed: {error.message}")


def _failure(error: WorkflowFailureError, folder: Path) -> DossierError:
    if not isinstance(error.cause, ActivityError):
        return DossierError("The run was stopped in Temporal.")
    cause = error.cause.cause
    if isinstance(cause, ApplicationError) and cause.details:
        return DossierError(read_failure(folder, cause.details[0]) or cause.message)
    return DossierError(f"The run was started {MOST_ATTEMPTS} times, and its last worker stopped or fell silent.")
