"""A claim as the things that it says, each with the one that it says them of."""

from dataclasses import dataclass
from functools import lru_cache

from dossier.verify.rules.syntax import Run, is_verb
from dossier.verify.statement import Statement, Token


@dataclass(frozen=True, slots=True)
class Predicate:
    words: Run
    subjects: list[Run]  # several for "A and B", none for a pronoun
    main: bool = False  # it starts with the verb of a main clause
    after: Run | None = None  # the words that an addition follows, which it may be about instead


def _led_by(token: Token, tag: str) -> bool:
    return any(word.tagged(tag) for word in token.before)


def _is_plain_verb(claim: Statement, token: Token) -> bool:
    return (_led_by(token, "finite") or is_verb(claim, token)) and not claim.text.endswith("-", 0, token.start)


def _opens_with_both(token: Token) -> bool:
    return not token.place and [word.form for word in token.before] == ["both"]


def _is_present(claim: Statement, token: Token) -> bool:
    """No list has every verb, so one in the present tense is known by its place: "Halden supplies Corvo"."""
    before, after = claim.beside(token, -1), claim.beside(token, 1)
    if token.kind != "word" or after is None or after.part != token.part:
        return False
    if before is None:  # "Both export to Japan"
        plain = any(_is_plain_verb(claim, other) for other in claim.content)
        return _opens_with_both(token) and bool(after.preposition) and not (plain or token.form.endswith("s"))
    if _is_plain_verb(claim, after) or before.form.endswith("'s"):
        return False
    if before.form.endswith("s") and _opens_with_both(before):
        return not token.before  # "Both firms export"
    if _led_by(token, "relative"):
        return token.form.endswith("s") and not after.preposition and token.before[-1].tagged("relative")
    if any(word.form not in ("both", "each", "also") for word in token.before) or before.kind != "name":
        return False
    only = not any(_is_plain_verb(claim, other) for other in claim.content)
    return (token.form.endswith("s") or bool(token.before)) and (only or not after.preposition)


def _pieces(claim: Statement) -> list[tuple[Run, bool]]:
    """The claim cut before each part and each verb, and whether each piece starts with a verb."""
    pieces: list[tuple[Run, bool]] = []
    verbs = [token for token in claim.content if _is_plain_verb(claim, token) or _is_present(claim, token)]
    following = (claim.beside(name[-1], 1) for name in claim.names() if not name[-1].form.endswith("'s"))
    # With no known verb, it is the word after the first name.
    verbs = verbs or [token for token in following if token and token.kind == "word" and not token.before][:1]
    for token in claim.content:
        verb = token in verbs
        same_part = bool(pieces) and pieces[-1][0][0].part == token.part
        # "Began selling" and "was later sold" are one verb.
        goes_on = same_part and pieces[-1][1] and len(pieces[-1][0]) == 1 and not _led_by(token, "finite")
        if same_part and (goes_on or not verb):
            pieces[-1][0].append(token)
        else:
            pieces.append(([token], verb))
    return pieces


def name_of(claim: Statement, words: Run) -> Run:
    """The name that heads a noun phrase: "the actor Rui Sol" has one, and "the star of Night Ferry" has none."""
    end = next((token.place for token in words[1:] if token.before), words[-1].place + 1)
    return next((run for run in reversed(claim.names()) if words[0].place <= run[0].place < end), [])


def _is_aside(claim: Statement, words: Run, later: list[tuple[Run, bool]]) -> bool:
    """Whether a verb only describes, as in "who wrote it" or "a firm based in Bergen"."""
    verb = words[0]
    if _led_by(verb, "relative"):
        return True
    bare = not _led_by(verb, "finite") and claim.lexicon.is_past(verb.form) and bool(words[1:] and words[1].preposition)
    others = (run[0] for run, is_one in later if is_one)
    return bare and any(not (_led_by(t, "joins") or _led_by(t, "clauses") or _led_by(t, "relative")) for t in others)


@lru_cache(maxsize=1)
def predicates(claim: Statement) -> list[Predicate]:
    if claim.lexicon.verb_last or claim.lexicon.notation.unspaced:
        return []
    pieces = _pieces(claim)
    found: list[Predicate] = []
    subjects: list[Run] = []
    stated = False  # the subjects have had their verb
    steps = enumerate(pieces)
    for at, (words, verb) in steps:
        first, later = words[0], pieces[at + 1 :]
        previous = pieces[at - 1][0] if at else None
        acts = bool(later) and later[0][1] and later[0][0][0].part == first.part
        joined = any(word.form == "and" for word in first.before)
        if not verb and acts and subjects and not stated and _led_by(first, "relative"):  # "the town where Ada died"
            _, (told, _) = next(steps)
            found.append(Predicate(told, [words]))
            subjects = subjects if name_of(claim, subjects[-1]) else [subjects[-1] + words + told]
        elif verb and not _is_aside(claim, words, later):
            stands_in = any(word.tagged("pronouns") and not word.tagged("articles") for word in first.before)
            subjects, stated = [] if stands_in else subjects, True
            found.append(Predicate(words, subjects, main=True))
        elif not verb and acts and (stated or not joined) and not _is_aside(claim, later[0][0], later[1:]):
            subjects, stated = [words], False
        elif not verb and not subjects:
            subjects, stated = [] if _led_by(first, "prepositions") else [words], False
        elif stated or not subjects:
            found.append(Predicate(words, subjects, after=previous))
        elif not verb and name_of(claim, subjects[-1]) and name_of(claim, words) and (joined or first.kind == "name"):
            listed = joined or any(
                any(w.form == "and" for w in run[0].before) for run, is_one in later[:1] if not is_one
            )
            subjects = [*subjects, words] if listed else subjects
        elif name_of(claim, subjects[-1]):
            found.append(Predicate(words, subjects[-1:], after=previous))
        else:
            subjects = [*subjects[:-1], subjects[-1] + words]
    return found
