"""A question as code can read it: its words, which of them matter most, and what kind of answer it wants."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache

from dossier.core.records import Passage
from dossier.text.figures import scan
from dossier.text.languages import detect_language
from dossier.text.words import WORD, fold, is_unspaced, terms
from dossier.verify.lexicon import lexicon
from dossier.verify.statement import ADDRESS

_ASKS = re.compile(r"who|whom|whose|what|which|when|where|why|how|kim(?:dir)?|kac|hangi(?:si)?|nerede|nedir|ne")
_WANTS = {
    "date": r"^(?:when|(?:in |on |by |during )?(?:what|which) (?:year|date|century|decade))\b(?! \w+ \w+.*, what)"
    r"|\b(?:what|which) (?:year|date|century|decade)\b|hangi yil|ne zaman",
    "figure": r"\bhow (?:many|much|far|long|old|tall|high|big|large)\b|\b(?:what|which) percent|\bkac\b",
    "name": r"^(?:who|where)\b|\bwhom?\W*$|\b(?:what|which) (?:city|country|state|town)\b|\bkim(?:dir)?\b",
}
# These shape a question, and an answer need not repeat them.
_SHAPING = "name called type kind year date time number amount far long old ne nedir kim kimdir kaç hangi nerede zaman"
_PAIRS = re.compile(r"\b(?:and|or|than|same|versus|vs|ve|veya|yoksa|ile|daha)\b|[和与比]|还是")
_INVERTED = re.compile(r"(?:\w+ ){1,4}(?:do|does|did) ")
_FADE = 0.75  # for each word between a word and the "who" or "what" that asks


@dataclass(frozen=True)
class Word:
    text: str
    keys: frozenset[str]  # its stem and its senses
    name: bool  # or a figure
    focus: float  # 1 beside the word that asks, and less further off


class Question:
    def __init__(self, text: str) -> None:
        self.text = text = ADDRESS.sub("", text)
        self.lang = detect_language(text)
        self.wants = next((kind for kind, form in _WANTS.items() if re.search(form, fold(text))), "")
        # A topic, unlike a question, has no one thing that its findings could lack.
        self.asks = "?" in text or "？" in text or bool(_ASKS.fullmatch(fold(text).partition(" ")[0]))
        self.offers_choice = re.search(r"\b(?:or|between|veya|yoksa)\b", fold(text)) is not None
        self.pairs = _PAIRS.search(fold(text)) is not None  # it may be about two things
        self._all = self.terms_of(text)
        shaping, words = self.terms_of(_SHAPING), list(self._read())
        words = [(word, light) for word, light in words if word.name or word.keys.isdisjoint(shaping)] or words
        # "Owns" says little beside "largest shipyard", and is all that "Who owns Norvik?" asks.
        enough = any(not (word.name or light) for word, light in words)
        meant = [word for word, light in words if word.name or not (light and enough)]
        self.words = list({word.keys: word for word in reversed(meant)}.values())[::-1]

    @property
    def asked_for(self) -> set[Word]:
        """The plain words that stand nearest to its "who" or "what"."""
        return {word for word in self.words if not word.name and word.focus >= _FADE}

    def held(self, text: str) -> set[Word]:
        """Its words that the text has, in some form."""
        keys = _keys(text, self.lang)
        return {word for word in self.words if not word.keys.isdisjoint(keys)}

    def coverage(self, texts: Iterable[str]) -> float:
        """The share of the question's words that the texts hold. Names and figures count double."""
        held = set().union(*map(self.held, texts))
        return sum(1 + word.name for word in held) / max(1, sum(1 + word.name for word in self.words))

    def among(self, texts: Iterable[str]) -> "Question":
        """The same question, in which a word matters less the more of these texts have it."""
        counts, weighed = Counter(word for text in texts for word in self.held(text)), copy(self)
        weighed.words = [replace(word, focus=word.focus / max(1, counts[word])) for word in self.words]
        return weighed

    def is_echoed_by(self, text: str) -> bool:
        """The text adds nothing to the question, or lacks the kind of thing that it asks for."""
        if self.wants in ("figure", "date"):
            figures = [f for f in scan(text, self.lang) if not self.terms_of(text[f.start : f.end]) <= self._all]
            dated = any(figure.kind != "number" or figure.unit or figure.value >= 100 for figure in figures)
            return not (dated if self.wants == "date" else figures)
        return not self.terms_of(text) - self._all

    def terms_of(self, text: str) -> set[str]:
        return set(terms(text, self.lang))

    def _read(self) -> Iterator[tuple[Word, bool]]:
        """Each content word, and whether it is one that says little."""
        rules, folded = lexicon(self.lang), fold(self.text)
        found = [match for match in WORD.finditer(folded) if _ASKS.fullmatch(match[0]) or self.terms_of(match[0])]
        asking = [at for at, match in enumerate(found) if _ASKS.fullmatch(match[0])]
        # One that opens the question asks. A later one may only start a clause, so the last "what" is preferred.
        whats = [at for at in asking if found[at][0] in ("what", "how")]
        asks = asking[0] if asking and asking[0] == 0 else (whats or asking or [len(found)])[-1]
        # "Who did she marry?" asks for what would follow its last word.
        gaps = [asks, *([len(found)] if asks == 0 and _INVERTED.match(folded) else [])]
        for at, match in enumerate(found):
            if is_unspaced(match[0]):
                yield from ((Word(pair, frozenset([pair]), False, 1), False) for pair in terms(match[0], self.lang))
            elif at not in asking:
                written, entry = self.text[match.start() : match.end()], rules.entry(match[0])
                opens = re.search(r"(?:^|[.?!] )\W*$", self.text[: match.start()]) is not None
                name = written[0].isdigit() or (written[0].isupper() and not opens)
                keys = frozenset({entry.stem, _spelling(match[0]), *entry.aliases}) if name else entry.keys
                yield (
                    Word(written, keys, name, _FADE ** (min(abs(at - gap) for gap in gaps) - 1)),
                    "light" in entry.tags,
                )


@lru_cache(maxsize=4096)
def _keys(text: str, lang: str) -> frozenset[str]:
    entry = lexicon(lang).entry
    forms = set(WORD.findall(fold(text)))
    return frozenset(terms(text, lang)).union(map(_spelling, forms), *(entry(form).keys for form in forms))


def _spelling(form: str) -> str:
    """People mistake which letters of a name are doubled."""
    return "~" + re.sub(r"([^\W\d])\1", r"\1", form)


def with_context(passage: Passage) -> str:
    return f"{passage.source.title}. {passage.context}. {passage.text}"
