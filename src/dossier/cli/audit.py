"""`dossier audit` and `dossier check`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from dossier.cli import options
from dossier.cli.output import complain
from dossier.core.errors import UsageError


def audit(
    report: Annotated[str, typer.Argument(metavar="REPORT", help="A Markdown, text, HTML, DOCX or PDF file.")],
    given: Annotated[
        list[str] | None,
        typer.Option(
            "--from",
            metavar="FILE|FOLDER|URL|RUN",
            help="Saved copies of what it cites, or the run that it came from. May be repeated.",
        ),
    ] = None,
    no_web: options.NoWeb = False,
    judge: options.Judge = False,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
    no_save: options.NoSave = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Check each claim of any report against what it cites.

    Exits 3 if one fails, and 1 if none could be checked.
    """
    from dossier import api
    from dossier.cli.running import follow

    settings = options.settings(judge=judge, verbose=verbose, report_dir=report_dir)
    status = follow(
        lambda session: api.audit(report, sources=given or (), web=not no_web, settings=settings, session=session),
        settings,
        as_json=as_json,
        save=not no_save,
    )
    raise typer.Exit(status)


def check(
    pairs: Annotated[
        str, typer.Argument(metavar="PAIRS.jsonl", help='Lines of {"id", "claim", "source"}, or - for standard input.')
    ],
    judge: options.Judge = False,
) -> None:
    """Check claims against source texts, from JSON lines to JSON lines."""
    from dossier.api.checks import BadLine, check_lines, second_opinion

    try:
        stream = open(sys.stdin.fileno(), "rb", closefd=False) if pairs == "-" else Path(pairs).open("rb")  # noqa: SIM115
    except OSError as error:
        raise UsageError(f"{pairs} cannot be read: {error.strerror}.") from None
    name = "standard input" if pairs == "-" else pairs
    good = bad = 0
    with stream:
        for answer in check_lines(stream, judge=second_opinion(judge)):
            if isinstance(answer, BadLine):
                complain(f"{name}, line {answer.number}: {answer.problem}")
                bad += 1
            else:
                print(json.dumps(answer), flush=True)
                good += 1
    if not good and not bad:
        raise UsageError(f"{name} holds no lines to check.")
    raise typer.Exit(2 if bad else 0)
