"""The real `dossier serve`, in a process of its own, and a client for it."""

import json
import os
import re
import signal
import subprocess
import sys
import threading

import httpx2

from dossier.core.settings import Settings, variable

TOKEN = "a-token-of-good-length"


class Served:
    def __init__(self, world, *arguments):
        home = world.runs.parent
        settings = {variable(name) for name in Settings.model_fields}
        env = {
            **{name: value for name, value in os.environ.items() if name not in settings},
            **world.env(),
            **{"DOSSIER_CACHE_DIR": str(home / "cache"), "DOSSIER_CONFIG_DIR": str(home / "config")},
            **{"HF_HUB_OFFLINE": "1", "DOSSIER_SERVE_TOKEN": TOKEN},
        }
        command = [sys.executable, "-m", "dossier", "serve", "--port", "0", *arguments]
        self.world = world
        self.process = subprocess.Popen(command, env=env, cwd=home, stderr=subprocess.PIPE, encoding="utf-8")
        first = self.process.stderr.readline()
        assert "Dossier is at" in first, first + self.process.stderr.read()
        self.url = re.search(r"http://\S+", first)[0]
        self.http = httpx2.Client(base_url=self.url, timeout=120, trust_env=False)
        self.http.headers["Authorization"] = f"Bearer {TOKEN}"
        self.log = []
        self._logging = threading.Thread(target=self.log.extend, args=(self.process.stderr,), daemon=True)
        self._logging.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait(60)
        self._logging.join()
        self.http.close()
        assert "Traceback" not in "".join(self.log), "".join(self.log)

    def start(self, path="/api/runs", uploads=None, **fields):
        response = self.http.post(path, data=fields, files=uploads)
        assert response.status_code == 202, response.text
        return response.json()["name"]

    def events(self, name, **headers):
        """Each event's kind, id and data."""
        with self.http.stream("GET", f"/api/runs/{name}/events", headers=headers) as response:
            fields = {}
            for line in _lines(response):
                if line:
                    key, _, value = line.partition(": ")
                    fields[key] = value
                elif "data" in fields:
                    yield fields["event"], fields.get("id"), json.loads(fields["data"])
                    fields = {}

    def until(self, name, state=None):
        """The first status with that state, or else the last one."""
        for kind, _, status in self.events(name):
            if kind == "status" and status["state"] == state:
                break
        return status

    def result(self, name):
        self.until(name)
        return self.http.get(f"/api/runs/{name}/result").json()

    def journal(self, name):
        return [json.loads(line) for line in (self.world.runs / name / "journal.jsonl").read_bytes().splitlines()]


def _lines(response):
    """Only a newline ends a line of an event stream."""
    rest = ""
    for text in response.iter_text():
        *lines, rest = (rest + text).split("\n")
        yield from lines


class Pause:
    """As a role of the scripted model, it holds each call until it is lifted."""

    def __init__(self):
        self.reached, self.lifted = threading.Event(), threading.Event()

    def __call__(self, body):
        self.reached.set()
        self.lifted.wait(120)
