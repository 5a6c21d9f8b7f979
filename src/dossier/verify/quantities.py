"""When a figure in a claim is a fair statement of a figure in a source."""

from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from dossier.text.figures import Figure
from dossier.text.notation import same_currency, unit_sizes
from dossier.text.words import fold
from dossier.verify.page import Page, cells
from dossier.verify.statement import Token

_RATIOS = ("%", "pp", "bp")
_ABOVE, _BELOW = ("over", "at_least"), ("under", "at_most")
_ROUGH = Decimal("0.1")  # how far "about" may stray
_ROUNDED = Decimal("0.05")  # and a figure that is rounded without saying so


def family(figure: Figure) -> str:
    """Figures of one family could be mistaken for each other."""
    if figure.kind != "number":
        return figure.kind
    if figure.currency:
        return "money"
    if figure.unit in _RATIOS:
        return "ratio"
    return unit_sizes().get(figure.unit or "", (figure.unit or "count",))[0]


def agrees(claimed: Figure, stated: Figure) -> bool:
    if "date" in (claimed.kind, stated.kind):
        return _same_date(claimed, stated)
    if claimed.kind != stated.kind:
        return claimed.value == stated.value and not (claimed.unit or stated.unit or claimed.spelled or stated.spelled)
    if claimed.currency and stated.currency and not same_currency(claimed.currency, stated.currency):
        return False
    if claimed.per and stated.per and claimed.per != stated.per:
        return False
    value = in_unit_of(claimed, stated)
    if value is None:
        return False
    if claimed.kind == "ordinal":
        return claimed.value == value
    return _same_amount(claimed, stated, value)


def in_unit_of(claimed: Figure, stated: Figure) -> Decimal | None:
    """The stated value in the claim's unit, or None where the two measure different things."""
    ours, theirs = claimed.unit, stated.unit
    if ours == theirs:
        return stated.value
    if ours is None or theirs is None:
        pounds = "lb" in (ours, theirs) and "GBP" in (claimed.currency, stated.currency)
        clash = ours in _RATIOS or theirs in _RATIOS or claimed.currency or stated.currency
        return None if clash and not pounds else stated.value
    if (ours, theirs) == ("°C", "°F"):
        return (stated.value - 32) * 5 / 9
    if (ours, theirs) == ("°F", "°C"):
        return stated.value * 9 / 5 + 32
    sizes = unit_sizes()
    if ours in sizes and theirs in sizes and sizes[ours][0] == sizes[theirs][0]:
        return stated.value * sizes[theirs][1] / sizes[ours][1]
    return None


def _same_date(claimed: Figure, stated: Figure) -> bool:
    if claimed.kind != stated.kind:  # 1204 may have been taken for a year
        plain = not any((claimed.unit, stated.unit, claimed.currency, stated.currency, claimed.bound, stated.bound))
        return plain and claimed.value == stated.value != 0 and not (claimed.date[1] or stated.date[1])
    if claimed.step > 1:
        return claimed.value <= stated.value < claimed.value + (100 if claimed.value % 100 == 0 else 10)
    if stated.step > 1:
        return False
    (year, month, day), (their_year, their_month, their_day) = claimed.date, stated.date
    # A source often gives the year once and then leaves it out; the rule on figures looks for it.
    same_year = year in (None, their_year) or (their_year is None and month is not None)
    return same_year and month in (None, their_month) and day in (None, their_day)


def _side(bound: str | None) -> int:
    return 1 if bound in _ABOVE else -1 if bound in _BELOW else 0


def _same_amount(claimed: Figure, stated: Figure, value: Decimal) -> bool:
    ours, theirs = _side(claimed.bound), _side(stated.bound)
    error = abs(claimed.value - value)
    if theirs and ours != theirs:
        return claimed.bound == "about" and not error and stated.bound == "over"
    if ours and not theirs:
        if not error:
            return claimed.bound in ("at_least", "at_most") or stated.bound == "about"
        return (value - claimed.value) * ours > 0 and error <= abs(value) / 4
    if not error:
        return True
    step = claimed.step
    if claimed.bound == "about":
        step = max(step, Decimal(1).scaleb(int(claimed.value.normalize().as_tuple().exponent)))
    converted = claimed.unit != stated.unit and value != stated.value
    if step <= stated.step and not converted and not (stated.spelled and stated.unit == "%"):
        return False
    if stated.spelled and stated.unit == "%":
        step = max(step, Decimal(1))
    return error <= step / 2 and error <= abs(value) * (_ROUGH if claimed.bound == "about" else _ROUNDED)


def column_of(line: str, token: Token) -> int:
    return sum(end <= token.start for _, end in cells(line))


def heading_of(page: Page, at: int, column: int) -> list[Token]:
    """The tokens of a column's heading. An empty cell of an upper tier continues the one to its left."""
    tokens: list[Token] = []
    header = page.rows[at].header
    for line in header:
        statement = page.statement(line)
        spans = cells(statement.text)[: column + 1]
        if len(spans) <= column:
            continue
        while line != header[-1] and len(spans) > 2 and not statement.text[slice(*spans[-1])].strip():
            spans.pop()
        tokens += (token for token in statement.content if spans[-1][0] <= token.start < spans[-1][1])
    return tokens


@lru_cache(maxsize=512)
def table_readings(page: Page, at: int) -> dict[Token, list[Figure]]:
    """Each figure of a row as it may be read: in the table's stated scale, currency and unit."""
    row, statement, marks = page.rows[at], page.statement(at), page.lexicon.notation
    line, spans = fold(statement.text), cells(statement.text)
    label = line[slice(*spans[0])].strip() if spans else ""
    section = "" if row.section is None else fold(page.sentence(row.section))
    headers = [[fold(text[slice(*span)]).strip() for span in cells(text)] for text in map(page.sentence, row.header)]
    readings: dict[Token, list[Figure]] = {}
    for token in statement.figures:
        figure, column = token.figure, column_of(statement.text, token)
        assert figure is not None
        readings[token] = [figure]
        if figure.kind != "number" or column == 0:
            continue
        own = [label, *(header[column] for header in headers if column < len(header))]
        notes = [*own, *(header[0] for header in headers if header), *(fold(page.sentence(c)) for c in row.caption)]
        notes += (fold(page.sentence(heading)) for heading in page.headings(at)[:1])
        if line[token.end :].lstrip(") ").startswith("%"):
            figure = replace(figure, unit="%")
        if not (figure.unit or figure.currency):
            unit = next(filter(None, map(marks.unit.search, own)), None)
            money = next(filter(None, map(marks.currency.search, [*own, line, *notes])), None)
            if unit:
                figure = replace(figure, unit=marks.units[unit[1] or unit[2]])
            elif money:
                figure = replace(figure, currency=marks.currencies[money[1]])
        scale = next(filter(None, map(marks.stated_scale.search, notes)), None)
        exempt = figure.unit in _RATIOS or figure.scale > 1 or marks.unscaled.search(" ".join([*own, section]))
        if scale and (not exempt or (figure.step == 1 and figure.scale == 1 and figure.unit not in _RATIOS)):
            size = marks.scales.get(scale[1], 1000)
            scaled = replace(figure, value=figure.value * size, step=figure.step * size, scale=size)
            readings[token] = [scaled, figure] if exempt else [scaled]
        else:
            readings[token] = [figure]
        if in_brackets(statement.text, token):
            readings[token] += [replace(reading, value=-reading.value) for reading in readings[token]]
    return readings


def in_brackets(line: str, token: Token) -> bool:
    """Accounts write a negative amount in brackets."""
    return line[: token.start].rstrip(" $€£").removesuffix("(").rstrip(" $€£").endswith("|") and line[
        token.end :
    ].startswith(")")
