"""What the checker is given, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dossier.core.results import PASSING, Verdict

# For each (premise, claim), the probability that the premise entails the claim.
Judge = Callable[[Sequence[tuple[str, str]]], Sequence[float]]


@dataclass(frozen=True, slots=True)
class Cited:
    """A source's whole text. With `spans`, only the sentences that they touch are evidence."""

    source: str
    text: str
    title: str = ""
    spans: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True, slots=True)
class Span:
    """`start:end` of the text of the `cited`-th source."""

    cited: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Finding:
    """`spans` come best first. `score` is the share of the claim that was found, whatever the verdict."""

    verdict: Verdict
    reason: str = ""
    spans: tuple[Span, ...] = ()
    score: float = 0.0
    formula: str | None = None
    rests_on: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.verdict in PASSING


@dataclass(frozen=True, slots=True)
class Problem:
    """One rule's objection. A `wording` one may be only a paraphrase, which a judge can settle."""

    verdict: Verdict
    reason: str
    wording: bool = False


def says_otherwise(source: str, claim: str) -> Problem:
    return Problem("conflict", f"the source says {source}; the claim says {claim}")


def quoted(words: str, limit: int = 90) -> str:
    words = " ".join(words.split())
    return f"“{words if len(words) <= limit else words[:limit].rstrip() + '…'}”"
