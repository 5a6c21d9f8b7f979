"""Figures as quantities: value, sign, scale, unit, currency, period and bound, in digits or words; and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from dossier.text.folding import fold
from dossier.text.languages import detect_language
from dossier.text.notation import Notation, notation

Date = tuple[int | None, int | None, int | None]

ONE = Decimal(1)
_MAX_DIGITS = 30
_LETTER_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}
_LETTER_SCALE = re.compile(r"[kmbt](?![a-z\d²/])")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_POWER = re.compile(r"(?P<times>\s?[x×]\s?10)?(?:\^(?P<plain>-?\d{1,2})|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}))")
# Reference marks, clock times and addresses hold digits that are no quantities.
_NO_FIGURES = re.compile(r"\[\d{1,3}(?:\s?[,–-]\s?\d{1,3})*\]|(?<!\d)\d{1,2}(?::\d\d)+|https?://\S+")
_IN_CODE = re.compile(r"(?:[A-Za-z]|[A-Z][A-Za-z]*[-‐]|\b[A-Z]\.)$")
_CODE_GOES_ON = re.compile(r"[A-Za-z]|[-‐][a-z]+[A-Z]")
_SHORT_YEAR = re.compile(r"\s?[-–/]\s?(\d\d)(?![\d%]|[.,/-]\d)")
_REACH = 28  # how far before a number its bound and currency can start


@dataclass(frozen=True, slots=True)
class Figure:
    """`start:end` holds the number with its bound, currency, scale, unit and period. A date's value is its year."""

    start: int
    end: int
    value: Decimal
    unit: str | None = None
    currency: str | None = None
    per: str | None = None
    bound: str | None = None  # about, over, under, at_least or at_most
    kind: Literal["number", "ordinal", "date"] = "number"
    step: Decimal = ONE  # the size of the last digit written; 10 for a decade
    scale: int = 1
    date: Date = (None, None, None)
    spelled: bool = False


def scan(text: str, lang: str | None = None) -> list[Figure]:
    """The figures of a text, in order. `lang` settles whether 1.250 is a thousand or one and a quarter."""
    marks = notation(lang or detect_language(text))
    folded = _NO_FIGURES.sub(lambda match: "\0" * len(match[0]), fold(text))
    dates: list[Figure] = []
    if marks.unspaced or marks.any_date.search(folded):
        for pattern in marks.dates:
            found = [date for match in pattern.finditer(folded) if (date := _date(match, text, marks))]
            folded = _blank(folded, found)
            dates += found
    numbers = _share_marks(list(_numbers(text, folded, marks)), folded, marks)
    return sorted(dates + numbers, key=lambda figure: figure.start)


def _blank(folded: str, figures: list[Figure]) -> str:
    pieces, at = [], 0
    for figure in figures:
        pieces += [folded[at : figure.start], "\0" * (figure.end - figure.start)]
        at = figure.end
    return "".join(pieces) + folded[at:]


def _date(match: re.Match[str], text: str, marks: Notation) -> Figure | None:
    parts = match.groupdict()
    year, month, day = (int(parts[key]) if parts.get(key) else None for key in "ymd")
    if name := parts.get("name"):
        month = marks.months[name]
        capital = text[match.start("name")].isupper()
        if year is None and not capital and (day is None or name in marks.doubtful_months):
            return None
        if year is None and day is None:
            # Alone, it may be a verb at the start of a sentence, or part of a name.
            doubtful = name in marks.doubtful_months or len(name) <= 3
            before = text[max(0, match.start() - 12) : match.start()].split()
            if doubtful and (not before or (before[-1].istitle() and len(before[-1]) > 2)):
                return None
    elif parts.get("a"):
        day, month = int(parts["a"]), int(parts["b"])
        if month > 12 or (marks.month_first and parts["mark"] == "/" and day <= 12):
            day, month = month, day
    if not (year or month) or (month or 1) > 12 or (day or 1) > 31:
        return None
    return Figure(match.start(), match.end(), Decimal(year or 0), kind="date", date=(year, month, day))


