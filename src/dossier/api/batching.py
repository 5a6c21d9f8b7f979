"""Many jobs as one round of work, which can be stopped and taken up again."""

import asyncio
import json
import uuid
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from dossier.api.jobs import run_job
from dossier.api.session import SHAPING, Session
from dossier.core.errors import DossierError, ModelUnavailable, RunError, UsageError
from dossier.core.events import Searched
from dossier.core.records import text_hash
from dossier.core.results import Job, Note, Result
from dossier.core.settings import Settings
from dossier.journal.folder import RunFolder, write_whole
from dossier.journal.saved import SavedRun, open_folder
from dossier.net.urls import is_url
from dossier.recipes import load_recipe
from dossier.runtime.tasks import together
from dossier.sources.folders import list_files

Runner = Callable[[Job, Settings, Path], Awaitable[object]]  # leaves the job's run in that folder

_MODELS = {"ollama_model", "model_fast", "model_strong", "remote_model"} | {
    f"ollama_model_{role}" for role in ("planner", "researcher", "evaluator")
}


@dataclass(frozen=True)
class Ending:
    """Holds either `run`, which is finished, or `error`."""

    run: SavedRun | None = None
    error: str = ""
    earlier: bool = False  # it was finished before this call
    general: bool = False  # the error is in the set-up, so every other job would meet it too


async def run_here(job: Job, settings: Settings, folder: Path) -> Result:
    return await run_job(job, settings, Session(folder=folder))


@dataclass(frozen=True)
class Round:
    """A run's folder is named by a hash of all that shapes its answer, so a job can find no run but its own."""

    settings: Settings
    stamp: str
    _salt: str
    _file: Path

    async def run(
        self,
        jobs: Sequence[Job],
        on_end: Callable[[int, Ending], None],
        *,
        runner: Runner = run_here,
        parallel: int = 1,
    ) -> None:
        """Tells `on_end` each job's index and ending, first for those that were done earlier. Equal jobs run once.

        After an error in the set-up, such as a missing model, no further job is begun or told of.
        """
        material = cache(self._material)
        shaping = self.settings.model_dump_json(include=SHAPING | _MODELS)
        indexes: dict[Job, list[int]] = {}
        for index, job in enumerate(jobs):
            indexes.setdefault(job, []).append(index)

        def end(job: Job, ending: Ending) -> None:
            for index in indexes[job]:
                on_end(index, ending)

        left: list[tuple[Job, Path]] = []
        for job in indexes:
            key = text_hash(json.dumps([self._salt, job.model_dump(), shaping, material(job.workflow, job.given)]))
            folder, run = self._find(f"{self.stamp}-{key[:16]}")
            if run:
                end(job, Ending(run, earlier=True))
            else:
                left.append((job, folder))
        waiting, stopped = iter(left), False

        async def lane() -> None:
            nonlocal stopped
            while not stopped and (taken := next(waiting, None)):
                job, folder = taken
                ending = await self._run_one(job, folder, runner)
                if not (stopped and ending.general):
                    end(job, ending)
                stopped |= ending.general
                await asyncio.sleep(0)  # so that Ctrl-C is heard among jobs that fail at once

        await together(lane() for _ in range(min(parallel, len(left))))

    def close(self) -> None:
        """The next round of this name starts afresh. The runs stay."""
        self._file.unlink(missing_ok=True)

    async def _run_one(self, job: Job, folder: Path, runner: Runner) -> Ending:
        written = _journal_bytes(folder)
        try:
            await runner(job, self.settings, folder)
            run = open_folder(RunFolder(folder))
        except Exception as error:  # whatever one goal runs into, the rest go on
            # Once a run has begun, a server's refusal may be of that goal alone.
            general = isinstance(error, ModelUnavailable | UsageError) and _journal_bytes(folder) == written
            return Ending(error=explain(error, self.settings), general=general and runner is run_here)
        problem = why_unfinished(run.result) if run.result.interrupted else _search_outage(run)
        return Ending(error=problem) if problem else Ending(run)

    def _find(self, name: str) -> tuple[Path, SavedRun | None]:
        """The folder to work in, and its run if that is finished. One that cannot be continued is passed over."""
        for number in count(1):
            folder = RunFolder(self.settings.report_dir / (name if number == 1 else f"{name}-{number}"))
            if not _journal_bytes(folder.path):
                break
            with suppress(RunError):
                run = open_folder(folder)
                if run.result.interrupted:
                    break
                if not _search_outage(run):
                    return folder.path, run
        return folder.path, None

    def _material(self, workflow: str, given: tuple[str, ...]) -> str:
        """Changes when the recipe or one of the given files does."""
        parts = [load_recipe(workflow, self.settings.config_dir).model_dump_json()]
        runs = self.settings.report_dir.resolve()
        for root in (Path(item).resolve() for item in given if not is_url(item)):
            for path in list_files([root])[0]:
                if not (runs.is_relative_to(root) and path.is_relative_to(runs)):
                    with suppress(OSError):
                        parts.append(f"{path!r} {path.stat().st_size} {path.stat().st_mtime_ns}")
        return text_hash(json.dumps(parts))


@contextmanager
def open_round(name: str, settings: Settings, *, again: bool = False) -> Iterator[Round]:
    """The round that was begun under this name, or a new one. One process has it at a time."""
    file = RunFolder.create(settings.report_dir, ".rounds").path / text_hash(ascii(name))[:32]
    lock = FileLock(file.with_suffix(".lock"), timeout=0)
    try:
        lock.acquire()
        if again or not file.is_file():
            write_whole(file, f"{datetime.now():%Y%m%d-%H%M%S} {uuid.uuid4().hex}")
        stamp, _, salt = file.read_text(encoding="utf-8").partition(" ")
    except Timeout:
        raise UsageError("Another process is working through this same list. Wait for it, or stop it.") from None
    except OSError as error:
        raise RunError(f"Cannot use {file}: {error.strerror}.") from None
    try:
        yield Round(settings, stamp, salt, file)
    finally:
        lock.release()


def finished(folder: Path) -> Result | None:
    with suppress(RunError):
        result = open_folder(RunFolder(folder)).result
        return None if result.interrupted else result
    return None


def why_unfinished(result: Result) -> str:
    return next((block.text for block in result.body if isinstance(block, Note)), "The run stopped early.")


def explain(error: Exception, settings: Settings) -> str:
    return settings.without_keys(str(error) if isinstance(error, DossierError) else f"Internal error: {error!r}")


def _journal_bytes(folder: Path) -> int:
    journal = RunFolder(folder).journal
    return journal.stat().st_size if journal.is_file() else 0


def _search_outage(run: SavedRun) -> str:
    """A goal for which every search failed has not been tried, though its run is over."""
    failures = [event.unread for event in run.events if isinstance(event, Searched)]
    outages = [item for item in failures if item and item.failure not in ("empty", "filtered")]
    if run.result.status == "no_evidence" and outages and len(outages) == len(failures):
        return f"The web could not be searched ({outages[0].failure}): {outages[0].reason}"
    return ""
