"""The progress of many runs, for `batch` and `eval`."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from dossier.api.batching import Ending, Round
from dossier.cli.worker import cluster
from dossier.core.results import Job
from dossier.render.safe import one_line


def run_round(round_: Round, jobs: Sequence[Job], on_end: Callable[[int, Ending], None], parallel: int | None) -> bool:
    """Runs the jobs here or on workers, with a line of progress for each. False if it was stopped."""
    settings, endings = round_.settings, {"done now": 0, "done earlier": 0, "failed": 0}

    def tell(index: int, ending: Ending) -> None:
        endings["done earlier" if ending.earlier else "done now" if ending.run else "failed"] += 1
        on_end(index, ending)
        if not ending.earlier:
            status = ending.run.result.status if ending.run else "failed"
            line = f"[{sum(endings.values())}/{len(jobs)}] {status}: {one_line(jobs[index].goal, 100)}"
            print(f"{line}\n  {one_line(ending.error)}".rstrip(), file=sys.stderr)

    async def start() -> None:
        if not settings.temporal_address:
            return await round_.run(jobs, tell, parallel=parallel or 1)
        if not await cluster().count_workers(settings):
            print("Waiting for a worker. Start one with: dossier worker", file=sys.stderr)
        return await round_.run(jobs, tell, runner=cluster().hand_over, parallel=parallel or 100)

    print(f"Goals: {len(jobs)}.", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        asyncio.run(start())
    left = len(jobs) - sum(endings.values())
    counts = ", ".join(f"{count} {name}" for name, count in (endings | {"left": left}).items() if count)
    hint = " The same command again does the rest." if left or endings["failed"] else ""
    print(f"{counts}.{hint}", file=sys.stderr)
    return not left
