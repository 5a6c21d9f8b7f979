"""Dossier, gpt-researcher and one-search-then-answer, on the same questions, search server and Ollama. It resumes.

    python -m benchmarks.peers QUESTIONS.jsonl OUT_FOLDER --peer-python PATH [--count 5] [--only SYSTEM]

OLLAMA_HOST, OLLAMA_MODEL, SEARXNG_URL and DOSSIER_ALLOW_HOSTS come from the environment. PATH is a Python that has
gpt-researcher 0.16.1. Start Ollama with OLLAMA_CONTEXT_LENGTH=8192, since its OpenAI API cannot set the window.
Tokens are counted by a relay in front of Ollama.

OUT_FOLDER/blind.jsonl is a sample of cited sentences with their pages, and without their system. Write a line of
{"id", "supported"} for each in OUT_FOLDER/labels.jsonl and run this again, to count the labels by system.
"""

import argparse
import asyncio
import json
import os
import random
import re
import statistics
import subprocess
import time
from pathlib import Path

import httpx2

from benchmarks.answers import pick
from benchmarks.relay import Relay
from dossier import api
from dossier.evals.answers import is_right, normal

WINDOW = 8192
SAMPLE = 15  # sentences of each system
PEER = """
import asyncio, sys
from pathlib import Path
from gpt_researcher import GPTResearcher

async def main():
    researcher = GPTResearcher(query=sys.argv[1], report_type="research_report")
    await researcher.conduct_research()
    Path(sys.argv[2]).write_text(await researcher.write_report(), encoding="utf-8")

asyncio.run(main())
"""


def dossier(question, relay, given):
    """Each system gives its answer, and a Markdown report with its citations."""
    settings = api.Settings.load(model=f"ollama:{os.environ['OLLAMA_MODEL']}", ollama_host=relay.url, context=WINDOW)
    result = asyncio.run(
        api.research(question, settings=settings.model_copy(update={"report_dir": given.out / "runs"}))
    )
    claims = [result.claims[index] for index in result.placed()]
    cited = (
        " ".join(
            [claim.text, *(f"([source]({url}))" for url in dict.fromkeys(found.source for found in claim.evidence))]
        )
        for claim in claims
    )
    return api.answer_markdown(result), "\n\n".join(cited)


def baseline(question, relay, given):
    hits = httpx2.get(f"{os.environ['SEARXNG_URL']}/search", params={"q": question, "format": "json"}).json()[
        "results"
    ][:3]
    pages = [f"[{n}] {asyncio.run(api.read(hit['url'])).main[:2000]}" for n, hit in enumerate(hits, 1)]
    prompt = "\n\n".join([*pages, f"Answer in one short sentence, and cite its source like [1].\nQuestion: {question}"])
    options = {"num_ctx": WINDOW, "temperature": 0.2, "num_predict": 200}
    body = {"model": os.environ["OLLAMA_MODEL"], "messages": [{"role": "user", "content": prompt}], "options": options}
    answer = httpx2.post(f"{relay.url}/api/chat", json=body | {"stream": False}, timeout=None).json()["message"][
        "content"
    ]
    listed = [f"[{n}] {hit['url']}" for n, hit in enumerate(hits, 1) if f"[{n}]" in answer]
    return answer, "\n\n".join([answer, "## Sources", *listed])


def gpt_researcher(question, relay, given):
    model, report = f"openai:{os.environ['OLLAMA_MODEL']}", given.out.absolute() / "peer-report.md"
    env = dict.fromkeys(("FAST_LLM", "SMART_LLM", "STRATEGIC_LLM"), model) | {
        "OPENAI_BASE_URL": f"{relay.url}/v1",
        "OPENAI_API_KEY": "x",
        "RETRIEVER": "searx",
        "SEARX_URL": os.environ["SEARXNG_URL"],
        "ALLOW_PRIVATE_URLS": "true",
        "LANGCHAIN_OPENAI_STREAM_CHUNK_TIMEOUT_S": "0",
    }
    with (given.out / "peer.log").open("a") as log:
        command = [given.peer_python, "-c", PEER, question, report]
        subprocess.run(command, env=os.environ | env, cwd=given.out, stdout=log, stderr=log, check=True)
    text = report.read_text(encoding="utf-8")
    return re.sub(r"^#.*", "", text, flags=re.M), text


