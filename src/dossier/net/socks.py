"""A SOCKS5 proxy on loopback, through which a browser can reach only what the guard allows.

A browser's own request hooks miss redirects, workers and WebSockets. Every one of those needs a connection.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Self

import httpcore2

from dossier.core.errors import SourceError
from dossier.net.addresses import Guard
from dossier.net.dial import Dialler

_CHUNK = 65536
_BROKEN = (OSError, EOFError, ValueError, httpcore2.NetworkError, httpcore2.TimeoutException)


class SocksProxy:
    """Passes at most `budget` bytes to the browser. With no guard it connects to nothing."""

    def __init__(self, guard: Guard | None, budget: int = 0) -> None:
        self.url = ""
        self.failures: dict[tuple[str, int], SourceError] = {}
        self._dialler = Dialler(guard) if guard else None
        self._budget = budget
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def exhausted(self) -> bool:
        return self._budget < 0

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(*_BROKEN):
            remote = await self._dial(*await _greet(reader, writer.write))
            writer.write(bytes([5, 0 if remote else 2, 0, 1, 0, 0, 0, 0, 0, 0]))
            if remote is None:
                return
            copies = [asyncio.create_task(_send(reader, remote)), asyncio.create_task(self._receive(remote, writer))]
            try:
                await asyncio.wait(copies, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for copy in copies:
                    copy.cancel()
                await asyncio.gather(*copies, return_exceptions=True)
                await remote.aclose()

    async def _dial(self, host: str, port: int) -> httpcore2.AsyncNetworkStream | None:
        try:
            return await self._dialler.connect_tcp(host, port) if self._dialler and not self.exhausted else None
        except SourceError as error:
            self.failures[host, port] = error
            return None

    async def _receive(self, remote: httpcore2.AsyncNetworkStream, writer: asyncio.StreamWriter) -> None:
        while data := await remote.read(_CHUNK):
            self._budget -= len(data)
            if self.exhausted:
                return
            writer.write(data)
            await writer.drain()


async def _send(reader: asyncio.StreamReader, remote: httpcore2.AsyncNetworkStream) -> None:
    while data := await reader.read(_CHUNK):
        await remote.write(data)


async def _greet(reader: asyncio.StreamReader, write: Callable[[bytes], None]) -> tuple[str, int]:
    """The host and port of a CONNECT request (RFC 1928)."""
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    write(b"\x05\x00")
    version, command, _, kind = await reader.readexactly(4)
    if (version, command) != (5, 1):
        raise ValueError("not a SOCKS5 CONNECT request")
    if kind == 3:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii")
    else:
        host = str(ip_address(await reader.readexactly(4 if kind == 1 else 16)))
    return host, int.from_bytes(await reader.readexactly(2))
