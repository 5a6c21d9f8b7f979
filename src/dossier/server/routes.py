"""The HTTP API. The pages use it too."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Header, Query, Request, Response, UploadFile
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, ConfigDict, Field

from dossier import api
from dossier.api.audits import LONGEST_REPORT
from dossier.api.background import Background, known_workflow
from dossier.api.exporting import SUFFIXES
from dossier.api.researching import LONGEST_GOAL
from dossier.api.tickets import RunStatus, Ticket
from dossier.core.errors import UsageError
from dossier.core.records import Health
from dossier.core.results import Job
from dossier.core.settings import Depth
from dossier.journal.folder import RunFolder
from dossier.recipes import list_recipes
from dossier.server import uploads
from dossier.server.following import follow
from dossier.text.surrogates import well_formed

router = APIRouter(prefix="/api")


async def _runs(request: Request) -> Background:
    runs: Background = request.app.state.runs
    return runs


Runs = Annotated[Background, Depends(_runs)]


async def _folder(name: str, runs: Runs) -> RunFolder:
    return runs.folder(name)


Folder = Annotated[RunFolder, Depends(_folder)]


async def _refuse_json(request: Request) -> None:
    """Or its fields would be taken as left out."""
    if "json" in request.headers.get("content-type", "").partition(";")[0]:
        raise UsageError("Send the fields as a form, as curl -F does, and not as JSON.")


_AS_A_FORM = [Depends(_refuse_json)]


class Order(BaseModel):
    # A misspelt field, such as the one that turns the web off, must not pass unnoticed.
    model_config = ConfigDict(extra="forbid")

    web: bool = Field(default=True, description="Whether the web may be searched and read.")


class Asking(Order):
    goal: str = Field(default="", description="The question or topic.", max_length=LONGEST_GOAL)
    lang: str = Field(default="", description="The answer's language code. By default, the goal's.")
    ask_first: bool = Field(
        default=False, description="Ask whether a query drawn from the files may go out. Otherwise it is withheld."
    )

    def question(self) -> str:
        if not self.goal.strip():
            raise UsageError("Type a question or a topic.")
        return self.goal


class Research(Asking):
    workflow: str = "research"
    depth: Depth | None = None
    review_plan: bool = Field(default=False, description="Wait for the plan to be edited before it is searched.")
    files: list[UploadFile] = []


class Audit(Order):
    text: str = Field(default="", description="The report as Markdown or text, up to 1 MB.")
    report: UploadFile | None = Field(default=None, description="Or the report as Markdown, text, HTML, DOCX or PDF.")
    files: list[UploadFile] = Field(default=[], description="Copies of what it cites.")


class Reply(BaseModel):
    question: str = Field(description="The id of the question in the run's status.")
    lines: list[Annotated[str, Field(max_length=2000)]] = Field(
        max_length=50, description="The plan to go on with. To approve a query give it back, and to refuse give none."
    )


@router.post("/runs", status_code=202, dependencies=_AS_A_FORM)
async def start_research(order: Annotated[Research, Form(media_type="multipart/form-data")], runs: Runs) -> RunStatus:
    """Queues a research run."""
    goal = order.question()
    if not order.web and not order.files:
        raise UsageError("With the web turned off there is nothing to read. Add a file, or turn the web on.")
    if order.review_plan and runs.hand_over:
        raise UsageError("Runs go to workers on other machines, where a plan cannot be edited.")
    workflow = known_workflow(order.workflow, runs.settings)
    with runs.new_folder() as path:
        files = await asyncio.to_thread(uploads.keep, order.files, path / "files")
        job = api.make_job(
            goal,
            runs.settings,
            workflow=workflow,
            sources=files,
            web=order.web,
            lang=order.lang,
            review_plan=order.review_plan,
        )
        return runs.submit(path, Ticket(job=job, depth=order.depth, approves=order.ask_first))


@router.post("/audits", status_code=202, dependencies=_AS_A_FORM)
async def start_audit(order: Annotated[Audit, Form(media_type="multipart/form-data")], runs: Runs) -> RunStatus:
    """Queues an audit of a report against what it cites. It is a run like any other."""
    if bool(order.text.strip()) == bool(order.report):
        raise UsageError("Paste a report or choose its file" + (", not both." if order.report else "."))
    with runs.new_folder() as path:
        name, text = "a pasted report", order.text
        if order.report:
            [report] = await asyncio.to_thread(uploads.keep, [order.report], path / "report")
            name, text = report.name, await uploads.report_text(report)
        if len(text) > LONGEST_REPORT:
            raise UsageError(f"This report has more than {LONGEST_REPORT:,} characters. Audit it in parts.")
        files = await asyncio.to_thread(uploads.keep, order.files, path / "files")
        job = Job(kind="audit", goal=name, given=tuple(map(str, files)), web=order.web)
        return runs.submit(path, Ticket(job=job, text=text))


@router.get("/runs")
def list_runs(runs: Runs, q: str = "", limit: Annotated[int, Query(ge=1)] = 100) -> list[RunStatus]:
    """Newest first. Each word of `q` must be in the goal, a claim or a source's title."""
    return runs.search(q)[:limit]


