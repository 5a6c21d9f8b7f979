"""A translation keeps a checked sentence's figures, names, polarity and length."""

from collections.abc import Iterator

from rapidfuzz.fuzz import ratio

from dossier.text.languages import detect_language, entries, language
from dossier.verify.checker import MAX_CLAIM
from dossier.verify.findings import Finding, Problem, quoted
from dossier.verify.lexicon import lexicon
from dossier.verify.quantities import agrees
from dossier.verify.rules.segments import figure_of, is_article
from dossier.verify.statement import ADDRESS, Statement, Token, parse

_SHORTEST, _LONGEST, _SLACK = 0.5, 1.7, 12
_CHARACTER = 3  # how many letters one character of an unspaced script is worth
_RESPELLED = 80  # Africa and Afrika


def check_translation(original: str, translated: str, source_lang: str, target_lang: str) -> Finding:
    """`translated` if nothing that code can compare was changed. It cannot tell whether the words are right."""
    source, target = language(source_lang), language(target_lang)
    if beyond := next((rules for rules in (source, target) if not rules.checked), None):
        return Finding("partial", f"{beyond.name} is beyond the checker, so the translation was not checked")
    if not translated.strip() or max(len(original), len(translated)) > MAX_CLAIM:
        return Finding("partial", "the translation is empty, or too long to check")
    ours, theirs = parse(original, lexicon(source.code)), parse(translated, lexicon(target.code))
    copied = original.strip() == translated.strip() and any(t.kind == "word" for t in ours.content[1:])
    if source is not target and (copied or detect_language(translated, target.code) != target.code):
        return Finding("partial", f"the translation is not in {target.name}")
    for rule in (_figures, _names, _polarity, _length):
        if problem := next(rule(ours, theirs), None):
            return Finding(problem.verdict, problem.reason)
    return Finding("translated", "figures, names and polarity are those of the checked sentence", score=1.0)


def _figures(original: Statement, translated: Statement) -> Iterator[Problem]:
    def same(a: Token, b: Token) -> bool:
        first, second = figure_of(a), figure_of(b)
        return agrees(first, second) and agrees(second, first) and first.currency == second.currency

    def lacking(statement: Statement, other: Statement) -> list[str]:
        firm = (
            t for t in statement.figures if not (is_article(t) or (figure_of(t).spelled and figure_of(t).value == 1))
        )
        return [statement.words(token) for token in firm if not any(same(token, each) for each in other.figures)]

    lost, added = lacking(original, translated), lacking(translated, original)
    if lost and added:
        yield Problem("conflict", f"the original says {lost[0]}; the translation says {added[0]}")
    elif lost or added:
        yield Problem("partial", f"the translation {'leaves out' if lost else 'adds'} {(lost or added)[0]}")
    if set(ADDRESS.findall(original.text)) != set(ADDRESS.findall(translated.text)):
        yield Problem("partial", "the translation changes an address")


def _renderings(token: Token, statement: Statement, other: Statement) -> list[str]:
    """How a name may be written in the other language."""
    word = token.form.partition("'")[0]
    found = [word]
    for english, local in other.lexicon.rules.data.get("names", {}).items():
        found += entries(local) if set(word.split()) & set(entries(english)) else []
    for english, local in statement.lexicon.rules.data.get("names", {}).items():
        found += entries(english) if word.startswith(tuple(entries(local))) else []
    return found


def _lost_names(statement: Statement, other: Statement) -> list[Token]:
    theirs = [word.partition("'")[0] for token in other.tokens for word in token.form.split()]

    def kept(name: str) -> bool:
        return any(
            word == name
            or (name.isalpha() and len(name) > 2 and (word.startswith(name) or ratio(word, name) >= _RESPELLED))
            for word in theirs
        )

    names = (token for token in statement.content if token.kind == "name" and not token.tagged("titles"))
    return [token for token in names if not any(map(kept, _renderings(token, statement, other)))]


def _names(original: Statement, translated: Statement) -> Iterator[Problem]:
    lost, added = _lost_names(original, translated), _lost_names(translated, original)
    if original.lexicon.notation.unspaced or translated.lexicon.notation.unspaced:
        # Names are spelled anew in another script; only codes must stay.
        lost, added = ([token for token in tokens if token.form[0].isdigit()] for tokens in (lost, added))
    # "University" in a name is translated with it, and a first word may be no name at all.
    ordinary = [t for t in lost if t.entry.listed or original.lexicon.ordinary.search(t.form)]
    opening = any(t.opens for t in original.content[:1] if t.kind == "word" or t in lost)
    lost = [t for t in lost if t not in ordinary and not (t.opens and _alone(t, original) and not _is_name(added))]
    added = [t for t in added if not (t.opens and _alone(t, translated)) and not t.entry.listed]
    if lost:
        yield Problem("partial", f"the translation leaves out the name {quoted(original.words(lost[0]))}")
    elif len(added) > len(ordinary) + (opening and any(t.opens for t in added)):
        yield Problem("partial", f"the translation adds the name {quoted(translated.words(added[-1]))}")


def _alone(token: Token, statement: Statement) -> bool:
    return [token] in statement.names() and "'" not in token.form


def _is_name(tokens: list[Token]) -> bool:
    return any("'" in token.form or not token.opens for token in tokens)


def _polarity(original: Statement, translated: Statement) -> Iterator[Problem]:
    for first, second, verb in ((original, translated, "drops"), (translated, original, "adds")):
        prefixes = tuple(prefix for prefix in second.lexicon.negative_prefixes if len(prefix) > 2 or prefix == "un")
        implied = any(t.negates or t.tagged("negative") or t.form.startswith(prefixes) for t in second.tokens)
        if any(token.negates for token in first.tokens) and not implied:
            yield Problem("conflict", f"the translation {verb} a negation")
    ours, theirs = ([t.entry.direction for t in s.content if t.entry.direction] for s in (original, translated))
    if ours and theirs and (set(ours) != set(theirs) or (len(ours) == len(theirs) and ours != theirs)):
        yield Problem("conflict", "the translation reverses a rise or a fall")
    hedged = any(token.hedges and token.entry.role != "future" for token in original.tokens)
    if hedged and not any(token.hedges or token.tagged("cautious") for token in translated.tokens):
        yield Problem("conflict", "the translation states as fact what the original hedges")


def _length(original: Statement, translated: Statement) -> Iterator[Problem]:
    ours, theirs = (
        sum(_CHARACTER if character >= "\u3400" else 1 for character in s.text) for s in (original, translated)
    )
    if not _SHORTEST * ours - _SLACK <= theirs <= _LONGEST * ours + _SLACK:
        yield Problem(
            "partial", f"the translation is much {'longer' if theirs > ours else 'shorter'} than the original"
        )
