"""Times `dossier batch` on one worker and on three, then kills one of three midway and counts the results.

    python -m benchmarks.cluster [--goals 60] [--latency SECONDS] [--only one|three|killed]

It needs `temporal` on PATH. Each worker is a process with a scripted model of its own, at a fixed latency.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from dossier import api
from dossier.core.events import Finished, Resumed
from tests.cluster.rig import WorkerProcess, temporal_server, until
from tests.support.site import Site, article

SETUPS = {"one": 1, "three": 3, "killed": 3}


def bridges(count):
    """Each goal has an answer that no other has, so a result in the wrong row shows."""
    names = (f"{a}{b}{c}" for a in ("Var", "Sel", "Nor", "Kal", "Tor") for b in "aeiou" for c in ("dan", "mik", "lor"))
    return {
        name: f"The {name} Bridge is {301 + 7 * n} metres long." for n, name in zip(range(count), names, strict=False)
    }


def measure(setup, facts, latency, env, folder):
    runs, goals = folder / "runs", folder / "bridges.txt"
    runs.mkdir()
    goals.write_text("\n".join(facts))
    env = env | {"REPORT_DIR": str(runs), "DOSSIER_CACHE_DIR": str(folder / "cache"), "DOSSIER_TEMPORAL_QUEUE": setup}
    command = [
        sys.executable,
        "-m",
        "dossier",
        "batch",
        goals,
        "--template",
        "How long is the {name} Bridge?",
        "--json",
    ]
    with ExitStack() as stack:
        logs = (folder / f"worker-{n}.log" for n in range(SETUPS[setup]))
        workers = [stack.enter_context(WorkerProcess(log, env, latency=latency)) for log in logs]
        for worker in workers:
            worker.wait_for("Taking runs")
        began = time.monotonic()
        batch = stack.enter_context(subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE))
        stack.callback(batch.kill)
        if setup == "killed":
            until(lambda: workers[0].log.count("started") > len(facts) // 6, 3600)
            calls = len(workers[0].model.requests)
            until(lambda: len(workers[0].model.requests) >= calls + 2)
            workers[0].process.kill()
        rows = json.loads(batch.communicate()[0])["rows"]
        seconds = time.monotonic() - began
        cpu = sum(sum(psutil.Process(worker.process.pid).cpu_times()[:4]) for worker in workers)
    journals = [[type(event) for event in api.open_run(path.parent).events] for path in runs.glob("*/journal.jsonl")]
    return {
        "seconds": round(seconds, 1),
        "right": sum(row["answer"] == facts[row["name"]] for row in rows),
        "runs": len(journals),
        "with_exactly_one_result": sum(events.count(Finished) == 1 for events in journals),
        "resumed": sum(Resumed in events for events in journals),
        "model_calls": [len(worker.model.requests) for worker in workers],
        "workers_cpu_seconds": round(cpu, 1),
        "load": round(psutil.getloadavg()[0], 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--goals", type=int, default=60, help="at most 75")
    parser.add_argument("--latency", type=float, default=1.0, help="of each model call")
    parser.add_argument("--only", choices=SETUPS, action="append")
    given = parser.parse_args()
    facts, found = bridges(given.goals), {}
    pages = {name: article(f"{name} Bridge", f"{fact} It carries a railway.") for name, fact in facts.items()}
    with temporal_server() as address, Site(pages) as site:
        env = site.env() | {"DOSSIER_TEMPORAL_ADDRESS": address}
        for setup in given.only or SETUPS:
            with tempfile.TemporaryDirectory() as folder:
                found[setup] = measure(setup, facts, given.latency, env, Path(folder))
            print(setup, json.dumps(found[setup]), flush=True)
    if {"one", "three"} <= found.keys():
        print(f"Three workers ran at {found['one']['seconds'] / found['three']['seconds']:.2f} times the rate of one.")


if __name__ == "__main__":
    main()