def _read_digits(written: str, decimal: str) -> Decimal | None:
    groups = re.split(r"[.,\s]", written)
    separators = re.findall(r"[.,\s]", written)
    if len(written) > _MAX_DIGITS:
        return None
    if not separators:
        return Decimal(written)
    thousands = len(groups[-1]) == 3 and 0 < len(groups[0]) <= 3 and groups[0] != "0"
    if len(set(separators)) == 1 and thousands and (len(separators) > 1 or separators[0] != decimal):
        return Decimal("".join(groups)) if all(len(group) in (2, 3) for group in groups[1:]) else None
    if separators[-1] in separators[:-1]:
        return None  # a version or a list
    return Decimal("".join(groups[:-1]) + "." + groups[-1])


def _read_words(words: list[str], marks: Notation) -> tuple[int, int, int]:
    """The value of number words, their last scale, and how many of them make one number."""
    parts: list[int] = []
    scale, room = 1, None
    for used, word in enumerate(words):
        if word in marks.scales:
            scale, smaller = marks.scales[word], 0
            while parts and parts[-1] < scale:
                smaller += parts.pop()
            parts.append((smaller or 1) * scale)
            room = scale
            continue
        value = marks.numbers.get(word, marks.ordinals.get(word))
        if value is None or (room is not None and value >= room) or (word in marks.ordinals and room == 1):
            return sum(parts), scale, used
        parts.append(value)
        scale, room = 1, 10 if value % 10 == 0 else 0
    return sum(parts), scale, len(words)


def _spelled(match: re.Match[str], folded: str, marks: Notation) -> Figure | None:
    found = list(marks.word.finditer(folded, match.start(), match.end()))
    words, (start, end) = [word[0] for word in found], match.span()
    if words[-1] in marks.fractions:
        parts, counted = marks.fractions[words[-1]], len(words) == 2 and 0 < marks.numbers.get(words[0], 0) < 10
        article = len(words) == 1 and found[0].start() > start
        if counted or ((article or parts == 2) and marks.fraction_of.match(folded, end)):
            value = Decimal(100 * (marks.numbers[words[0]] if counted else 1)) / parts
            return Figure(start, end, round(value, 1), "%", step=Decimal(5), spelled=True)
    total, scale, used = _read_words(words, marks)
    if not used:
        return None
    ordinal = words[used - 1] in marks.ordinals
    start, end = found[0].start() if ordinal else start, found[used - 1].end()
    kind: Literal["number", "ordinal"] = "ordinal" if ordinal else "number"
    return Figure(start, end, Decimal(total), kind=kind, step=Decimal(scale), scale=scale, spelled=True)


def _in_digits(match: re.Match[str], folded: str, marks: Notation) -> Figure | None:
    value = _read_digits(match["digits"], marks.decimal)
    if value is None:
        return None
    start, end = match.span()
    step = ONE.scaleb(int(value.as_tuple().exponent))
    if (power := _POWER.match(folded, end)) and (power["times"] or value == 10):
        size = ONE.scaleb(int(power["plain"] or power["raised"].translate(_RAISED)))
        return Figure(start, power.end(), value * size if power["times"] else size, step=step * size)
    if match["digits"].isdigit():
        if value % 10 == 0 and 1000 <= value <= 2100 and (suffix := marks.decade.match(folded, end)):
            return Figure(start, suffix.end(), value, kind="date", step=Decimal(10), date=(int(value), None, None))
        if value < 1000 and (suffix := marks.ordinal.match(folded, end)):
            return Figure(start, suffix.end(), value, kind="ordinal")
    return Figure(start, end, value, step=step)


def _with_marks(bare: Figure, text: str, folded: str, floor: int, marks: Notation) -> Figure | None:
    """A number with what is written around it, or None where it is part of a code such as H1N1."""
    reach = max(floor, bare.start - _REACH)
    before = marks.before.search(folded, reach, bare.start)
    assert before is not None  # every part is optional
    currency = marks.currencies.get(before["currency"] or before["sign"] or "")
    if not (bare.spelled or currency or before["unit"]) and _IN_CODE.search(text, reach, bare.start):
        return None
    scale, end = 1, bare.end
    if not bare.spelled and (letter := _LETTER_SCALE.match(folded, end)) and (currency or text[end] in "kKMB"):
        scale, end = _LETTER_SCALES[letter[0]], end + 1
    after = marks.after.match(folded, end)
    assert after is not None
    if not bare.spelled and after.end() == end and _CODE_GOES_ON.match(text, end):
        return None
    scale *= marks.scales.get(after["scale"], 1)
    sign = -1 if before["minus"] or before["inner"] or before["under"] else 1
    ordinal = bool(marks.ordinal_before) and folded.endswith(marks.ordinal_before, 0, bare.start)
    return Figure(
        before.start(),
        after.end(),
        bare.value * scale * sign,
        unit=bare.unit or marks.units_before.get(before["unit"]) or marks.units.get(after["unit"]),
        currency=marks.currencies.get(after["currency"]) or currency,
        per=marks.units.get(after["per"]),
        bound=marks.bounds.get(before["bound"]) or marks.bounds_after.get(after["bound"] or after["plus"]),
        kind="ordinal" if ordinal else bare.kind,
        step=bare.step * scale,
        scale=bare.scale * scale,
        spelled=bare.spelled,
    )


def _year(start: int, end: int, year: int) -> Figure:
    return Figure(start, end, Decimal(year), kind="date", date=(year, None, None))


def _numbers(text: str, folded: str, marks: Notation) -> Iterator[Figure]:
    at = floor = 0
    while match := marks.number.search(folded, at):
        at, parts = match.end(), match.groupdict()
        bare: Figure | None
        if parts.get("quarter"):
            yield Figure(*match.span(), Decimal(parts["quarter"]), "quarter", kind="ordinal")
            floor = at
            continue
        if parts.get("share"):
            bare = Figure(*match.span(), marks.shares[parts["share"]], "%", step=Decimal(5), spelled=True)
        else:
            bare = _in_digits(match, folded, marks) if parts["digits"] else _spelled(match, folded, marks)
        figure = bare if bare is None or bare.kind == "date" else _with_marks(bare, text, folded, floor, marks)
        if bare is None or figure is None:
            continue
        digits = parts["digits"] or ""
        plain = figure.kind == "number" and figure.value == bare.value and not (figure.currency or figure.per)
        if plain and len(digits) == 4 and digits.isdigit() and 1000 <= bare.value <= 2100:
            in_year = figure.unit == "year" and not marks.month_first  # "2023 yılında"
            counts = marks.unspaced and folded[figure.end : figure.end + 1] >= "\u3400"  # "1800人"
            counts = counts or bool(marks.money_label.search(folded, max(0, bare.start - 20), bare.start))
            if in_year or (figure.unit is None and figure.bound in (None, "about") and not counts):
                year = int(digits)
                figure = _year(bare.start, figure.end, year)
                if (short := _SHORT_YEAR.match(folded, at)) and int(short[1]) > year % 100:
                    yield figure
                    figure = _year(*short.span(1), year // 100 * 100 + int(short[1]))
        yield figure
        at = floor = figure.end


def _share_marks(figures: list[Figure], folded: str, marks: Notation) -> list[Figure]:
    """Give both ends of "30 to 50 thousand" or "from nine days to seven" the marks that one of them carries."""
    for at in range(len(figures) - 1):
        low, high = figures[at : at + 2]
        if not (low.kind == high.kind == "number" and marks.range.fullmatch(folded, low.end, high.start)):
            continue
        if not (low.unit or low.per):
            if low.scale == 1 < high.scale and 0 < low.value * high.scale <= high.value:
                low = replace(low, value=low.value * high.scale, step=low.step * high.scale, scale=high.scale)
            if not (low.currency and high.unit):
                low = replace(low, unit=high.unit, currency=low.currency or high.currency, per=high.per)
        if not (high.unit or high.currency) and not re.match(r" [a-z]{4}", folded[high.end : high.end + 5]):
            high = replace(high, unit=low.unit, currency=low.currency)
        figures[at : at + 2] = low, high
    return figures
