"""All that Temporal is told about a run. Its history holds no goal, text, path, setting or error message."""

from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

ACTIVITY = "dossier.run"
MOST_ATTEMPTS = 5


@dataclass(frozen=True)
class Ticket:
    folder: str  # within the shared runs folder
    order: str  # the id of the order that lies there
    heartbeat_seconds: float


@workflow.defn(name="DossierRun", sandboxed=False)
class RunWorkflow:
    @workflow.run
    async def run(self, ticket: Ticket) -> None:
        await workflow.execute_activity(
            ACTIVITY,
            ticket,
            start_to_close_timeout=timedelta(days=7),
            heartbeat_timeout=timedelta(seconds=ticket.heartbeat_seconds),
            retry_policy=RetryPolicy(maximum_attempts=MOST_ATTEMPTS),
        )
