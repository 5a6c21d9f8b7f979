"""Writes one long report and measures it, or measures a saved one.

    python benchmarks/long_report.py "TOPIC"
    python benchmarks/long_report.py --run RUN
    python -m benchmarks.long_report "TOPIC" --scripted Transmission Symptoms Diagnosis Treatment Prevention

The model and the search server come from the environment. `--scripted` puts the tests' script in the place of a large
model, with these sections, to show what the stages for such a model send. Its tokens are four characters each.
"""

import argparse
import asyncio
import json
from collections import Counter

from dossier import api
from dossier.core.events import ModelCalled


def measure(run):
    saved = api.open_run(run)
    result = saved.result
    body = [result.claims[index] for index in result.placed()]
    calls = [event for event in saved.events if isinstance(event, ModelCalled) and event.reply]
    tokens, later = Counter(), 0
    for call in calls:
        size = call.reply.prompt_tokens + call.reply.completion_tokens
        tokens[call.purpose] += size
        later += size if call.agent.startswith("round-") and not call.agent.startswith("round-1/") else 0
    return {
        "report": result.report,
        "models": result.models,
        "figures": dict(result.figures),
        "verdicts in the body": Counter(claim.verdict for claim in body),
        "distinct passing claims": len({claim.text for claim in body if claim.passed}),
        "not confirmed": len(result.not_confirmed()),
        "findings rejected on the way": len(result.rejected),
        "calls": len(calls),
        "tokens without later rounds": tokens.total() - later,
        "tokens by stage": tokens,
        "largest call": max(call.reply.prompt_tokens + call.reply.completion_tokens for call in calls),
    }


def write(topic, **settings):
    return asyncio.run(api.research(topic, workflow="report", settings=api.Settings.load(context=4096, **settings)))


def write_scripted(topic, headings):
    from tests.support.model_server import ModelServer
    from tests.support.stages import Staged

    plan = {"subject": topic, "sections": [{"heading": each, "query": f"{topic} {each}"} for each in headings]}
    with ModelServer(Staged(orchestrator=lambda _: plan)) as server:
        return write(topic, ollama_host=server.url, model="ollama:fake:latest")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("topic", nargs="?")
    what.add_argument("--run")
    parser.add_argument("--scripted", nargs="+", metavar="HEADING")
    given = parser.parse_args()
    run = given.run or (write_scripted(given.topic, given.scripted) if given.scripted else write(given.topic)).report
    print(json.dumps(measure(run), indent=2, ensure_ascii=False))
