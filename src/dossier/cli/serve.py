"""Ways in for browsers and for other agents. Each needs its extra."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from dossier.cli import options
from dossier.cli.worker import cluster
from dossier.core.extras import require

AtOnce = Annotated[int, typer.Option(metavar="N", min=1, help="How many runs may use this machine's model at a time.")]


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8600,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    at_once: AtOnce = 1,
    model: options.Model = None,
    judge: options.Judge = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Start the web app and its HTTP API."""
    require("serve", "fastapi", "python_multipart", "uvicorn")
    from dossier.api.background import Background
    from dossier.server import app

    settings = options.settings(model=model, judge=judge, report_dir=report_dir)
    runs = Background(settings, at_once=at_once, hand_over=cluster().hand_over if settings.temporal_address else None)
    app.serve(runs, host, port, lambda url: print(f"Dossier is at {url} (Ctrl-C stops it)", file=sys.stderr))


def mcp(
    folder: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="A folder whose files agents may use. May be repeated.")
    ] = None,
    at_once: AtOnce = 1,
    model: options.Model = None,
    judge: options.Judge = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Offer research and citation checks to other agents, by MCP."""
    require("mcp", "mcp")
    from dossier.api.background import Background
    from dossier.mcp.folders import Folders
    from dossier.mcp.tools import create_server

    settings = options.settings(model=model, judge=judge, report_dir=report_dir)
    create_server(Background(settings, at_once=at_once), Folders(folder or ())).run()
