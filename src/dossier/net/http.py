"""One HTTP exchange: paced, bounded in size and time, and with a name for each way to fail."""

import asyncio
import ssl
from dataclasses import dataclass
from urllib.parse import quote, urljoin

import httpcore2
import httpx2

from dossier.core.errors import SourceError
from dossier.net import urls
from dossier.net.pace import Pace, retry_after

AGENT = "Dossier"
MAX_BYTES = 20_000_000
MAX_REDIRECTS = 10
DEADLINE = 60.0
_SILENCE = 25.0
_TRIES = 3
_BACK_OFF = 1.0


@dataclass(frozen=True)
class Answer:
    url: str
    status: int
    headers: httpx2.Headers
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def location(self) -> str | None:
        """Where a redirect leads."""
        if self.status not in (301, 302, 303, 307, 308) or "location" not in self.headers:
            return None
        try:
            return urljoin(self.url, self.headers["location"])
        except ValueError:
            raise SourceError(
                "broken", f"{urls.authority(self.url)} redirects to something that is no address."
            ) from None


def new_client(
    transport: httpx2.AsyncBaseTransport | None = None, *, contact: str | None = None, proxied: bool = False
) -> httpx2.AsyncClient:
    """A client that follows no redirect, since each must be checked first."""
    note = f"research tool; {quote(contact, safe='@:/+?=& ')}" if contact else "research tool"
    headers = {"User-Agent": f"{AGENT}/0.1 ({note})"}
    if transport is None and not proxied:
        transport = httpx2.AsyncHTTPTransport()
    return httpx2.AsyncClient(transport=transport, headers=headers, timeout=_SILENCE, trust_env=proxied)


async def exchange(
    client: httpx2.AsyncClient, request: httpx2.Request, pace: Pace, interval: float, deadline: float = DEADLINE
) -> Answer:
    """Sends a request in its turn, and again after a short wait if the host says that it is busy."""
    host = urls.authority(str(request.url))
    for attempt in range(_TRIES):
        async with pace.turn(host, interval):
            answer = await _send(client, request, host, deadline)
            asked = retry_after(answer.headers.get("retry-after"))
            if answer.status != 429 and (answer.status != 503 or asked is None):
                return answer
            pace.hold(host, _BACK_OFF * (attempt + 1) if asked is None else asked)
    raise SourceError("throttled", f"{host} is limiting requests (HTTP {answer.status}).")


async def _send(client: httpx2.AsyncClient, request: httpx2.Request, host: str, deadline: float) -> Answer:
    # A library's message may quote the address or a header, and so a key. None is passed on.
    try:
        async with asyncio.timeout(deadline):
            response = await client.send(request, stream=True)
            try:
                body = b"" if response.has_redirect_location else await _read(response, host)
            finally:
                await response.aclose()
    except (
        httpx2.ConnectError,
        httpx2.ConnectTimeout,
        httpx2.ProxyError,
        httpcore2.ConnectError,
        ssl.SSLError,
    ) as error:
        if "certificate" in str(error).lower():
            raise SourceError("unreachable", f"The TLS certificate of {host} cannot be trusted.") from None
        raise SourceError("unreachable", f"{host} cannot be reached.") from None
    except (TimeoutError, httpx2.TimeoutException, httpcore2.TimeoutException):
        raise SourceError("timeout", f"{host} did not answer in time.") from None
    except (httpx2.DecodingError, httpx2.InvalidURL, UnicodeError):
        raise SourceError("broken", f"{host} sent an answer that cannot be decoded.") from None
    except (httpx2.HTTPError, httpcore2.NetworkError, httpcore2.ProtocolError):
        raise SourceError("unreachable", f"{host} broke off its answer.") from None
    return Answer(str(request.url), response.status_code, response.headers, body)


async def _read(response: httpx2.Response, host: str) -> bytes:
    too_large = SourceError("too_large", f"{host} sends more than the limit of {MAX_BYTES // 1_000_000} MB.")
    stated = response.headers.get("content-length", "")
    if stated.isdecimal() and int(stated) > MAX_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise too_large
    return bytes(body)
