"""A made-up web and a scripted model, both on loopback, for runs from end to end."""

import os
import subprocess
import sys
from contextlib import ExitStack

from tests.support.model_server import ModelServer
from tests.support.scripted import role_of
from tests.support.site import Site, article

BRIDGE = "The Varda Bridge is 1,240 metres long."
TOWER = "The Orla Tower was completed in 1987."
HARBOUR = "Selm Harbour handled 3.2 million passengers in 2024."
ASK_BRIDGE = "How long is the Varda Bridge?"
ASK_TOWER = "When was the Orla Tower completed?"
ASK_HARBOUR = "How many passengers did Selm Harbour handle in 2024?"
PAGES = {
    "/bridge": article("Varda Bridge", f"{BRIDGE} It carries a railway across the Selm estuary. It has no toll."),
    "/tower": article("Orla Tower", f"{TOWER} It stands 310 metres tall. Its architect was the Norrby Studio."),
    "/harbour": article("Selm Harbour", f"{HARBOUR} Ferries leave from the eastern quay every hour."),
}


class World:
    """`model` takes ModelServer's options, such as size="1.7B" for actions under a schema, or latency."""

    def __init__(self, script, runs, pages=PAGES, **model):
        self.script, self.runs = script, runs
        self.site = Site(pages)
        self.model = ModelServer(script, **model)
        self._stack = ExitStack()

    def __enter__(self):
        self._stack.enter_context(self.site)
        self._stack.enter_context(self.model)
        return self

    def __exit__(self, *_):
        self._stack.close()

    def env(self):
        return {**self.site.env(), "OLLAMA_HOST": self.model.url, "REPORT_DIR": str(self.runs)}

    def settings(self, **more):
        own = {"ollama_host": self.model.url, "report_dir": self.runs, "cache_dir": self.runs.parent / "cache"}
        return self.site.settings(**{**own, "config_dir": self.runs.parent / "config", **more})

    def asked(self, role):
        return [body for body in self.model.requests if role_of(body) == role]

    def start(self, *arguments, **env):
        """The real command, in a process of its own."""
        return subprocess.Popen(
            [sys.executable, "-m", "dossier", *map(str, arguments)],
            env={**os.environ, **self.env(), **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )


def command(capsys, *arguments):
    """The exit status, standard output and standard error of `dossier ARGUMENTS`, run in this process."""
    from dossier.cli import main

    capsys.readouterr()
    try:
        main([str(argument) for argument in arguments])
    except SystemExit as stop:
        return stop.code, *capsys.readouterr()
    raise AssertionError("main always exits")
