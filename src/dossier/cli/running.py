"""One run under the live view, from its start to its exit status."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from dossier.api.session import Session
from dossier.cli.keyboard import Keyboard
from dossier.cli.output import complain, show
from dossier.cli.status import exit_status
from dossier.core.errors import DossierError
from dossier.core.events import Event, Finished
from dossier.core.results import Result
from dossier.core.settings import Settings
from dossier.render.live import progress
from dossier.render.terminal import plain


def follow(
    start: Callable[[Session], Coroutine[Any, Any, Result]], settings: Settings, *, as_json: bool, save: bool = True
) -> int:
    """Prints the result, which after Ctrl-C is the partial one, and gives the exit status."""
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
    return exit_status(result, strict=settings.citation_strict)
