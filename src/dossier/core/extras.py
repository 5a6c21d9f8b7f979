"""Optional dependencies."""

from importlib.util import find_spec

from dossier.core.errors import UsageError


def install_line(extra: str) -> str:
    return f'pip install "dossier-research[{extra}]"'


def require(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise UsageError(f'This needs the "{extra}" extra: {install_line(extra)}')
