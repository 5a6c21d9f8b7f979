"""The checker by itself, on a claim and the text of its source. It opens no run and loads little."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from dossier.api.judging import judge_for
from dossier.core.errors import UsageError
from dossier.core.records import Source, text_hash
from dossier.core.results import Claim
from dossier.core.settings import Settings
from dossier.text.surrogates import well_formed
from dossier.verify.checker import check
from dossier.verify.evidence import to_claim
from dossier.verify.findings import Cited, Judge

LONGEST_CLAIM = 10_000
LONGEST_LINE = 20_000_000


@dataclass(frozen=True)
class BadLine:
    number: int
    problem: str


def second_opinion(asked: bool) -> Judge | None:
    """The entailment model, if --judge or the settings ask for it."""
    return judge_for(Settings.load(judge=asked or None))


def check_claim(claim: str, source: str, *, judge: Judge | None = None) -> Claim:
    """Whether the text `source` says `claim`. The evidence holds the passages, best first."""
    if not claim.strip():
        raise UsageError("The claim is empty.")
    if len(claim) > LONGEST_CLAIM:
        raise UsageError(f"A claim may have {LONGEST_CLAIM:,} characters. For a whole text, use an audit.")
    claim, source = well_formed(claim), well_formed(source)
    cited = [Cited("source", source)]
    given = Source(source="source", sha256=text_hash(source), retrieved_at="")
    return to_claim(claim, check(claim, cited, judge=judge), cited, [given])


def check_lines(stream: io.BufferedReader, *, judge: Judge | None = None) -> Iterator[dict[str, JsonValue] | BadLine]:
    """For each JSON line of `id`, `claim` and `source`, its `id`, `verdict`, `reason` and `quote`, as it arrives."""
    for number, line in enumerate(_lines(stream), 1):
        if line is not None and not line.strip():
            continue
        if number == 1 and line and line.strip() == "[":
            raise UsageError("This is one JSON array. Write an object a line, as `jq -c '.[]'` does.")
        try:
            pair = _pair(line)
            claim = check_claim(pair["claim"], pair["source"], judge=judge)
        except UsageError as error:
            yield BadLine(number, str(error))
        else:
            quote = claim.evidence[0].quote if claim.evidence else None
            yield {"id": pair.get("id", number), "verdict": claim.verdict, "reason": claim.reason, "quote": quote}


def _lines(stream: io.BufferedReader) -> Iterator[str | None]:
    """None stands for a line past the limit."""
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "surrogateescape")
    while line := text.readline(LONGEST_LINE):
        too_long = False
        while len(line) == LONGEST_LINE and not line.endswith("\n"):
            line, too_long = text.readline(LONGEST_LINE), True
        yield None if too_long else line


def _pair(line: str | None) -> dict[str, Any]:
    if line is None:
        raise UsageError(f"It is longer than the limit of {LONGEST_LINE:,} characters.")
    try:
        pair = json.loads(line.encode(), strict=False)
    except UnicodeError:
        raise UsageError("It is not UTF-8 text. Save the file again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"It is not one whole JSON object ({getattr(error, 'msg', 'too large')}).") from None
    if not isinstance(pair, dict):
        raise UsageError('It must be an object such as {"id": 1, "claim": "...", "source": "..."}.')
    for name in ("claim", "source"):
        if not isinstance(pair.get(name), str):
            raise UsageError(f'"{name}" must be a string.' if name in pair else f'It has no "{name}".')
    return pair
