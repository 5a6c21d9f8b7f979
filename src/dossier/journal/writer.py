"""The one process that may append to a run's journal."""

import json
import os
import re
import uuid
from collections.abc import Sequence

from filelock import FileLock, Timeout

from dossier.core.errors import RunError
from dossier.core.events import Event
from dossier.journal.folder import RunFolder
from dossier.journal.reading import parse_events, whole_lines

_PATIENCE = 0.3  # seconds; `is_running` holds the lock for an instant
# Servers that need no key are given one such as "anything" or "lm-studio". Hiding that would change quoted text.
_PLACEHOLDER = re.compile(r".{,7}|[a-z-]{,12}")


def _lock(folder: RunFolder, timeout: float = 0) -> FileLock:
    return FileLock(folder.path / "lock", timeout=timeout, thread_local=False)


def is_running(folder: RunFolder) -> bool:
    try:
        with _lock(folder):
            return False
    except Timeout:
        return True
    except OSError:
        return False


class Writer:
    """Holds the run's lock. `take_over` is for a run whose holder was given up for dead but may yet wake."""

    def __init__(self, folder: RunFolder, secrets: Sequence[str] = (), *, take_over: bool = False) -> None:
        self.folder = folder
        self._secrets = [json.dumps(secret)[1:-1] for secret in secrets if not _PLACEHOLDER.fullmatch(secret)]
        self._lock = _lock(folder, _PATIENCE)
        try:
            if take_over:
                (folder.path / "lock").unlink(missing_ok=True)
            self._lock.acquire()
            self.earlier = self._open()
        except Timeout:
            raise RunError(f"{folder.path} is being written by another process.") from None
        except OSError as error:
            self._lock.release()
            raise RunError(f"Cannot write {folder.journal}: {error.strerror}.") from error
        except RunError:
            self._lock.release()
            raise

    def _open(self) -> list[Event]:
        path = self.folder.journal
        # Each holder writes a new file under the old name, so an earlier holder's handle leads nowhere.
        # One that stalls in here finds its draft removed by the next, and cannot put old lines back.
        for stale in path.parent.glob(".journal.*.tmp"):
            stale.unlink(missing_ok=True)
        fresh = path.with_name(f".journal.{uuid.uuid4().hex}.tmp")
        try:
            with fresh.open("wb") as file:
                kept = whole_lines(path.read_bytes()) if path.exists() else b""
                events = parse_events(kept, str(path))
                file.write(kept)
                file.flush()
                os.fsync(file.fileno())
                self._own = os.fstat(file.fileno())
            fresh.replace(path)
        finally:
            fresh.unlink(missing_ok=True)
        self._file = path.open("ab", buffering=0)
        self._torn = False
        return events

    def check_held(self) -> None:
        try:
            files = (os.fstat(self._file.fileno()), self.folder.journal.stat())
            held = all(os.path.samestat(self._own, file) for file in files)
        except OSError:
            held = False
        if not held:
            raise RunError(f"{self.folder.path} was taken over by another process, or removed.")

    def without_keys(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "(key)")
        return text

    def append(self, event: Event) -> None:
        self.check_held()
        data = f"{self.without_keys(event.model_dump_json())}\n".encode()
        try:
            # Nothing may follow a torn line, or it would no longer be the last one.
            if self._torn or self._file.write(data) != len(data):
                raise OSError(28, "No space left on device")
        except OSError as error:
            self._torn = True
            raise self.folder.cannot_write(self.folder.journal, error) from error

    def save_report(self, suffix: str, report: str) -> None:
        self.check_held()
        self.folder.save_report(suffix, self.without_keys(report))

    def close(self) -> None:
        self._file.close()
        self._lock.release()