@router.get("/runs/{name}")
def get_status(name: str, runs: Runs) -> RunStatus:
    return runs.status(name)


@router.get("/runs/{name}/events", response_class=EventSourceResponse)
async def follow_events(
    folder: Folder, runs: Runs, after: Annotated[int, Query(ge=0)] = 0, last_event_id: Annotated[int, Header(ge=0)] = 0
) -> AsyncIterator[ServerSentEvent]:
    """A `step` for each entry of the journal past number `after`, and a `status` whenever that changes."""
    async for event in follow(runs, folder.path.name, max(after, last_event_id)):
        yield event


@router.get("/runs/{name}/result")
def get_result(folder: Folder, runs: Runs) -> dict[str, Any]:
    """The document that `dossier --json` prints."""
    return api.json_document(api.replay(_ended(folder, runs).path, settings=runs.settings))


@router.get("/runs/{name}/export/{to}", response_class=Response)
def export(folder: Folder, to: str, runs: Runs) -> Response:
    """The report as pdf, docx, html, md, bibtex, csl, csv or bundle. A bundle leaves out the uploaded files."""
    data = api.export(_ended(folder, runs).path, to, settings=runs.settings)
    disposition = f'attachment; filename="dossier-{quote(folder.path.name)}{SUFFIXES[to]}"'
    return Response(data, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


@router.post("/runs/{name}/follow-ups", status_code=202, dependencies=_AS_A_FORM)
async def ask_follow_up(folder: Folder, order: Annotated[Asking, Form()], runs: Runs) -> RunStatus:
    """Queues a new run that answers from this one's sources first."""
    goal, earlier = order.question(), (await asyncio.to_thread(_ended, folder, runs)).path
    job = await asyncio.to_thread(api.follow_up_job, earlier, goal, runs.settings, web=order.web, lang=order.lang)
    with runs.new_folder() as path:
        return runs.submit(path, Ticket(job=job, approves=order.ask_first))


@router.post("/runs/{name}/reply", status_code=204)
async def reply(name: str, given: Reply, runs: Runs) -> None:
    """Answers the question of a run that is `waiting`."""
    runs.answer(name, given.question, well_formed(given.lines))


@router.post("/runs/{name}/cancel")
async def cancel(name: str, runs: Runs) -> RunStatus:
    """Stops a run, and keeps what it has found."""
    await runs.cancel(name)
    return runs.status(name)


@router.post("/runs/{name}/resume", status_code=202)
async def resume(name: str, runs: Runs) -> RunStatus:
    """Goes on with a cancelled, failed or interrupted run, repeating no finished call."""
    return runs.resume(name)


@router.get("/workflows")
def list_workflows(runs: Runs) -> dict[str, str]:
    """Each workflow's name and description."""
    return {recipe.name: recipe.description for recipe in list_recipes(runs.settings.config_dir)}


@router.get("/health")
async def check_setup(runs: Runs) -> list[Health]:
    """What `dossier doctor` says. It makes one test search."""
    return await api.doctor(runs.settings)


def _ended(folder: RunFolder, runs: Background) -> RunFolder:
    status = runs.status(folder.path.name)
    if status.active or not folder.journal.is_file():
        raise UsageError(f"This run has no result yet: it is {status.state}. {status.message}".strip())
    return folder
