"""Which pages and passages to put before a specialist.

A question with two steps is answered by two passages, and the second often shares few words with it. What ties them
is a name: the first passage mentions what the second one's page is about.
"""

import re
from collections.abc import Sequence

from dossier.core.records import Hit, Passage
from dossier.runtime.answering import names_subject, subject
from dossier.runtime.relevance import Question, with_context
from dossier.sources.rank import rank
from dossier.text.languages import detect_language
from dossier.text.sentences import sentences

_SHORTLIST = 25
_LINKED = 0.5
_FEW = 5  # passages, which is all that a small model is shown
_WORTH_SHOWING, _WORTH_SHOWING_FEW = 0.5, 0.75  # of the best passage's coverage of the question
_MOST_NAMES = 8


def choose(question: Question, query: str, passages: Sequence[Passage], limit: int) -> list[Passage]:
    """The best passage, then those that are linked to the chosen ones or hold what they lack."""
    ranked = rank(f"{question.text} {query}", passages, max(_SHORTLIST, 2 * limit))
    own = {passage.source.title for passage in ranked if _is_in(question.lang, passage)}
    # The same page in another language matches the question's names, and adds nothing.
    ranked = [passage for passage in ranked if passage.source.title not in own or _is_in(question.lang, passage)]
    asked = question.terms_of(question.text)
    held = {passage: question.held(with_context(passage)) for passage in ranked}
    about = {passage: subject(question, passage.source.title) for passage in ranked}
    floor = (_WORTH_SHOWING_FEW if limit <= _FEW else _WORTH_SHOWING) * question.coverage(map(with_context, ranked[:1]))
    chosen = ranked[:1]

    def is_linked(passage: Passage) -> bool:
        if not about[passage] or any(other.source == passage.source for other in chosen):
            return False
        return about[passage] <= asked or any(
            names_subject(question, other, passage)
            or (about[other] - asked and names_subject(question, passage, other))
            for other in chosen
        )

    def is_close(passage: Passage) -> bool:
        """Under a title that matches, even a page's footer covers much of the question."""
        own = question.held(passage.text) | (held[passage] - question.held(passage.source.title))
        return bool(own or limit > _FEW) and question.coverage([with_context(passage)]) >= floor

    def worth(passage: Passage) -> float:
        new = held[passage].difference(*(held[other] for other in chosen))
        return float(
            (1 + ranked.index(passage)) ** -0.5 + _LINKED * is_linked(passage) + len(new) / max(1, len(question.words))
        )

    while len(chosen) < limit:
        left = [p for p in ranked if p not in chosen and (is_linked(p) or is_close(p))]
        if not left:
            break
        chosen.append(max(left, key=worth))
    return chosen


def _is_in(lang: str, passage: Passage) -> bool:
    return detect_language(passage.text, lang) == lang


def linked_hits(question: Question, hits: Sequence[Hit], best: Sequence[Passage]) -> list[Hit]:
    """Hits further down that are about something which the question or the best passages name."""
    named = question.terms_of(" ".join([question.text, *(passage.text for passage in best)]))
    return [hit for hit in hits if (about := subject(question, hit.title)) and about <= named]


def next_query(question: Question, best: Passage) -> str:
    """For a second step: the names that the best passage brings, and what it leaves open. Empty if there is none."""
    held = question.held(with_context(best))
    lacking = [word.text for word in question.words if word not in held]
    asked = question.terms_of(question.text)
    titled = question.held(best.source.title)
    closest = max(sentences(best.text) or [""], key=lambda sentence: len(question.held(sentence) - titled))
    words = re.findall(r"\w[\w'’-]+", f"{best.source.title} {closest}")
    names = [word for word in words if word[0].isupper() and question.terms_of(word) - asked]
    return " ".join([*list(dict.fromkeys(names))[:_MOST_NAMES], *lacking]) if names and lacking else ""


def missed_query(question: Question, read: Sequence[Passage]) -> str:
    """Common words can crowd a rare one out of the hits. This is what no page has, to be searched for alone."""
    held = set().union(*(question.held(with_context(passage)) for passage in read))
    return " ".join(word.text for word in question.words if word not in held and (word.name or not held))
