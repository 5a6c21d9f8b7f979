"""A real Temporal server and real worker processes, each with a scripted model of its own, all on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.support.model_server import ModelServer
from tests.support.scripted import Scripted


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)


@contextmanager
def temporal_server():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert any(f":{port}" in line for line in server.stdout), "Temporal did not start."
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


class WorkerProcess:
    """`dossier worker`. `model` takes ModelServer's options."""

    def __init__(self, log, env, script=None, **model):
        self.model = ModelServer(script or Scripted(), **model)
        self._log, self._env = log, env

    def __enter__(self):
        self.model.__enter__()
        with self._log.open("wb") as log:
            env = {**os.environ, **self._env, "OLLAMA_HOST": self.model.url}
            self.process = subprocess.Popen([sys.executable, "-m", "dossier", "worker"], env=env, stderr=log)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.model.__exit__()

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def wait_for(self, words):
        until(lambda: words in self.log or self.process.poll() is not None)
        assert words in self.log, self.log
