"""Which function serves which command."""

from collections.abc import Callable, Sequence

import typer

from dossier.cli import audit, batch, evaluate, inspect, saved, serve
from dossier.cli.research import research

COMMANDS: dict[str, Callable[..., None]] = {
    "audit": audit.audit,
    "check": audit.check,
    "runs": saved.runs,
    "resume": saved.resume,
    "ask": saved.ask,
    "refresh": saved.refresh,
    "export": saved.export,
    "batch": batch.batch,
    "worker": batch.worker,
    "eval": evaluate.evaluate,
    "serve": serve.serve,
    "mcp": serve.mcp,
    "read": inspect.read,
    "doctor": inspect.doctor,
}


def choose_app(arguments: Sequence[str]) -> typer.Typer:
    """A first word that names no command starts a goal."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    if arguments and arguments[0] in COMMANDS:
        app.callback()(lambda: None)
        for name, command in COMMANDS.items():
            app.command(name)(command)
    else:
        lines = (f"  {name:<9}{(command.__doc__ or '').splitlines()[0]}" for name, command in COMMANDS.items())
        app.command(epilog="\n".join(["\b", "Commands (dossier COMMAND --help):", *lines]))(research)
    return app
