"""How much of each thing a report takes, at each depth."""

from dataclasses import dataclass

from dossier.core.settings import Depth


@dataclass(frozen=True)
class Size:
    subtopics: int  # besides the overview
    sources: int  # read in the first round
    findings: int  # sought for each subtopic
    verified: int  # findings that CoVe asks again, in each round
    rounds: int


SIZES: dict[Depth, Size] = {
    "quick": Size(subtopics=3, sources=12, findings=4, verified=2, rounds=1),
    "standard": Size(subtopics=5, sources=35, findings=7, verified=4, rounds=2),
    "deep": Size(subtopics=5, sources=50, findings=12, verified=12, rounds=3),
}
