"""Starts, talks to and ends the embedded engine's process (`worker_main.py`)."""

import asyncio
import json
import os
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import IO, Any, Self

from dossier.core.errors import ModelUnavailable


class JobFailed(Exception):
    """The worker reported an error."""


class Worker:
    def __init__(self, process: asyncio.subprocess.Process, log: IO[bytes]) -> None:
        self._process = process
        self._log = log

    @classmethod
    async def start(cls, job: str, *arguments: object) -> Self:
        log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `stop`)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "dossier.models.worker_main", job, *map(str, arguments)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            env=os.environ | {"NO_COLOR": "1", "RUST_LOG": "error", "HF_HUB_DISABLE_TELEMETRY": "1"},
            limit=2**24,
        )
        return cls(process, log)

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    def send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def messages(self, patience: float | None = None) -> AsyncIterator[dict[str, Any]]:
        """What the worker says, up to and including its next `done`."""
        assert self._process.stdout
        while True:
            try:
                async with asyncio.timeout(patience):
                    line = await self._process.stdout.readline()
            except TimeoutError:
                raise ModelUnavailable(f"The embedded engine sent nothing for {patience:.0f} seconds.") from None
            if not line.endswith(b"\n"):
                raise ModelUnavailable(await self._cause_of_death())
            message = json.loads(line)
            if "error" in message:
                raise JobFailed(" ".join(message["error"].split())[:300])
            yield message
            if message.get("done"):
                return

    async def wait(self, patience: float | None = None) -> None:
        async for _ in self.messages(patience):
            pass

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        self._log.close()
        await self._process.wait()

    async def _cause_of_death(self) -> str:
        status = await self._process.wait()
        if self._log.closed:
            return "The embedded engine was closed."
        if status == -9:
            return "The embedded engine was killed, most likely for lack of memory. Close other programs and try again."
        self._log.seek(0)
        last_words = " ".join(self._log.read().decode(errors="replace").split())[-300:]
        return f"The embedded engine stopped with status {status}. {last_words}".strip()
