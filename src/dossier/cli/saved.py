"""Commands that work on a saved run."""

from __future__ import annotations

import os
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dossier.cli import options
from dossier.cli.output import complain, print_json, show
from dossier.core.errors import UsageError

if TYPE_CHECKING:
    from dossier.core.settings import Settings


def show_again(run: Path, settings: Settings, *, reaudit: bool, as_json: bool) -> int:
    from dossier import api
    from dossier.journal.folder import RunFolder

    if run.suffix == ".md" and os.path.isfile(run) and not RunFolder.find(run):  # noqa: PTH113 (a long name)
        if reaudit or as_json:
            raise UsageError(f"{run} has no run folder beside it, so it can only be shown. Try: dossier audit {run}")
        return _show_file(run)
    opened = api.open_run(run, settings=settings)
    result = api.replay(opened, reaudit=reaudit, settings=settings)
    if settings.verbose:
        from dossier.render.live import progress

        with progress(verbose=True) as view:
            for event in opened.events:
                view(event)
    show(result, as_json=as_json)
    if not reaudit:
        return 0
    from dossier.cli.status import reaudit_status

    return reaudit_status(opened, result)


def _show_file(report: Path) -> int:
    from dossier.render.terminal import plain
    from dossier.sources.read.charsets import decode

    try:
        print(plain(decode(report.read_bytes())).rstrip("\n"))
    except OSError as error:
        raise UsageError(f"{report} cannot be read: {error.strerror}.") from None
    complain(f"{report} has no run folder beside it, so it is shown as it stands and nothing was checked.")
    return 0


def runs(
    words: Annotated[list[str] | None, typer.Argument(metavar="WORDS", help="Only runs that hold these.")] = None,
    report_dir: options.ReportDir = None,
    as_json: options.Json = False,
) -> None:
    """List and search saved runs."""
    from dossier.api.listing import list_runs
    from dossier.render.safe import one_line

    settings = options.settings(report_dir=report_dir)
    found = list_runs(" ".join(words or ()), settings=settings)
    if as_json:
        print_json([run.model_dump() for run in found])
        return
    for run in found:
        kind = run.workflow if run.kind == "research" else run.kind
        print(f"{one_line(run.name):<18} {run.state:<12} {one_line(Path(kind).stem):<11} {one_line(run.goal, 80)}")
    if not found:
        complain(f"There are no {'such ' if words else ''}runs in {settings.report_dir.absolute()}.")


def resume(
    run: options.Run,
    model: options.Model = None,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Finish an interrupted run, repeating no finished call."""
    from dossier import api
    from dossier.cli.running import follow

    settings = options.settings(verbose=verbose, report_dir=report_dir)
    strict = api.open_run(run, settings=settings).started.settings.get("citation_strict") is True
    settings = settings.model_copy(update={"citation_strict": strict})
    status = follow(lambda s: api.resume(run, model=model, settings=settings, session=s), settings, as_json=as_json)
    raise typer.Exit(status)


def ask(
    context: typer.Context,
    run: options.Run,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="The follow-up question.")],
    no_web: Annotated[bool, typer.Option("--no-web", help="Use only what the run had.")] = False,
    lang: options.Lang = None,
    model: options.Model = None,
    depth: options.Depth = None,
    max_tokens: options.MaxTokens = None,
    max_minutes: options.MaxMinutes = None,
    since: options.Since = None,
    allow_domains: options.AllowDomains = None,
    deny_domains: options.DenyDomains = None,
    judge: options.Judge = False,
    share_files: options.ShareFiles = False,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
    no_save: options.NoSave = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Ask a follow-up, answered from a run's sources first."""
    from dossier import api
    from dossier.cli.running import follow

    settings = options.settings(**context.params)
    job = api.follow_up_job(run, " ".join(question), settings, web=not no_web, lang=lang)
    raise typer.Exit(follow(partial(api.run_job, job, settings), settings, as_json=as_json, save=not no_save))


def refresh(
    run: options.Run,
    judge: options.Judge = False,
    as_json: options.Json = False,
    no_save: options.NoSave = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Read a run's cited sources again and say what changed.

    Exits 0 if every claim still holds, and 3 if one has changed, is gone or could not be reached.
    """
    from dossier import api
    from dossier.cli.running import follow

    settings = options.settings(judge=judge, report_dir=report_dir)
    status = follow(
        lambda s: api.refresh(run, settings=settings, session=s), settings, as_json=as_json, save=not no_save
    )
    raise typer.Exit(status)


def export(
    run: options.Run,
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="pdf, docx, html, md, bibtex, csl, csv or bundle. By default, as -o ends."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="By default, beside the run. - is standard output."),
    ] = None,
    include_files: Annotated[
        bool, typer.Option("--include-files", help="Let a bundle carry your own files and their traces.")
    ] = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Export a run as a document, a bibliography, a table or a bundle."""
    from dossier import api
    from dossier.api import exporting

    formats = {suffix: name for name, suffix in exporting.SUFFIXES.items()}
    to = to or formats.get(output.suffix.lower() if output else "")
    if not to:
        raise UsageError(f"Name a format with --to: {', '.join(exporting.SUFFIXES)}.")
    settings = options.settings(report_dir=report_dir)
    opened = api.open_run(run, settings=settings)
    data = exporting.export(opened, to.lower(), include_files=include_files, settings=settings)
    if output == Path("-"):
        sys.stdout.buffer.write(data)
        return
    if output is None:
        output = _unused(Path(opened.report).with_suffix(exporting.SUFFIXES[to.lower()]), data)
    try:
        output.write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write {output}: {error.strerror}.") from None
    print(output)


def _unused(path: Path, data: bytes) -> Path:
    """An earlier export may have been edited by hand, so it is never replaced unasked."""
    candidate, number = path, 1
    while candidate.exists() and not (candidate.is_file() and candidate.read_bytes() == data):
        number += 1
        candidate = path.with_name(f"{path.stem}.{number}{path.suffix}")
    return candidate
