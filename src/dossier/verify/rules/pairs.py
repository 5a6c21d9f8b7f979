"""In a sentence that lists pairs, "Ada as the captain and Rui as the cook", a claim may not take half of each."""

from collections.abc import Iterator
from itertools import combinations, product

from dossier.verify.findings import Problem, quoted
from dossier.verify.located import Sentence
from dossier.verify.matching import Match
from dossier.verify.quantities import family
from dossier.verify.rules.segments import is_article
from dossier.verify.rules.syntax import Run, is_verb, phrase_start, preposition
from dossier.verify.statement import Statement, Token

_LONGEST = 12  # content words in a part of a claim that states one thing
_MENTIONS = 6  # of one word, that are compared


def check_pairs(match: Match) -> Iterator[Problem]:
    claim = match.claim
    if not match.chosen or match.chosen[0].row or claim.lexicon.verb_last or claim.lexicon.notation.unspaced:
        return
    sentence = match.chosen[0]
    source = sentence.statement
    if any(token.tagged("in_order") for token in source.tokens):
        return
    items = _items(source)
    for part in claim.parts():
        words = [t for t in part if t in sentence.links and not (t.light or is_article(t))]
        for a, b in combinations(words if len(part) <= _LONGEST else (), 2):
            crossed = None if a.kind == b.kind == "word" else _crossed(sentence, items, a, b)
            if crossed and not any(_together(other, a, b) for other in match.pool if other is not sentence):
                one, other = (quoted(source.words(item[0], item[-1])) for item in crossed)
                yield Problem("conflict", f"the source says {one} and {other}; the claim mixes the two")
                return


def _crossed(sentence: Sentence, items: dict[Token, Run], a: Token, b: Token) -> tuple[Run, Run] | None:
    """The two items that the claim's words come from, where each has a partner of its own for its word."""
    pairs = list(product(*([found for found in sentence.links[word] if found in items][:_MENTIONS] for word in (a, b))))
    if any(items[first] is items[second] for first, second in pairs):
        return None
    for first, second in pairs:
        one, other = items[first], items[second]
        if _has_own(sentence, one, second) and _has_own(sentence, other, first) and _is_list(items, first, second):
            return one, other
    return None


def _items(source: Statement) -> dict[Token, Run]:
    """Each word's item of the list: its part, with what is in brackets after it and bare names before it."""
    items: list[Run] = []
    for part in source.parts():
        last = items[-1] if items else None
        joined = any(word.form == "and" for word in part[0].before)
        aside = last is not None and not joined and "(" in source.text[last[-1].end : part[0].start]
        goes_on = last is not None and not joined and source.text[last[-1].end : part[0].start].strip() == ")"
        relative = any(word.tagged("relative") or word.form == "with" for word in part[0].before[:1])
        if last and (aside or goes_on or relative or (joined and _is_half(last, part))):
            last += part
        else:
            items.append(part)
    return {token: item for item in items for token in item}


def _is_list(items: dict[Token, Run], first: Token, second: Token) -> bool:
    """Whether "and" joins the items, and they hold more than bare names."""
    later = max(items[first][0].place, items[second][0].place)
    listed = any(word.form == "and" for item in items.values() if item[0].place >= later for word in item[0].before)
    return listed and any(
        token.figure or any(word.preposition for word in items[token][1:] if word.place <= token.place)
        for token in (first, second)
    )


def _is_half(item: Run, following: Run) -> bool:
    """Whether "and" only joins two names, as in "Kelda and Norvik in Ohio"."""
    start = next((token for token in reversed(item) if token.before), item[0])
    placed = start is not item[0] and any(word.tagged("places") or word.form == "as" for word in start.before)
    ending = item[item.index(start) :]
    return not placed and all(t.kind == "name" and not t.form[0].isdigit() for t in (*ending, following[0]))


def _has_own(sentence: Sentence, item: Run, token: Token) -> bool:
    """Whether an item has something, unused by the claim, where another has `token`."""
    source = sentence.statement
    if token.figure is None and any(t.tagged("pronouns") for t in item[0].before):
        return False  # it goes on about the same thing
    unused = [other not in sentence.claimed for other in item if not other.light and _is_parallel(source, token, other)]
    return any(unused) and (token.figure is None or all(unused))


def _is_parallel(source: Statement, token: Token, other: Token) -> bool:
    if token.figure and other.figure:
        return family(token.figure) == family(other.figure) and not is_article(other)
    marks = [word.form if (word := preposition(source, each)) else "" for each in (token, other)]
    if marks == ["as", "as"]:  # a part in a film may be a name or a description, but "known as" gives no part
        return not (_is_object(source, token) or _is_object(source, other))
    if token.kind != other.kind or is_verb(source, token) or is_verb(source, other):
        return False
    ours, theirs = source.beside(token, 1), source.beside(other, 1)
    if ours and theirs and ours.form == theirs.form and not (ours.before or theirs.before):
        return True  # "middle school" and "high school"
    if any(marks):
        return marks[0] == marks[1]
    return token.kind == "name" and _is_object(source, token) == _is_object(source, other)


def _is_object(source: Statement, token: Token) -> bool:
    before = source.beside(phrase_start(source, token), -1)
    return before is not None and before.part == token.part and is_verb(source, before)


def _together(sentence: Sentence, a: Token, b: Token) -> bool:
    return any(x.clause == y.clause for x in sentence.links.get(a, ()) for y in sentence.links.get(b, ()))
