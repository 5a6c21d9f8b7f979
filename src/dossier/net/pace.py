"""Waiting one's turn at a host."""

import asyncio
import hashlib
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

from dossier.core.errors import SourceError

LONGEST_WAIT = 20.0
_LOCK_PAUSE = 0.05
_PATIENCE = 30.0  # for another run's request to end, since that run may be suspended


def retry_after(header: str | None) -> float | None:
    """The seconds that a Retry-After header asks for, whether it gives a number or a date."""
    text = (header or "").strip()
    if text.replace(".", "", 1).isdecimal():
        return min(float(text), 1e9)
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


class Pace:
    """Spaces the requests to each host, and keeps away from a host for as long as it asked.

    All that are given one `cache_dir` take turns together, in whichever run or process they are.
    """

    def __init__(self, cache_dir: Path | None = None) -> None:
        self._folder = cache_dir / "pace" if cache_dir else None
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last: dict[str, float] = {}
        self._held: dict[str, float] = {}

    @asynccontextmanager
    async def turn(self, host: str, interval: float) -> AsyncIterator[None]:
        """A paced host has one request at a time, and their starts are `interval` seconds apart."""
        async with self._queues[host] if interval else nullcontext():
            held = self._held.get(host, 0.0) - time.monotonic()
            if held > LONGEST_WAIT:
                raise SourceError("throttled", f"{host} is limiting requests, and asks for a wait of {_span(held)}.")
            due = self._last[host] + interval - time.monotonic() if host in self._last else 0.0
            if (wait := max(held, due)) > 0:
                await asyncio.sleep(wait)
            async with _turn_among_runs(self._folder, host, interval) if interval and self._folder else nullcontext():
                self._last[host] = time.monotonic()
                yield

    def hold(self, host: str, seconds: float) -> None:
        self._held[host] = max(self._held.get(host, 0.0), time.monotonic() + seconds)


@asynccontextmanager
async def _turn_among_runs(folder: Path, host: str, interval: float) -> AsyncIterator[None]:
    from filelock import AsyncFileLock

    stamp = folder / hashlib.sha256(host.encode()).hexdigest()[:16]
    async with AsyncExitStack() as stack:
        with suppress(OSError):  # which a lock's time-out is too
            folder.mkdir(parents=True, exist_ok=True)
            busy = AsyncFileLock(stamp.with_suffix(".busy"), timeout=_PATIENCE, run_in_executor=False)
            await stack.enter_async_context(busy)
        while wait := _claim(stamp, interval):
            await asyncio.sleep(wait)
        yield


def _claim(stamp: Path, interval: float) -> float:
    """Notes that a request starts now and gives 0, or gives the seconds until one may."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(stamp.with_suffix(".lock"), timeout=0):
            now = time.time()
            with suppress(FileNotFoundError, ValueError):
                # A time in the future means that the clock was set back.
                if 0 <= (since := now - float(stamp.read_bytes())) < interval:
                    return interval - since
            stamp.write_bytes(repr(now).encode())
    except Timeout:
        return _LOCK_PAUSE
    except OSError:
        pass  # without a cache to write to, the run's own pace is all that there is
    return 0.0


def _span(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
