"""The embedded engine's weights: which to use, and their download, quantisation and cache."""

import hashlib
import importlib.util
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from dossier.core.errors import ModelUnavailable, UsageError
from dossier.core.paths import expand_home
from dossier.core.settings import Settings
from dossier.models.capacity import GIB, total_memory
from dossier.models.worker import JobFailed, Worker

Notify = Callable[[str], None]

# Best first, each with the memory that quantising it needs beside the operating system.
DEFAULTS = (
    ("Qwen/Qwen3-4B-Instruct-2507", 14 * GIB),
    ("Qwen/Qwen3-1.7B", 7 * GIB),
    ("HuggingFaceTB/SmolLM2-1.7B-Instruct", 0),
)
USE_A_SERVER = "Install Ollama and pull a model, or set REMOTE_BASE_URL and pass --model remote:NAME."
_FORMAT = "uqff-0.9"  # the engine's file format may change with its minor version


class _NotServed(Exception):
    """The hub is out of reach, or does not give this model."""


def require_engine() -> None:
    if importlib.util.find_spec("mistralrs") is None:
        raise ModelUnavailable(
            f"The embedded engine (the mistralrs package) is not installed; some platforms lack it. {USE_A_SERVER}"
        )


def defaults() -> list[str]:
    return [name for name, memory in DEFAULTS if total_memory() >= memory]


def folder_of(name: str, settings: Settings) -> Path:
    """Where a model's quantised weights are kept. The folder exists only once they are complete."""
    source = expand_home(name)
    if source.is_dir():
        files = sorted((str(file), file.stat().st_mtime_ns) for file in source.resolve().glob("*.safetensors"))
        key = f"{source.resolve().name}-{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
    elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        key = name.replace("/", "--")
    else:
        raise UsageError(f"embedded:{name} is neither a folder nor a hub id such as embedded:{DEFAULTS[0][0]}.")
    return settings.cache_dir.absolute() / "models" / _FORMAT / key


def cached(names: list[str], settings: Settings) -> str | None:
    return next((name for name in names if folder_of(name, settings).is_dir()), None)


async def obtain(names: list[str], settings: Settings, notify: Notify) -> str:
    """The first of these models that is cached, else the first that the hub serves, made ready to load."""
    require_engine()
    if ready := cached(names, settings):
        return ready
    for name in names:
        try:
            await _prepare(name, folder_of(name, settings), notify)
        except _NotServed as error:
            reason = str(error)
        except OSError as error:
            raise ModelUnavailable(
                f"The model cannot be saved in {settings.cache_dir}: {error.strerror}. Set DOSSIER_CACHE_DIR."
            ) from None
        else:
            return name
    raise ModelUnavailable(
        f"Hugging Face did not serve {' or '.join(names)}: {reason.rstrip('.')}. "
        f"The embedded engine needs the network for its first start. {USE_A_SERVER}"
    )


async def _prepare(name: str, folder: Path, notify: Notify) -> None:
    from filelock import AsyncFileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    # A second Dossier that starts meanwhile waits here, and then finds the work done.
    async with AsyncFileLock(f"{folder}.lock", run_in_executor=False):
        if folder.is_dir():
            return
        source = expand_home(name)
        if not source.is_dir():
            source = await _download(name, notify)
        notify(f"Preparing embedded:{name} for this machine. This takes a minute or more, once.")
        prefix = f".{folder.name}.partial-"
        for abandoned in folder.parent.glob(f"{prefix}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=prefix, dir=folder.parent) as scratch:
            partial = Path(scratch, "model")
            partial.mkdir()
            await _quantise(name, source, partial)
            partial.rename(folder)


async def _download(name: str, notify: Notify) -> Path:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

    columns = (BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    size = received = 0
    worker = await Worker.start("download", name)
    try:
        async for message in worker.messages():
            if message.get("size"):
                size = message["size"]
                notify(f"Downloading embedded:{name} ({size / 1e9:.1f} GB), once.")
                task = bar.add_task(name, total=size)
                bar.start()
            elif size:
                received = size if message.get("done") else max(received, message["received"])
                bar.update(task, completed=min(received, size))
    except JobFailed as error:
        if size:
            raise ModelUnavailable(f"The download of {name} failed: {error}. Run the command again.") from None
        raise _NotServed(error) from None
    finally:
        if size:
            bar.stop()
        await worker.stop()
    return Path(message["folder"])


async def _quantise(name: str, source: Path, target: Path) -> None:
    worker = await Worker.start("quantise", source.absolute(), target)
    try:
        await worker.wait()
    except JobFailed as error:
        raise ModelUnavailable(f"The embedded engine cannot prepare {name}: {error}") from None
    finally:
        await worker.stop()
