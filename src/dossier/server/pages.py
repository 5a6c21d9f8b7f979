"""The pages. Each is drawn here, and acts through the HTTP API."""

from functools import cache

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from dossier import api
from dossier.api.attending import PATIENCE_MINUTES
from dossier.api.tickets import RunStatus
from dossier.recipes import list_recipes
from dossier.render.html import stylesheet
from dossier.render.safe import one_line
from dossier.render.wording import audited_name
from dossier.server import uploads
from dossier.server.routes import Folder, Runs
from dossier.sources.read.kinds import SUFFIXES

router = APIRouter(include_in_schema=False)

_LISTED = 200
_LANGUAGES = {"en": "English", "tr": "Türkçe", "zh": "中文"}
_STATES = {
    "queued": ("neutral", "Queued"),
    "running": ("neutral", "Working"),
    "waiting": ("doubt", "Needs you"),
    "complete": ("good", "Done"),
    "partial": ("doubt", "Partly done"),
    "no_evidence": ("bad", "Nothing confirmed"),
    "cancelled": ("neutral", "Cancelled"),
    "failed": ("bad", "Failed"),
    "interrupted": ("doubt", "Interrupted"),
    "unreadable": ("bad", "Unreadable"),
}
_EXPORTS = {
    "pdf": "PDF",
    "docx": "Word",
    "html": "Web page, with the evidence",
    "md": "Markdown",
    "csv": "Spreadsheet (CSV)",
    "bibtex": "Sources as BibTeX",
    "csl": "Sources as CSL JSON",
    "bundle": "Bundle that others can verify",
}


def page(name: str, *, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates().get_template(f"{name}.html").render(page=name, **values), status)


@cache
def _templates() -> Environment:
    loader = PackageLoader("dossier.server")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.globals |= {
        "states": _STATES,
        "patience": PATIENCE_MINUTES,
        "title_of": _title,
        "accepted": ",".join(SUFFIXES),
        "largest": uploads.LARGEST_REQUEST,
        "too_large": uploads.TOO_LARGE,
    }
    return templates


def _title(run: RunStatus) -> str:
    title = f"Audit of {audited_name(run.goal)}" if run.kind == "audit" else run.goal
    return one_line(title or run.name, 300)


@router.get("/")
def ask(runs: Runs) -> Response:
    settings = runs.settings
    workflows = sorted(list_recipes(settings.config_dir), key=lambda recipe: recipe.name != "research")
    return page("ask", workflows=workflows, languages=_LANGUAGES, depth=settings.depth, here=not runs.hand_over)


@router.get("/audit")
def audit() -> Response:
    return page("audit")


@router.get("/runs")
def history(runs: Runs, q: str = "") -> Response:
    found = runs.search(q)
    return page("runs", runs=found[:_LISTED], total=len(found), q=q)


@router.get("/runs/{name}")
def run(folder: Folder, runs: Runs, steps: bool = False) -> Response:
    status = runs.status(folder.path.name)
    answered = status.state in ("complete", "partial", "no_evidence")
    if answered and not steps:
        return page("report", run=status, exports=_EXPORTS)
    return page("progress", run=status, answered=answered, has_report=folder.beside("html").is_file())


@router.get("/runs/{name}/report")
def report(folder: Folder, runs: Runs) -> Response:
    """It brings a strict policy of its own, and only this app may frame it."""
    html = api.export(folder.path, "html", settings=runs.settings)
    return HTMLResponse(html, headers={"Content-Security-Policy": "frame-ancestors 'self'"})


@router.get("/setup")
def setup() -> Response:
    return page("setup")


@router.get("/static/report.css")
def report_styles() -> Response:
    return Response(stylesheet(), media_type="text/css")
