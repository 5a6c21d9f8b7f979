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
from dossier.sources.editions import LATEST, Edition, superseded
from dossier.sources.passages import Boilerplate
from dossier.text.languages import detect_language
from dossier.text.sentences import sentences
from dossier.text.words import terms

OPENING = 1000  # the first characters of a source say what, whom and which period it is about

_K1, _B = 0.9, 0.5
_PREFIX = 5  # letters that two forms of a word share where the stemmer fails to join them
# What a word counts for, against 1 for the word itself in the passage.
_BY_PREFIX, _IN_CONTEXT = 0.5, 0.7
# The share of a word's weight that a source's title or opening earns for all of its passages.
_IN_TITLE, _IN_OPENING = 0.85, 0.2
_SENTENCE, _PHRASE, _ROW_LABEL, _SUBJECT = 0.5, 0.3, 1.2, 1.5
_BOILERPLATE = 0.6
_OTHER_SUBJECT = 0.75  # for each name in the query that is another source's subject and not this passage's
_OTHER_FILE = 0.5  # the same among the user's files, which are often made from one template
_SUPERSEDED = 0.6
_LEAD, _LEAD_CHARACTERS = 0.12, 3000  # a text states its main facts first
_USUAL_SENTENCE = 14  # content words
_CODE = re.compile(r"\b([A-Za-z])(\d{1,2})\b|\b(\d{1,2})-([A-Za-z])\b")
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
    edition: Edition

    def share(self, term: str) -> float:
        return _IN_TITLE if term in self.title.counts else _IN_OPENING if term in self.opening.counts else 0


def rank(query: str, passages: Sequence[Passage], limit: int) -> list[Passage]:
    """The best passages first, without those that share no word with the query."""
    return best_of(score(query, passages, limit), limit)


def best_of(scored: list[tuple[float, Passage]], limit: int) -> list[Passage]:
    best: dict[tuple[str, str, str], Passage] = {}
    for _, passage in sorted(scored, key=lambda pair: -pair[0]):
        best.setdefault((passage.source.source, passage.context, passage.text), passage)
    return list(best.values())[:limit]


def score(
    query: str, passages: Sequence[Passage], limit: int, *, rarity: Rarity | None = None
) -> list[tuple[float, Passage]]:
    """`rarity` weighs a word where `passages` are only a shortlist from a larger collection."""
    about = _describe(passages)
    earlier = superseded(source.edition for source in about.values()) if LATEST.search(query) else set()
    query = LATEST.sub("", query) if earlier else query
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

    names = _names(query, words, list(about.values()))
    factors = {
        at: _standing(passages[at], sources[at], [words[n] for n in names if not matches[at][n]])
        * (_SUPERSEDED if passages[at].source.source in earlier else 1)
        for at in scores
    }
    for at in sorted(scores, key=lambda at: -scores[at] * factors[at])[: max(_SECOND_LOOK, limit)]:
        source = sources[at]
        stems = ((word.get(source.lang), weight) for word, weight in zip(words, weights, strict=True))
        asked = [(term, weight * (1 - source.share(term))) for term, weight in stems if term]
        scores[at] += _closeness(asked, passages[at], source.lang)
    return [(value * factors[at], passages[at]) for at, value in scores.items()]


def _names(query: str, words: list[Word], sources: list[_About]) -> list[int]:
    """Which of the query's words are capitalised or numbers, and in the title of some source."""
    written = " ".join(token for token in query.split() if not token.islower())
    named = {lang: set(search_terms(written, lang)) for lang in {source.lang for source in sources}}
    return [
        n
        for n, word in enumerate(words)
        if any(
            (term := word.get(source.lang)) in named[source.lang] and term in source.title.counts for source in sources
        )
    ]


def search_terms(text: str, lang: str) -> list[str]:
    """Stems, with short codes such as Q3 and 10-K kept whole, since their parts mean other things."""
    found: list[str] = []
    at = 0
    for code in _CODE.finditer(text):
        found += *terms(text[at : code.start()], lang), "".join(filter(None, code.groups())).lower()
        at = code.end()
    return found + terms(text[at:], lang)


def idf(holders: int, total: int) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def query_words(query: str, languages: set[str]) -> list[Word]:
    """A query is too short to be sure of its language, so it is stemmed as each source is."""
    own = detect_language(query)
    words: list[Word] = []
    for token in re.findall(r"\S+", query)[:200]:
        if search_terms(token, own):
            stems = {lang: search_terms(token, lang) for lang in sorted(languages)}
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
        source, title = group[0].source, title_of(group[0].source)
        about[name] = _About(lang, _bag(title, lang), _bag(opening, lang), Edition(source, title, opening, lang))
    return about


@lru_cache(maxsize=2000)
def _language(sample: str) -> str:
    return detect_language(sample)


@lru_cache(maxsize=_CACHED)
def _bag(text: str, lang: str) -> _Bag:
    found = search_terms(text, lang)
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
    share = source.share(term)
    return _SUBJECT * share + (1 - share) * count * (_K1 + 1) / (count + _K1)


def _standing(passage: Passage, source: _About, missing_names: list[Word]) -> float:
    """What a passage's score is multiplied by for where it stands."""
    factor = _BOILERPLATE if type(passage) is Boilerplate else 1 + _LEAD * math.exp(-passage.start / _LEAD_CHARACTERS)
    other = _OTHER_FILE if passage.source.private else _OTHER_SUBJECT
    return factor * other ** sum(not source.share(name.get(source.lang, "")) for name in missing_names)


def _closeness(asked: list[tuple[str, float]], passage: Passage, lang: str) -> float:
    """Credit for words that stand in one sentence or row, in the query's order, or as the label of a row."""
    weights = dict(asked)
    pieces = _pieces(passage.text, lang)
    # A row is read together with its table's header.
    header = _bag(passage.context.rpartition("\n")[2] if passage.text.startswith("|") else "", lang)
    together = max(
        (
            sum(w * min(bag.count(term) + header.count(term), 1) for term, w in asked)
            / max(bag.size / _USUAL_SENTENCE, 1) ** 0.5
            for bag in pieces
        ),
        default=0,
    )
    pairs = _pairs(passage.text, lang) | _pairs(passage.context, lang)
    phrases = sum((a + b) / 2 for (first, a), (second, b) in pairwise(asked) if (first, second) in pairs)
    labels = (set(search_terms(label, lang)) for label in re.findall(r"^\| (?:[^|]*: )?([^|]+)\|", passage.text, re.M))
    label = max((_label_fit(label, weights) for label in labels if label), default=0)
    return _SENTENCE * together + _PHRASE * phrases + _ROW_LABEL * label


def _label_fit(label: set[str], weights: dict[str, float]) -> float:
    """Falls quickly with each word of the label that was not asked for. A total is what one means by default."""
    shared = sorted(label & weights.keys())
    return (
        sum(weights[term] for term in shared) * (len(shared) / len(label - ({"total"} - weights.keys()) or label)) ** 3
    )


@lru_cache(maxsize=2000)
def _pieces(text: str, lang: str) -> tuple[_Bag, ...]:
    return tuple(_bag.__wrapped__(sentence, lang) for sentence in sentences(text))


@lru_cache(maxsize=2000)
def _pairs(text: str, lang: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(search_terms(text, lang)))
