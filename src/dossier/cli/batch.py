"""Commands for many goals: `batch`, and the `worker` that takes its runs."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import typer

from dossier.cli import options
from dossier.cli.output import complain, print_json, research_status
from dossier.core.errors import RunError, UsageError
from dossier.core.extras import require
from dossier.core.paths import expand_home

if TYPE_CHECKING:
    from dossier.api.batch import Item
    from dossier.api.batching import Ending, Round
    from dossier.core.results import Job

Again = Annotated[bool, typer.Option("--again", help="Start afresh, and do not go on from the last time.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The file's, if not UTF-8 or UTF-16.")]
Parallel = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=1000, help="Goals at once. By default 1, or 100 with workers.")
]
_SAVE_SECONDS = 5


def batch(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Text with a goal a line, CSV or JSON lines.")],
    template: Annotated[str | None, typer.Option(metavar="TEXT", help='Such as "Who audits {company}?".')] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.csv", help="Where the table goes.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the goals and run nothing.")] = False,
    again: Again = False,
    parallel: Parallel = None,
    encoding: Encoding = None,
    workflow: options.Workflow = "research",
    given: options.Given = None,
    no_web: options.NoWeb = False,
    lang: options.Lang = None,
    model: options.Model = None,
    depth: options.Depth = None,
    judge: options.Judge = False,
    share_files: options.ShareFiles = False,
    as_json: options.Json = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Research many goals and write one table. Run again, it does only what is left."""
    from dossier import api
    from dossier.api.batch import answer_table, read_goals, write_table
    from dossier.api.batching import open_round
    from dossier.api.given import check_given
    from dossier.render.safe import one_line

    settings = options.settings(model=model, depth=depth, judge=judge, share_files=share_files, report_dir=report_dir)

    def make(goal: str) -> Job:
        return api.make_job(goal, settings, workflow=workflow, sources=given or (), web=not no_web, lang=lang)

    check_given(make("A wrong flag is told once, and not for each row."))
    items = read_goals(file, template, make, encoding)
    runnable = [item for item in items if item.job]
    for item in items:
        if not item.job:
            complain(f"{file}: {item.cells['error']}")
        elif dry_run:
            print(one_line(item.job.goal))
    if dry_run or not runnable:
        raise typer.Exit(0 if len(runnable) == len(items) else 1)
    if output:
        _check_output(output, file, given or ())

    statuses, saved_at = {int(len(runnable) < len(items))}, time.monotonic()

    def on_end(index: int, ending: Ending) -> None:
        nonlocal saved_at
        runnable[index].end(ending)
        statuses.add(research_status(ending.run.result, strict=settings.citation_strict) if ending.run else 1)
        if time.monotonic() - saved_at > _SAVE_SECONDS:
            with suppress(RunError):  # Excel locks a file that it has open
                write_table(items, table)
            saved_at = time.monotonic()

    with open_round(f"batch {file.resolve()}", settings, again=again) as round_:
        table = output or settings.report_dir / f"{round_.stamp}-{file.stem[:80]}.answers.csv"
        ended = run_round(round_, [item.job for item in runnable if item.job], on_end, parallel)
        if as_json:
            print_json({"table": str(table), "rows": answer_table(items)})
        else:
            _print_answers(runnable)
        write_table(items, table)
    print(f"Table: {one_line(str(table))}", file=sys.stderr)
    raise typer.Exit(max(*statuses, int(not ended)))


def _check_output(output: Path, file: Path, given: Sequence[str]) -> None:
    from dossier.api.batch import COLUMNS

    if any(output.resolve().is_relative_to(expand_home(item).resolve()) for item in given):
        raise UsageError(f"--output {output} is among the --from files, so its answers would be read as evidence.")
    if output.suffix.lower() != ".csv" or not output.parent.is_dir() or output.is_dir():
        raise UsageError(f"--output {output} must name a .csv file in a folder that exists.")
    if output.exists():
        with suppress(OSError), output.open("rb") as earlier:
            if not output.samefile(file) and earlier.readline().rstrip().endswith(",".join(COLUMNS).encode()):
                return
        raise UsageError(f"--output would overwrite {output}, which is not an earlier table. Choose another name.")


def _print_answers(items: Sequence[Item]) -> None:
    from dossier.render.safe import one_line

    for cells in (item.cells for item in items if item.cells["status"] != "waiting"):
        answer = cells["answer"] or f"({cells['status']})"
        print(f"{one_line(str(cells['goal']))}\n  {one_line(str(answer), 300)}")


def run_round(round_: Round, jobs: Sequence[Job], on_end: Callable[[int, Ending], None], parallel: int | None) -> bool:
    """Runs the jobs here or on workers, with a line of progress for each. False if Ctrl-C stopped it."""
    import asyncio

    from dossier.render.safe import one_line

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
