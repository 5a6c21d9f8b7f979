"""A report's score from 0 to 10. No model judges it, so the same report always gets the same score."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from dossier.core.records import Record
from dossier.core.results import Claim, Paragraph, Result, Usage
from dossier.evals.answers import normal
from dossier.evals.sets import Topic
from dossier.text.words import WORD, fold, stem, terms

WEIGHTS = {"faithfulness": 0.35, "relevancy": 0.25, "coverage": 0.25, "no_hallucination": 0.15}
_PATTERN_COST = 0.25
_PATTERNS = {
    "a placeholder": r"\[(?:insert|citation needed|source|todo|kaynak)\b|lorem ipsum|\bxx+ ?%",
    "a model talking of itself": r"\bas an ai\b|\bmy (?:knowledge|training) (?:cut-?off|data)|\bbir yapay zeka olarak",
    "an unnamed authority": r"\b(?:studies (?:show|have shown)|experts (?:say|agree)|it is (?:well|widely) known)\b",
}


class Scored(Record):
    id: str
    topic: str
    expected_min_score: float
    score: float = 0
    parts: dict[str, float] = dict.fromkeys(WEIGHTS, 0.0)  # each from 0 to 1
    missing: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    usage: Usage = Usage()
    report: str | None = None
    error: str = ""


def score_report(topic: Topic, result: Result | None, error: str = "") -> Scored:
    known = Scored(id=topic.id, topic=topic.goal, expected_min_score=topic.expected_min_score, error=error)
    if result is None:
        return known
    known = known.model_copy(update={"usage": result.usage, "report": result.report, "missing": topic.must_cover})
    body = [result.claims[index] for index in result.placed()]
    if result.status == "no_evidence" or not body:
        return known
    lang = result.job.lang
    sentences = [fold(claim.text) for claim in body]
    missing = tuple(concept for concept in topic.must_cover if not _covers(sentences, concept, lang))
    patterns = tuple(dict.fromkeys(_patterns(result, body)))
    stated = [claim for claim in result.claims if claim.verdict != "inferred"]
    on_topic = set(terms(" ".join([topic.goal, *topic.must_cover]), lang))
    parts = {
        "faithfulness": sum(claim.passed for claim in stated) / max(len(stated), 1),
        "relevancy": sum(not on_topic.isdisjoint(terms(claim.text, lang)) for claim in body) / len(body),
        "coverage": 1 - len(missing) / len(topic.must_cover),
        "no_hallucination": max(0, 1 - _PATTERN_COST * len(patterns)),
    }
    score = round(10 * sum(WEIGHTS[name] * part for name, part in parts.items()), 2)
    rounded = {name: round(part, 3) for name, part in parts.items()}
    return known.model_copy(update={"score": score, "parts": rounded, "missing": missing, "patterns": patterns})


def _stems(folded: str, lang: str) -> str:
    return normal(" ".join(stem(word, lang) for word in WORD.findall(folded)))


def _covers(sentences: Sequence[str], concept: str, lang: str) -> bool:
    """In any inflection, and with its words apart, hyphenated or joined."""
    for wording in map(fold, concept.split(" / ")):
        spellings = r"\b" + "[ -]?".join(map(re.escape, re.sub(r"[ -]", "", wording)))
        wanted = _stems(wording, lang)
        if wanted.strip() and any(wanted in _stems(wording.join(re.split(spellings, s)), lang) for s in sentences):
            return True
    return False


def _patterns(result: Result, body: Sequence[Claim]) -> Iterator[str]:
    """What a sentence has that its source has not. These hold even if the checker lets the sentence pass."""
    read = {source.source for source in result.sources}
    for claim in body:
        quoted = " ".join([*(found.quote or "" for found in claim.evidence), *claim.rests_on, result.job.goal])
        for name, pattern in _PATTERNS.items():
            found = re.search(pattern, fold(claim.text))
            if found and found[0] not in fold(quoted) and claim.verdict != "translated":
                yield f"{name}: {found[0]}"
        written = {address.rstrip(".,;)") for address in re.findall(r"https?://\S+", claim.text)}
        for address in sorted(written | {found.source for found in claim.evidence}):
            if address not in read and address not in quoted:
                yield f"an address that was not read: {address}"
    prose = (
        result.claims[index].text for block in result.body if isinstance(block, Paragraph) for index in block.claims
    )
    # A summary may say again what a section says.
    yield from (f"a sentence said {count} times: {text}" for text, count in Counter(prose).items() if count > 2)
