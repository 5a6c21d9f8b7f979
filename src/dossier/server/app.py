"""Puts the app together, and serves it."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from dossier.api.background import Background, NoSuchRun
from dossier.core.errors import DossierError, UsageError
from dossier.server import pages, routes
from dossier.server.guard import COOKIE, Guard, cookie_value, is_loopback
from dossier.server.uploads import LARGEST_REQUEST, TOO_LARGE
from dossier.text.surrogates import well_formed

_SHORTEST_TOKEN = 16


def create_app(runs: Background) -> FastAPI:
    token = _token(runs)
    # FastAPI's own documentation pages load scripts from other sites.
    app = FastAPI(title="Dossier", version=metadata.version("dossier-research"), docs_url=None, redoc_url=None)
    app.state.runs = runs
    app.include_router(routes.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(packages=[("dossier.server", "static")]))
    for kind in (DossierError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_REQUEST)
    app.add_middleware(Guard, token=token)

    @app.post("/api/session", status_code=204)
    def sign_in(request: Request, response: Response) -> None:
        """Trades the bearer token for a cookie, which a browser's links and event streams can carry."""
        if token:
            response.set_cookie(COOKIE, cookie_value(token), httponly=True, secure=request.url.scheme == "https")

    return app


def serve(runs: Background, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C or SIGTERM. `announce` is told the address once it can be reached."""
    if not is_loopback(host) and not _token(runs):
        raise UsageError(f"Others can reach {host}, so it needs a token. Set DOSSIER_SERVE_TOKEN to a long secret.")
    config = uvicorn.Config(create_app(runs), log_level="warning", ws="none", timeout_graceful_shutdown=5)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            runs.recover()
            await super().startup(sockets)
            announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # First, since the event streams would hold their connections open for as long as the runs go on.
            await runs.aclose()
            await super().shutdown(sockets)

    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        asyncio.run(Server(config).serve([listener]))


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise UsageError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None


def _token(runs: Background) -> str | None:
    if runs.settings.serve_token is None:
        return None
    token = runs.settings.serve_token.get_secret_value()
    if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise UsageError(f"DOSSIER_SERVE_TOKEN must be {_SHORTEST_TOKEN} or more ASCII letters, digits or signs.")
    return token


def _explain(request: Request, error: Exception) -> Response:
    """Every failure is one sentence: under `detail` in the API, and on a page elsewhere."""
    if isinstance(error, RequestValidationError):
        status, detail = 422, " ".join(f"{problem['loc'][-1]}: {problem['msg']}." for problem in error.errors()[:5])
    elif isinstance(error, HTTPException):
        status, detail = error.status_code, TOO_LARGE if error.status_code == 413 else error.detail
    else:
        status = 404 if isinstance(error, NoSuchRun) else 400 if isinstance(error, UsageError) else 500
        detail = str(error)
    detail = well_formed(detail)
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": detail}, status)
    return pages.page("problem", status=status, detail=detail)
