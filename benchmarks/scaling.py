"""How a run's time and memory grow with its specialists and its sources, with a scripted model.

python -m benchmarks.scaling
"""

import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.scripted import Scripted
from tests.support.site import article
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER, PAGES, World

MODEL_LATENCY, PAGE_LATENCY = 1.0, 0.2


def measure(world, *arguments):
    """The run's own seconds, and the most memory in MB that its processes held together."""
    process, peak = world.start(*arguments, "--json"), 0
    with ThreadPoolExecutor() as threads:
        output = threads.submit(process.communicate)
        while not output.done():
            with suppress(psutil.Error):
                own = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in (own, *own.children(recursive=True))))
            time.sleep(0.1)
    document = json.loads(output.result()[0])
    assert document["status"] == "complete"
    return document["usage"]["seconds"], peak / 1e6


def specialists(folder):
    with World(Scripted(), folder / "runs", latency=MODEL_LATENCY) as world:
        world.site.latency = PAGE_LATENCY
        one = measure(world, ASK_BRIDGE)[0]
        three = measure(world, f"{ASK_BRIDGE} {ASK_TOWER} {ASK_HARBOUR}")[0]
    print(f"one specialist {one:.2f} s, three {three:.2f} s: {three / one:.2f} times")


def sources(folder):
    def page(number):
        lines = (
            f"Survey {number} found that pier {n} of the Selm bridge had {n * 7 + number} bolts." for n in range(240)
        )
        return article(f"Survey {number}", *(" ".join(next(lines) for _ in range(6)) for _ in range(40)))

    pages = {f"/survey-{number}": page(number) for number in range(500)}
    found = []
    with World(Scripted(), folder / "runs", PAGES | pages) as world:
        for count in (50, 500):
            given = [word for path in ["/bridge", *pages][:count] for word in ("--from", world.site.url(path))]
            found.append(measure(world, ASK_BRIDGE, "--no-web", *given))
            print(f"{count} sources of 15,000 characters: {found[-1][0]:.1f} s, {found[-1][1]:.0f} MB")
    print(f"ten times the sources: {found[1][0] / found[0][0]:.1f} times the time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        specialists(Path(scratch))
        sources(Path(scratch))
