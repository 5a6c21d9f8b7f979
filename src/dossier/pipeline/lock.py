"""The topic lock: whether a source is about the topic, as far as code can tell."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from dossier.text.languages import detect_language, language
from dossier.text.words import WORD, fold, is_unspaced, stem, terms

Standing = Literal["sure", "doubtful", "off"]
Term = tuple[str, ...]  # folded words

_HYPHENATED = re.compile(r"\w+(?:-\w+)+")
_CLAUSE = re.compile(r"[^,;:.?!()/]+")
_OFTEN = 3
_DWELLS = 0.008  # of a text's words, for the rarest word of the topic


class TopicLock:
    """`subjects` pairs the topic's wording in each language with its core term, as the orchestrator named it."""

    def __init__(self, subjects: Sequence[tuple[str, str, str]]) -> None:
        self._terms: dict[str, list[Term]] = {}
        for lang, topic, core in subjects:
            self._terms.setdefault(lang, []).extend(_lock_terms(topic, core, lang))

    def words(self, lang: str) -> set[str]:
        """The stems that the topic is made of."""
        return {stem(word, lang) for term in self._for(lang) for word in term}

    def mentions(self, text: str, lang: str) -> int:
        """A compound counts in every spelling: multi-agent, multi agent and multiagent."""
        joined = f" {'  '.join(terms(text, lang))} "
        spelled = (_spellings(term, lang) for term in self._for(lang))
        return max((sum(joined.count(f" {'  '.join(stems)} ") for stems in each) for each in spelled), default=0)

    def focus(self, text: str, lang: str) -> float:
        """From 0 to 1: how much the text dwells on the topic. One word in three of the topic may be missing from it."""
        counts = Counter(terms(text, lang))
        mentions = self.mentions(text, lang) if len(self._for(lang)) == 1 else 0  # covers the other spellings
        found = sorted(max(counts[word], mentions) for word in self.words(lang))
        return min(1, found[(len(found) - 1) // 3] / (_DWELLS * counts.total() or 1)) if found else 1

    def standing(self, title: str, text: str) -> Standing:
        lang = detect_language(text)
        mentions, focus = self.mentions(text, lang), self.focus(f"{title}. {text}", lang)
        if (self.mentions(title, lang) or mentions >= _OFTEN) and focus >= 0.5:
            return "sure"
        # Nothing can be said of a language in which the topic was never put.
        if not self._terms.get(lang) or mentions or (focus and self._scattered(text, lang)):
            return "doubtful"
        return "off"

    def _for(self, lang: str) -> list[Term]:
        return self._terms.get(lang) or [term for found in self._terms.values() for term in found]

    def _scattered(self, text: str, lang: str) -> bool:
        """A term's words stand close together in another order, as in "viruses of the respiratory tract"."""
        stems = terms(text, lang)
        wanted = [{stem(word, lang) for word in term} for term in self._for(lang) if len(term) > 1]
        return any(
            words <= set(stems[at : at + len(words) + 1])
            for words in wanted
            for at, found in enumerate(stems)
            if found in words
        )


@lru_cache(maxsize=256)
def _spellings(term: Term, lang: str) -> frozenset[tuple[str, ...]]:
    """As stems: the term, and the term with two of its words joined or one of them split."""
    joined = ((*term[:at], a + b, *term[at + 2 :]) for at, (a, b) in enumerate(pairwise(term)))
    split = (
        (*term[:at], word[:cut], word[cut:], *term[at + 1 :])
        for at, word in enumerate(term)
        for cut in range(3, len(word) - 2)
    )
    stemmed = {tuple(terms(" ".join(words), lang)) for words in (term, *joined)}
    stemmed |= {stems for words in split if len(stems := tuple(terms(" ".join(words), lang))) == len(words)}
    return frozenset(stemmed - {()})


def _lock_terms(topic: str, core: str, lang: str) -> list[Term]:
    """The core term if the topic really holds it, else the topic's compounds, else its words."""
    folded, stop = fold(topic), language(lang).stop
    hyphenated = [tuple(WORD.findall(found)) for found in _HYPHENATED.findall(folded)]
    if (named := set(terms(core, lang))) and named <= set(terms(topic, lang)):
        folded, hyphenated = fold(core), [term for term in hyphenated if set(terms(" ".join(term), lang)) <= named]
    if hyphenated:
        return hyphenated
    words = [word for word in WORD.findall(folded) if word not in stop]
    if any(map(is_unspaced, words)):
        return [(pair,) for pair in terms(folded, lang)]
    pairs = [pair for part in _CLAUSE.findall(folded) for pair in pairwise(WORD.findall(part)) if not stop & set(pair)]
    return list(pairs) or [(word,) for word in words]
