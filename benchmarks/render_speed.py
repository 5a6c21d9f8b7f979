"""CPU time of each view of a made-up run with 500 sources and 2,000 claims, and how its HTML responds in Chromium.

Run from the checkout: python -m benchmarks.render_speed [CHROMIUM]
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from dossier.render.document import json_document
from dossier.render.export import SUFFIXES, export
from dossier.render.markdown import report_markdown
from tests.support.results import journal, large, texts

# Up to the frame that shows the effect.
CLICK = """async selector => {
  const start = performance.now();
  [...document.querySelectorAll(selector)].at(-1).click();
  await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""


def in_browser(html: bytes, program: str) -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder) / "report.html"
        path.write_bytes(html)
        page = playwright.chromium.launch(executable_path=program).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        print(f"page of {len(html) / 1e6:.1f} MB loads in {time.perf_counter() - start:.2f} s")
        for selector in ("#answer .claim", "#answer p:first-child .claim", "#only-failed", ".audit summary"):
            print(f"click on {selector}: {page.evaluate(CLICK, selector):.0f} ms")


def main() -> None:
    result, events = large(), journal()
    views = {"markdown": partial(report_markdown, result, events), "json": partial(json_document, result)}
    views |= {to: partial(export, result, events, texts, to) for to in SUFFIXES}
    for name, view in views.items():
        start = time.process_time()
        view()
        print(f"{name}: {time.process_time() - start:.2f} s")
    if len(sys.argv) > 1:
        in_browser(views["html"](), sys.argv[1])


if __name__ == "__main__":
    main()
