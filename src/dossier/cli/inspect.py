"""Commands that look at a source or at this machine."""

from typing import Annotated

import typer

from dossier.cli import options
from dossier.cli.output import print_json

_KINDS = "A web address, or a PDF, DOCX, XLSX, CSV, JSON, HTML, Markdown or text file."


def read(
    source: Annotated[str, typer.Argument(metavar="FILE|URL", help=_KINDS)], as_json: options.Json = False
) -> None:
    """Show the text that Dossier sees in a file or page.

    Claims are checked against this text. With --json, `main` is the same without menus and the like.
    """
    import asyncio

    from dossier.api.reading import read
    from dossier.render.terminal import plain

    document = asyncio.run(read(source))
    if as_json:
        print_json(document.model_dump(mode="json", include={"title", "main", "text", "published", "page_starts"}))
    else:
        print(plain(document.text))


def doctor(model: options.Model = None) -> None:
    """Check the model, search and browser, and say how to fix each."""
    import asyncio

    from dossier.api.health import doctor
    from dossier.render.terminal import plain

    checks = asyncio.run(doctor(options.settings(model=model)))
    for check in checks:
        print(plain(f"{'ok ' if check.ok else 'NO '} {check.name.lower():<8} {check.detail}"))
        if check.fix:
            print(plain(f"{'':<13}{check.fix}"))
    # Most pages need no browser.
    raise typer.Exit(0 if all(check.ok or check.name.lower() == "browser" for check in checks) else 1)
