"""Chooses what the analyst reads: for each subtopic, the most telling sentences of as many sources as possible."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dossier.core.records import Passage, Source
from dossier.pipeline.clarity import abbreviations, clarity, has_amount
from dossier.pipeline.lock import TopicLock
from dossier.pipeline.plan import Subtopic
from dossier.pipeline.wording import names, repeats, tidy, values, words_of
from dossier.runtime.pool import Pool
from dossier.sources.passages import Boilerplate
from dossier.sources.rank import idf, rank
from dossier.text.languages import detect_language
from dossier.text.output import opens_with_cue
from dossier.text.sentences import sentence_spans
from dossier.text.words import terms

_SHORTLIST = 150  # passages for each subtopic
_CONTENDERS = 100  # sentences
_SHORTEST, _BRIEF, _LONGEST = 25, 200, 480  # characters
_OPENING = 4000  # a source sums itself up within this many characters
_AGAIN = 0.7  # what a source's next sentence is worth, in one section
_USED = 0.9  # and in any other
_WEAKEST = 0.25  # of the best score for the subtopic; below it, a finding would be padding
_CORE, _MANY = 15, 8  # words, and the sources that it takes to know them
_ROOT = 5  # letters
_LEADS = 6  # content words
_COMMON = 3  # sources that must use an abbreviation before a reader is taken to know it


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


def narrowed(passage: Passage, start: int, end: int) -> Passage:
    """`start` and `end` count from the passage's own beginning."""
    span = {"start": passage.start + start, "end": passage.start + end, "text": passage.text[start:end]}
    return passage.model_copy(update=span)


class Picker:
    """Gives each sentence to one section at most, over all rounds."""

    def __init__(self, pool: Pool, lock: TopicLock, quality: Mapping[Source, int]) -> None:
        self._pool, self._lock, self._quality = pool, lock, quality
        self._taken: list[Excerpt] = []
        self._familiar: set[str] = set()
        self._core: frozenset[str] = frozenset()
        self._about: dict[Source, tuple[str, float]] = {}

    def pick(self, subtopics: Sequence[Subtopic], sources: Sequence[Source], most: int) -> list[list[Excerpt]]:
        """Sections take turns, the last first, so that the overview does not take what belongs to another."""
        passages = [passage for passage in self._pool.passages(*sources) if type(passage) is not Boilerplate]
        users = {(short, passage.source.sha256) for passage in passages for short in abbreviations(passage.text)}
        self._familiar = {short for short, count in Counter(short for short, _ in users).items() if count >= _COMMON}
        self._core = self._core_words(passages) if len(sources) >= _MANY else frozenset()
        scores = [self._offers(subtopic, passages, subtopics) for subtopic in subtopics]
        offers = list(map(dict, scores))
        floors = [_WEAKEST * max(offer.values(), default=0) for offer in offers]
        chosen: list[list[Excerpt]] = [[] for _ in subtopics]
        for _ in range(most):
            for offer, floor, own in reversed(list(zip(offers, floors, chosen, strict=True))):
                if best := self._best(offer, floor, own):
                    own.append(best)
                    self._taken.append(best)
        return [self._arranged(own, score) for own, score in zip(chosen, scores, strict=True)]

    def _core_words(self, passages: Sequence[Passage]) -> frozenset[str]:
        """What the sources talk of most, with each counting alike. Languages share the list."""
        sizes = Counter(passage.source for passage in passages)
        shares: dict[str, float] = defaultdict(float)
        for passage in passages:
            for word in words_of(passage.text, self._describe(passage.source)[0]):
                shares[word] += 1 / sizes[passage.source]
        return frozenset(sorted(shares, key=lambda word: (-shares[word], word))[:_CORE])

    def _arranged(self, own: Sequence[Excerpt], scores: Mapping[Excerpt, float]) -> list[Excerpt]:
        """A section opens with what is said of the subject at large, and then comes to cases and figures."""

        def breadth(excerpt: Excerpt) -> float:
            general = 1.3 if self._lock.mentions(excerpt.text, excerpt.lang) else 1
            brief = min(1, _BRIEF / len(excerpt.text))
            return (
                scores[excerpt]
                * general
                * brief
                * 0.85 ** min(4, len(names(excerpt.text)) + len(values(excerpt.text, excerpt.lang)))
            )

        lead = max(own, key=breadth, default=None)
        return sorted(own, key=lambda excerpt: (excerpt is not lead, has_amount(excerpt.text, excerpt.lang)))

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
            if len(text.encode()) >= _SHORTEST and len(text) <= _LONGEST and not text.endswith(("?", ":")):
                yield Excerpt(narrowed(passage, start, end), passage, text, lang)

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
        shortlist = [*rank(f"{subtopic.wording} {subtopic.words}", passages, _SHORTLIST), *self._own(subtopic)]
        excerpts = [excerpt for passage in shortlist for excerpt in self.split(passage)]
        holders = Counter(word for excerpt in excerpts for word in words_of(excerpt.text, excerpt.lang))
        rarity = {word: idf(count, len(excerpts)) for word, count in holders.items()}
        languages = {excerpt.lang for excerpt in excerpts}
        angles = {(each, lang): _with_kin(self._angle(each, plan, lang), rarity) for each in plan for lang in languages}
        rivals = [each for each in plan if not each.is_overview]
        scores = {}
        for excerpt in excerpts:
            if fit := _fit(excerpt, angles[subtopic, excerpt.lang], rarity):
                # A sentence belongs to the section that it fits best.
                elsewhere = max((_fit(excerpt, angles[each, excerpt.lang], rarity) for each in rivals), default=0)
                scores[excerpt] = (
                    fit * min(1, fit / (elsewhere or fit)) * self._on_topic(excerpt) * self._telling(excerpt)
                )
        best = sorted(scores, key=lambda excerpt: -scores[excerpt])[:_CONTENDERS]
        echoes = _echoes(best, rarity)
        return {excerpt: scores[excerpt] * (0.5 + echoes[excerpt]) for excerpt in best}

    def _angle(self, subtopic: Subtopic, plan: Sequence[Subtopic], lang: str) -> dict[str, float]:
        """The words that set a section apart, each with a weight. The overview gets those that all sections share."""
        asked = words_of(subtopic.wording, lang)
        uses = Counter(word for other in plan if other != subtopic for word in words_of(other.wording, lang))
        shared = self._lock.words(lang) | {word for word in asked if uses[word] > max(1, len(plan) / 2)}
        if subtopic.is_overview:
            return dict.fromkeys({word for word in asked if word in shared or not uses[word]} or asked, 1)
        searched = words_of(" ".join(query.text for query in subtopic.queries), lang)
        expected = dict.fromkeys(words_of(subtopic.words, lang) - shared - uses.keys(), 0.6)
        return expected | {word: 1.5 if word in searched else 0.6 for word in (asked - shared) or asked}

    def _telling(self, excerpt: Excerpt) -> float:
        if excerpt.is_table:
            return 1
        worth = clarity(excerpt.text, excerpt.lang) * (1.3 if has_amount(excerpt.text, excerpt.lang) else 1)
        worth *= 1 if abbreviations(excerpt.text) <= self._familiar else 0.6
        words = words_of(excerpt.text, excerpt.lang)
        if self._lock.words(excerpt.lang).isdisjoint(words):
            worth *= 1 if names(excerpt.text) else 0.5  # else only its source tells what it is about
            worth *= 0.3 if self._core and self._core.isdisjoint(words) else 1  # an aside
        return worth * (1.2 if excerpt.passage.start < _OPENING else 1)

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


