"""`dossier worker`, and the extra that it needs."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

from dossier.cli import options
from dossier.core.extras import require


def worker(
    slots: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Runs at once on this worker.")] = 1,
    model: options.Model = None,
    report_dir: Annotated[Path | None, typer.Option(metavar="DIR", help="The shared runs folder.")] = None,
) -> None:
    """Take runs that batch and serve hand out through Temporal."""
    import asyncio
    import logging
    import signal

    from dossier.render.safe import one_line

    def tell(line: str) -> None:
        print(f"{time.strftime('%H:%M:%S')} {one_line(line)}", file=sys.stderr)

    settings = options.settings(model=model, report_dir=report_dir)
    logging.getLogger("temporalio").setLevel(logging.ERROR)  # it would add a traceback to each failure told here
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts background jobs with it ignored
    with suppress(KeyboardInterrupt):
        asyncio.run(cluster().work(settings, slots=slots, tell=tell))


def cluster() -> ModuleType:
    require("cluster", "temporalio")
    import dossier.cluster

    return dossier.cluster
