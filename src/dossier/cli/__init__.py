"""The command line. Commands import the rest of Dossier only when they run, so that it starts quickly."""

import sys
from collections.abc import Sequence
from typing import NoReturn

from dossier.core.errors import DossierError


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    from dossier.cli.app import COMMANDS, choose_app
    from dossier.cli.output import complain, use_utf8
    from dossier.cli.slips import refuse_slips

    use_utf8()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments in (["help"], *(["help", name] for name in COMMANDS)):  # which is no goal to research
        arguments = [*arguments[1:], "--help"]
    try:
        app = choose_app(arguments)
        if arguments and arguments[0] not in COMMANDS:
            refuse_slips(app, arguments)
        app(arguments, prog_name="dossier")
    except DossierError as error:
        complain(str(error))
        sys.exit(error.exit_status)
    sys.exit(0)
