"""Which of the figures in a line belongs to which column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dossier.agents.tables.items import Reading, distinct, overlap, phrases, whole
from dossier.core.recipe import Column
from dossier.core.records import Source
from dossier.text.figures import scan
from dossier.text.notation import notation, unit_sizes
from dossier.text.words import fold

CLAUSE_BREAK = re.compile(r"[;•·()]|[,.!?](?:\s|$)(?<!sq\. )(?<!approx\. )| (?:and|plus|but|with an?) | \+ | [–—] ")
_SENTENCE_END = re.compile(r"(?<![Aa]vg)[.!?] (?=[A-Z])")
_GLUED = re.compile(r"(?<![\d.,$€£])(?<![^\W\d_])\d+(?:\.\d)?(?=[a-z])")
_RANGE = re.compile(r"\s*(?:[-–—~]|-? ?to|through)\s*")
_LIST = re.compile(r"s?-?\s*(?:[-–—/&,]|,? ?(?:to|or|and|&))\s*")
FROM = re.compile(r"\b(?:from|start(?:s|ing)?(?: at| from)?|begin(?:s|ning)? at|as low as)(?: just| only)?:?\s*$")
_BETWEEN = re.compile(r"\bbetween\s*$")
_STATED_PERIOD = re.compile(r"(?:/ ?|\b(?:per|a|each|every) )([a-z]+)")
_NEXT_TO = re.compile(r"[\s:|=]*")
_REACH = 60  # how far a label can be from its amount


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    value: float
    high: float | None = None
    unit: str | None = None
    currency: str | None = None
    per: str | None = None
    bound: str | None = None


def plausible(column: Column, value: float) -> bool:
    return (column.min is None or value >= column.min) and (column.max is None or value <= column.max)


def converted(value: float, unit: str | None, wanted: str) -> float | None:
    """None if the units measure different things."""
    if unit is None or unit == wanted:
        return value
    sizes = unit_sizes()
    if unit in sizes and wanted in sizes and sizes[unit][0] == sizes[wanted][0]:
        return round(value * float(sizes[unit][1] / sizes[wanted][1]), 3)
    return None


def stated_period(folded: str, lang: str) -> str | None:
    marks = notation(lang)
    units = (marks.units.get(word) for word in _STATED_PERIOD.findall(folded))
    if unit := next((unit for unit in units if unit_sizes().get(unit or "", ("",))[0] == "time"), None):
        return unit
    found = marks.period.search(folded)
    return marks.periods[found[1]] if found else None


class Amounts:
    """The figures of one line, which starts at `offset` of the source's text."""

    def __init__(self, line: str, source: Source, offset: int, lang: str, columns: Sequence[Column]) -> None:
        self._line, self._source, self._offset, self._lang, self.columns = line, source, offset, lang, columns
        self._folded = fold(line)
        self._sentence_ends = [0, *(found.end() for found in _SENTENCE_END.finditer(line)), len(line)]
        self.all = self._ranges(self._singles())
        # In "Seats 2 Doors 4", the word after a number is the next label.
        labels = phrases(tuple(heading for column in columns if column.suffixes for heading in column.headings))
        opening = labels.match(self._folded)
        self._labels_lead = bool(opening and re.match(r"\s+\d", self._folded[opening.end() :]))

    def labelled(self, column: Column, heading: str = "") -> Reading | None:
        """The value, where the whole line is known to be this column's, as in a table's cell."""
        marks, heading = notation(self._lang), fold(heading)
        unit = next(
            (marks.units[hit[0]] for hit in phrases(tuple(marks.units)).finditer(heading) if hit[0] in marks.units),
            None,
        )
        currency = marks.currency.search(heading)
        found = self._counted(column)
        for amount in () if found else self.all:
            counts_other = column.suffixes and re.match(r"[\s-]*[a-z]", self._folded[amount.end :])
            if not counts_other and self._nearest_cue(amount, column, [column]) != "avoid":
                amount = replace(
                    amount,
                    unit=amount.unit or (unit if column.unit else None),
                    currency=amount.currency or (marks.currencies[currency[1]] if currency else None),
                    per=amount.per or stated_period(f"{self._folded} {heading}", self._lang),
                    bound=amount.bound or ("from" if FROM.search(heading) and not amount.high else None),
                )
                found += filter(None, [self.reading(column, amount)])
        return found[0] if len(distinct(found)) == 1 else None

    def mentioned(self, column: Column) -> list[Reading]:
        """The values that running text gives for a column, told by their unit or by the words beside them."""
        found = [] if self._labels_lead and column.suffixes else self._counted(column)
        taken = [(reading.start - self._offset, reading.end - self._offset) for reading in found]
        for amount in self.all:
            if any(overlap(span, (amount.start, amount.end)) for span in taken):
                continue
            cue = (
                column.key if not (amount.unit or amount.currency) and self._follows_label(column, amount) else "avoid"
            )
            if self._is_of_kind(column, amount):
                rivals = [other for other in self.columns if self._is_of_kind(other, amount)]
                cue = self._nearest_cue(amount, column, rivals)
            if cue == column.key or (not cue and column.unlabelled):
                per = amount.per or stated_period(self._folded[amount.end : self._clause(amount)[1]][:12], self._lang)
                bare = not (cue or per or amount.unit)
                reading = self.reading(column, replace(amount, per=per))
                if reading and not (bare and self._is_introduced_as_other(column, amount)):
                    found.append(replace(reading, bare=bare, weak=self._is_lesser(column, amount)))
        return sorted(found, key=lambda reading: reading.start)

    def _singles(self) -> list[Amount]:
        found: list[Amount] = []
        for figure in scan(self._line, self._lang):
            written = self._line[figure.start : figure.end]
            if figure.kind == "ordinal" or (figure.kind == "date" and not written[:4].isdigit()) or figure.date[1]:
                continue
            half = re.match(r" ?(?:½|1/2\b)| and a half", self._folded[figure.end :])
            # A figure may have been lent its neighbour's currency, as in "1204 - $2,450".
            marked = notation(self._lang).currency.search(fold(written)) or re.search(r"[$€£₺¥₹]", written)
            amount = Amount(
                figure.start,
                figure.end + (half.end() if half else 0),
                float(abs(figure.value) if figure.currency else figure.value) + (0.5 if half else 0),
                unit=figure.unit,
                currency=figure.currency if marked else None,
                per=figure.per,
                bound=figure.bound,
            )
            if not found or found[-1].end <= amount.start:
                found.append(amount)
        for glued in _GLUED.finditer(self._folded):  # "2BR", which the scanner takes for a code
            if not any(amount.start <= glued.start() < amount.end for amount in found):
                found.append(Amount(*glued.span(), float(glued[0])))
        return sorted(found, key=lambda amount: amount.start)

    def _ranges(self, singles: Sequence[Amount]) -> list[Amount]:
        found: list[Amount] = []
        for amount in singles:
            if found and self._is_range(found[-1], amount):
                low = found.pop()
                currency, unit = low.currency or amount.currency, low.unit or amount.unit
                amount = Amount(low.start, amount.end, low.value, amount.value, unit, currency, amount.per or low.per)
            elif opening := FROM.search(self._folded, max(0, amount.start - 24), amount.start):
                amount = replace(amount, start=opening.start(), bound="from") if amount.currency else amount
            found.append(amount)
        return [replace(amount, bound=None) if amount.high else amount for amount in found]

    def _is_range(self, low: Amount, high: Amount) -> bool:
        gap = self._folded[low.end : high.start]
        joined = _RANGE.fullmatch(gap) or (gap == " and " and _BETWEEN.search(self._folded, 0, low.start))
        starts_anew = high.currency and not low.currency and not self._line[high.start].isdigit()
        alike = low.unit in (None, high.unit) and not (low.currency and high.unit)
        return bool(joined) and low.high is None and low.value < high.value and alike and not starts_anew

    def _counted(self, column: Column) -> list[Reading]:
        """Numbers before one of the column's suffixes, and its words. "Small, 1 or 2 seats" is one range."""
        if not (column.suffixes or column.words):
            return []
        avoided = [hit.span() for hit in phrases(column.avoid).finditer(self._folded)]
        parts = [(amount, False) for amount in self.all if not amount.currency and plausible(column, amount.value)]
        for word, value in column.words.items():
            for hit in phrases((word,)).finditer(self._folded):
                clause = self._folded[slice(*self._clause(Amount(*hit.span(), value)))]
                negated = re.search(r"\b(?:no|not|non)[ -]$", self._folded[: hit.start()])
                beside = column.type == "money" and phrases(column.avoid).search(clause)
                if not (negated or beside or any(overlap(span, hit.span()) for span in avoided)):
                    parts.append((Amount(*hit.span(), value), True))
        found: dict[int, Amount] = {}
        last: Amount | None = None
        for amount, complete in sorted(parts, key=lambda part: part[0].start):
            if last and amount.start < last.end:
                continue
            if not complete and (end := self._suffix_end(column, amount)):
                amount, complete = replace(amount, end=end), True
            if (
                last
                and _LIST.fullmatch(self._folded, last.end, amount.start)
                and (last.high or last.value) < amount.value
            ):
                amount = replace(last, end=amount.end, high=amount.high or amount.value)
            if complete:
                found[amount.start] = amount
            last = amount
        return [self._as_reading(amount) for amount in found.values()]

    def _suffix_end(self, column: Column, amount: Amount) -> int | None:
        rest = self._folded[amount.end :]
        suffix = phrases(column.suffixes).match(self._folded, len(self._folded) - len(rest.lstrip("+- \n")))
        return suffix.end() if suffix and not re.match(r":\s*\d", self._folded[suffix.end() :]) else None

    def _is_of_kind(self, column: Column, amount: Amount) -> bool:
        if column.type == "money":
            periodic = column.unlabelled and column.per and amount.per == column.per and not amount.unit
            return bool(amount.currency or periodic) and plausible(column, amount.value)
        return bool(column.unit and amount.unit) and converted(amount.value, amount.unit, column.unit) is not None

    def _follows_label(self, column: Column, amount: Amount) -> bool:
        for label in phrases(column.headings).finditer(self._folded, 0, amount.start):
            gap = self._folded[label.end() : amount.start]
            if _NEXT_TO.fullmatch(gap) and not phrases(column.avoid).search(self._folded, *self._clause(amount)):
                alone = label.start() == 0 and amount.end == len(self._folded)
                return ":" in gap or alone or (self._labels_lead and bool(column.suffixes or column.unit))
        return False

    def _sentence(self, amount: Amount) -> tuple[int, int]:
        ends = self._sentence_ends
        return max(at for at in ends if at <= amount.start), min(at for at in ends if at >= amount.end)

    def _is_lesser(self, column: Column, amount: Amount) -> bool:
        start, end = self._clause(amount)
        start = max([start, *(a.end for a in self.all if a.currency and a.end <= amount.start)])
        followed = any(a.currency and amount.end <= a.start < end for a in self.all)
        return bool(phrases(column.lesser).search(self._folded, start, amount.end if followed else end))

    def _is_introduced_as_other(self, column: Column, amount: Amount) -> bool:
        """As in "The deposit, due at signing, is $90", where the label is a clause or more away."""
        start = max([self._sentence(amount)[0], *(a.end for a in self.all if a.currency and a.end <= amount.start)])
        first = start == self._sentence(amount)[0]
        hits = phrases(column.avoid).finditer(self._folded, start, amount.start)
        return first and any(not self._folded.endswith("no ", 0, hit.start()) for hit in hits)

    def _clause(self, amount: Amount) -> tuple[int, int]:
        breaks = [found.span() for found in CLAUSE_BREAK.finditer(self._folded)]
        if self._folded.count("|") != 3:  # a row of two cells is a label and its value
            breaks += [found.span() for found in re.finditer(r"\|", self._folded)]
        start = max((end for _, end in breaks if end <= amount.start), default=0)
        end = min((start for start, _ in breaks if start >= amount.end), default=len(self._folded))
        return max(start, amount.start - _REACH), min(end, amount.end + _REACH)

    def _nearest_cue(self, amount: Amount, column: Column, rivals: Sequence[Column]) -> str:
        """The key of the column whose heading is nearest to the amount, or "avoid", or "" if nothing labels it."""
        if phrases(column.avoid_anywhere).search(self._folded, *self._sentence(amount)):
            return "avoid"
        opening, closing = self._clause(amount)
        start = max([opening, *(a.end for a in self.all if a.currency and a.end <= amount.start)])
        end = min([closing, *(a.start for a in self.all if a.currency and a.start >= amount.end)])
        periodic = bool(amount.per or stated_period(self._folded[start:closing][: end - start + 16], self._lang))
        wordings = [(other.key, other.headings + other.periodic_headings * periodic) for other in rivals]
        hits = [
            (hit.start(), hit.end(), key)
            for key, words in (("avoid", column.avoid), *wordings)
            for hit in phrases(words).finditer(self._folded, start, end)
            if not amount.start <= hit.start() < amount.end and not self._labels_next(hit.end(), amount, closing)
        ]
        cues = [
            hit for hit in hits if not any(a <= hit[0] and hit[1] <= b and b - a > hit[1] - hit[0] for a, b, _ in hits)
        ]
        if not cues:
            return ""
        nearest = min(cues, key=lambda cue: max(amount.start - cue[1], cue[0] - amount.end))
        # The whole label counts: an "average price" is not told by its last word.
        label = [key for a, _, key in cues if a <= max(amount.start, nearest[1] + 1)]
        if "avoid" in label:
            return "avoid"
        return next((key for key in label if key != column.key), nearest[2]) if column.adds else nearest[2]

    def _labels_next(self, cue_end: int, amount: Amount, clause_end: int) -> bool:
        """In "Price $90 Deposit $50", the second label is not the first amount's."""
        following = next((a for a in self.all if a.start >= cue_end > amount.end and a.currency), None)
        if following is None or not _NEXT_TO.fullmatch(self._folded, cue_end, following.start):
            return False
        return ":" in self._folded[cue_end : following.start] or not self._folded[following.end : clause_end].strip()

    def reading(self, column: Column, amount: Amount) -> Reading | None:
        if column.type == "money":
            if amount.unit or (column.per and amount.per not in (None, column.per)):
                return None
        elif amount.currency or (amount.unit and not column.unit):
            return None
        value, high = (
            None if figure is None else converted(figure, amount.unit, column.unit)
            for figure in (amount.value, amount.high)
        )
        if value is None or not plausible(column, value):
            return None
        return self._as_reading(replace(amount, value=value, high=high))

    def _as_reading(self, amount: Amount) -> Reading:
        return Reading(
            value=whole(amount.value),
            words=" ".join(self._line[amount.start : amount.end].split()),
            source=self._source,
            start=self._offset + amount.start,
            end=self._offset + amount.end,
            high=amount.high,
            bound=amount.bound,
            currency=amount.currency,
        )
