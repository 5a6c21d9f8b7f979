"""Time of the real commands on a made-up run with 500 sources, 2,000 claims and 1,000 model calls.

Run from the checkout: python -m benchmarks.replay_speed [--keep DIR]
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dossier.core import events as ev
from dossier.core.messages import Reply, User
from dossier.core.records import Document, Source, text_hash
from dossier.core.results import Claim, Evidence, Heading, Job, Paragraph, Result
from dossier.journal.folder import RunFolder
from dossier.journal.writer import Writer

SOURCES, CLAIMS_EACH, CALLS_EACH, SENTENCES_EACH = 500, 4, 2, 300
SUBJECTS = ("ferry", "tram", "night bus", "cable car", "airport train", "river taxi")


def page(number: int) -> list[str]:
    chance = random.Random(number)
    return [
        f"The {chance.choice(SUBJECTS)} on route {number * 1000 + n} carried {chance.randrange(1000, 99999):,} "
        f"passengers in {chance.randrange(1990, 2025)}."
        for n in range(SENTENCES_EACH)
    ]


def write_run(report_dir: Path) -> Path:
    folder, job = RunFolder.create(report_dir), Job(goal="Who travels where?")
    writer = Writer(folder)
    writer.append(ev.Started(job=job))
    sources, claims, body = [], [], []
    for number in range(SOURCES):
        sentences, agent = page(number), f"analyst-{number // 25}"
        text, address = "\n\n".join(sentences), f"https://routes.example/{number}"
        source = Source(source=address, title=f"Route {number}", sha256=text_hash(text), retrieved_at="2026-05-03")
        folder.save(Document(text=text, main=text))
        writer.append(ev.Fetched(agent=agent, address=address, source=source))
        for _ in range(CALLS_EACH):
            asked = (User(content=text[:6000]),)
            writer.append(ev.ModelCalled(agent=agent, messages=asked, reply=Reply(content=text[:600])))
        for quote in sentences[:: SENTENCES_EACH // CLAIMS_EACH]:
            start = text.index(quote)
            found = Evidence(source=address, quote=quote, sha256=source.sha256, start=start, end=start + len(quote))
            claims.append(Claim(text=quote, verdict="quoted", evidence=(found,)))
            writer.append(ev.Checked(agent=agent, claim=claims[-1]))
        sources.append(source)
        body += [Heading(text=source.title)] * (number % 10 == 0)
        body.append(Paragraph(claims=tuple(range(len(claims) - CLAIMS_EACH, len(claims)))))
    result = Result(job=job, status="complete", body=tuple(body), claims=tuple(claims), sources=tuple(sources))
    writer.append(ev.Finished(result=result))
    writer.close()
    return folder.path


def measure(*arguments: str | Path) -> None:
    def cpu() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    before, began = cpu(), time.perf_counter()
    subprocess.run([sys.executable, "-m", "dossier", *arguments], check=True, stdout=subprocess.DEVNULL)
    named = " ".join(argument if isinstance(argument, str) else "RUN" + argument.suffix for argument in arguments)
    print(f"dossier {named}: {cpu() - before:.2f} s of CPU, {time.perf_counter() - began:.2f} s in all", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the run there")
    with tempfile.TemporaryDirectory() as scratch:
        run = write_run(parser.parse_args().keep or Path(scratch))
        texts = sum(path.stat().st_size for path in run.glob("sources/*.txt"))
        print(f"journal: {(run / 'journal.jsonl').stat().st_size / 1e6:.1f} MB; sources: {texts / 1e6:.1f} MB")
        measure("--replay", run)
        measure("--replay", run, "--json")
        measure("export", run, "--to", "html")
        measure("export", run, "--to", "bundle")
        measure("--replay", run.with_suffix(".zip"))
        measure("--replay", run, "--reaudit")


if __name__ == "__main__":
    main()
