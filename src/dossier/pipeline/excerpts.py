"""Chooses what the analyst reads: for each subtopic, the most telling sentences of as many sources as possible."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dossier.core.records import Passage, Source
from dossier.pipeline.lock import TopicLock
from dossier.pipeline.plan import Subtopic
from dossier.pipeline.wording import repeats, tidy, words_of
from dossier.runtime.pool import Pool
from dossier.sources.passages import Boilerplate
from dossier.sources.rank import idf, rank
from dossier.text.figures import scan
from dossier.text.languages import detect_language
from dossier.text.output import has_cue, opens_with_cue
from dossier.text.sentences import sentence_spans

_SHORTLIST = 150  # passages for each subtopic
_CONTENDERS = 100  # sentences
_SHORTEST, _LONG, _LONGEST = 25, 260, 480  # characters
_OPENING = 4000  # a source sums itself up within this many characters
_AGAIN = 0.6  # what a source's next sentence is worth, in one section
_USED = 0.93  # and in any other
_WEAKEST = 0.2  # of the best score for the subtopic; below it, a finding would be padding
_DEBRIS = re.compile(
    r"://|www\.|@|[a-z]{2}\.[A-Z][a-z]|\w- \w|\bP ?[<=>]|\bp ?[<=>]| \d{1,2}\]|[a-z] \d{1,2}[,.] ?(?:[a-z]|$)| \d{1,3} (?:[,.;]|[A-Z][a-z]+ [a-z])"
)


@dataclass(frozen=True)
class Excerpt:
    """`passage` is narrowed to the sentence, or is a table's rows. `text` is the sentence, tidied."""

    passage: Passage
    around: Passage  # as it was cut from the source
    text: str
    lang: str

    @property
    def is_table(self) -> bool:
        return self.text.startswith("|")


