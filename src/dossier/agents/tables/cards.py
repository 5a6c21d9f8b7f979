"""Things from running text: cards of short lines, and prose. Where it is unclear whose a value is, it is left out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dossier.agents.tables.amounts import CLAUSE_BREAK
from dossier.agents.tables.finder import Finder
from dossier.agents.tables.items import Found, Item, Reading, Span, distinct, phrases
from dossier.agents.tables.outline import Line, Section
from dossier.text.sentences import sentence_spans
from dossier.text.words import fold

_REFERS_BACK = re.compile(r"(?:It|Its|This|These|They|That|Each)\b")
_NEW_SUBJECT = re.compile(r"(?:;|\b(?:and|but|while|though|whereas)) (?:our |the |other |overall )?")
_FARTHEST = 12  # lines between the two halves of a card


@dataclass(frozen=True)
class _Pair:
    anchor: Reading | None
    measure: Reading
    span: Span


def read_section(finder: Finder, section: Section) -> list[Item]:
    """The items of a section's own lines. Shared values that are plainly one item's go with it."""
    table = finder.table
    if not table.measure:
        return []
    if not table.anchor:
        return _named(finder, section)
    pairs = [pair for line in section.lines for pair in _within(finder, line)]
    loose = [line for line in section.lines if not any(_overlap(pair.span, (line.start, line.end)) for pair in pairs)]
    pairs = sorted([*pairs, *_across(finder, section, loose)], key=lambda pair: pair.span)
    items = [Item(finder.source, f"text {section.start}", pair.span) for pair in pairs]
    for item, pair in zip(items, pairs, strict=True):
        item.fill({table.measure: [pair.measure], table.anchor: [pair.anchor] if pair.anchor else []})
    if items:
        _attach(finder, section, items)
    return items


def loose_sentences(finder: Finder, section: Section, things: Sequence[Item]) -> Iterator[Item]:
    """Each sentence with one measure that no thing has taken, and what it and the next ones say of the same."""
    measure = finder.table.measure
    taken = [reading for thing in things for reading in thing.found.get(measure, ())]
    for line in section.lines:
        item = None
        for start, end in sentence_spans(finder.text[line.start : line.end]) if measure in line.found else ():
            start, end = line.start + start, line.start + end
            found = {key: _between(readings, start, end) for key, readings in line.found.items()}
            if len(found[measure]) == 1 and found[measure][0] not in taken:
                yield (item := Item(finder.source, f"text {start}", (start, end), {measure: found[measure]}))
            elif found[measure] or not _REFERS_BACK.match(finder.text, start):
                item = None
            if item:
                item.fill(_plain(finder, found))


def _named(finder: Finder, section: Section) -> list[Item]:
    """With no anchor to go by, a thing is a heading with one measure under it."""
    measures = _surest(section.readings(finder.table.measure))
    if section.name is None or len(distinct(measures)) != 1:
        return []
    item = Item(finder.source, f"text {section.start}", (section.lines[0].start, section.lines[-1].end))
    item.fill({finder.table.name_key: [section.name], finder.table.measure: measures[:1]})
    _attach(finder, section, [item])
    return [item]


def _within(finder: Finder, line: Line) -> list[_Pair]:
    """Pairs that one sentence gives, or a sentence and those that go on about the same thing."""
    table, text = finder.table, finder.text
    if not (table.anchor in line.found and table.measure in line.found):
        return []
    spans = sentence_spans(text[line.start : line.end]) if line.prose else [(0, line.end - line.start)]
    pairs: list[_Pair] = []
    waiting: tuple[Reading, int] | None = None
    goes_on = False
    for start, end in ((line.start + start, line.start + end) for start, end in spans):
        anchors, measures = (_between(line.found[key], start, end) for key in (table.anchor, table.measure))
        if anchors and measures:
            made = _alternating(finder, anchors, measures, (start, end))
            pairs += made
            waiting, goes_on = None, len(made) == 1
        elif anchors:
            waiting, goes_on = (anchors[0], start) if len(distinct(anchors)) == 1 else None, False
        elif measures:
            if waiting and len(measures) == 1 and (not measures[0].is_open or _REFERS_BACK.match(text, start)):
                pairs.append(_Pair(waiting[0], measures[0], (waiting[1], end)))
            waiting, goes_on = None, bool(pairs) and pairs[-1].span[1] == end
        elif goes_on := goes_on and bool(_REFERS_BACK.match(text, start) or len(line.found[table.measure]) == 1):
            pairs[-1] = _Pair(pairs[-1].anchor, pairs[-1].measure, (pairs[-1].span[0], end))
    return pairs


def _alternating(finder: Finder, anchors: list[Reading], measures: list[Reading], sentence: Span) -> list[_Pair]:
    if len(distinct(anchors)) == 1:
        anchors, measures = anchors[:1], distinct(_surest(measures))
    order = sorted([*anchors, *measures], key=lambda reading: reading.start)
    if len(anchors) != len(measures) or any((a in anchors) == (b in anchors) for a, b in pairwise(order)):
        return []
    folded = fold(finder.text[slice(*sentence)])
    cuts = [sentence[0]]
    for last, first in zip(order[1::2], order[2::2], strict=False):
        breaks = list(CLAUSE_BREAK.finditer(finder.text, last.end, first.start))
        cuts.append(breaks[-1].end() if breaks else first.start)
    headings = phrases(finder.table.column(finder.table.measure).headings)
    pairs = []
    for anchor, measure, span in zip(anchors, measures, pairwise([*cuts, sentence[1]]), strict=True):
        # In "large ones sell fast, and prices start at $90", the price is of the smallest.
        turns = _NEW_SUBJECT.finditer(folded, anchor.end - sentence[0], measure.start - sentence[0])
        if not (
            measure.is_open
            and any((hit := headings.match(folded, turn.end())) and hit[0].endswith("s") for turn in turns)
        ):
            pairs.append(_Pair(anchor, measure, span))
    return pairs


def _across(finder: Finder, section: Section, lines: Sequence[Line]) -> list[_Pair]:
    """Pairs whose halves are on different lines."""
    table = finder.table
    short = [line for line in lines if not line.prose]
    anchors = [(line, found) for line in short for found in line.found.get(table.anchor, ())]
    measures = [(line, found) for line in short for found in line.found.get(table.measure, ())]
    in_prose = not anchors or not measures
    if not measures:
        measures = [(line, found) for line in lines for found in line.found.get(table.measure, ())]
    if not anchors and not section.headed(table.anchor):
        anchors = [(line, found) for line in lines for found in line.found.get(table.anchor, ())]
    if not measures:
        return []

    kinds = distinct(found for _, found in anchors) or distinct(section.headed(table.anchor))
    heading = section.lines[0] if section.level else None
    in_heading = all(line is heading for line, _ in anchors)
    surest = _surest([found for _, found in measures])
    if len(kinds) == 1 and len(distinct(surest)) == 1:
        broad = (in_heading and section.level == 1) or (in_prose and not in_heading)
        if surest[0].is_open and broad and kinds[0].high is None:
            return []
        places = [line for line, found in (*anchors[:1], *measures) if found in (kinds[0], surest[0])]
        return [_Pair(kinds[0], surest[0], _cover(places))]
    if len(kinds) == 1 and in_heading and section.level > 1:
        return _under_heading(finder, kinds[0], short, measures)
    if in_prose:
        return []
    if len(surest) >= len(anchors):
        measures = [(line, found) for line, found in measures if found in surest]
    return _in_turn(short, anchors, measures)


def _under_heading(
    finder: Finder, anchor: Reading, lines: Sequence[Line], measures: Sequence[tuple[Line, Reading]]
) -> list[_Pair]:
    """Several measures under one anchor are several things only if each has a name."""
    name = finder.table.name_key
    names = [(line, line.found[name][0]) for line in lines if name in line.found]
    own = [
        _Pair(anchor, found, _cover([line]))
        for line, found in measures
        if name in line.found and len(line.found[finder.table.measure]) == 1
    ]
    return own or [_Pair(anchor, pair.measure, pair.span) for pair in _in_turn(lines, names, measures)]


def _in_turn(
    lines: Sequence[Line], anchors: Sequence[tuple[Line, Reading]], measures: Sequence[tuple[Line, Reading]]
) -> list[_Pair]:
    """Cards repeat one order, which the first and last of them give away."""
    number = {line.start: at for at, line in enumerate(lines)}
    order = sorted([*((*a, True) for a in anchors), *((*m, False) for m in measures)], key=lambda entry: entry[1].start)
    steps = [(a, b) for a, b in pairwise(order) if a[2] != b[2] and a[0].start in number and b[0].start in number]
    if not steps:
        return []

    def idle(anchor_first: bool) -> float:
        """The mean number of lines that say nothing, between the halves."""
        gaps = [lines[number[a[0].start] + 1 : number[b[0].start]] for a, b in steps if a[2] == anchor_first]
        return sum(not line.found for gap in gaps for line in gap) / len(gaps) if gaps else float("inf")

    anchor_first = order[0][2]
    if anchor_first == order[-1][2] or (not anchor_first and order[0][1].is_open != measures[-1][1].is_open):
        if idle(True) == idle(False):
            return []
        anchor_first = idle(True) < idle(False)
    pairs = []
    for first, second in steps:
        anchor, measure = (first, second) if anchor_first else (second, first)
        at = order.index(measure) + (1 if anchor_first else -1)
        rival = 0 <= at < len(order) and not order[at][2] and order[at][1].meaning != measure[1].meaning
        near = number[second[0].start] - number[first[0].start] <= _FARTHEST
        if first[2] == anchor_first and near and not rival:
            pairs.append(_Pair(anchor[1], measure[1], _cover([first[0], second[0]])))
    return pairs


def _attach(finder: Finder, section: Section, items: Sequence[Item]) -> None:
    """Gives each item the other values in its span, and those between items if they always lead or always trail."""
    table = finder.table
    for column in finder.columns:
        if column.key in (table.anchor, table.measure):
            continue
        everything = section.readings(column.key)
        owned: list[list[Reading]] = [_between(everything, *item.span) for item in items]
        free = [
            reading
            for line in section.lines
            for reading in line.found.get(column.key, ())
            if not any(reading in own for own in owned) and (not line.prose or len(items) == 1)
        ]
        before = [reading for reading in free if reading.start < items[0].span[0]]
        after = [reading for reading in free if reading.start >= items[-1].span[1]]
        if len(items) == 1:
            short = [
                r for r in free if any(not line.prose and line.start <= r.start < line.end for line in section.lines)
            ]
            owned[0] = owned[0] or ([] if column.shared else short or free)
        elif bool(before) != bool(after) and (not column.shared or len(before + after) < len(free)):
            edges = (
                [0, *(item.span[0] for item in items)]
                if before
                else [*(item.span[1] for item in items), len(finder.text)]
            )
            owned = [own or _between(free, *edge) for own, edge in zip(owned, pairwise(edges), strict=True)]
        for item, own in zip(items, owned, strict=True):
            if column.adds or len(distinct(own)) == 1 or column.key == table.name_key:
                item.fill({column.key: distinct(own) if column.adds else own[:1]})
    if len(items) == 1 and section.level:
        items[0].fill(_plain(finder, section.lines[0].found))


def _plain(finder: Finder, found: Found) -> Found:
    return {key: readings for key, readings in found.items() if len(readings) == 1 and key != finder.table.measure}


def _surest(readings: list[Reading]) -> list[Reading]:
    """An amount that is called by its name outranks a bare one."""
    stated = [reading for reading in readings if reading.value is not None]
    declined = [reading for reading in readings if reading.value is None]
    return sorted(
        [*(r for r in stated if not r.bare), *declined] if any(not r.bare for r in stated) else readings,
        key=lambda r: r.start,
    )


def _between(readings: Sequence[Reading], start: int, end: int) -> list[Reading]:
    return [reading for reading in readings if start <= reading.start < end]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _cover(lines: Sequence[Line]) -> Span:
    return min(line.start for line in lines), max(line.end for line in lines)
