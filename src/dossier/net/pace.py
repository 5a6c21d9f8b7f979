"""Waiting one's turn at a host."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from dossier.core.errors import SourceError

LONGEST_WAIT = 20.0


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
    """Spaces the requests to each host, and keeps away from a host for as long as it asked."""

    def __init__(self) -> None:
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
            self._last[host] = time.monotonic()
            yield

    def hold(self, host: str, seconds: float) -> None:
        self._held[host] = max(self._held.get(host, 0.0), time.monotonic() + seconds)


def _span(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
