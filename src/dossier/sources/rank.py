"""Ranks passages for a query: BM25 over text, heading and title, then a closer look at the best of them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePath

from dossier.core.records import Passage, Source
from dossier.sources.passages import Boilerplate
from dossier.text.languages import detect_language
from dossier.text.sentences import sentences
from dossier.text.words import terms

OPENING = 1000  # the first characters of a source say what, whom and which period it is about

_K1, _B = 0.9, 0.5
_PREFIX = 5  # letters that two forms of a word share where the stemmer fails to join them
# What a word counts for, against 1 for the word itself in the passage.
_BY_PREFIX, _IN_CONTEXT, _IN_TITLE, _IN_OPENING = 0.5, 0.7, 0.6, 0.3
_SENTENCE, _PHRASE, _ROW_LABEL, _SUBJECT = 0.5, 0.3, 0.6, 0.5
_BOILERPLATE = 0.6
_SECOND_LOOK = 80
_CACHED = 30_000

# A query's word, as its stem in each language at hand. It has none where it is a stop word.
Word = dict[str, str]
Rarity = Callable[[Word], float]


@dataclass(frozen=True, slots=True)
class _Bag:
    counts: dict[str, int]
    prefixes: frozenset[str]
    size: int

    def count(self, term: str) -> float:
        return self.counts.get(term) or _BY_PREFIX * (term[:_PREFIX] in self.prefixes)


@dataclass(frozen=True, slots=True)
class _About:
    lang: str
    title: _Bag
    opening: _Bag


def rank(query: str, passages: Sequence[Passage], limit: int, *, rarity: Rarity | None = None) -> list[Passage]:
    """The best passages first, without those that share no word with the query.

    `rarity` weighs a word where `passages` are only a shortlist from a larger collection.
    """
    about = _describe(passages)
    words = query_words(query, {source.lang for source in about.values()})
    if not words or limit <= 0:
        return []
    sources = [about[passage.source.source] for passage in passages]
    bags = [_bag(passage.text, source.lang) for passage, source in zip(passages, sources, strict=True)]
    average = sum(bag.size for bag in bags) / len(bags) or 1
    matches = [_match(words, *each, average) for each in zip(passages, bags, sources, strict=True)]
    weights = [
        rarity(word) if rarity else idf(sum(match[n] > 0 for match in matches), len(passages))
        for n, word in enumerate(words)
    ]
    scores: dict[int, float] = {}
    for at, (match, source) in enumerate(zip(matches, sources, strict=True)):
        if any(match):
            scores[at] = sum(
                weight * _saturate(count, word.get(source.lang, ""), source)
                for word, weight, count in zip(words, weights, match, strict=True)
            )

    def order() -> list[int]:
        return sorted(scores, key=lambda at: -scores[at] * (_BOILERPLATE if type(passages[at]) is Boilerplate else 1))

    for at in order()[: max(_SECOND_LOOK, limit)]:
        lang = sources[at].lang
        asked = [(word[lang], weight) for word, weight in zip(words, weights, strict=True) if lang in word]
        scores[at] += _closeness(asked, passages[at], lang)
    best: dict[tuple[str, str, str], Passage] = {}
    for at in order():
        passage = passages[at]
        best.setdefault((passage.source.source, passage.context, passage.text), passage)
        if len(best) == limit:
            break
    return list(best.values())


def idf(holders: int, total: int) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def query_words(query: str, languages: set[str]) -> list[Word]:
    """A query is too short to be sure of its language, so it is stemmed as each source is."""
    own = detect_language(query)
    words: list[Word] = []
    for token in re.findall(r"\S+", query)[:200]:
        if terms(token, own):
            stems = {lang: terms(token, lang) for lang in sorted(languages)}
            for n in range(max(map(len, stems.values()), default=0)):
                word = {lang: found[n] for lang, found in stems.items() if n < len(found)}
                if word not in words:
                    words.append(word)
    return words


def title_of(source: Source) -> str:
    """A file's name, and its folder's, often say more than its title does."""
    path = PurePath(source.source)
    return f"{source.title} {path.parent.name} {path.stem}" if source.kind == "file" else source.title


def _describe(passages: Sequence[Passage]) -> dict[str, _About]:
    groups: dict[str, list[Passage]] = defaultdict(list)
    for passage in passages:
        groups[passage.source.source].append(passage)
    about = {}
    for name, group in groups.items():
        content = [passage for passage in group if type(passage) is not Boilerplate] or group
        lang = _language(" ".join(passage.text[:400] for passage in content[:: len(content) // 5 + 1]))
        opening = " ".join(passage.text for passage in content if passage.start < OPENING)
        about[name] = _About(lang, _bag(title_of(group[0].source), lang), _bag(opening, lang))
    return about


@lru_cache(maxsize=2000)
def _language(sample: str) -> str:
    return detect_language(sample)


@lru_cache(maxsize=_CACHED)
def _bag(text: str, lang: str) -> _Bag:
    found = terms(text, lang)
    prefixes = frozenset(term[:_PREFIX] for term in found if len(term) >= _PREFIX and term.isalpha())
    return _Bag(Counter(found), prefixes, len(found))


def _match(words: list[Word], passage: Passage, bag: _Bag, source: _About, average: float) -> list[float]:
    """How often the passage has each word, allowing for its length."""
    context = _bag(passage.context, source.lang)
    length = 1 - _B + _B * max(bag.size / average, 0.5)
    return [
        bag.count(term) / length + _IN_CONTEXT * min(context.count(term), 1) if (term := word.get(source.lang)) else 0
        for word in words
    ]


def _saturate(count: float, term: str, source: _About) -> float:
    """A passage need not repeat the subject of its source, and the source that is about the subject comes first."""
    subject = max(_IN_TITLE * (term in source.title.counts), _IN_OPENING * (term in source.opening.counts))
    count += subject
    return count * (_K1 + 1) / (count + _K1) + _SUBJECT * subject


def _closeness(asked: list[tuple[str, float]], passage: Passage, lang: str) -> float:
    """Credit for words that stand in one sentence or row, in the query's order, or as the whole label of a row."""
    weights = dict(asked)
    pieces = _pieces(passage.text, lang)
    together = max((sum(w * min(bag.count(term), 1) for term, w in asked) for bag in pieces), default=0)
    pairs = _pairs(passage.text, lang) | _pairs(passage.context, lang)
    phrases = sum((a + b) / 2 for (first, a), (second, b) in pairwise(asked) if (first, second) in pairs)
    labels = (set(terms(label, lang)) for label in re.findall(r"^\| (?:[^|]*: )?([^|]+)\|", passage.text, re.M))
    label = max(
        (sum(weights[term] for term in sorted(label)) for label in labels if label <= weights.keys()), default=0
    )
    return _SENTENCE * together + _PHRASE * phrases + _ROW_LABEL * label


@lru_cache(maxsize=2000)
def _pieces(text: str, lang: str) -> tuple[_Bag, ...]:
    return tuple(_bag.__wrapped__(sentence, lang) for sentence in sentences(text))


@lru_cache(maxsize=2000)
def _pairs(text: str, lang: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(terms(text, lang)))
