"""Which is older, larger or cheaper: decided from the premises' figures, where they can be told apart."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import product

from dossier.text.figures import Figure
from dossier.verify.quantities import family, in_unit_of
from dossier.verify.reasoning.grounds import Grounds, holds
from dossier.verify.rules.segments import figure_of, is_article, segment
from dossier.verify.statement import Statement, Token

# For each kind of comparative, whether the first thing's number or date should be the greater (1) or the lesser (-1).
_OF_NUMBERS = {"more": 1, "less": -1, "older": 1, "younger": -1}
_OF_DATES = {"earlier": -1, "later": 1, "older": -1, "younger": 1}

Side = list[Token]


@dataclass(frozen=True, slots=True)
class Outcome:
    holds: bool
    formula: str
    rests_on: tuple[str, ...]

    @property
    def reason(self) -> str:
        return f"the checked sentences give {self.formula}"

    def as_stated(self, statement: Statement, word: Token) -> "Outcome":
        """Turned round, where the statement denies what its `word` says."""
        denied = any(token.negates for token in statement.clause_of(word))
        return Outcome(self.holds != denied, self.formula, self.rests_on)


@dataclass(frozen=True, slots=True)
class _Value:
    token: Token
    statement: Statement

    @property
    def figure(self) -> Figure:
        return figure_of(self.token)


def comparative(statement: Statement) -> Token | None:
    words = (t for t in statement.tokens if t.kind != "name" and not t.entry.tags.isdisjoint(_OF_NUMBERS | _OF_DATES))
    return min(words, key=lambda token: token.kind == "function", default=None)


def _names(tokens: list[Token]) -> Side:
    return [token for token in tokens if token.kind == "name"]


def _distinct(left: Side, right: Side) -> tuple[Side, Side] | None:
    shared = {token.entry.stem for token in left} & {token.entry.stem for token in right}
    left, right = ([t for t in side if t.figure or t.entry.stem not in shared] for side in (left, right))
    return (left, right) if left and right else None


def _run_on(names: Side) -> Side:
    return [token for token in names if token.part == names[0].part]


def alternatives(goal: Statement, tag: str = "either") -> tuple[Side, Side] | None:
    """The names on both sides of a question's "or", or of its "and"."""
    for joint in (token for token in goal.tokens if token.tagged(tag)):
        left, right = _names(goal.content[: joint.place]), _names(goal.content[joint.place :])
        if left and right and right[0].place - joint.place <= 2:
            return _distinct([t for t in left if t.part == left[-1].part], _run_on(right))
    return None


def _sides(statement: Statement, word: Token) -> tuple[Side, Side] | None:
    """What is compared with what, in "A is larger than B"."""
    if statement.lexicon.verb_last:
        runs = statement.names()
        return _distinct(runs[0], [token for run in runs[1:] for token in run]) if len(runs) > 1 else None
    joint = next((t for t in statement.tokens if t.tagged("than") and t.start > word.start), word)
    after = statement.content[joint.place :]
    figures = [token for token in after if token.figure and token is not word and not is_article(token)]
    return _distinct(_names(statement.content[: joint.place]), _names(after) or figures[:1])


def compare(statement: Statement, grounds: Grounds) -> Outcome | None:
    """Whether a comparison holds, be it a claim or a yes-or-no question; None where the figures cannot tell."""
    word = comparative(statement)
    if word is None:
        bounded = [t for t in statement.figures if figure_of(t).bound in ("over", "under")]
        if len(bounded) != 1 or not (names := _names(statement.content)):
            return None
        return _decide(names, bounded, statement, bounded[0], grounds)
    sides = _sides(statement, word) or _against_the_other(statement, grounds.goal)
    outcome = _decide(*sides, statement, word, grounds) if sides else None
    return outcome.as_stated(statement, word) if outcome else None


def unmeasured(statement: Statement, grounds: Grounds) -> bool:
    """Whether "A is larger than B" ranks them by something that the premises do not measure."""
    word = comparative(statement)
    sides = _sides(statement, word) if word and any(token.tagged("than") for token in statement.tokens) else None
    if word is None or sides is None or statement.lexicon.verb_last:
        return False
    lexicon, quality = statement.lexicon, statement.beside(word, 1)
    if quality and quality in grounds.new_words(statement):
        measures = (m for kind in lexicon.rules.data.get("measures", {}) for m in lexicon.rules.words("measures", kind))
        if all(quality.entry.keys.isdisjoint(lexicon.entry(measure).keys) for measure in measures):
            return True
    elif quality and quality.kind == "word" and quality.tagged("analysis"):
        return False  # "is more important than" is a judgement
    values = (_values(side, other, statement, grounds) for side, other in (sides, sides[::-1]))
    dated = not word.entry.tags.isdisjoint(_OF_DATES)
    return not all(any(dated or value.figure.kind == "number" for value in each) for each in values)


def choose(answer: Statement, grounds: Grounds) -> Outcome | None:
    """Whether an answer names the right one, to a goal such as "Which is older, A or B?"."""
    word, sides = comparative(grounds.goal), _against_the_other(answer, grounds.goal)
    return _decide(*sides, grounds.goal, word, grounds) if word and sides else None


