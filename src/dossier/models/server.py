"""HTTP to a model server: retries, time-outs and errors that never hold a key."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, Self
from urllib.parse import unquote, urlsplit

import httpx2

from dossier.core.errors import BadReply, ContextOverflow, ModelError, ModelUnavailable
from dossier.core.messages import Request
from dossier.core.settings import Settings
from dossier.models import capacity
from dossier.models.replies import Draft
from dossier.net.addresses import is_local
from dossier.net.pace import retry_after

Chunk = dict[str, Any]

_PAUSES = (0.25, 1.0)  # before each further attempt
_LONGEST_PAUSE = 30.0
_TRANSIENT = frozenset({408, 429, 500, 502, 503, 504, 529})
_OVERFLOW = re.compile(
    r"exceed_context_size|context[ _](length|window)|maximum model length|prompt is (too long|longer than)"
    r"|exceeds the available context",
    re.IGNORECASE,
)
_BAD_SAMPLE = re.compile(r"error parsing tool call|failed to parse|tool_use_failed|XML syntax error", re.IGNORECASE)


class Rejected(ModelUnavailable):
    """The server answered with an error status. `reason` is in its own words."""

    def __init__(self, message: str, status: int = 0, reason: str = "", pause: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason
        self.pause = pause


class Unreachable(ModelUnavailable):
    """Nothing answered at the address."""


class Server:
    """`fix` tells the user what to do when the server cannot be reached."""

    def __init__(self, url: str, settings: Settings, *, local: bool, fix: str, key: str | None = None) -> None:
        parts = urlsplit(url)
        self.url = url
        self.local = local
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"  # safe to show
        self.on_this_machine = parts.hostname in ("localhost", "127.0.0.1", "::1")
        self._fix = fix
        self._secrets = [secret for secret in (*settings.secrets(), unquote(parts.password or "")) if secret]
        self._waiting: dict[asyncio.Timeout, float] = {}
        self._client = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=httpx2.Timeout(None, connect=10),
            # Naming a transport turns off the environment's proxy, which would carry local prompts off the network.
            transport=httpx2.AsyncHTTPTransport() if local else None,
        )

    @classmethod
    async def at(cls, url: str, settings: Settings, *, fix: str, key: str | None = None) -> Self:
        return cls(url, settings, local=await is_local(url), fix=fix, key=key)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def ask(self, path: str, body: Chunk | None = None) -> Chunk:
        """A quick question about the server or a model. A reply that is no JSON object comes as `{"text": ...}`."""
        try:
            response = await self._client.request("POST" if body else "GET", self._join(path), json=body, timeout=20)
        except httpx2.RequestError as error:
            raise self._unreachable(error) from None
        if not response.is_success:
            raise self._rejection(response)
        return _object(response.content) or {"text": response.text}

    async def generate(self, path: str, body: Chunk, request: Request, read: Callable[[Draft, Chunk], None]) -> Draft:
        """Streams a reply through `read`, and tries again where the failure may pass."""
        for pause in _PAUSES:
            try:
                return await self._stream(path, body, request, read)
            except Unreachable:
                await asyncio.sleep(pause)
            except Rejected as error:
                if error.status not in _TRANSIENT or error.pause > _LONGEST_PAUSE:
                    raise
                await asyncio.sleep(max(pause, error.pause))
        return await self._stream(path, body, request, read)

    async def _stream(self, path: str, body: Chunk, request: Request, read: Callable[[Draft, Chunk], None]) -> Draft:
        draft, begun = Draft(), False
        try:
            async with self._patience(request), self._client.stream("POST", self._join(path), json=body) as response:
                if not response.is_success:
                    await response.aread()
                    raise self._rejection(response)
                begun = True
                async for chunk in _chunks(response):
                    self._extend_deadlines()
                    if chunk.get("error"):
                        raise self._failure(chunk) or BadReply(f"{self.address} broke off: {self._words(chunk)}")
                    read(draft, chunk)
        except httpx2.RequestError as error:
            if begun:
                raise BadReply(f"The connection to {self.address} broke in the middle of a reply.") from None
            raise self._unreachable(error) from None
        except (AttributeError, KeyError, TypeError):
            raise BadReply(f"{self.address} sent a reply in an unknown form.") from None
        return draft

    @asynccontextmanager
    async def _patience(self, request: Request) -> AsyncIterator[None]:
        """A server may queue our calls silently, so one times out only when none of them makes progress."""
        try:
            async with asyncio.timeout(None) as deadline:
                self._waiting[deadline] = capacity.silent_seconds(request)
                self._extend_deadlines()
                try:
                    yield
                finally:
                    del self._waiting[deadline]
        except TimeoutError:
            raise ModelUnavailable(f"{self.address} stopped answering. Restart it, or use a smaller model.") from None

    def _extend_deadlines(self) -> None:
        until = asyncio.get_running_loop().time() + capacity.LOAD_SECONDS + sum(self._waiting.values())
        for deadline in self._waiting:
            if not deadline.expired():
                deadline.reschedule(until)

    def _join(self, path: str) -> httpx2.URL:
        """`path` is relative to the base address, whose query is kept."""
        base = httpx2.URL(self.url)
        return base.copy_with(path=f"{base.path.rstrip('/')}/{path}")

    def _unreachable(self, error: httpx2.RequestError) -> Unreachable:
        cause = self._hide(str(error)) or type(error).__name__
        return Unreachable(f"No model server answers at {self.address} ({cause}). {self._fix}")

    def _rejection(self, response: httpx2.Response) -> ModelError:
        status, body = response.status_code, _object(response.content) or {"error": response.text}
        if status in (400, 413, 422, 500) and (failure := self._failure(body)):
            return failure
        reason, pause = self._words(body), retry_after(response.headers.get("Retry-After")) or 0
        return Rejected(f"{self.address} answered {status}: {reason}", status, reason, pause)

    def _failure(self, body: Chunk) -> ModelError | None:
        """The failures that are the request's or the sample's, and not the server's."""
        text = json.dumps(body)
        if _BAD_SAMPLE.search(text) and not re.search("grammar|schema", text):
            return BadReply(f"{self.address} could not read the model's reply: {self._words(body)}")
        if _OVERFLOW.search(text):
            return ContextOverflow(f"The prompt does not fit the model's window: {self._words(body)}")
        return None

    def _words(self, body: Chunk) -> str:
        error = body.get("error") or body
        words = self._hide(str(error.get("message") or error) if isinstance(error, dict) else str(error))
        return "".join(filter(str.isprintable, " ".join(words.split())))[:300].rstrip(".") + "."

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text


def parallel_calls(settings: Settings) -> asyncio.Semaphore:
    return asyncio.Semaphore(settings.parallel_calls or max(4, settings.max_parallel_researchers))


async def _chunks(response: httpx2.Response) -> AsyncIterator[Chunk]:
    """The objects of an NDJSON or event stream. Only a line feed ends a line, since JSON may hold U+2028 as it is."""
    pending = b""
    async for data in response.aiter_bytes():
        *lines, pending = (pending + data).split(b"\n")
        for line in lines:
            if chunk := _object(line.removeprefix(b"data:")):
                yield chunk
    if chunk := _object(pending.removeprefix(b"data:")):
        yield chunk


def _object(data: bytes) -> Chunk | None:
    try:
        value = json.loads(data.decode(errors="replace"))
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
