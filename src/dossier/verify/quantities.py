"""When a figure in a claim is a fair statement of a figure in a source."""

from decimal import Decimal

from dossier.text.figures import Figure
from dossier.text.notation import same_currency, unit_sizes

RATIOS = ("%", "pp", "bp")
_ABOVE, _BELOW = ("over", "at_least"), ("under", "at_most")
_ROUGH = Decimal("0.1")  # how far "about" may stray
_ROUNDED = Decimal("0.05")  # and a figure that is rounded without saying so


def family(figure: Figure) -> str:
    """Figures of one family could be mistaken for each other."""
    if figure.kind != "number":
        return figure.kind
    if figure.currency:
        return "money"
    if figure.unit in RATIOS:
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
        clash = ours in RATIOS or theirs in RATIOS or claimed.currency or stated.currency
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
        century = claimed.value % 100 == 0 and claimed.value < 2000  # the 1800s, but not the 2000s
        return claimed.value <= stated.value < claimed.value + (100 if century else 10)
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
