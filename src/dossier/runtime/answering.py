"""Which of a source's sentences could answer a question, as far as code can tell.

A question with two steps is answered on a page that may share few words with it. What ties that page to the
question is a name: another passage, which does match the question, mentions what the page is about.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from dossier.core.records import Passage
from dossier.runtime.relevance import Question, Word, with_context
from dossier.text.sentences import sentences
from dossier.text.words import fold, terms

_NOT_THE_SUBJECT = re.compile(r"\s*\(.*?\)|\s[-–—|]\s.*")  # "Mercury (planet) - Site name"
_ADDRESS = re.compile(r"://|www\.")
_PRONOUNS = (("He", "His"), ("She", "Her"), ("It", "Its"))
_POINTS_BACK = re.compile(r"^(?:This|These|Those|Such|Bu|Bunlar) |\bthese ")
_DEFINITION = re.compile(r"([^(,]{1,80}?)(?: ?[(,].*)? (?:is|was) an? ")  # "Kelda (founded 1920) is a town"
_USUAL, _LONGEST = 300, 700  # characters in a sentence
_NAMES_NEEDED = 0.7
_HINT, _NEAR, _FIRST, _SECOND = 0.7, 0.5, 0.2, 0.5  # weights, against 1 for the question's words in the sentence
_LESS_WHOLE = 0.2
_MOST_STEPS = 3


@dataclass(frozen=True)
class Candidate:
    text: str
    passage: Passage
    score: float = 0


def subject(question: Question, title: str) -> set[str]:
    return question.terms_of(_NOT_THE_SUBJECT.sub("", title))


def is_asked_about(question: Question, passage: Passage) -> bool:
    """Whether the question names what the passage's page is about."""
    return set() < subject(question, passage.source.title) <= question.terms_of(question.text)


def names_subject(question: Question, passage: Passage, other: Passage) -> bool:
    """Whether `passage` mentions what the page of `other` is about."""
    about = subject(question, other.source.title)
    if len(about) == 1 and fold(_NOT_THE_SUBJECT.sub("", other.source.title).split()[-1]) not in fold(passage.text):
        return False  # a stem alone would tie "Islam" to a page on Islamism
    return set() < about <= question.terms_of(passage.text)


def best_answer(question: Question, passages: Sequence[Passage], hint: str = "") -> Candidate | None:
    """`passages` come best first, and `hint` is a model's own attempt."""
    question = question.among(text for passage in passages for text in _sentences(passage))
    found = [candidate for at in range(len(passages)) for candidate in _candidates(question, passages, at, hint)]
    whole = _wholly_matching(question, {candidate.passage for candidate in found}, passages)
    return max((each for each in found if each.passage in whole), key=lambda each: each.score, default=None)


def other_steps(question: Question, answer: Candidate, passages: Sequence[Passage]) -> list[Candidate]:
    """Sentences on other pages that hold names which the question has and the answer's passage lacks."""
    held, steps = question.held(with_context(answer.passage)), list[Candidate]()
    others = [
        Candidate(text, passage)
        for passage in tied(question, answer.passage, passages)
        if passage.source != answer.passage.source
        for text in _sentences(passage)
    ]

    def adds(step: Candidate) -> set[Word]:
        return question.held(f"{step.passage.source.title}. {step.text}") - held

    while others and len(steps) + 1 < _MOST_STEPS:
        step = max(others, key=lambda step: (len(adds(step)), question.coverage([step.text])))
        if not any(word.name for word in adds(step)):
            break
        held |= adds(step)
        steps.append(step)
    return steps


def last_step(question: Question, steps: Sequence[Candidate], passages: Sequence[Passage]) -> Candidate | None:
    """A sentence on a tied page with the very thing that is asked for, where the steps only lead up to it."""
    held = question.held(" ".join(with_context(step.passage) for step in steps))
    lacking = question.asked_for - held
    first = steps[0].passage
    further = [passage for passage in tied(question, first, passages) if passage.source != first.source]
    found = [
        candidate
        for at, passage in enumerate(passages)
        if passage in further
        for candidate in _candidates(question, passages, at, "")
        if lacking & question.held(candidate.text)
    ]
    return max(found, key=lambda candidate: candidate.score, default=None)


