"""Does a source say what a claim says? Decided by rules, with an optional second opinion on wording."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from dossier.text.languages import checked_languages, detect_language, language
from dossier.text.words import fold
from dossier.verify.findings import Cited, Finding, Judge, Problem, Span
from dossier.verify.lexicon import lexicon
from dossier.verify.located import Sentence
from dossier.verify.matching import Match
from dossier.verify.opinion import second_opinion
from dossier.verify.page import page_language
from dossier.verify.rules.binding import SHORT, check_binding
from dossier.verify.rules.causes import check_causes
from dossier.verify.rules.coverage import check_coverage, coverage, is_unrelated
from dossier.verify.rules.edits import check_edits
from dossier.verify.rules.figures import check_figures
from dossier.verify.rules.inventions import check_inventions
from dossier.verify.rules.names import check_addresses, check_names, check_quotations
from dossier.verify.rules.offices import check_offices
from dossier.verify.rules.pairs import check_pairs
from dossier.verify.rules.polarity import check_hedges, check_negation, check_opposites
from dossier.verify.rules.roles import check_places, check_roles
from dossier.verify.rules.splices import check_splices
from dossier.verify.rules.subjects import check_subjects
from dossier.verify.statement import parse

__all__ = ["MAX_CLAIM", "Cited", "Finding", "Judge", "Span", "check"]

MAX_CLAIM = 3000
# Earlier rules note what they have accounted for, and give the more telling reason.
_RULES = (
    check_figures,
    check_quotations,
    check_names,
    check_opposites,
    check_negation,
    check_hedges,
    check_roles,
    check_places,
    check_binding,
    check_pairs,
    check_offices,
    check_splices,
    check_subjects,
    check_causes,
    check_edits,
    check_coverage,
    check_inventions,
)
_READINGS = (check_opposites, check_negation, check_hedges, check_places, check_binding, check_pairs)
_CLOSE = 0.7
_MARKUP = re.compile(r"\*\*|__|`|[\u200b\u00ad\ufeff]")


def check(claim: str, cited: Sequence[Cited], *, judge: Judge | None = None) -> Finding:
    """The verdict on a claim against the sources that it cites, with the passages that decide it."""
    if len(claim) > MAX_CLAIM:
        return Finding("partial", f"the claim is longer than {MAX_CLAIM:,} characters; check it sentence by sentence")
    if not cited:
        return Finding("uncited", "no source is cited")
    if not any(source.text.strip() for source in cited):
        return Finding("unreadable", "the source has no text")
    claim = unicodedata.normalize("NFC", _MARKUP.sub("", claim)).strip()
    rules = language(detect_language(claim, page_language(cited[0].text)))
    match = Match(parse(claim, lexicon(rules.code)), cited)
    if not match.claim.content:
        return Finding("not_found", "the claim has no words that could be looked for")
    if copied := next((sentence for sentence in match.pool if _is_copy(claim, sentence)), None):
        return Finding("quoted", "the source's own words", (copied.span,), 1.0)
    if not rules.checked:
        known = ", ".join(each.name for each in checked_languages())
        reason = f"{rules.name} is beyond the checker, which reads {known}"
        return Finding("partial" if match.chosen else "not_found", reason, _spans(match))
    problems = find_problems(match, [source.source for source in cited])
    if judge and match.chosen:
        problems = second_opinion(match, problems, judge)
    return _verdict(match, problems)


def find_problems(match: Match, sources: list[str]) -> list[Problem]:
    problems = list(check_addresses(match, sources))
    for rule in _RULES:
        if not all(problem.wording for problem in problems):
            break  # nothing can save the claim now
        unsure = rule in _READINGS and _is_loose(match)
        problems += (replace(problem, wording=True) if unsure else problem for problem in rule(match))
    return sorted(problems, key=lambda problem: (problem.wording, problem.verdict != "conflict"))


def _is_loose(match: Match) -> bool:
    """Whether a claim is long and far from any one sentence, so that its words may have been paired wrongly."""
    words = [token for token in match.claim.content if not token.light]
    held = max((sum(token in sentence.links for token in words) for sentence in match.chosen), default=0)
    return len(words) > SHORT and held < _CLOSE * len(words)


def _plain(text: str) -> str:
    return " ".join(fold(text).replace('"', "").split()).strip(".!#*• ").removeprefix("- ")


def _is_copy(claim: str, sentence: Sentence) -> bool:
    return "~~" not in claim and _plain(claim) == _plain(sentence.statement.text)


def _spans(match: Match) -> tuple[Span, ...]:
    return tuple(sentence.span for sentence in match.chosen)


def _other_language(match: Match) -> str | None:
    """The language of the passage, where it is not the claim's."""
    ours = match.claim.lexicon.rules
    text = match.chosen[0].statement.text if match.chosen else match.texts[0].page.text
    if text.isascii() and ours.code == page_language(match.texts[0].page.text) == "en" and len(match.found) > 2:
        return None
    theirs = language(detect_language(text, ours.code))
    return None if theirs is ours else theirs.name


def _verdict(match: Match, problems: list[Problem]) -> Finding:
    score, spans = round(coverage(match), 3), _spans(match)
    if (problems or not spans or score < 1) and (other := _other_language(match)):
        reason = (
            f"the source is in {other} and the claim in {match.claim.lexicon.rules.name}, so they were not compared"
        )
        return Finding("partial" if spans else "not_found", reason, spans, score)
    if not spans or (problems and is_unrelated(match)):
        return Finding("not_found", "nothing like the claim is in the source", (), score)
    if problems:
        return Finding(problems[0].verdict, problems[0].reason, spans, score)
    if _plain(match.claim.text) in _plain(match.chosen[0].statement.text):
        return Finding("quoted", "the source's own words", spans[:1], score)
    return Finding("supported", "wording, figures, names and polarity match the passage", spans, score)
