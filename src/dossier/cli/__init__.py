"""The command line. Commands import the rest of Dossier only when they run, so that it starts quickly."""

import sys
from collections.abc import Sequence
from typing import NoReturn

from dossier.core.errors import DossierError


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    from dossier.cli.app import choose_app
    from dossier.cli.output import complain, use_utf8

    use_utf8()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments == ["help"]:  # which is no goal to research
        arguments = ["--help"]
    try:
        choose_app(arguments)(arguments, prog_name="dossier")
    except DossierError as error:
        complain(str(error))
        sys.exit(error.exit_status)
    sys.exit(0)
