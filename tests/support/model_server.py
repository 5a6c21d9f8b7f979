"""A loopback stand-in for a model server, which speaks Ollama's native API and the OpenAI API.

    with ModelServer(lambda body: "Hello") as server:
        settings = Settings(ollama_host=server.url)  # or remote_base_url=server.openai_url

The script gets each chat request's body, and returns text, a dict (sent as JSON text) or an `Answer`.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Answer:
    content: str | dict = ""
    calls: tuple | list = ()  # of (name, arguments)
    thinking: str = ""
    cut: bool = False
    error: str | dict | None = None  # sent with `status`, in place of a reply
    status: int = 500
    headers: dict = field(default_factory=dict)
    stream_error: str | None = None  # sent after the content, under status 200
    unfinished: bool = False  # the stream ends with no last chunk
    latency: float = 0
    prompt_tokens: int | None = None  # by default a token is four characters
    completion_tokens: int | None = None


@dataclass(frozen=True)
class FakeModel:
    """With "tools" among its capabilities and 3.5B parameters or more, it gets native tool calls."""

    name: str = "fake:latest"
    capabilities: tuple = ("completion", "tools")
    size: str = "8B"
    window: int = 32_768
    remote_host: str | None = None
    bytes: int = 1_000_000
    facts: dict = field(default_factory=dict)  # more of Ollama's `model_info`


def shape_of(body):
    """The JSON schema that a request of either API asks for, or None."""
    return body.get("format") or body.get("response_format", {}).get("json_schema", {}).get("schema")


def tools_of(body):
    return [tool["function"]["name"] for tool in body.get("tools", ())]


def text_of(body):
    return "\n".join(message.get("content") or "" for message in body["messages"])


def prompt_tokens(body):
    return (len(text_of(body)) + (len(json.dumps(body["tools"])) if body.get("tools") else 0)) // 4 + 1


def in_turn(*answers):
    """A script that gives these answers in order, and then repeats the last."""
    waiting = list(answers)
    return lambda body: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class ModelServer:
    """`requests` logs the chat bodies, `log` every (path, headers, body), and `most_at_once` the overlap of chats.

    `pages` adds or replaces GET replies (or scripts for them) by path. With `api_key`, the OpenAI API demands it.
    """

    def __init__(self, script=lambda body: "OK", *, models=None, latency=0, api_key=None, pages=None, **model):
        self.script = script
        self.models = [FakeModel(**model)] if models is None else list(models)
        self.latency = latency
        self.api_key = api_key
        self.pages = pages or {}
        self.requests = []
        self.log = []
        self.most_at_once = 0
        self._running = 0
        self._lock = threading.Lock()
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.fake = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.openai_url = f"{self.url}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def find(self, name):
        return next((model for model in self.models if model.name in (name, f"{name}:latest")), None)

    def answer(self, body):
        with self._lock:
            self._running += 1
            self.most_at_once = max(self.most_at_once, self._running)
        try:
            answer = self.script(body)
            answer = answer if isinstance(answer, Answer) else Answer(answer)
            time.sleep(self.latency + answer.latency)
            return answer
        finally:
            with self._lock:
                self._running -= 1


class _Listener(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # a cancelled client hangs up
            super().handle()

    def do_GET(self):
        fake = self.server.fake
        if not self._admit(None):
            return
        tags = [
            {"name": model.name, "size": model.bytes, "details": {"parameter_size": model.size}}
            for model in fake.models
        ]
        pages = {"/api/tags": {"models": tags}, "/v1/models": {"data": [{"id": model.name} for model in fake.models]}}
        page = (pages | fake.pages).get(self.path)
        page = page(None) if callable(page) else page
        if isinstance(page, Answer):
            self._send(page.status, {"error": page.error})
        else:
            self._send(404 if page is None else 200, page or {"error": "not found"})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        routes = {"/api/show": self._show, "/api/chat": self._ollama, "/v1/chat/completions": self._openai}
        if self._admit(body):
            routes.get(self.path, lambda _: self._send(404, {"error": "not found"}))(body)

    def _admit(self, body):
        fake, given = self.server.fake, self.headers.get("Authorization")
        fake.log.append((self.path, dict(self.headers), body))
        if fake.api_key and self.path.startswith("/v1") and given != f"Bearer {fake.api_key}":
            self._send(401, {"error": {"message": f"Incorrect API key provided: {given}"}})
            return False
        return True

    def _show(self, body):
        if not (model := self.server.fake.find(body["model"])):
            return self._send(404, {"error": f"model '{body['model']}' not found"})
        shown = {
            "capabilities": model.capabilities,
            "details": {"parameter_size": model.size},
            "model_info": {"general.architecture": "llama", "llama.context_length": model.window, **model.facts},
        }
        return self._send(200, shown | ({"remote_host": model.remote_host} if model.remote_host else {}))

    def _ollama(self, body):
        fake = self.server.fake
        fake.requests.append(body)
        if not (model := fake.find(body["model"])):
            return self._send(404, {"error": f"model '{body['model']}' not found"})
        for option, capability in (("tools", "tools"), ("think", "thinking")):
            if body.get(option) and capability not in model.capabilities:
                return self._send(400, {"error": f"{model.name} does not support {capability}"})
        if body.get("truncate") is False and prompt_tokens(body) > min(body["options"]["num_ctx"], model.window):
            return self._send(400, {"error": "the input length exceeds the context length"})
        answer = fake.answer(body)
        if answer.error:
            return self._send(answer.status, {"error": answer.error}, answer.headers)
        parts = [{"thinking": answer.thinking}, *({"content": half} for half in _halves(answer.content))]
        parts += [{"tool_calls": [{"function": {"name": name, "arguments": given}}]} for name, given in answer.calls]
        chunks = [{"message": {"role": "assistant", "content": ""} | part, "done": False} for part in parts]
        if answer.stream_error:
            chunks.append({"error": answer.stream_error})
        elif not answer.unfinished:
            counts = dict(zip(("prompt_eval_count", "eval_count"), _counts(body, answer), strict=True))
            chunks.append({"done": True, "done_reason": "length" if answer.cut else "stop", **counts})
        return self._send(200, "".join(json.dumps(chunk, ensure_ascii=False) + "\n" for chunk in chunks))

    def _openai(self, body):
        """Like llama-server, it answers to any model name."""
        fake = self.server.fake
        fake.requests.append(body)
        model = fake.find(body["model"]) or fake.models[0]
        if prompt_tokens(body) > model.window:
            return self._send(400, {"error": {"message": "Too long.", "code": "context_length_exceeded"}})
        answer = fake.answer(body)
        if answer.error:
            error = answer.error if isinstance(answer.error, dict) else {"message": answer.error}
            return self._send(answer.status, {"error": error}, answer.headers)
        deltas = [{"reasoning_content": answer.thinking}, *({"content": half} for half in _halves(answer.content))]
        for index, (name, arguments) in enumerate(answer.calls):
            start, end = _halves(arguments)
            call = {"index": index, "id": f"id{index}", "function": {"name": name, "arguments": start}}
            deltas += [{"tool_calls": [call]}, {"tool_calls": [{"index": index, "function": {"arguments": end}}]}]
        chunks = [{"choices": [{"delta": delta, "finish_reason": None}]} for delta in deltas]
        ending = ""
        if answer.stream_error:
            chunks.append({"error": {"message": answer.stream_error}})
        elif not answer.unfinished:
            reason = "length" if answer.cut else "tool_calls" if answer.calls else "stop"
            usage = dict(zip(("prompt_tokens", "completion_tokens"), _counts(body, answer), strict=True))
            chunks += [{"choices": [{"delta": {}, "finish_reason": reason}]}, {"choices": [], "usage": usage}]
            ending = "data: [DONE]\n\n"
        events = "".join(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n" for chunk in chunks)
        return self._send(200, f": ping\n\n{events}{ending}")

    def _send(self, status, payload, headers=None):
        data = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def _halves(value):
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text[: len(text) // 2], text[len(text) // 2 :]


def _counts(body, answer):
    written = "".join(_halves(answer.content)) + answer.thinking + (json.dumps(answer.calls) if answer.calls else "")
    return answer.prompt_tokens or prompt_tokens(body), answer.completion_tokens or len(written) // 4 + 1
