"""The check for a cell of an evidence table, whose claim is a label and then the source's own words."""

import re
from math import isclose

from dossier.text.folding import fold
from dossier.verify.calculate import calculate


def cell_text(row: str, column: str, words: str) -> str:
    return f"{f'{row}, {column}'.replace(':', '')}: {words}"


def cell_holds(text: str, quote: str) -> bool:
    """Whether the quote has each word and number that the cell took from it."""
    taken, quoted = (set(re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", fold(t))) for t in (text.partition(": ")[2], quote))
    return taken <= quoted if taken else text.partition(": ")[2] in quote


def formula_holds(text: str, formula: str) -> bool:
    """Whether a sum, ratio or score comes out as its cell says. A distance has no arithmetic to repeat."""
    if not (stated := re.match(r"([^=]+) = (-?[\d.]+)(?::|$)", formula)):
        return True
    try:
        computed, result = float(calculate(stated[1]).value), float(stated[2])
    except ValueError:
        return False
    shown = re.search(r"\d[\d,]*(?:\.\d+)?", text.partition(": ")[2])
    rounding = 0.501 * 10.0 ** -len(stated[2].partition(".")[2])
    return abs(computed - result) <= rounding and bool(shown and isclose(float(shown[0].replace(",", "")), abs(result)))
