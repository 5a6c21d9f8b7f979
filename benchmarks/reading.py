"""Measures reading, ranking and indexing. DATA holds pages/ and web/ as docs/benchmarks.md describes.

python benchmarks/reading.py DATA [articles] [mixed] [passages] [library]
"""

import argparse
import asyncio
import gzip
import html
import json
import random
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from dossier.core.errors import SourceError
from dossier.core.records import Document, Source, text_hash
from dossier.sources.library import Library
from dossier.sources.passages import cut
from dossier.sources.rank import rank
from dossier.sources.read import Reader

SECOND_RUN = """
import asyncio, pathlib, sys
import dossier.cli.app, dossier.api.researching
from dossier.sources.library import Library
from dossier.sources.read import Reader
folder, cache = map(pathlib.Path, sys.argv[1:])
assert asyncio.run(Library.open([folder], Reader(), cache)).search("When was the university founded?", 3)
"""


def json_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


async def saved_pages(folder, reader):
    """A page that is refused counts as one with no text."""
    for name, truth in json.loads((folder / "ground-truth.json").read_text(encoding="utf-8")).items():
        try:
            yield truth, await reader.parse(gzip.decompress((folder / f"{name}.html.gz").read_bytes()), name="a.html")
        except SourceError as error:
            print(f"  {name[:12]} refused: {error.failure}")
            yield truth, Document(text="", main="")


def shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)) if words)


async def articles(data, reader):
    """Precision and recall of four-word shingles, averaged over pages."""
    precisions, recalls = [], []
    async for truth, document in saved_pages(data / "pages/articles", reader):
        gold, found = shingles(truth["articleBody"]), shingles(document.main)
        shared = (gold & found).total()
        precisions += [shared / found.total()] if found else []
        recalls += [shared / gold.total()] if gold else []
    precision, recall = mean(precisions), mean(recalls)
    print(f"articles: F1 {2 * precision * recall / (precision + recall):.3f} (P {precision:.3f}, R {recall:.3f})")


def squeeze(text):
    return " ".join(text.lower().split())


def letters(text):
    return re.sub(r"[\W_]+", "", text.lower())


async def mixed(data, reader):
    """Only letters and digits are compared, since the gold text has its own quotation marks and spacing."""
    kept, leaked = [], []
    async for truth, document in saved_pages(data / "pages/mixed", reader):
        text, main = letters(document.text), letters(document.main)
        kept += (letters(sentence) in text for sentence in truth["with"])
        leaked += (letters(sentence) in main for sentence in truth["without"])
    print(
        f"mixed: {mean(kept):.1%} of {len(kept)} `with` in text, {mean(leaked):.1%} of {len(leaked)} `without` in main"
    )


def as_html(page):
    blocks = (
        f"<h2>{html.escape(block[3:])}</h2>" if block.startswith("## ") else f"<p>{html.escape(block)}</p>"
        for block in page["blocks"]
    )
    title = html.escape(page["title"])
    return f"<html><title>{title}</title><body><article><h1>{title}</h1>{''.join(blocks)}</article>".encode()


def tops(places):
    return ", ".join(f"top {k} {mean(place < k for place in places):.1%}" for k in (1, 3, 5))


def place_of(found, holds):
    return next((at for at, passage in enumerate(found) if holds(passage)), 99)


async def passages(data, reader):
    """A hit is one passage that holds the whole gold answer."""
    pages = json_lines(data / "web/pages.jsonl.gz")
    for name, lang in (("covid-qa", "en"), ("xquad-en", "en"), ("xquad-tr", "tr")):
        questions = json_lines(data / f"web/questions-{name}.jsonl")
        titles = {question["pages"][0] for question in questions}
        cuts = {}
        for page in pages:
            if page["title"] in titles and page["lang"] == lang and page["set"][:5] == name[:5]:
                document = await reader.parse(as_html(page), name="a.html")
                source = Source(
                    source=page["title"], title=page["title"], sha256=text_hash(document.text), retrieved_at=""
                )
                cuts[page["title"]] = cut(source, document)
        pool = [passage for found in cuts.values() for passage in found]
        within, across = [], []
        start = time.process_time()
        for question in questions:

            def holds(passage, answers=question["answers"]):
                return any(squeeze(answer) in squeeze(passage.text) for answer in answers)

            within.append(place_of(rank(question["question"], cuts[question["pages"][0]], 5), holds))
            across.append(place_of(rank(question["question"], pool, 5), holds))
        each = (time.process_time() - start) / len(questions) * 1000
        print(f"{name}: {len(questions)} questions, {mean(len(p.text.split()) for p in pool):.0f} words a passage")
        print(f"  in its page: {tops(within)}\n  in all {len(pool)} passages: {tops(across)}; {each:.0f} ms a query")


def cpu_seconds():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


async def library(data, reader):
    """Each file joins five of the longest pages. Each size draws evenly from them, half as HTML, half as Markdown."""
    pages = sorted(json_lines(data / "web/pages.jsonl.gz"), key=lambda page: -sum(map(len, page["blocks"])))[:1000]
    random.Random(0).shuffle(pages)
    pages = [
        {"title": page["title"], "blocks": [block for back in range(5) for block in pages[at - back]["blocks"]]}
        for at, page in enumerate(pages)
    ]
    for step in (4, 2, 1):
        with tempfile.TemporaryDirectory() as scratch:
            folder, cache = Path(scratch, "files"), Path(scratch, "cache")
            folder.mkdir()
            for number, page in enumerate(pages[::step]):
                content = as_html(page) if number % 2 else "\n\n".join(page["blocks"]).encode()
                (folder / f"{number}.{'html' if number % 2 else 'md'}").write_bytes(content)
            size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            await reader.aclose()  # a worker's time is counted once it has ended
            start = cpu_seconds()
            (await Library.open([folder], reader, cache)).close()
            await reader.aclose()
            indexed = cpu_seconds()
            again = await asyncio.create_subprocess_exec(sys.executable, "-c", SECOND_RUN, folder, cache)
            assert await again.wait() == 0
            costs = indexed - start, cpu_seconds() - indexed
            own, worker = (
                resource.getrusage(who).ru_maxrss / 1000 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
            )
            print(
                f"library: {len(pages[::step])} files, {size:.1f} MB: {costs[0]:.1f} s of CPU, again {costs[1]:.2f} s;"
                f" peak {own:.0f} MB and {worker:.0f} MB in a child process"
            )


async def main():
    parts = {part.__name__: part for part in (library, articles, mixed, passages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    arguments = parser.parse_args()
    async with Reader() as reader:
        for name in arguments.parts or parts:
            await parts[name](arguments.data, reader)


if __name__ == "__main__":
    asyncio.run(main())
