"""How well a source's sentence would serve a reader who has not seen the source."""

import math
import re

from dossier.text.figures import scan
from dossier.text.output import has_cue, opens_with_cue
from dossier.text.sentences import sentence_spans

_LONG = 260  # characters
_CLEAR = 0.45
# What is left of addresses, page furniture, broken words, test statistics and reference marks.
_DEBRIS = re.compile(
    r"://|www\.|@|[a-z]{2}\.[A-Z][a-z]|\w- \w|\b[A-Z]{2}[a-z]+[A-Z]{2}\b|\b[Pp](?:-value)? ?[<=>]| \d{1,2} ?\]|\[\d+,\."
    r"|[a-z] \d{1,2}[,.] ?(?:[a-z]|$)|[,;.] \d\d?(?:, ?\d\d?)+ [a-z]"
    r"| \d{1,3} (?:[,.;]|[A-Z][a-z]+ [a-z])|^[A-Z]\w+ \w+: "
)
_OPENER = re.compile(r"^[^,]{0,25}, ")
_ABBREVIATION = re.compile(r"(?<![\w(-])[A-Z]{3,6}(?=s?\b)")


def has_amount(text: str, lang: str) -> bool:
    return any(figure.unit or figure.currency for figure in scan(text, lang))


def abbreviations(text: str) -> set[str]:
    """Those that the text does not spell out."""
    return {found for found in _ABBREVIATION.findall(text) if f"({found}" not in text}


def clarity(text: str, lang: str) -> float:
    """1 for a plain sentence that stands alone, and less for each fault."""
    begins = not text.partition(" ")[0].islower() and not re.match(r"\d{1,2} [A-Z]", text)
    whole = begins and text.endswith((".", "。", "!", '"', "”")) and text.count("(") == text.count(")")
    faults = (
        (0.2, has_cue(text, lang, "apparatus")),
        (0.25, bool(_DEBRIS.search(text))),
        (0.3, not whole),
        (0.35, has_cue(text, lang, "vague")),
        (0.4, has_cue(text, lang, "personal")),
        (0.4, has_cue(text, lang, "presuming")),
        (0.4, opens_with_cue(text, lang, "leaning") or opens_with_cue(_OPENER.sub("", text), lang, "leaning")),
        (0.4, has_cue(text[slice(*next(iter(sentence_spans(text)), (0, 0)))], lang, "pointing")),
        (0.6, len(sentence_spans(text)) > 1),
        (0.7, len(text) > _LONG),
        (0.7, len(text) > 1.3 * _LONG),
        (0.7, text.count("(") > 3),
    )
    return math.prod(factor for factor, applies in faults if applies)


def is_clear(text: str, lang: str) -> bool:
    return clarity(text, lang) >= _CLEAR
