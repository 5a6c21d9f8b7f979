"""A client for services that the user chose, such as a search server or a geocoder.

There is no address guard here, so an address from a page or a model must never be passed in.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx2

from dossier.core.errors import Failure, SourceError
from dossier.net import urls
from dossier.net.addresses import Resolver, is_local, resolve
from dossier.net.dial import proxy_for
from dossier.net.http import MAX_REDIRECTS, Answer, exchange, new_client
from dossier.net.pace import Pace

Params = Mapping[str, str | int]
_DEADLINE = 30.0


@dataclass(frozen=True)
class Service:
    name: str
    interval: float = 0.0  # seconds between requests
    fix: str = ""  # what to check when it is set up wrongly
    statuses: Mapping[int, tuple[Failure, str]] = field(default_factory=dict)  # those with a meaning of their own

    def misconfigured(self, problem: str) -> SourceError:
        return SourceError("misconfigured", f"{self.name} {problem}. {self.fix}".strip())

    def error(self, status: int) -> SourceError:
        if status in self.statuses:
            failure, meaning = self.statuses[status]
            return SourceError(failure, f"{self.name} answered HTTP {status}: {meaning}")
        if status in (401, 404, 405):
            return self.misconfigured(f"answered HTTP {status}")
        if status >= 500:
            return SourceError("unreachable", f"{self.name} is failing (HTTP {status}).")
        return SourceError("blocked", f"{self.name} refused the request (HTTP {status}).")


class Services:
    """Failures are SourceErrors that name the host at most: never a key, and nothing that the service wrote."""

    def __init__(
        self,
        contact: str | None = None,
        cache_dir: Path | None = None,
        *,
        resolver: Resolver = resolve,
        transport: httpx2.AsyncBaseTransport | None = None,
    ) -> None:
        self.pace = Pace(cache_dir)
        self.resolver = resolver
        self._contact = contact
        self._transport = transport
        self._clients: dict[bool, httpx2.AsyncClient] = {}

    async def json(
        self,
        service: Service,
        url: str,
        *,
        params: Params | None = None,
        headers: Mapping[str, str] | None = None,
        body: object = None,
    ) -> Any:
        answer = await self.request(service, url, params=params, headers=headers, body=body)
        try:
            return json.loads(answer.body)
        except ValueError:
            raise service.misconfigured("did not answer in JSON") from None

    async def request(
        self,
        service: Service,
        url: str,
        *,
        params: Params | None = None,
        headers: Mapping[str, str] | None = None,
        body: object = None,
    ) -> Answer:
        """A GET, or a POST if there is a `body` to send as JSON. `params` add to those in `url`."""
        if not urls.is_url(url):
            raise service.misconfigured("needs an address that starts with http:// or https://")
        if not all(value.isascii() and value.isprintable() for value in (headers or {}).values()):
            raise service.misconfigured("has a key with a character that no key holds")
        client = await self._client(url)
        try:
            address = httpx2.URL(url).copy_merge_params(params) if params else httpx2.URL(url)
        except (httpx2.InvalidURL, UnicodeError):
            raise service.misconfigured("has an address that is not well formed") from None
        for _ in range(MAX_REDIRECTS):
            request = client.build_request("GET" if body is None else "POST", address, headers=headers, json=body)
            answer = await exchange(client, request, self.pace, service.interval, _DEADLINE)
            if (location := answer.location) is None:
                if not answer.ok:
                    raise service.error(answer.status)
                return answer
            # The key and the query are for this host alone, and never go from https to http.
            if not urls.is_url(location) or urls.host(location) != urls.host(url):
                raise service.misconfigured("redirects to another host")
            if address.scheme == "https" and httpx2.URL(location).scheme != "https":
                raise service.misconfigured("redirects from https to http")
            address = httpx2.URL(location).copy_with(userinfo=address.userinfo)
        raise service.misconfigured("redirects without end")

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    async def _client(self, url: str) -> httpx2.AsyncClient:
        """A server on the user's own network is dialled directly, even where a proxy is set."""
        proxied = bool(proxy_for(urls.host(url), urls.port(url))) and not await is_local(url, self.resolver)
        if proxied not in self._clients:
            try:
                self._clients[proxied] = new_client(self._transport, contact=self._contact, proxied=proxied)
            except (ImportError, ValueError, httpx2.InvalidURL):
                problem = "The proxy settings cannot be used. Set HTTPS_PROXY to an http:// proxy, and unset ALL_PROXY."
                raise SourceError("misconfigured", problem) from None
        return self._clients[proxied]
