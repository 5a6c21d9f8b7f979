"""What code can tell about whether some words answer a question."""

import re
from collections.abc import Iterable, Sequence

from dossier.core.records import Passage
from dossier.text.figures import scan
from dossier.text.languages import detect_language
from dossier.text.sentences import sentence_spans
from dossier.text.words import terms

_WANTS_FIGURE = re.compile(
    r"\b(?:how (?:many|much|far|long|old|tall|high|big|large)|(?:what|which) (?:year|date|percentage)|kaç|hangi yıl)",
    re.IGNORECASE,
)
# These shape a question, and an answer need not repeat them.
_ASKING = "name called type kind year date time number amount far long old ne nedir kim kimdir kaç hangi nerede zaman"
_LEANS_BACK = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These|That|Those|O|Bu)\b")
_ADDRESS = re.compile(r"://|www\.")


class Question:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lang = detect_language(text)
        self._all = set(terms(text, self.lang))
        self._terms = (self._all - set(terms(_ASKING, self.lang))) or self._all
        names = [word for word in re.findall(r"(?<![.?!] )(?<!^)\b\w+", text) if not word[0].islower()]
        self._names = self._terms & set(terms(" ".join(names), self.lang))

    def coverage(self, texts: Iterable[str]) -> float:
        """The share of the question's words that the texts hold. Names and figures count double."""
        found = self._terms & self.terms_of(" ".join(texts))
        return (len(found) + len(found & self._names)) / max(1, len(self._terms) + len(self._names))

    def is_echoed_by(self, text: str) -> bool:
        """The text adds nothing to the question, or lacks the figure that it asks for."""
        return not (self.terms_of(text) - self._all) or bool(_WANTS_FIGURE.search(self.text) and not scan(text))

    def terms_of(self, text: str) -> set[str]:
        return set(terms(text, self.lang))

    def best_words(self, passages: Sequence[Passage], hint: str = "") -> tuple[str, Passage] | None:
        """The source's sentence that comes closest to answering. `hint` is a model's own attempt."""
        hinted = self.terms_of(hint) - self._all
        best: tuple[float, str, Passage] | None = None
        for passage in passages:
            spans = sentence_spans(passage.text)
            for number, (start, end) in enumerate(spans):
                if number and _LEANS_BACK.match(passage.text, start) and "\n" not in passage.text[:start]:
                    start = spans[number - 1][0]
                words = " ".join(passage.text[start:end].split())
                if self.is_echoed_by(words) or _ADDRESS.search(words) or words.endswith("?") or len(words) > 600:
                    continue
                own = self.coverage([words])
                in_context = self.coverage([words, passage.context, passage.source.title])
                in_passage = self.coverage([with_context(passage)])
                echo = len(hinted & self.terms_of(words)) / len(hinted) if hinted else 0
                answers = (in_context >= 0.6 and own >= 0.3) or (echo >= 0.6 and in_passage >= 0.5)
                score = own + in_context + 2 * echo
                if answers and (best is None or score > best[0]):
                    best = score, words, passage
        return best[1:] if best else None


def with_context(passage: Passage) -> str:
    return f"{passage.source.title}. {passage.context}. {passage.text}"