class Picker:
    """Gives each sentence to one section at most, over all rounds."""

    def __init__(self, pool: Pool, lock: TopicLock, quality: Mapping[Source, int]) -> None:
        self._pool, self._lock, self._quality = pool, lock, quality
        self._taken: list[Excerpt] = []
        self._about: dict[Source, tuple[str, float]] = {}

    def pick(self, subtopics: Sequence[Subtopic], sources: Sequence[Source], most: int) -> list[list[Excerpt]]:
        """Sections take turns, the last first, so that the overview does not take what belongs to another."""
        passages = [passage for passage in self._pool.passages(*sources) if type(passage) is not Boilerplate]
        offers = [self._offers(subtopic, passages, subtopics) for subtopic in subtopics]
        floors = [_WEAKEST * max(offer.values(), default=0) for offer in offers]
        chosen: list[list[Excerpt]] = [[] for _ in subtopics]
        for _ in range(most):
            for offer, floor, own in reversed(list(zip(offers, floors, chosen, strict=True))):
                if best := self._best(offer, floor, own):
                    own.append(best)
                    self._taken.append(best)
        return chosen

    def split(self, passage: Passage) -> Iterator[Excerpt]:
        """The parts of a passage that can stand alone."""
        lang, _ = self._describe(passage.source)
        if passage.text.startswith("|"):
            yield Excerpt(passage, passage, passage.text, lang)
            return
        spans = sentence_spans(passage.text)
        for number, (start, end) in enumerate(spans):
            text = tidy(passage.text[start:end], lang)
            if number and opens_with_cue(text, lang, "leaning"):
                start = spans[number - 1][0]
                text = tidy(passage.text[start:end], lang)
            if _SHORTEST <= len(text.encode()) and len(text) <= _LONGEST and not text.endswith(("?", ":")):
                span = {"start": passage.start + start, "end": passage.start + end, "text": passage.text[start:end]}
                yield Excerpt(passage.model_copy(update=span), passage, text, lang)

    def _best(self, offer: dict[Excerpt, float], floor: float, own: Sequence[Excerpt]) -> Excerpt | None:
        here = Counter(excerpt.passage.source for excerpt in own)
        anywhere = Counter(excerpt.passage.source for excerpt in self._taken)

        def worth(excerpt: Excerpt) -> float:
            source, words = excerpt.passage.source, words_of(excerpt.text, excerpt.lang)
            said = max((len(words & words_of(o.text, o.lang)) / (len(words) or 1) for o in self._taken), default=0)
            return offer[excerpt] * _AGAIN ** here[source] * _USED ** anywhere[source] * (1 - said / 2)

        for excerpt in sorted(offer, key=worth, reverse=True):
            if offer.pop(excerpt) >= floor and not any(_covers(taken, excerpt) for taken in self._taken):
                return excerpt
        return None

    def _offers(
        self, subtopic: Subtopic, passages: Sequence[Passage], plan: Sequence[Subtopic]
    ) -> dict[Excerpt, float]:
        shortlist = [*rank(subtopic.wording, passages, _SHORTLIST), *self._own(subtopic)]
        excerpts = [excerpt for passage in shortlist for excerpt in self.split(passage)]
        holders = Counter(word for excerpt in excerpts for word in words_of(excerpt.text, excerpt.lang))
        rarity = {word: idf(count, len(excerpts)) for word, count in holders.items()}
        angles = {lang: self._angle(subtopic, plan, lang) for lang in {excerpt.lang for excerpt in excerpts}}
        scores = {}
        for excerpt in excerpts:
            named = words_of(subtopic.heading, excerpt.lang)
            weights = {w: (2 if w in named else 1) * (1 + rarity.get(w, 0) / 4) for w in angles[excerpt.lang]}
            if fit := _fit(excerpt, weights):
                scores[excerpt] = fit * self._on_topic(excerpt) * _clarity(excerpt)
        best = sorted(scores, key=lambda excerpt: -scores[excerpt])[:_CONTENDERS]
        echoes = _echoes(best, rarity)
        return {excerpt: scores[excerpt] * (0.5 + echoes[excerpt]) for excerpt in best}

    def _angle(self, subtopic: Subtopic, plan: Sequence[Subtopic], lang: str) -> frozenset[str]:
        """The words that set a section apart. The overview gets those that all sections share."""
        asked = words_of(subtopic.wording, lang)
        uses = Counter(word for other in plan if other != subtopic for word in words_of(other.wording, lang))
        shared = self._lock.words(lang) | {word for word in asked if uses[word] > max(1, len(plan) / 2)}
        if subtopic.is_overview:
            return frozenset(word for word in asked if word in shared or not uses[word]) or asked
        return (asked - shared) or asked

    def _own(self, subtopic: Subtopic) -> list[Passage]:
        return self._pool.search_own(subtopic.wording, _SHORTLIST // 3) if self._pool.has_own_sources else []

    def _on_topic(self, excerpt: Excerpt) -> float:
        source, lang = excerpt.passage.source, excerpt.lang
        topic = self._lock.words(lang)

        def held(text: str) -> float:
            return (len(topic & words_of(text, lang)) / (len(topic) or 1)) ** 2

        subject = 0.3 + held(excerpt.text) + 0.5 * held(excerpt.around.text) + 0.5 * held(source.title)
        standing = 1 + 0.1 * self._quality.get(source, 1)  # the user's own sources count as good ones
        return subject * standing * (0.2 + self._describe(source)[1])

    def _describe(self, source: Source) -> tuple[str, float]:
        """Its language, and how much it dwells on the topic."""
        if source not in self._about:
            document = self._pool.document(source)
            lang = detect_language(text := document.main or document.text)
            self._about[source] = lang, self._lock.focus(f"{source.title}. {text}", lang)
        return self._about[source]


def _echoes(excerpts: Sequence[Excerpt], rarity: Mapping[str, float]) -> dict[Excerpt, float]:
    """From 0 to 1: how far other sources speak of the same things, which marks the heart of a subject."""
    bags = [words_of(excerpt.text, excerpt.lang) for excerpt in excerpts]
    sizes = [math.sqrt(math.fsum(rarity[word] for word in bag)) or 1 for bag in bags]
    found = {}
    for excerpt, bag, size in zip(excerpts, bags, sizes, strict=True):
        alike = [
            math.fsum(rarity[word] for word in bag & other_bag) / (size * other_size)
            for other, other_bag, other_size in zip(excerpts, bags, sizes, strict=True)
            if other.passage.source.sha256 != excerpt.passage.source.sha256
        ]
        found[excerpt] = sum(sorted(alike)[-3:])
    top = max(found.values(), default=0) or 1
    return {excerpt: echo / top for excerpt, echo in found.items()}


def _fit(excerpt: Excerpt, weights: Mapping[str, float]) -> float:
    """Each further word of the query adds less, so that a list of keywords does not win."""
    passage, lang = excerpt.passage, excerpt.lang
    own = words_of(excerpt.text, lang)
    above = words_of(passage.context.removeprefix(passage.source.title), lang)
    found = sorted(weight * max(word in own, 0.6 * (word in above)) for word, weight in weights.items())
    in_title = not words_of(passage.source.title, lang).isdisjoint(weights)
    return sum(weight * 0.7**place for place, weight in enumerate(reversed(found))) * (1.3 if in_title else 1)


def _clarity(excerpt: Excerpt) -> float:
    """How well the words would serve a reader who has not seen the source."""
    if excerpt.is_table:
        return 1
    text, lang = excerpt.text, excerpt.lang
    whole = (
        not text[0].islower()
        and not re.match(r"\d{1,2} [A-Z]", text)
        and text.endswith((".", "。", "!", '"', "”"))
        and text.count("(") == text.count(")")
    )
    factors = (
        (0.5, has_cue(text, lang, "vague")),
        (0.6, len(sentence_spans(text)) > 1),
        (1.5, any(figure.unit or figure.currency for figure in scan(text, lang))),
        (1.2, excerpt.passage.start < _OPENING),
        (0.7, len(text) > _LONG),
        (0.7, text.count("(") > 3),
        (0.5, has_cue(text, lang, "personal")),
        (0.4, opens_with_cue(text, lang, "leaning")),
        (0.5, has_cue(text[:30], lang, "pointing")),
        (0.3, has_cue(text, lang, "apparatus")),
        (0.4, bool(_DEBRIS.search(text))),
        (0.3, not whole),
    )
    score = 1.0
    for factor, applies in factors:
        score *= factor if applies else 1
    return score


def _covers(taken: Excerpt, excerpt: Excerpt) -> bool:
    one, other = taken.passage, excerpt.passage
    overlap = one.source == other.source and one.start < other.end and other.start < one.end
    return overlap or repeats(excerpt.text, taken.text, excerpt.lang)
