"""Runs that outlive the request that began them. The caller is not trusted with paths, so runs go by name."""

import asyncio
import gc
import logging
import os
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree

from filelock import FileLock, Timeout

from dossier.api.attending import Attendant
from dossier.api.audits import audit_text
from dossier.api.jobs import run_job
from dossier.api.listing import list_runs
from dossier.api.session import Session, saved_settings
from dossier.api.tickets import TICKET, RunStatus, Ticket, read_ticket, ticket_status
from dossier.core.errors import DossierError, RunError, UsageError
from dossier.core.events import Event, ModelCalled, Notice
from dossier.core.results import Job, Result
from dossier.core.settings import Settings
from dossier.journal.folder import RunFolder, write_whole
from dossier.journal.saved import SavedRun, open_folder
from dossier.journal.writer import is_running
from dossier.recipes import list_recipes
from dossier.text.folding import fold
from dossier.text.languages import output_language

HandOver = Callable[[Job, Settings, Path], Awaitable[Result]]
MOST_UNFINISHED = 100


class NoSuchRun(UsageError):
    pass


@dataclass
class _Held:
    ticket: Ticket
    attendant: Attendant
    task: asyncio.Task[None]
    begun: bool = False
    note: str = ""


def known_workflow(name: str, settings: Settings) -> str:
    """Elsewhere a workflow may be the path of a file."""
    names = [recipe.name for recipe in list_recipes(settings.config_dir)]
    if name not in names:
        raise UsageError(f"There is no such workflow. Use one of: {', '.join(names)}.")
    return name


