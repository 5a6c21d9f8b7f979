"""Comparing and tidying sentences, with no model."""

import re
from functools import lru_cache

from dossier.pipeline.clarity import abbreviations
from dossier.text.figures import scan
from dossier.text.languages import language
from dossier.text.output import style
from dossier.text.words import WORD, fold, terms

_REFERENCES = re.compile(
    r"\s?\[\d{1,3}(?:\s?[,–-]\s?\d{1,3})*(?:\]|,(?= \[))|(?:\s\(\d{1,2}(?:[,–-] ?\d{1,2})*\))+(?= [.,;])"
)
_LABEL = re.compile(r"^(?:\d{1,3}(?:, ?\d{1,3})* (?=[A-Z][a-z]|A ))?(?:(?:Abstract|Text|[A-Z]{4,}(?:[ /][A-Z]+)*): )*")
_SAME = 0.7
_KEPT = 0.6


@lru_cache(maxsize=20_000)
def words_of(text: str, lang: str) -> frozenset[str]:
    """Stems, without the figures."""
    return frozenset(term for term in terms(text, lang) if not term[0].isdigit())


def share(part: str, whole: str, lang: str) -> float:
    """How much of the wording of `part` is in `whole`."""
    words = words_of(part, lang)
    return len(words & words_of(whole, lang)) / len(words) if words else 0


def values(text: str, lang: str) -> frozenset[object]:
    return frozenset(figure.value for figure in scan(text, lang))


def is_negated(text: str, lang: str) -> bool:
    return not set(language(lang).words("grammar", "negation")).isdisjoint(WORD.findall(fold(text)))


def repeats(text: str, earlier: str, lang: str) -> bool:
    """`text` adds nothing to `earlier`. One that differs in a figure or a negation is no repetition."""
    return (
        share(text, earlier, lang) >= _SAME
        and values(text, lang) <= values(earlier, lang)
        and is_negated(text, lang) == is_negated(earlier, lang)
    )


def tidy(text: str, lang: str) -> str:
    """A source's sentence without what ties it to its place: reference marks, a label, an opening "However"."""
    text = _LABEL.sub("", _REFERENCES.sub("", " ".join(text.split())))
    text = re.sub(r" ([.,;])(?= |$)", r"\1", text)
    link = style(lang).cues("linking").match(fold(text))
    if link and text[link.end() :].startswith(", "):
        return style(lang).capitalise(text[link.end() + 2 :])
    return text


def is_faithful(restated: str, original: str, lang: str) -> bool:
    """Stricter than the checker: no amount or condition was lost, and no name or gloss comes from elsewhere."""

    def figures(text: str) -> set[tuple[object, ...]]:
        return {(figure.value, figure.bound) for figure in scan(text, lang)}

    main = re.sub(r"\([^()]*\)", "", original)
    amounts = {(figure.value, figure.bound) for figure in scan(original, lang) if figure.unit or figure.currency}
    return (
        restated.endswith((".", "。"))
        and share(main, restated, lang) >= _KEPT
        and figures(main) | amounts <= figures(restated)
        and all(gloss in original for gloss in re.findall(r"\w+ \(\w*", restated))
        and abbreviations(restated) <= abbreviations(original)
        and not new_names(restated, original, lang)
    )


def names(text: str) -> list[str]:
    return [word for word in WORD.findall(text)[1:] if word[0].isupper()]


def new_names(text: str, other: str, lang: str) -> bool:
    return not words_of(" ".join(names(text)), lang) <= words_of(other, lang)
