"""Hands bytes to worker processes, so that no file can stall or crash a run."""

import asyncio
import json
import os
import stat
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

from dossier.core.errors import Failure, SourceError
from dossier.core.records import Document
from dossier.sources.read import limits, wire


class Reader:
    """Workers start when they are first needed, and one that fails is replaced."""

    def __init__(self, *, workers: int | None = None, seconds: float = limits.SECONDS) -> None:
        self.workers = workers or max(1, min(4, (os.cpu_count() or 2) // 2))
        self._seconds = seconds
        self._slots = asyncio.Semaphore(self.workers)
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()

    async def parse(
        self, data: bytes, *, name: str, media_type: str | None = None, raw: bool = False, report: bool = False
    ) -> Document:
        """`name` is a URL or path, and `media_type` a whole Content-Type.

        `raw` keeps JSON, CSV and text as they are. `report` keeps the citations of a report that is to be audited.
        """
        limits.check_size(len(data), limits.FILE_BYTES)
        request = {"name": name, "media_type": media_type, "raw": raw, "report": report, "seconds": self._seconds}
        header = json.dumps(request).encode()
        async with self._slots:
            worker = self._take()
            try:
                async with asyncio.timeout(self._seconds):
                    failure, body = await asyncio.to_thread(worker.ask, header, data)
                self._idle.append(worker)
            except TimeoutError:
                raise SourceError("timeout", f"Reading it took more than {self._seconds:g} seconds.") from None
            except (EOFError, OSError, ValueError):
                raise SourceError("broken", "It crashed the parser, so it is damaged or too complex.") from None
            finally:
                self._busy.discard(worker)
                if worker not in self._idle:
                    worker.stop()
        if failure:
            raise SourceError(cast(Failure, failure.decode()), body.decode())
        return Document.model_validate_json(body)

    async def read_file(self, path: Path | str, *, report: bool = False) -> Document:
        return await self.parse(await asyncio.to_thread(_load, Path(path)), name=str(path), report=report)

    async def aclose(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.stop()
        self._idle.clear()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _take(self) -> "_Worker":
        self._idle = [worker for worker in self._idle if worker.process.poll() is None]
        worker = self._idle.pop() if self._idle else _Worker()
        self._busy.add(worker)
        return worker


class _Worker:
    """A plain subprocess, since multiprocessing would run the caller's script again."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            # -P: a stray csv.py in the working folder must not be imported.
            [sys.executable, "-P", "-m", "dossier.sources.read.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # openpyxl loads numpy where there is one
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        self.stop = weakref.finalize(self, _stop, self.process)

    def ask(self, header: bytes, data: bytes) -> tuple[bytes, bytes]:
        assert self.process.stdin and self.process.stdout
        wire.send(self.process.stdin, header, data)
        return wire.receive(self.process.stdout), wire.receive(self.process.stdout)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


def _load(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise SourceError("unsupported", "It is a folder." if path.is_dir() else "It is not an ordinary file.")
        limits.check_size(status.st_size, limits.FILE_BYTES)
        return path.read_bytes()
    except FileNotFoundError:
        raise SourceError("missing", "There is no such file.") from None
    except OSError as error:
        raise SourceError("unreachable", f"It cannot be opened: {error.strerror}.") from None