class Background:
    """With `hand_over`, runs go to other machines. Audits need no model, so they do not wait behind research."""

    def __init__(self, settings: Settings, *, at_once: int = 1, hand_over: HandOver | None = None) -> None:
        self.settings = settings.model_copy(update={"report_dir": settings.report_dir.absolute()})
        self.hand_over = hand_over
        self.closed = False
        self._research = asyncio.Semaphore(MOST_UNFINISHED if hand_over else at_once)
        self._audits = asyncio.Semaphore(MOST_UNFINISHED if hand_over else 2)
        self._held: dict[str, _Held] = {}

    @contextmanager
    def new_folder(self) -> Iterator[Path]:
        """For `submit`. If the order is refused, the folder goes again."""
        if len(self._held) >= MOST_UNFINISHED:
            raise UsageError(f"{MOST_UNFINISHED} runs are waiting already. Let some finish, or cancel them.")
        path = RunFolder.create(self.settings.report_dir).path
        try:
            yield path
        except BaseException:
            rmtree(path, ignore_errors=True)
            raise

    def submit(self, path: Path, ticket: Ticket) -> RunStatus:
        lock = FileLock(path / "ticket.lock", timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise UsageError("Another Dossier server has this run.") from None
        write_whole(path / TICKET, ticket.model_dump_json())

        def let_go(_: object) -> None:
            held = self._held.pop(path.name)
            lock.release()
            # A run's pages and TLS contexts hang on cycles, which the collector would let pile up for dozens of runs.
            if held.begun:
                gc.collect()

        task = asyncio.create_task(self._work(path))
        task.add_done_callback(let_go)
        self._held[path.name] = _Held(ticket, Attendant(approves=ticket.approves), task)
        return self.status(path.name)

    def recover(self) -> None:
        """Takes up what an earlier server left unfinished, oldest first."""
        for path, ticket in sorted(self._tickets(), key=lambda found: (found[1].at, len(found[0].name), found[0])):
            if ticket.state == "queued":
                with suppress(UsageError):
                    self.submit(path, ticket)

    def folder(self, name: str) -> RunFolder:
        folder = RunFolder(self.settings.report_dir / name)
        is_plain = Path(name).name == name and name.strip(". ")
        if is_plain and any(map(os.path.isfile, (folder.journal, folder.path / TICKET))):
            return folder
        raise NoSuchRun("There is no run of that name.")

    def status(self, name: str) -> RunStatus:
        if held := self._held.get(name):
            question = held.attendant.question
            begun = held.begun or (self.hand_over is not None and self.folder(name).journal.exists())
            now = {"state": "waiting" if question else "running" if begun else "queued", "question": question}
            return ticket_status(name, held.ticket).model_copy(update={**now, "message": held.note})
        folder = self.folder(name)
        # In this order, so that a run which ends meanwhile is not taken for an interrupted one.
        ticket, running = read_ticket(folder.path), is_running(folder)
        try:
            result = open_folder(folder).result
        except RunError as error:
            return (
                ticket_status(name, ticket) if ticket else RunStatus(name=name, state="unreadable", message=str(error))
            )
        if ticket and result.interrupted and not running:
            return ticket_status(name, ticket)
        return RunStatus(
            name=name,
            state=("running" if running else "interrupted") if result.interrupted else result.status,
            kind=result.job.kind,
            goal=result.job.goal,
            started_at=result.started_at,
        )

    def search(self, words: str = "") -> list[RunStatus]:
        """Newest first, with those that have not begun."""
        saved = list_runs(words, settings=self.settings)
        found = {run.name: RunStatus(**run.model_dump(include=set(RunStatus.model_fields))) for run in saved}
        for path, ticket in self._tickets():
            if path.name in found or all(word in fold(ticket.job.goal) for word in fold(words).split()):
                with suppress(NoSuchRun):
                    found[path.name] = self.status(path.name)
        return sorted(found.values(), key=lambda run: (run.started_at, run.name), reverse=True)

    async def wait(self, name: str, seconds: float | None = None) -> None:
        if held := self._held.get(name):
            await asyncio.wait([held.task], timeout=seconds)

    def answer(self, name: str, question: str, lines: Sequence[str]) -> None:
        self._mine(name).attendant.answer(question, lines)

    async def cancel(self, name: str) -> None:
        """What it found so far is saved, and it can be resumed."""
        held = self._mine(name)
        # A second cancellation would cut short the saving that the first began.
        if not held.task.cancelling() and held.task.cancel():
            self._mark(self.folder(name).path, held.ticket, "cancelled")
        await self.wait(name)

    def resume(self, name: str) -> RunStatus:
        folder, state = self.folder(name), self.status(name).state
        if state not in ("cancelled", "failed", "interrupted"):
            raise UsageError(f"This run is {state.replace('_', ' ')}, so there is nothing to resume.")
        ticket = read_ticket(folder.path) or Ticket(job=open_folder(folder).started.job, approves=True)
        return self.submit(folder.path, ticket.model_copy(update={"state": "queued", "error": ""}))

    async def aclose(self, *, cancel: bool = False) -> None:
        """Stops every run. Unless they are cancelled, `recover` will take them up again."""
        self.closed = True
        if cancel:
            await asyncio.gather(*map(self.cancel, list(self._held)), return_exceptions=True)
        tasks = [held.task for held in self._held.values()]
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _mine(self, name: str) -> _Held:
        self.folder(name)
        if name not in self._held:
            raise UsageError("This run has ended, or was not started here.")
        return self._held[name]

    def _tickets(self) -> list[tuple[Path, Ticket]]:
        folders = (file.parent for file in self.settings.report_dir.glob(f"*/{TICKET}"))
        return [(path, ticket) for path in folders if (ticket := read_ticket(path))]

    def _mark(self, path: Path, ticket: Ticket, state: str, error: str = "") -> None:
        error = self.settings.without_keys(error)
        write_whole(path / TICKET, ticket.model_copy(update={"state": state, "error": error}).model_dump_json())

    async def _work(self, path: Path) -> None:
        held = self._held[path.name]
        try:
            async with self._research if held.ticket.text is None else self._audits:
                if (await self._run(path, held)).interrupted:
                    raise DossierError(_outage(path))
        except DossierError as error:
            self._mark(path, held.ticket, "failed", str(error))
        except Exception:
            logging.getLogger(__name__).exception("Run %s failed", path.name)
            self._mark(path, held.ticket, "failed", "Something went wrong inside Dossier. Its log has the details.")
        else:
            (path / TICKET).unlink(missing_ok=True)

    async def _run(self, path: Path, held: _Held) -> Result:
        ticket, job = held.ticket, held.ticket.job
        settings = self.settings.model_copy(update={"depth": ticket.depth or self.settings.depth})
        if earlier := _begun(path):
            if not earlier.result.interrupted:
                return earlier.result
            settings = saved_settings(settings, earlier.started)
        if self.hand_over:
            return await self.hand_over(_for_a_worker(ticket, path, settings), settings, path)

        def listener(event: Event) -> None:
            held.note = event.text if isinstance(event, Notice) and not event.agent else ""

        held.begun = True
        session = Session(listener, held.attendant, folder=path)
        if ticket.text is None:
            return await run_job(job, settings, session)
        given, web = job.given, job.web
        return await audit_text(ticket.text, name=job.goal, sources=given, web=web, settings=settings, session=session)


def _outage(path: Path) -> str:
    """A run that loses its model ends with what it has, and its journal says why."""
    events = reversed(open_folder(RunFolder(path)).events)
    errors = (event.error for event in events if isinstance(event, ModelCalled) and event.error)
    return f"The run stopped early. {next(errors, '')}".strip()


def _for_a_worker(ticket: Ticket, path: Path, settings: Settings) -> Job:
    """A worker is given only a job, and an audit's job names the report's file."""
    if ticket.text is None:
        return ticket.job
    write_whole(path / "report.md", ticket.text)
    lang = output_language(ticket.text[:5000], settings.output_lang)
    return ticket.job.model_copy(update={"goal": str(path / "report.md"), "workflow": "audit", "lang": lang})


def _begun(path: Path) -> SavedRun | None:
    try:
        return open_folder(RunFolder(path))
    except RunError:
        return None