def exists(url):
    """Only the closed web is asked: a run could have read nothing else."""
    return url.startswith(f"{os.environ['SEARXNG_URL']}/") and httpx2.get(url).is_success


def measure(system, row, given):
    began = time.monotonic()
    with Relay(os.environ["OLLAMA_HOST"]) as relay:
        answer, report = system(row["question"], relay, given)
    seconds = time.monotonic() - began
    addresses = set(re.findall(r"https?://[^\s<>)\]\"]*[^\s<>)\]\".,]", report))
    real = [url for url in addresses if exists(url)]
    audit = (
        asyncio.run(api.audit_text(report, sources=real, web=False, session=api.Session(save=False)))
        if addresses
        else None
    )
    cited = [claim for claim in (audit.claims if audit else ()) if claim.evidence]
    return {
        "question": row["question"],
        "answer": answer,
        "report": report,
        "right": is_right(answer, row["answers"]),
        "gold_anywhere": any(normal(gold) in normal(answer) for gold in row["answers"]),
        "addresses": len(addresses),
        "dead_addresses": len(addresses) - len(real),
        "cited": len(cited),
        "supported": sum(claim.passed for claim in cited),
        "sentences": [{"text": claim.text, "sources": sorted({e.source for e in claim.evidence})} for claim in cited],
        "tokens": sum(map(sum, relay.calls)),
        "largest_prompt": max(prompt for prompt, _ in relay.calls),
        "seconds": seconds,
    }


def read_blind(cited, folder):
    """Writes the sample, and prints the labels that it has been given."""
    shuffled = random.Random(0)
    sample = [(name, each) for name, found in cited.items() for each in shuffled.sample(found, min(SAMPLE, len(found)))]
    shuffled.shuffle(sample)
    with (folder / "blind.jsonl").open("w", encoding="utf-8") as blind:
        for number, (_, each) in enumerate(sample):
            pages = [asyncio.run(api.read(url)).main for url in each["sources"] if exists(url)]
            line = {"id": number, "question": each["question"], "sentence": each["text"], "pages": pages}
            print(json.dumps(line, ensure_ascii=False), file=blind)
    if (labelled := folder / "labels.jsonl").exists():
        labels = [json.loads(line) for line in labelled.read_text(encoding="utf-8").splitlines()]
        for name in cited:
            own = [label["supported"] for label in labels if sample[label["id"]][0] == name]
            print(name, f"read blind: {sum(own)} of {len(own)} supported")


def main():
    systems = {system.__name__: system for system in (dossier, baseline, gpt_researcher)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--peer-python")
    parser.add_argument("--count", type=int, default=5)
    parser.add_argument("--only", choices=systems, action="append")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    cited = {}
    for name in given.only or systems:
        done = []
        for row in pick(given.questions, count=given.count, spans_only=True):
            saved = given.out / f"{name}-{row['id']}.json"
            if not saved.exists():
                saved.write_text(json.dumps(measure(systems[name], row, given)), encoding="utf-8")
            done.append(json.loads(saved.read_text(encoding="utf-8")))
        cited[name] = [each | {"question": run["question"]} for run in done for each in run["sentences"]]
        sums = ("right", "gold_anywhere", "addresses", "dead_addresses", "cited", "supported")
        figures = {key: sum(each[key] for each in done) for key in sums}
        figures |= {f"mean_{key}": round(statistics.mean(each[key] for each in done)) for key in ("tokens", "seconds")}
        print(name, figures | {"largest_prompt": max(each["largest_prompt"] for each in done)}, flush=True)
    read_blind(cited, given.out)


if __name__ == "__main__":
    main()
