"""Which function serves which command."""

from collections.abc import Callable, Sequence
from typing import Any

import typer
from typer.core import TyperCommand

from dossier.cli import audit, batch, evaluate, inspect, saved, serve, worker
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
    "worker": worker.worker,
    "eval": evaluate.evaluate,
    "serve": serve.serve,
    "mcp": serve.mcp,
    "read": inspect.read,
    "doctor": inspect.doctor,
}


class _Command(TyperCommand):
    """Typer's own help puts a Python type, such as <list[str]>, after each argument."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            records = [param.get_help_record(ctx) for param in self.get_params(ctx) if param.param_type_name == kind]
            if rows := [(record[0].partition(" <")[0], record[1]) for record in records if record]:
                with formatter.section(f"{kind.capitalize()}s"):
                    formatter.write_dl(rows)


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
            app.command(name, cls=_Command)(command)
    else:
        lines = (f"  {name:<9}{(command.__doc__ or '').splitlines()[0]}" for name, command in COMMANDS.items())
        app.command(cls=_Command, epilog="\n".join(["\b", "Commands (dossier COMMAND --help):", *lines]))(research)
    return app
