"""A small web site on loopback: pages, a SearXNG-style search over them, and a log of every request.

with Site({"/tower": article("The tower", "It is 330 metres tall.")}) as site:
    settings = site.settings()  # or site.env(), for a subprocess
    site.routes["/old"] = redirect("/tower")
    ...
    assert site.queries == ["tower height"] and not site.saw("a private word")
"""

import html
import json
import re
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from dossier.core.settings import Settings


@dataclass
class Response:
    """A body that is neither text nor bytes is sent piece by piece, with no length."""

    body: str | bytes | Iterable[bytes] = ""
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Request:
    method: str
    target: str  # as it was sent
    path: str
    params: dict[str, str]
    headers: dict[str, str]  # names in lower case
    body: bytes
    at: float


def article(title, *paragraphs, head=""):
    body = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    title = html.escape(title)
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>{head}</head>'
        f"<body><main><article><h1>{title}</h1>{body}</article></main></body></html>"
    )


def redirect(location, status=302):
    return Response(status=status, headers={"Location": location})


def as_json(value, status=200):
    return Response(json.dumps(value), status, "application/json")


def in_turn(*responses):
    """A route that gives these one after another, and then keeps to the last."""
    left = list(responses)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


class Site:
    """`pages` maps a path to HTML, or to plain text that is made into an article. Search finds only these.

    `routes` maps a path to HTML, a Response, or a function from a Request to either. Routes come first, so one can
    replace /search. Both may be changed while the site runs.
    """

    def __init__(self, pages=None, routes=None, latency=0.0):
        self.pages = {"/" + path.lstrip("/"): page for path, page in (pages or {}).items()}
        self.routes = dict(routes or {})
        self.latency = latency
        self.requests = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.origin = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, path):
        return f"{self.origin}/{path.lstrip('/')}"

    def settings(self, **more):
        return Settings(**{"searxng_url": self.origin, "allow_hosts": (self.host,), **more})

    def env(self):
        return {"SEARXNG_URL": self.origin, "DOSSIER_ALLOW_HOSTS": self.host}

    @property
    def queries(self):
        return [request.params.get("q", "") for request in self.requests if request.path == "/search"]

    @property
    def paths(self):
        """What was asked for, apart from searches and robots.txt."""
        return [request.path for request in self.requests if request.path not in ("/search", "/robots.txt")]

    def saw(self, word):
        """Whether a word was in any request's address, headers or body."""
        sent = (f"{unquote_plus(r.target)} {r.headers} {r.body.decode(errors='replace')}" for r in self.requests)
        return any(word.casefold() in text.casefold() for text in sent)

    def answer(self, request):
        self.requests.append(request)
        time.sleep(self.latency)
        if request.path in self.routes:
            route = self.routes[request.path]
            found = route(request) if callable(route) else route
        elif request.path == "/search":
            found = as_json({"results": self._search(request.params.get("q", "")), "unresponsive_engines": []})
        elif request.path in self.pages:
            found = self._html(request.path)
        else:
            found = Response("Not found", 404, "text/plain")
        return found if isinstance(found, Response) else Response(found)

    def _html(self, path):
        page = self.pages[path]
        if page.lstrip().startswith("<"):
            return page
        return article(path.strip("/").replace("-", " ").capitalize(), *page.split("\n\n"))

    def _search(self, query):
        """Pages by how many of the query's longer words they hold."""
        wanted = _words(query)
        results = []
        for path in self.pages:
            page = self._html(path)
            title = re.search(r"<title>(.*?)</title>", page, re.S)
            title = html.unescape(title[1]) if title else path
            body = re.sub(r"<(head|script|style|h1)\b.*?</\1>|<[^>]+>", " ", page, flags=re.S)
            text = html.unescape(body).split()
            if score := len(wanted & _words(" ".join([title, *text]))):
                results.append({"url": self.url(path), "title": title, "content": " ".join(text[:24]), "score": score})
        return sorted(results, key=lambda result: -result["score"])[:10]


def _words(text):
    return set(re.findall(r"\w{3,}", text.casefold())) - {"the", "and", "was", "what", "how", "who", "are", "for"}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        params = dict(parse_qsl(parts.query))
        request = Request(self.command, self.path, unquote(parts.path), params, headers, sent, time.monotonic())
        response = self.server.site.answer(request)
        body = response.body.encode() if isinstance(response.body, str) else response.body
        length = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {}
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {"Content-Type": response.type, **length, **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass
