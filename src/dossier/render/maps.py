"""Draws a map from its pins alone: as SVG, and in characters where there are no pictures."""

import math
import re
from collections.abc import Callable
from html import escape
from itertools import pairwise
from string import ascii_uppercase

from dossier.core.results import Map, Pin
from dossier.render.safe import one_line

Point = tuple[float, float]
_KM_PER_DEGREE = 111.2
_WIDTH, _HEIGHT, _MARGIN = 640, 340, 56
_COLUMNS, _ROWS = 60, 13


def _projection(sketch: Map, width: float, height: float) -> tuple[Callable[[Pin], Point], float]:
    """Fits the pins in a box, north up and at one scale both ways. Also gives that scale, in units to the km."""
    pins = [*sketch.pins, *(pin for line in sketch.lines for pin in line)]
    squeeze = math.cos(math.radians(pins[0].latitude))

    def km(pin: Pin) -> Point:
        east = (pin.longitude - pins[0].longitude + 180) % 360 - 180
        return east * squeeze * _KM_PER_DEGREE, -pin.latitude * _KM_PER_DEGREE

    xs, ys = zip(*map(km, pins), strict=True)
    scale = min(width / max(max(xs) - min(xs), 0.5), height / max(max(ys) - min(ys), 0.25))
    middle_x, middle_y = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2

    def place(pin: Pin) -> Point:
        x, y = km(pin)
        return width / 2 + (x - middle_x) * scale, height / 2 + (y - middle_y) * scale

    return place, scale


def legend(sketch: Map) -> list[tuple[str, Pin]]:
    """Each pin's symbol: numbers for the table's rows, letters for places."""
    rows = [pin for pin in sketch.pins if pin.kind == "row"]
    places = [pin for pin in sketch.pins if pin.kind == "place"]
    letters = (ascii_uppercase[index % 26] * (index // 26 + 1) for index in range(len(places)))
    return [*(_numbered(pin, number) for number, pin in enumerate(rows, 1)), *zip(letters, places, strict=True)]


def _numbered(pin: Pin, position: int) -> tuple[str, Pin]:
    """A label such as "4. Elm Court" keeps its number, since rows without coordinates leave gaps."""
    if ranked := re.fullmatch(r"([0-9]{1,3})\. (.+)", pin.label):
        return ranked[1], pin.model_copy(update={"label": ranked[2]})
    return str(position), pin


def _round_distance(scale: float, longest: float) -> float:
    """The longest of 1, 2 or 5 times a power of ten kilometres that fits."""
    power = 10.0 ** math.floor(math.log10(longest / scale))
    return max(step * power for step in (1, 2, 5) if step == 1 or step * power * scale <= longest)


def map_text(sketch: Map) -> str:
    if not sketch.pins:
        return ""
    place, scale = _projection(sketch, _COLUMNS - 3, 2 * (_ROWS - 1))  # a character is twice as tall as wide
    cells = [[" "] * (_COLUMNS + 4) for _ in range(_ROWS)]
    for line in sketch.lines:
        for (x0, y0), (x1, y1) in pairwise(map(place, line)):
            for share in (step / _COLUMNS for step in range(_COLUMNS + 1)):
                cells[round((y0 + (y1 - y0) * share) / 2)][round(x0 + (x1 - x0) * share)] = "·"
    for symbol, pin in legend(sketch):
        x, y = place(pin)
        row, column = cells[round(y / 2)], round(x)
        while any(cell.isalnum() for cell in row[max(column - 1, 0) : column + len(symbol) + 1]):
            column += 1  # units of one building share a spot
        row[column : column + len(symbol)] = symbol
    km = _round_distance(scale, 20)
    picture = "\n".join("".join(row).rstrip() for row in cells).strip("\n")
    key = "\n".join(f"{symbol:>2}  {one_line(pin.label)}" for symbol, pin in legend(sketch))
    return f"{picture}\n\n↑ N   |{'-' * (round(km * scale) - 1)}| {km:g} km\n{key}"


def _free_spot(point: Point, taken: list[Point]) -> Point:
    """The nearest spot on a spiral where a symbol covers no other."""
    for turn in range(200):
        radius = 9 * math.sqrt(turn)
        spot = point[0] + radius * math.cos(turn * 2.4), point[1] + radius * math.sin(turn * 2.4)
        if all(math.dist(spot, other) >= 24 for other in taken):
            return spot
    return point


def map_svg(sketch: Map) -> str:
    """The colours are for paper. A page's style sheet overrides them by class."""
    if not sketch.pins:
        return ""
    place, scale = _projection(sketch, _WIDTH - 2 * _MARGIN, _HEIGHT - 2 * _MARGIN)
    shapes, symbols = [], []
    for line in sketch.lines:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in map(place, line))
        shapes.append(f'<polyline class="route" points="{points}" fill="none" stroke="#b9b2a6" stroke-width="5"/>')
    taken: list[Point] = []
    for symbol, pin in sorted(legend(sketch), key=lambda entry: entry[1].kind == "row"):
        x0, y0 = place(pin)
        x, y = _free_spot((x0, y0), taken)
        taken.append((x, y))
        shapes.append(f'<path class="rule" d="M{x0:.1f} {y0:.1f}L{x:.1f} {y:.1f}" stroke="#666"/>')
        colour, corner = ("#9a3b1e", 11) if pin.kind == "row" else ("#4a5560", 3)
        symbols.append(
            f'<g class="pin {pin.kind}"><title>{escape(one_line(pin.label))}</title>'
            f'<rect x="{x - 11:.1f}" y="{y - 11:.1f}" width="22" height="22" rx="{corner}" fill="{colour}"/>'
            f'<text x="{x:.1f}" y="{y + 4.5:.1f}" text-anchor="middle" fill="#fff">{symbol}</text></g>'
        )
    km, bottom = _round_distance(scale, 140), _HEIGHT - _MARGIN - 18
    shapes.append(
        f'<path class="rule" d="M-36 {bottom - 5}v5h{km * scale:.1f}v-5" fill="none" stroke="#666"/>'
        f'<text x="{km * scale - 28:.1f}" y="{bottom}" fill="#666">{km:g} km</text>'
        f'<text x="{_WIDTH - _MARGIN - 20}" y="-28" text-anchor="end" fill="#666">↑ N</text>'
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-_MARGIN} {-_MARGIN} {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="{escape(one_line(sketch.caption))}" font-size="13">{"".join(shapes + symbols)}</svg>'
    )
