"""A figure that the calculator worked out from checked figures, figures in the goal and unit constants."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from dossier.text.figures import Figure
from dossier.text.notation import unit_sizes
from dossier.verify.calculate import Calculation, Operand, operands
from dossier.verify.findings import Finding
from dossier.verify.matching import same_word
from dossier.verify.quantities import agrees
from dossier.verify.reasoning.comparison import comparative, compare
from dossier.verify.reasoning.grounds import Grounds, adds, holds
from dossier.verify.rules.segments import figure_of
from dossier.verify.statement import ADDRESS, Statement, Token

_CONSTANTS = frozenset(map(Decimal, (7, 12, 24, 30, 52, 60, 100, 365, 1000, 3600, 10**6, 10**9)))
_CLOSE = Decimal("0.007")  # 1.6 for the 1.609 kilometres in a mile
_EXACT = Decimal("1e-20")


@dataclass(frozen=True, slots=True)
class _Worked:
    """A calculation with where its numbers came from."""

    calculation: Calculation
    inputs: tuple[tuple[Figure, Statement], ...]
    formulas: tuple[str, ...]
    unknown: tuple[Decimal, ...]
    converts: bool


def _spellings(figure: Figure) -> set[Decimal]:
    size = abs(figure.value)
    if figure.unit == "%":
        return {size, size / 100, 1 + size / 100, 1 - size / 100}
    return {size, size / figure.scale, *(size / scale for scale in (10**3, 10**6, 10**9) if figure.scale > 1)}


def _is_constant(operand: Operand, among: list[Operand], units: set[str | None]) -> bool:
    if not operand.factor:
        return operand.value == 1 and sum(other.factor for other in among) > 1  # a ratio less one
    if operand.value in _CONSTANTS or operand.value in (1, len(among) - 1):  # the count in an average
        return True
    sizes = unit_sizes()
    factors = (sizes[u][1] / size for u in units if u in sizes for kind, size in sizes.values() if kind == sizes[u][0])
    return any(abs(ratio / operand.value - 1) < _CLOSE for f in factors for ratio in (f, 1 / f) if operand.value)


def _trace(calculation: Calculation, grounds: Grounds, earlier: list[_Worked]) -> _Worked:
    stated = [(figure_of(t), s) for s in (*grounds.premises, grounds.goal) for t in s.figures]
    numbers = operands(calculation)
    inputs: list[tuple[Figure, Statement]] = []
    formulas: list[str] = []
    others: list[Operand] = []
    for operand in numbers:
        source = next((pair for pair in stated if operand.value in _spellings(pair[0])), None)
        step = next((w for w in earlier if not w.unknown and _is_result(operand.value, w.calculation.value)), None)
        if source:
            inputs.append(source)
        elif step:
            inputs += step.inputs
            formulas += step.formulas
        else:
            others.append(operand)
    units = {unit for figure, _ in inputs for unit in (figure.unit, figure.per)}
    unknown = tuple(other.value for other in others if not inputs or not _is_constant(other, numbers, units))
    formulas.append(f"{calculation.expression} = {_shown(calculation.value)}")
    return _Worked(calculation, tuple(inputs), tuple(dict.fromkeys(formulas)), unknown, bool(others))


def _is_result(written: Decimal, value: Decimal) -> bool:
    return abs(written - abs(value)) <= min(Decimal(1).scaleb(int(written.as_tuple().exponent)) / 2, abs(value) / 100)


def _shown(value: Decimal) -> str:
    return (
        f"{value:,.0f}"
        if value == value.to_integral()
        else f"{value:,.4f}".rstrip("0")
        if abs(value) >= 1
        else f"{value:.4g}"
    )


def _states(figure: Figure, worked: _Worked) -> bool:
    """Whether a claim's figure is a calculation's result, in a unit that its inputs allow."""
    given = [source for source, _ in worked.inputs]
    value, expression = worked.calculation.value, worked.calculation.expression
    if figure.kind == "date":
        return figure.value == value
    scaled = "*" in expression or "/" in expression
    units = {source.unit for source in given} | {None} | ({"%", "times"} if scaled else set())
    units |= {"pp"} if "%" in units else set()
    units |= {"year"} if any(source.kind == "date" for source in given) else set()
    if given and figure.unit not in units and not worked.converts:
        return False
    if given and figure.currency and not scaled and figure.currency not in {source.currency for source in given}:
        return False
    values = {value, abs(value)}
    if figure.unit == "%" and "100" not in expression.split() and "/" in expression:
        values = {each * 100 for each in values}
    elif figure.unit not in ("%", "times"):  # "6.96" may have been typed for 6.96 billion
        typed = {operand.value for operand in operands(worked.calculation)}
        values |= {v * s.scale for v in values for s in given if abs(s.value) / s.scale in typed}
    return any(agrees(figure, replace(figure, value=each, bound=None, step=_EXACT, spelled=False)) for each in values)


def _misread(statement: Statement, result: Token, worked: _Worked) -> str | None:
    """Why a result worked out from the figures of two named things is not what the claim takes it for."""
    homes = [source for _, source in worked.inputs]
    if len(homes) != 2 or len(worked.formulas) > 1 or worked.converts or not all(home.names() for home in homes):
        return None
    owners = [[t for t in a.names()[0] if not holds(b, t)] for a, b in (homes, homes[::-1])]
    places = [
        min((t.place for t in statement.content if any(same_word(t, o) for o in own)), default=-1) for own in owners
    ]
    if not all(owners):
        return None
    expression = worked.calculation.expression
    signs = set(expression) & set("+-*/")
    if signs == {"+"} and any(token.tagged("than") for token in statement.tokens):
        return f"{expression} is a sum, and the claim gives it as a difference"
    if signs == {"+"} and places.count(-1) == 1 and not any(t.tagged("arithmetic") for t in statement.tokens):
        return f"{expression} is a sum for two, and the claim gives it for one"
    if signs == {"/"} and figure_of(result).unit == "times" and places[0] > result.place > places[1] >= 0:
        word = comparative(statement)
        if not (word and word.entry.tags & {"less", "younger"}):
            return f"{expression} compares them the other way round"
    return None


def derive(claim: str, calculations: Sequence[Calculation], premises: Sequence[str], goal: str) -> Finding | None:
    """The verdict on a claim that states a calculator's result, or None if it states none."""
    if not calculations:
        return None
    grounds = Grounds(claim, premises, goal)
    statement = grounds.read(claim)
    worked: list[_Worked] = []
    for calculation in calculations:
        worked.append(_trace(calculation, grounds, worked))
    worked.sort(key=lambda each: bool(each.unknown))
    new = grounds.new_figures(statement)
    results = {token: next((each for each in worked if _states(figure_of(token), each)), None) for token in new}
    used = [each for each in results.values() if each]
    if not used:
        return None
    if unknown := [value for each in used for value in each.unknown]:
        return Finding("uncited", f"the calculation uses {unknown[0]:,f}, which is in no checked sentence or the goal")
    added = [token for token in new if results[token] is None] + grounds.new_words(statement)
    if any(t.kind != "word" or t.tagged("weighty") for t in added) or len(added) > 1 or ADDRESS.search(claim):
        return Finding("uncited", adds(statement, added) if added else "it cites nothing, and adds an address")
    if any(token.negation for token in statement.content):
        return Finding("uncited", "it cites nothing, and denies what was calculated")
    if (outcome := compare(statement, grounds)) and not outcome.holds:
        return Finding("conflict", outcome.reason, rests_on=outcome.rests_on)
    if reason := next(filter(None, (_misread(statement, t, each) for t, each in results.items() if each)), None):
        return Finding("uncited", reason)
    sources = dict.fromkeys(source for each in used for _, source in each.inputs)
    rests_on = tuple(source.text for source in sources if source is not grounds.goal)
    origin = " and ".join(filter(None, ["checked figures" * bool(rests_on), "the goal" * (grounds.goal in sources)]))
    formula = "; ".join(dict.fromkeys(formula for each in used for formula in each.formulas))
    return Finding("derived", f"calculated from {origin}", score=1.0, formula=formula, rests_on=rests_on)
