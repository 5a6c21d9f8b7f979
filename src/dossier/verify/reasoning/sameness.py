"""Questions of "the same" and of "both", decided from what the premises say of each of two things."""

import re

from dossier.text.languages import entries
from dossier.text.words import fold
from dossier.verify.matching import same_word
from dossier.verify.reasoning.comparison import Outcome, Side, about, alternatives, comparative
from dossier.verify.reasoning.grounds import Grounds, holds
from dossier.verify.rules.segments import dates_in, figure_of
from dossier.verify.rules.syntax import is_verb
from dossier.verify.statement import Statement, Token

Facts = list[Statement]


def likeness(statement: Statement) -> Token | None:
    """The word by which a statement says or asks that two things are alike, or differ."""
    words = [t for t in statement.tokens if t.kind != "name" and (t.tagged("same") or t.tagged("different"))]
    return min(words, key=lambda token: token.kind == "function", default=None)


def _members(statement: Statement, kind: str, without: Side) -> set[str]:
    """The states or countries that a statement names, outside the name of the thing itself."""
    text = fold(statement.text)
    for run in statement.names():
        if len(run) > 1 and {t.entry.stem for t in run} & {t.entry.stem for t in without}:
            text = text[: run[0].start] + " " * (run[-1].end - run[0].start) + text[run[-1].end :]
    found: set[str] = set()
    for member in entries(statement.lexicon.rules.data["kinds"][kind]):
        text, count = re.subn(rf"\b(?:{'|'.join(map(re.escape, member.split('/')))})\b", " ", text)
        if count:
            found.add(member.partition("/")[0].title())
    return found


def _attribute(facts: Facts, side: Side, noun: Token) -> set[str]:
    """What the premises give as a thing's state, year or other attribute."""
    lexicon = facts[0].lexicon
    for kind in lexicon.rules.data.get("kinds", {}):
        asked = noun.entry.stem in map(lexicon.stem, kind.split())
        if asked and (members := {member for fact in facts for member in _members(fact, kind, side)}):
            return members
    if lexicon.notation.units.get(noun.form) == "year":
        return {str(figure_of(date).value) for fact in facts for date in dates_in(fact.figures)}
    return {
        fact.words(*named[:: len(named) - 1 or 1])
        for fact in facts
        for run in fact.names()
        if (named := [token for token in run if token.entry.stem != noun.entry.stem])
        and not {t.entry.stem for t in run} & {t.entry.stem for t in side}
        and any(
            t and t.entry.stem == noun.entry.stem and t.part == run[0].part
            for t in (fact.beside(run[0], -1), run[-1], fact.beside(run[-1], 1))
        )
    }


def _other_names(facts: Facts, grounds: Grounds) -> set[str]:
    return {
        fact.words(token)
        for fact in facts
        for token in fact.content
        if token.kind == "name" and not holds(grounds.goal, token)
    }


def alike(statement: Statement, grounds: Grounds) -> Outcome | None:
    """Whether a claim or question of sameness holds; None where the premises leave it open."""
    word = likeness(statement)
    pair = alternatives(statement, "joins") or alternatives(grounds.goal, "joins")
    if word is None or pair is None:
        return None
    first, second = about(*pair, grounds), about(*pair[::-1], grounds)
    if not first or not second or set(first) & set(second):
        return None
    if word.kind == "function":
        outcome = _both(statement, word, pair, (first, second))
    else:
        noun = statement.beside(word, 1)
        ours, theirs = (
            _attribute(f, side, noun) if noun else set() for f, side in zip((first, second), pair, strict=True)
        )
        if not (ours and theirs):
            ours, theirs = _other_names(first, grounds), _other_names(second, grounds)
            if ours != theirs:
                return None
        if not ours or (ours != theirs and ours & theirs):
            return None
        formula = f"{', '.join(sorted(ours))} {'=' if ours == theirs else '≠'} {', '.join(sorted(theirs))}"
        outcome = Outcome((ours == theirs) == word.tagged("same"), formula, tuple(f.text for f in first + second))
    return outcome.as_stated(statement, word) if outcome else None


def said_of_both(statement: Statement, pair: tuple[Side, Side]) -> list[Token]:
    named = {token.entry.stem for side in pair for token in side}
    subjects = [t for run in statement.names() if named & {t.entry.stem for t in run} for t in run]
    return [t for t in statement.content if t not in subjects and not t.light and not t.tagged("analysis")]


def _both(statement: Statement, word: Token, pair: tuple[Side, Side], facts: tuple[Facts, Facts]) -> Outcome | None:
    said = said_of_both(statement, pair)
    rests_on = tuple(fact.text for each in facts for fact in each)
    for kind in statement.lexicon.rules.data.get("kinds", {}):
        asked = _members(statement, kind, pair[0] + pair[1])
        for side, each in zip(pair, facts, strict=True):
            given = {member for fact in each for member in _members(fact, kind, side)}
            if asked and given and asked.isdisjoint(given):
                return Outcome(False, f"{', '.join(sorted(given))} ≠ {', '.join(sorted(asked))}", rests_on)
    plain = not any(token.negation or token.hedge for each in facts for fact in each for token in fact.content)
    if said and plain and all(any(all(holds(fact, t) for t in said) for fact in each) for each in facts):
        return Outcome(True, f"“{statement.words(said[0], said[-1])}” for each", rests_on)
    return None


def _is_of_them(statement: Statement) -> bool:
    """Whether it says "both" without the word, as "They are in Ohio" does."""
    forms = [token.form for token in statement.tokens]
    specific = bool(statement.names() or statement.figures)
    return forms[:1] == ["they"] and "and" not in forms and specific and not comparative(statement)


def unshown(statement: Statement, grounds: Grounds) -> bool:
    """Whether the premises give no ground at all for saying that two things are alike."""
    word = likeness(statement)
    pair = alternatives(statement, "joins") or alternatives(grounds.goal, "joins")
    if pair is None or not (word or _is_of_them(statement)):
        return False
    facts = about(*pair, grounds), about(*pair[::-1], grounds)
    if not all(facts):
        return True
    if word and word.kind != "function":
        return _nothing_shared(statement.beside(word, 1), facts, grounds)
    said = said_of_both(statement, pair)
    found = [{t for t in said if any(_affirms(fact, t) for fact in each)} for each in facts]
    of_one = (t for t in found[0] ^ found[1] if not (t.tagged("generic") or is_verb(statement, t)))
    return any(of_one) or any(
        len(each) * 2 < len(said) or any(t.kind != "word" and t not in each for t in said) for each in found
    )


def _nothing_shared(noun: Token | None, facts: tuple[Facts, Facts], grounds: Grounds) -> bool:
    ours, theirs = ([t for fact in each if noun and holds(fact, noun) for t in fact.figures] for each in facts)
    if ours and theirs:  # "the same height"
        return not any(same_word(a, b) for a in ours for b in theirs)
    words = [token for fact in facts[0] for token in fact.content if not token.light]
    return not any(holds(fact, t) and not holds(grounds.goal, t) for fact in facts[1] for t in words)


def _affirms(fact: Statement, token: Token) -> bool:
    return holds(fact, token) and not any(t.negation and t.entry.stem == token.entry.stem for t in fact.content)
