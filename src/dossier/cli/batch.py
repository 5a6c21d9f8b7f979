"""`dossier batch`."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dossier.cli import options
from dossier.cli.output import complain, print_json
from dossier.core.errors import RunError, UsageError
from dossier.core.paths import expand_home

if TYPE_CHECKING:
    from dossier.api.batch import Item
    from dossier.api.batching import Ending
    from dossier.core.results import Job

_SAVE_SECONDS = 5


def batch(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Text with a goal a line, CSV or JSON lines.")],
    template: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Makes a goal of each row: "Who audits {company}?".')
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.csv", help="Where the table goes.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the goals and run nothing.")] = False,
    again: options.Again = False,
    parallel: options.Parallel = None,
    encoding: options.Encoding = None,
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
    """Research many goals and write one table.

    Run again, it does only what is left.
    """
    from dossier import api
    from dossier.api.batch import answer_table, read_goals, write_table
    from dossier.api.batching import open_round
    from dossier.api.given import check_given
    from dossier.cli.rounds import run_round
    from dossier.cli.status import exit_status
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
        statuses.add(exit_status(ending.run.result, strict=settings.citation_strict) if ending.run else 1)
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
