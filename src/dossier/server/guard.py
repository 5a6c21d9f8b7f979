"""Who may ask. Any page in the user's browser can send requests to this machine, so loopback alone is not enough."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dossier.server.pages import page
from dossier.server.uploads import LARGEST_REQUEST, TOO_LARGE

COOKIE = "dossier"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def cookie_value(token: str) -> str:
    return hmac.new(token.encode(), b"browser", "sha256").hexdigest()


class Guard:
    """With a token, any Host will do: a name that a stranger points at this machine brings no cookie with it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        if not self._token and not is_loopback(_hostname(host)):
            return _refuse(403, "This server answers only as localhost. For another name, set DOSSIER_SERVE_TOKEN.")
        own_origin = headers.get("origin", f"http://{host}").lower() in (f"http://{host}", f"https://{host}")
        own_site = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        is_page = request.method == "GET" and not path.startswith(("/api/", "/openapi.json"))
        followed_link = is_page and headers.get("sec-fetch-dest") == "document"
        if not own_origin or not (own_site or followed_link):
            return _refuse(403, "Requests from other sites are refused.")
        if self._token and not path.startswith("/static/") and not _has_token(request, self._token):
            response = page("sign-in", status=401) if is_page else _refuse(401, "The token is missing or wrong.")
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        length = headers.get("content-length", "")
        return _refuse(413, TOO_LARGE) if length.isdecimal() and int(length) > LARGEST_REQUEST else None


def _has_token(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return hmac.compare_digest(given.strip().encode(), token.encode())
    return hmac.compare_digest(request.cookies.get(COOKIE, "").encode(), cookie_value(token).encode())


def _hostname(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _refuse(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
