"""Headings and notes cite nothing, so they may bring in nothing."""

from collections.abc import Iterable

from dossier.core.records import Source
from dossier.runtime.run import Run
from dossier.text.languages import detect_language
from dossier.text.output import style
from dossier.text.words import WORD, terms
from dossier.verify.reasoning import states_fact

_LONGEST = 80


class Vocabulary:
    """The words of the topic and the sources, against which a model's words are held where they cite nothing."""

    def __init__(self, run: Run, sources: Iterable[Source] | None = None) -> None:
        self._goal = run.job.goal
        read = run.pool.sources() if sources is None else sources
        self._texts = [self._goal, *(run.pool.document(source).text for source in read)]
        self._known: dict[str, set[str]] = {}

    def can_head(self, text: str) -> bool:
        return 0 < len(text) <= _LONGEST and not self._strangers(text) and not states_fact(text, self._goal)

    def is_harmless(self, text: str) -> bool:
        """A gap is told in words that no source has, but with no new name or figure."""
        return bool(text) and all(map(str.islower, self._strangers(text))) and not states_fact(text, self._goal)

    def _strangers(self, text: str) -> list[str]:
        lang = detect_language(text, detect_language(self._goal))
        if lang not in self._known:
            words = {word for each in (*self._texts, style(lang).general_words) for word in WORD.findall(each)}
            self._known[lang] = set(terms(" ".join(words), lang))
        return [word for word in WORD.findall(text) if not self._known[lang].issuperset(terms(word, lang))]
