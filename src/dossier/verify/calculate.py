"""Arithmetic for models: parsed, never run as code, and bounded in length and size."""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal, DecimalException, Overflow, localcontext

MAX_LENGTH = 500
_CONTEXT = Context(prec=28, Emax=100, Emin=-100, rounding=ROUND_HALF_UP)
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "$": "", "€": "", "£": "", "₺": ""})
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "abs": lambda value: value.copy_abs(),
    "sqrt": lambda value: value.sqrt(),
    "round": lambda value, places=0: value.quantize(Decimal(1).scaleb(-int(places))),
    "min": lambda first, *rest: min((first, *rest)),
    "max": lambda first, *rest: max((first, *rest)),
    "sum": lambda *values: sum(values, Decimal(0)),
}
_ALLOWED = f"use numbers, + - * / ** %, brackets and {', '.join(_FUNCTIONS)}"


@dataclass(frozen=True, slots=True)
class Calculation:
    expression: str
    value: Decimal


@dataclass(frozen=True, slots=True)
class Operand:
    value: Decimal
    factor: bool  # it multiplies or divides, and is not added


def _normalise(expression: str) -> str:
    text = " ".join(expression.translate(_SIGNS).split()).rstrip("= ")
    grouped = r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)"
    if re.search(r"(?:min|max|sum)\(", text) and ", " not in text and re.search(grouped, text):
        raise ValueError("a comma could separate thousands or arguments here; put a space after each argument's comma")
    text = re.sub(grouped, lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"(?<=[\d)]) ?x ?(?=[\d(])", " * ", text)
    text = re.sub(rf"(?<=\d) ?({'|'.join(_SCALES)})\b", lambda match: f"e{_SCALES[match[1]]}", text)
    return re.sub(r"(?<![\d.])(\d+(?:\.\d+)?) ?%(?! ?[\d(])", r"(\1 / 100)", text)


def _evaluate(node: ast.expr, text: str) -> Decimal:
    match node:
        case ast.Constant(value=int() | float()) if not isinstance(node.value, bool):
            return +Decimal(ast.get_source_segment(text, node) or "")
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            value = _evaluate(node.operand, text)
            return -value if isinstance(node.op, ast.USub) else value
        case ast.BinOp() if type(node.op) in _OPERATORS:
            left, right = _evaluate(node.left, text), _evaluate(node.right, text)
            if not right and isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod):
                raise ValueError("division by zero")
            return _OPERATORS[type(node.op)](left, right)
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*(_evaluate(argument, text) for argument in node.args))
    raise ValueError(f"cannot calculate {ast.get_source_segment(text, node)!r}; {_ALLOWED}")


def calculate(expression: str) -> Calculation:
    """The value of an expression. Raises ValueError with a message that a model can act on."""
    if len(expression) > MAX_LENGTH:
        raise ValueError(f"the expression is longer than {MAX_LENGTH} characters")
    text = _normalise(expression)
    try:
        with localcontext(_CONTEXT):
            value = _evaluate(ast.parse(text, mode="eval").body, text)
    except Overflow:
        raise ValueError("the result is too large") from None
    except DecimalException:
        raise ValueError("the expression has no value") from None
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError(f"not an arithmetic expression; {_ALLOWED}") from None
    if not value.is_finite():
        raise ValueError("the expression has no value")
    return Calculation(text, Decimal(f"{value.normalize():f}"))


def operands(calculation: Calculation) -> list[Operand]:
    """The numbers that went into a calculation, leaving out the places of a `round`."""
    text = _normalise(calculation.expression)

    def within(node: ast.expr, factor: bool) -> list[Operand]:
        match node:
            case ast.UnaryOp():
                return within(node.operand, factor)
            case ast.BinOp():
                factor = not isinstance(node.op, ast.Add | ast.Sub)
                return within(node.left, factor) + within(node.right, factor)
            case ast.Call():
                arguments = node.args[:1] if ast.unparse(node.func) == "round" else node.args
                return [operand for argument in arguments for operand in within(argument, False)]
        return [Operand(Decimal(ast.get_source_segment(text, node) or ""), factor)]

    return within(ast.parse(text, mode="eval").body, False)
