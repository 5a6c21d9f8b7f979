"""The Python API, and the only place where the layers are wired together."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dossier.api.researching import make_job, research, run_job
    from dossier.api.session import Session

_HOMES = {"research": "researching", "make_job": "researching", "run_job": "researching", "Session": "session"}
__all__ = ["Session", "make_job", "research", "run_job"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"dossier.api.{_HOMES[name]}"), name)
