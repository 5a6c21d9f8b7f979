"""Findings of two sources that speak of the same thing and do not agree."""

from collections.abc import Sequence
from itertools import combinations

from dossier.pipeline.analyst import Finding
from dossier.pipeline.wording import is_negated, new_names, share
from dossier.text.figures import Figure, scan

_SAME_SUBJECT = 0.6
_SAME_WORDS = 0.8


def differences(findings: Sequence[Finding]) -> list[tuple[Finding, Finding]]:
    """No finding is in two pairs."""
    pairs: list[tuple[Finding, Finding]] = []
    for one, other in combinations(findings, 2):
        if _differ(one, other) and not any(one in pair or other in pair for pair in pairs):
            pairs.append((one, other))
    return pairs


def _differ(one: Finding, other: Finding) -> bool:
    lang = one.lang
    if one.source == other.source or other.lang != lang:
        return False
    alike = min(share(one.text, other.text, lang), share(other.text, one.text, lang))
    # Figures for two places or two products do not disagree.
    if alike < _SAME_SUBJECT or new_names(one.text, other.text, lang) or new_names(other.text, one.text, lang):
        return False
    ours, theirs = scan(one.text, lang), scan(other.text, lang)
    amounts = [(a.value, b.value) for a in ours for b in theirs if _measure(a) == _measure(b) and a.kind == "number"]
    dates = [{figure.value for figure in figures if figure.kind == "date"} for figures in (ours, theirs)]
    if all(dates) and dates[0].isdisjoint(dates[1]):
        # Two years' amounts are a trend. With no amount, the date is what is claimed.
        return not amounts and alike >= _SAME_WORDS
    if amounts and all(a != b for a, b in amounts):
        return True
    return alike >= _SAME_WORDS and is_negated(one.text, lang) != is_negated(other.text, lang)


def _measure(figure: Figure) -> tuple[str | None, ...]:
    return figure.kind, figure.unit, figure.currency, figure.per
