"""Runs questions through Dossier with a real model, and reports what a user would get. It resumes where it stopped.

    python benchmarks/answers.py QUESTIONS.jsonl OUT_FOLDER [--every 20] [--skip N] [--count N] [--spans-only]

The model and the search server come from the environment. A question with no `answers` is right if none is given.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
from pathlib import Path

from dossier import api
from dossier.core.events import Fetched, ModelCalled, Searched
from dossier.evals.answers import is_right, normal


def pick(path, every=1, skip=0, count=None, spans_only=False):
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    if spans_only:
        rows = [
            row
            for row in rows
            if row["answers"][0].lower() not in ("yes", "no")
            and normal(row["answers"][0]) not in normal(row["question"])
        ]
    return rows[skip::every][:count]


def new_tokens(calls):
    """Output, and the part of each prompt beyond the longest prefix that this run had already sent."""
    total, sent, last = 0, [], {}
    for call in calls:
        last[call.agent] = (*last.get(call.agent, ())[: call.kept], *call.messages)
        prompt = "".join(message.content for message in last[call.agent])
        shared = max((len(os.path.commonprefix([prompt, earlier])) for earlier in sent), default=0)  # noqa: RUF071
        sent.append(prompt)
        if call.reply:
            total += call.reply.completion_tokens + call.reply.prompt_tokens * (1 - shared / len(prompt))
    return round(total)


def waiting_seconds(events):
    """The time during which a model call, a search or a fetch was under way."""
    total = end = 0
    for start, stop in sorted(
        (e.at - e.seconds, e.at) for e in events if isinstance(e, ModelCalled | Searched | Fetched)
    ):
        total += max(0, stop - max(start, end))
        end = max(end, stop)
    return total


async def measure(row, folder):
    result = await api.research(row["question"], session=api.Session(folder=folder / row["id"]))
    events = api.open_run(result.report).events
    answer = api.answer_markdown(result)
    hits = {hit.url for event in events if isinstance(event, Searched) for hit in event.hits}
    cited = {found.source for index in result.placed() for found in result.claims[index].evidence}
    read = " ".join(api.open_run(result.report).text(source.sha256) for source in result.sources)
    stated = " ".join(result.claims[n].text for n in result.placed() if result.claims[n].verdict != "derived")
    figures = re.findall(r"\b\d+(?:[.,]\d+)*\w*", stated) + re.findall(r'["“]([^"”]+)["”]', stated)
    return {
        "id": row["id"],
        "question": row["question"],
        "gold": row["answers"],
        "answer": answer,
        "right": is_right(answer, row["answers"]) if row["answers"] else result.status == "no_evidence",
        "right_at_once": any(is_right(result.claims[n].text, row["answers"]) for n in result.placed()[:1]),
        "status": result.status,
        "words": len(stated.split()),
        "invented_addresses": sorted((cited | set(re.findall(r"https?://\S+", answer))) - hits),
        "invented_figures": [f for f in figures if normal(f) not in normal(f"{read} {row['question']}")],
        "new_tokens": new_tokens([event for event in events if isinstance(event, ModelCalled)]),
        "overhead": 1 - waiting_seconds(events) / result.usage.seconds,
        **result.usage.model_dump(),
    }


def summary(done):
    line = f"right {sum(row['right'] for row in done)}/{len(done)}"
    line += f", in the first sentence {sum(row['right_at_once'] for row in done)}"
    for key in ("invented_addresses", "invented_figures"):
        line += f", {key} {sum(len(row[key]) for row in done)}"
    for key in ("words", "new_tokens", "model_calls", "seconds", "overhead"):
        line += f", mean {key} {statistics.mean(row[key] for row in done):.4g}"
    return f"{line}, largest prompt {max(row['largest_prompt_tokens'] for row in done)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--count", type=int)
    parser.add_argument("--spans-only", action="store_true", help="no yes/no questions, nor those holding their answer")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    done = []
    for row in pick(given.questions, given.every, given.skip, given.count, given.spans_only):
        saved = given.out / f"{row['id']}.json"
        if not saved.exists():
            saved.write_text(json.dumps(asyncio.run(measure(row, given.out))), encoding="utf-8")
        done.append(found := json.loads(saved.read_text(encoding="utf-8")))
        print(
            "RIGHT" if found["right"] else "WRONG", row["question"], row["answers"], repr(found["answer"]), flush=True
        )
    print(summary(done))


if __name__ == "__main__":
    main()
