"""The Python API, and the only place where the layers are wired together. Each name is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dossier.api.audits import audit, audit_text
    from dossier.api.checks import check_claim
    from dossier.api.continuing import ask, follow_up_job, refresh, resume
    from dossier.api.exporting import export
    from dossier.api.health import doctor
    from dossier.api.jobs import run_job
    from dossier.api.listing import RunSummary, list_runs
    from dossier.api.reading import read
    from dossier.api.replaying import replay
    from dossier.api.researching import make_job, research
    from dossier.api.saved import open_run
    from dossier.api.session import Session
    from dossier.core.errors import DossierError
    from dossier.core.recipe import Recipe
    from dossier.core.results import Claim, Job, Result
    from dossier.core.settings import Settings
    from dossier.render.document import json_document
    from dossier.render.markdown import answer_markdown

_HOMES = {
    "api.audits": "audit audit_text",
    "api.checks": "check_claim",
    "api.continuing": "ask follow_up_job refresh resume",
    "api.exporting": "export",
    "api.health": "doctor",
    "api.jobs": "run_job",
    "api.listing": "RunSummary list_runs",
    "api.reading": "read",
    "api.replaying": "replay",
    "api.researching": "make_job research",
    "api.saved": "open_run",
    "api.session": "Session",
    "core.errors": "DossierError",
    "core.recipe": "Recipe",
    "core.results": "Claim Job Result",
    "core.settings": "Settings",
    "render.document": "json_document",
    "render.markdown": "answer_markdown",
}
__all__ = [
    "Claim",
    "DossierError",
    "Job",
    "Recipe",
    "Result",
    "RunSummary",
    "Session",
    "Settings",
    "answer_markdown",
    "ask",
    "audit",
    "audit_text",
    "check_claim",
    "doctor",
    "export",
    "follow_up_job",
    "json_document",
    "list_runs",
    "make_job",
    "open_run",
    "read",
    "refresh",
    "replay",
    "research",
    "resume",
    "run_job",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"dossier.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