def _with_kin(weights: Mapping[str, float], words: Iterable[str]) -> dict[str, float]:
    """A stemmer leaves "treat" and "treatment" apart."""
    roots = {word: weight for word, weight in weights.items() if len(word) >= _ROOT}
    long = [word for word in words if len(word) >= _ROOT]
    kin = {a: 0.8 * weight for b, weight in sorted(roots.items()) for a in long if a.startswith(b) or b.startswith(a)}
    return kin | dict(weights)


def _fit(excerpt: Excerpt, weights: Mapping[str, float], rarity: Mapping[str, float]) -> float:
    """Each further word of the query adds less, so that a list of keywords does not win."""
    passage, lang = excerpt.passage, excerpt.lang
    places = dict.fromkeys(words_of(passage.context.removeprefix(passage.source.title), lang), 0.6)
    places |= dict.fromkeys(words_of(excerpt.text, lang), 1.0) | _opening(excerpt.text, lang)
    found = sorted(weight * (1 + rarity.get(word, 0) / 4) * places.get(word, 0) for word, weight in weights.items())
    in_title = not words_of(passage.source.title, lang).isdisjoint(weights)
    return sum(weight * 0.7**place for place, weight in enumerate(reversed(found))) * (1.2 if in_title else 1)


@lru_cache(maxsize=20_000)
def _opening(text: str, lang: str) -> dict[str, float]:
    """A sentence is about what it names first."""
    return {word: 1 + 0.1 * (_LEADS - place) for place, word in reversed(list(enumerate(terms(text, lang)[:_LEADS])))}


def _covers(taken: Excerpt, excerpt: Excerpt) -> bool:
    one, other = taken.passage, excerpt.passage
    overlap = one.source == other.source and one.start < other.end and other.start < one.end
    return overlap or repeats(excerpt.text, taken.text, excerpt.lang)
