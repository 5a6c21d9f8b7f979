"""What a worker is asked to do. It lies in the run's folder, so that it never passes through Temporal."""

import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dossier.api.session import SHAPING, saved_settings
from dossier.core.errors import RunError, UsageError
from dossier.core.events import Started
from dossier.core.records import Record
from dossier.core.results import Job
from dossier.core.settings import Settings
from dossier.journal.folder import RunFolder, write_whole
from dossier.net.urls import is_url

_SHARED = "shared:"  # stands for the runs folder, which each machine may mount at a path of its own
_WORKERS_OWN = {"model", "context", "tool_calls"}  # unless the sender chose them


class Order(Record):
    id: str
    start: Started

    def job(self, settings: Settings) -> Job:
        """With this machine's paths."""
        root = settings.report_dir.resolve()
        return _with_paths(self.start.job, lambda path: str(root / _inside(root / path.removeprefix(_SHARED), root)))

    def settings(self, own: Settings) -> Settings:
        """The sender's limits and privacy choices, with this machine's models, addresses and keys."""
        return saved_settings(own, self.start)


def shared_name(path: Path | str, settings: Settings) -> str:
    return _inside(Path(path), settings.report_dir.resolve())


def portable(job: Job, settings: Settings) -> Job:
    """Refuses a path outside the shared folder, where a worker would find nothing or, worse, another file."""
    return _with_paths(job, lambda path: _SHARED + shared_name(path, settings))


def place_order(job: Job, settings: Settings, folder: Path) -> Order:
    """An order that is already there keeps its id, so that it is never run twice at once."""
    job = portable(job, settings)
    RunFolder.create(folder.parent, folder.name)
    earlier = read_order(folder)
    if earlier:
        return earlier
    unchosen = {name for name in _WORKERS_OWN if getattr(settings, name) == Settings.model_fields[name].default}
    start = Started(job=job, settings=settings.model_dump(mode="json", include=SHAPING - unchosen))
    order = Order(id=uuid.uuid4().hex, start=start)
    write_whole(folder / "order.json", order.model_dump_json())
    return order


def read_order(folder: Path) -> Order | None:
    try:
        return Order.model_validate_json((folder / "order.json").read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        raise RunError(f"{folder / 'order.json'} cannot be read, or is damaged.") from None


def note_failure(folder: Path, attempt: str, message: str) -> None:
    with suppress(RunError):
        write_whole(folder / f"failure-{attempt}.txt", message)


def read_failure(folder: Path, attempt: str) -> str | None:
    try:
        return (folder / f"failure-{attempt}.txt").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


def _inside(path: Path, root: Path) -> str:
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(root):
        raise UsageError(f"Workers see only the shared runs folder. Put {path} inside {root}.")
    return real.relative_to(root).as_posix()


def _with_paths(job: Job, move: Callable[[str], str]) -> Job:
    is_file = job.workflow.lower().endswith(".toml") or job.workflow.startswith(_SHARED) or "/" in job.workflow
    return job.model_copy(
        update={
            "goal": move(job.goal) if job.kind == "audit" else job.goal,
            "workflow": move(job.workflow) if is_file else job.workflow,
            "given": tuple(item if is_url(item) else move(item) for item in job.given),
            "parent": job.parent and move(job.parent),
        }
    )
