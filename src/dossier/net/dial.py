"""Connections that go only to addresses which the guard has passed."""

import base64
import re
from collections.abc import AsyncIterable, AsyncIterator
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpcore2
import httpx2

from dossier.core.errors import SourceError
from dossier.net import urls
from dossier.net.addresses import Guard, is_public

_CONNECT_SECONDS = 6
_PROXY_SECONDS = 15


def proxy_for(host: str, port: int) -> str | None:
    """The proxy that the environment or the system sets for this host."""
    proxies = getproxies()
    proxy = proxies.get("http" if port == 80 else "https") or proxies.get("all")
    if not proxy or proxy_bypass(host):
        return None
    return proxy if "//" in proxy else f"http://{proxy}"


class Dialler(httpcore2.AsyncNetworkBackend):
    """Resolves a name once and dials the address that was checked, so no later answer from DNS can change it."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._sockets = httpcore2.AnyIOBackend()

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.AsyncNetworkStream:
        addresses = await self._guard.addresses(host, port)
        # Two of each family, so that a network with broken IPv6, or with no IPv4, still gets through.
        four, six = [a for a in addresses if ":" not in a], [a for a in addresses if ":" in a]
        for address in four[:2] + six[:2]:
            if is_public(address) and (proxy := proxy_for(host, port)):
                return await self._tunnel(proxy, address, port)
            try:
                return await self._sockets.connect_tcp(address, port, _CONNECT_SECONDS)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        raise SourceError("unreachable", f"{host} accepts no connection on port {port}.")

    async def _tunnel(self, proxy: str, address: str, port: int) -> httpcore2.AsyncNetworkStream:
        """The proxy is given the checked address. Given the name, it could resolve it to a private one."""
        if not urls.is_url(proxy) or urlsplit(proxy).scheme != "http":
            raise SourceError(
                "misconfigured", "Pages can be read only through an http:// proxy. Set HTTPS_PROXY to one."
            )
        target = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
        if (parts := urlsplit(proxy)).username:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            lines.append(f"Proxy-Authorization: Basic {base64.b64encode(login.encode()).decode()}")
        try:
            stream = await self._sockets.connect_tcp(urls.host(proxy), urls.port(proxy), _CONNECT_SECONDS)
        except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
            raise SourceError("unreachable", f"The proxy at {urls.authority(proxy)} does not answer.") from None
        try:
            await stream.write("\r\n".join([*lines, "", ""]).encode(), _PROXY_SECONDS)
            head = b""
            while b"\r\n\r\n" not in head and len(head) < 65536 and (more := await stream.read(4096, _PROXY_SECONDS)):
                head += more
            if not re.match(rb"HTTP/1\.\d 2\d\d", head):
                raise SourceError("unreachable", f"The proxy at {urls.authority(proxy)} would not connect to {target}.")
        except BaseException:
            await stream.aclose()
            raise
        return stream


class GuardedTransport(httpx2.AsyncBaseTransport):
    """httpx2's own transport takes no dialler. This one does, and lets httpcore2's errors through as they are."""

    def __init__(self, guard: Guard) -> None:
        self._pool = httpcore2.AsyncConnectionPool(
            httpx2.create_ssl_context(), max_connections=64, keepalive_expiry=5, network_backend=Dialler(guard)
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        response = await self._pool.handle_async_request(
            httpcore2.Request(request.method, target, headers=request.headers.raw, extensions=request.extensions)
        )
        return httpx2.Response(response.status, headers=response.headers, stream=_Body(response))

    async def aclose(self) -> None:
        await self._pool.aclose()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: httpcore2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        assert isinstance(self._response.stream, AsyncIterable)
        async for chunk in self._response.stream:
            yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()
