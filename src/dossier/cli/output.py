"""Showing a run and choosing the exit status. The answer goes to standard output, and all else to standard error."""

from __future__ import annotations

import io
import json
import sys
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dossier.api.session import Session
    from dossier.core.events import Event
    from dossier.core.results import Job, Result
    from dossier.core.settings import Settings


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def complain(message: str) -> None:
    from dossier.render.terminal import plain

    print(f"dossier: {plain(message)}", file=sys.stderr)


def print_json(document: object) -> None:
    # Escaping keeps control characters from pages out of a terminal.
    print(json.dumps(document, indent=2))


def show(result: Result, *, as_json: bool) -> None:
    from dossier.render.document import json_document
    from dossier.render.terminal import print_result

    if as_json:
        print_json(json_document(result))
    else:
        print_result(result)


def follow(
    start: Callable[[Session], Coroutine[Any, Any, Result]], settings: Settings, *, as_json: bool, save: bool = True
) -> Result:
    """Runs it under the live view and prints its result, which after Ctrl-C is the partial one."""
    import asyncio

    from dossier.api.session import Session
    from dossier.cli.keyboard import Keyboard
    from dossier.core.errors import DossierError
    from dossier.core.events import Finished
    from dossier.render.live import progress
    from dossier.render.terminal import plain

    results: list[Result] = []
    with progress(settings.verbose) as view:

        def listener(event: Event) -> None:
            if isinstance(event, Finished):
                results.append(event.result)
            view(event)

        operator = Keyboard(view.paused) if sys.stdin and sys.stdin.isatty() else None
        try:
            results.append(asyncio.run(start(Session(listener, operator, save))))
        except KeyboardInterrupt:
            if not results:
                raise DossierError("Interrupted.") from None
    result = results[-1]
    show(result, as_json=as_json)
    if result.report:
        print(f"Report: {plain(result.report)}", file=sys.stderr)
    if result.interrupted and result.report:
        complain(f"The run stopped early. To go on: dossier resume {result.report}")
    return result


def answer(job: Job, settings: Settings, *, as_json: bool, save: bool) -> int:
    """Researches a goal or a follow-up, shows the result and gives the exit status."""
    from dossier.api.jobs import run_job

    result = follow(lambda session: run_job(job, settings, session), settings, as_json=as_json, save=save)
    return research_status(result, strict=settings.citation_strict)


def research_status(result: Result, *, strict: bool) -> int:
    claims = (*result.claims, *result.rejected)
    failed = [claim.draft or claim.text for claim in claims if claim.failed or claim.repair == "rewritten"]
    if strict and failed:
        complain(f"CITATION_STRICT: {len(failed)} failed the check, the first being: {failed[0]}")
        return 3
    return 1 if result.status == "no_evidence" or result.interrupted else 0
