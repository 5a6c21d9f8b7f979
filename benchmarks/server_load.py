"""Does `dossier serve` lose events under many clients, and does its memory grow with the runs that it has done?

    python -m benchmarks.server_load [--runs 200] [--clients 20]

It starts the real command with the tests' scripted model and made-up web, all on loopback.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import linear_regression

import psutil

from tests.server.served import Served
from tests.support.scripted import Scripted
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER, World

GOALS = (ASK_BRIDGE, ASK_TOWER, ASK_HARBOUR)
TOGETHER = 4


def follow(served: Served, name: str) -> tuple[int, bool]:
    """How many steps a client got, and whether they were the whole journal, in order."""
    events = list(served.events(name))
    if (status := events[-1][2])["state"] != "complete":
        raise RuntimeError(f"A run did not complete: {status}")
    steps = [data["entry"] for kind, _, data in events if kind == "step"]
    return len(steps), steps == served.journal(name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--clients", type=int, default=20)
    options = parser.parse_args()
    streams: list[tuple[int, bool]] = []
    memory: dict[int, float] = {}
    with (
        tempfile.TemporaryDirectory() as home,
        World(Scripted(), Path(home) / "runs") as world,
        Served(world, "--at-once", str(TOGETHER)) as served,
        ThreadPoolExecutor(options.clients) as clients,
    ):
        server, began = psutil.Process(served.process.pid), time.monotonic()
        print("runs    MB  files  threads  children  CPU s  wall s")
        for done in range(TOGETHER, options.runs + 1, TOGETHER):
            names = [served.start(goal=GOALS[n % len(GOALS)]) for n in range(done - TOGETHER, done)]
            streams += clients.map(lambda name: follow(served, name), (names * options.clients)[: options.clients])
            for name in names:
                served.http.get(f"/runs/{name}/report").raise_for_status()
            memory[done] = server.memory_info().rss / 1e6
            if done == TOGETHER or done % (5 * TOGETHER) == 0:
                held = f"{server.num_fds():6} {server.num_threads():8} {len(server.children()):9}"
                spent = f"{sum(server.cpu_times()[:2]):6.0f} {time.monotonic() - began:7.0f}"
                print(f"{done:4} {memory[done]:5.1f} {held} {spent}", flush=True)

    later = {done: size for done, size in memory.items() if done >= options.runs / 2}
    print(f"Growth over the second half: {1000 * linear_regression([*later], [*later.values()]).slope:.1f} kB a run")
    faulty = sum(not whole for _, whole in streams)
    print(f"{len(streams)} streams, {sum(count for count, _ in streams):,} steps, {faulty} streams with a fault")
    raise SystemExit(bool(faulty))


if __name__ == "__main__":
    main()
