"""Which words of a sentence go with which of its figures."""

from functools import lru_cache

from dossier.text.figures import Figure
from dossier.verify.quantities import family
from dossier.verify.statement import Statement, Token


def figure_of(token: Token) -> Figure:
    assert token.figure is not None
    return token.figure


def is_article(token: Token) -> bool:
    """Whether it is a bare "one", which is seldom a count."""
    figure = token.figure
    return bool(figure and figure.spelled and figure.kind == "number" and figure.value == 1 and not figure.currency)


def dates_in(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.figure and token.figure.kind == "date"]


def excludes(a: Figure, b: Figure) -> bool:
    """Whether two figures cannot both be right. A year does not exclude a day in some unnamed year."""
    return a.kind != "date" or any(x and y and x != y for x, y in zip(a.date, b.date, strict=True))


def _border(statement: Statement, left: Token, right: Token) -> int:
    """The place at which the words of one figure end and those of the next begin: the strongest break between."""

    def strength(place: int) -> tuple[int, int]:
        token, previous = statement.content[place], statement.content[place - 1]
        joined = any(word.tagged("joins") or word.tagged("contrasts") for word in token.before)
        if token is right and [word.form for word in token.before] == ["with"]:
            return -1, place  # "Peru, with 13%"
        if token.clause != previous.clause:
            relative = [word.form for word in token.before[:1]] in (["who"], ["which"], ["whose"])
            return 1 if relative else 4, -place
        if token.part != previous.part:
            bracket = "(" in statement.text[previous.end : token.start]
            return (3 if joined else 0 if bracket else 2), -place
        return (1, place) if joined else (0, place)

    return max(range(left.place + 1, right.place + 1), key=strength)


def is_range(statement: Statement, low: Token, high: Token) -> bool:
    between = statement.text[low.end : high.start]
    return high.place == low.place + 1 and statement.lexicon.notation.range.fullmatch(between) is not None


def _is_one(statement: Statement, first: Token, second: Token) -> bool:
    """A range, or one amount in two units: "25 miles (40 km)"."""
    bracketed = statement.text[first.end : second.start].strip() == "("
    return is_range(statement, first, second) or (bracketed and figure_of(first).unit != figure_of(second).unit)


@lru_cache(maxsize=1024)
def segment(statement: Statement, token: Token) -> list[Token]:
    """The content tokens that go with a figure and not with another of its family."""
    kin = [other for other in statement.figures if family(figure_of(other)) == family(figure_of(token))]
    first = last = kin.index(token)
    while first and _is_one(statement, kin[first - 1], kin[first]):
        first -= 1
    while last + 1 < len(kin) and _is_one(statement, kin[last], kin[last + 1]):
        last += 1
    start = _border(statement, kin[first - 1], kin[first]) if first else 0
    end = _border(statement, kin[last], kin[last + 1]) if last + 1 < len(kin) else len(statement.content)
    return statement.content[start:end]