def referred_to(words: Candidate) -> Candidate | None:
    """The sentence before one that points back to it, as "These devices are costly" does."""
    earlier = list(takewhile(lambda text: text != words.text, _sentences(words.passage)))
    return Candidate(earlier[-1], words.passage) if earlier and _POINTS_BACK.search(words.text) else None


def with_subject(words: Candidate) -> str:
    """ "It opened in 1951" with the page's subject for its pronoun, where the sentences before leave no doubt."""
    pronoun, _, rest = words.text.partition(" ")
    name = _NOT_THE_SUBJECT.sub("", words.passage.source.title).strip()
    earlier = takewhile(lambda text: text != words.text, sentences(" ".join(words.passage.text.split())))
    same = next((forms for forms in _PRONOUNS if pronoun in forms), ())
    last = next((text for text in reversed(list(earlier)) if text.partition(" ")[0] not in same), "")
    defined = _DEFINITION.match(last)
    if not (same and defined and set() < set(terms(name)) <= set(terms(defined[1]))):
        return words.text
    return f"{name}{'' if pronoun == same[0] else '’s'} {rest}"


def tied(question: Question, passage: Passage, passages: Sequence[Passage]) -> list[Passage]:
    named = is_asked_about(question, passage)
    return [
        other
        for other in passages
        if other.source == passage.source
        or (named and is_asked_about(question, other))
        or names_subject(question, other, passage)
        or names_subject(question, passage, other)
    ]


def _wholly_matching(question: Question, some: set[Passage], passages: Sequence[Passage]) -> set[Passage]:
    """A look-alike matches half of a question well, but no page that is tied to it holds the other half."""
    chains = {passage: " ".join(map(with_context, tied(question, passage, passages))) for passage in some}
    names = {passage: sum(word.name for word in question.held(chain)) for passage, chain in chains.items()}
    covers = {p: question.coverage([chains[p]]) for p in some if names[p] == max(names.values())}
    return {passage for passage, share in covers.items() if share >= max(covers.values()) - _LESS_WHOLE}


def _candidates(question: Question, passages: Sequence[Passage], at: int, hint: str) -> Iterator[Candidate]:
    passage, words = passages[at], question.words
    around = set().union(*(question.held(with_context(other)) for other in tied(question, passage, passages)))
    if _share([word for word in words if word.name], around) < _NAMES_NEEDED or _share(words, around) < 0.5:
        return
    heading = question.held(f"{passage.source.title}. {passage.context}")
    setting = _NEAR * _focus(words, question.held(with_context(passage))) + _share(words, around) + _FIRST / (1 + at)
    first = passages[0]
    is_second_step = passage.source != first.source and names_subject(question, first, passage)
    left_open = set(words) - question.held(with_context(first)) if is_second_step else set()
    asked = question.terms_of(question.text)
    hinted = question.terms_of(hint) - asked
    for text in _sentences(passage):
        own = question.held(text)
        if own and not question.is_echoed_by(text):
            echo = len(hinted & question.terms_of(text)) / len(hinted) if hinted else 0
            match = _focus(words, own) + _NEAR * _focus(words, heading - own) + _share(words, own | heading)
            if text.startswith("|"):  # even a word as slight as "total" tells one row from the next
                label = question.terms_of(text.split("|")[1])
                match += len(label & asked) / max(1, len(label))
            match -= max(0, len(text) - _USUAL) / _LONGEST  # a long list matches many words by chance
            yield Candidate(text, passage, match + setting + _HINT * echo + _SECOND * bool(own & left_open))


def _sentences(passage: Passage) -> Iterator[str]:
    for sentence in sentences(passage.text):
        text = " ".join(sentence.split())
        if not (_ADDRESS.search(text) or text.endswith("?") or len(text) > _LONGEST):
            yield text


def _share(words: Sequence[Word], held: set[Word]) -> float:
    return sum(word in held for word in words) / len(words) if words else 1


def _focus(words: Sequence[Word], held: set[Word]) -> float:
    return sum(word.focus for word in words if word in held) / sum(word.focus for word in words) if words else 1