def _against_the_other(statement: Statement, goal: Statement) -> tuple[Side, Side] | None:
    word = comparative(goal)
    pair = alternatives(goal) or (_sides(goal, word) if word else None) or alternatives(goal, "joins")
    if pair is None:
        return None
    first, second = (sum(holds(statement, token) for token in side) for side in pair)
    return None if first == second else pair if first > second else (pair[1], pair[0])


def _mentions(tokens: list[Token], side: Side) -> float:
    stems = {token.entry.stem for token in tokens if not token.figure}
    return sum(token.entry.stem in stems for token in side) / len(side)


def about(side: Side, other: Side, grounds: Grounds) -> list[Statement]:
    """The premises that are about one side. One that names neither goes on from the one before it."""
    found: list[Statement] = []
    ours = False
    for premise in grounds.premises:
        here, there = _mentions(premise.content, side), _mentions(premise.content, other)
        if here or there or not premise.tokens or not premise.tokens[0].tagged("pronouns"):
            ours = here > 0 and here >= there
        if ours:
            found.append(premise)
    return found


def _values(side: Side, other: Side, question: Statement, grounds: Grounds) -> list[_Value]:
    if side[0].figure:
        return [_Value(side[0], question)]
    return [
        _Value(token, premise)
        for premise in about(side, other, grounds)
        for token in premise.figures
        if not is_article(token)
        and figure_of(token).kind != "ordinal"
        and (
            not _mentions(premise.content, other)
            or _mentions(segment(premise, token), side) > _mentions(segment(premise, token), other)
        )
    ]


def _order(a: Figure, b: Figure) -> int | None:
    if a.kind == "date":
        if not (a.value and b.value) or max(a.step, b.step) > max(Decimal(1), abs(a.value - b.value)):
            return None
        differences = (x - y for x, y in zip(a.date, b.date, strict=True) if x and y and x != y)
        difference: Decimal | int = next(differences, 0)
        return (difference > 0) - (difference < 0) or None
    value = in_unit_of(a, b)
    if value is None or a.per != b.per or a.currency != b.currency:
        return None
    return int(a.value.compare(value))


def _closest(values: list[_Value], topic: list[Token]) -> list[_Value]:
    """Those whose own words are most like the question's. None will do if it asks about something else."""
    shared = [sum(_holds_any(segment(v.statement, v.token), word) for word in topic) for v in values]
    if topic and not any(shared):
        return []
    return [value for value, count in zip(values, shared, strict=True) if count == max(shared)]


def _holds_any(tokens: list[Token], word: Token) -> bool:
    return any(token.form == word.form or not token.entry.keys.isdisjoint(word.entry.keys) for token in tokens)


def _decide(left: Side, right: Side, question: Statement, word: Token, grounds: Grounds) -> Outcome | None:
    measures = question.lexicon.rules.data.get("measures", {})
    suited = {kind for kind in measures if word.form in question.lexicon.rules.words("measures", kind)}
    tags = word.entry.tags | (
        {{"over": "more", "under": "less"}.get(word.figure.bound or "", "")} if word.figure else set()
    )
    topic = [t for t in question.content if t.kind == "word" and t is not word and not t.light]
    topic = [t for t in topic if t.entry.tags.isdisjoint({"generic", "analysis", "arithmetic", "kinds_of_name"})]
    # "More expensive" and "less affordable" turn on their second word, which is no topic.
    graded = question.beside(word, 1)
    if graded and graded in topic and graded.entry.against and not grounds.in_premises(graded):
        return None
    ours, theirs = _values(left, right, question, grounds), _values(right, left, question, grounds)
    outcomes: list[Outcome] = []
    for kind in sorted({family(value.figure) for value in ours} & {family(value.figure) for value in theirs}):
        signs = _OF_DATES if kind == "date" else _OF_NUMBERS
        wanted = next((sign for tag, sign in signs.items() if tag in tags), None)
        of_age = not tags.isdisjoint({"older", "younger"})
        if wanted is None or (suited and kind not in suited) or (of_age and kind not in ("date", "time")):
            continue
        first, second = ([v for v in values if family(v.figure) == kind] for values in (ours, theirs))
        first, second = _closest(first, topic), second if right[0].figure else _closest(second, topic)
        if of_age and kind == "date":  # a life or a building starts at the earliest of its dates
            first, second = (sorted(values, key=lambda v: v.figure.value)[:1] for values in (first, second))
        orders = {_order(a.figure, b.figure) for a, b in product(first, second)}
        if len(orders) == 1 and (order := orders.pop()) is not None:
            outcomes.append(_outcome(first[0], second[0], order, wanted, question))
    return outcomes[0] if len({outcome.holds for outcome in outcomes}) == 1 else None


def _outcome(a: _Value, b: _Value, order: int, wanted: int, question: Statement) -> Outcome:
    second = f"{b.figure.value:,f}" if b.statement is question and b.figure.bound else b.statement.words(b.token)
    formula = f"{a.statement.words(a.token)} {'<=>'[order + 1]} {second}"
    rests_on = dict.fromkeys(value.statement.text for value in (a, b) if value.statement is not question)
    return Outcome(order == wanted, formula, tuple(rests_on))
