"""A relay in front of Ollama that counts the tokens of each chat call, on its native and its OpenAI API."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

MOST_OUTPUT = 2048  # Dossier's own cap. Without one, a small model that repeats itself never stops.
COUNTS = (rb'"(?:prompt_eval_count|prompt_tokens)":\s*(\d+)', rb'"(?:eval_count|completion_tokens)":\s*(\d+)')


class Relay(ThreadingHTTPServer):
    """`calls` holds each call's prompt and output tokens."""

    def __init__(self, ollama):
        super().__init__(("127.0.0.1", 0), Handler)
        self.ollama = ollama if "://" in ollama else f"http://{ollama}"
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(sent) if sent else None
        if self.path == "/v1/chat/completions":
            body["max_tokens"] = MOST_OUTPUT
            if body.get("stream"):
                body["stream_options"] = {"include_usage": True}
        received = b""
        with httpx2.stream(self.command, self.server.ollama + self.path, json=body, timeout=None) as reply:
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers.get("Content-Type", "application/json"))
            self.end_headers()
            for chunk in reply.iter_bytes():
                received += chunk
                self.wfile.write(chunk)
        if "chat" in self.path and reply.is_success:
            self.server.calls.append([int((re.findall(count, received) or [0])[-1]) for count in COUNTS])

    do_GET = do_POST

    def log_message(self, *_):
        pass
