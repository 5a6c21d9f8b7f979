"""Which pages and passages to put before a specialist.

A question with two steps is answered by two passages, and the second often shares few words with it. What ties them
is a name: the first passage mentions what the second one's page is about.
"""

import re
from collections.abc import Sequence

from dossier.core.records import Hit, Passage
from dossier.runtime.relevance import Question, with_context
from dossier.sources.rank import rank

_SHORTLIST = 25
_LINKED = 0.5
_WORTH_SHOWING = 0.5  # of the best passage's coverage of the question
_NOT_THE_SUBJECT = re.compile(r"\s*\(.*?\)|\s[-–—|]\s.*")  # "Mercury (planet) - Site name"


def choose(question: Question, query: str, passages: Sequence[Passage], limit: int) -> list[Passage]:
    """The best passage, then those that are linked to the chosen ones or hold what they lack."""
    ranked = rank(f"{question.text} {query}", passages, max(_SHORTLIST, 2 * limit))
    asked = question.terms_of(question.text)
    words = {passage: question.terms_of(with_context(passage)) for passage in ranked}
    subject = {passage: _subject(question, passage.source.title) for passage in ranked}
    floor = _WORTH_SHOWING * question.coverage(map(with_context, ranked[:1]))
    chosen = ranked[:1]

    def is_linked(passage: Passage) -> bool:
        if not subject[passage] or any(other.source == passage.source for other in chosen):
            return False
        return subject[passage] <= asked or any(
            subject[passage] <= words[other] or (subject[other] - asked and subject[other] <= words[passage])
            for other in chosen
        )

    def worth(passage: Passage) -> float:
        new = (words[passage] & asked).difference(*(words[other] for other in chosen))
        return float((1 + ranked.index(passage)) ** -0.5 + _LINKED * is_linked(passage) + len(new) / max(1, len(asked)))

    while len(chosen) < limit:
        left = [
            p for p in ranked if p not in chosen and (is_linked(p) or question.coverage([with_context(p)]) >= floor)
        ]
        if not left:
            break
        chosen.append(max(left, key=worth))
    return chosen


def linked_hits(question: Question, hits: Sequence[Hit], best: Sequence[Passage]) -> list[Hit]:
    """Hits further down that are about something which the question or the best passages name."""
    named = question.terms_of(" ".join([question.text, *(passage.text for passage in best)]))
    return [hit for hit in hits if (subject := _subject(question, hit.title)) and subject <= named]


def _subject(question: Question, title: str) -> set[str]:
    return question.terms_of(_NOT_THE_SUBJECT.sub("", title))
