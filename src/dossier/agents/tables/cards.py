"""Things from running text, whose values may be spread over several lines, as those of a card are."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from dossier.agents.tables.finder import Finder
from dossier.agents.tables.items import Item, Reading, Span, distinct, overlap
from dossier.agents.tables.outline import Line, Section, is_banner
from dossier.agents.tables.sentences import Pair, between, has_new_subject, pairs_within, surest, undisputed

_FARTHEST = 12  # lines between the two halves of a card


def read_section(finder: Finder, section: Section) -> list[Item]:
    """The items of a section's own lines. Shared values that are plainly one item's go with it."""
    table = finder.table
    if not table.measure:
        return []
    if not table.anchor:
        return _named(finder, section)
    pairs = [pair for line in section.lines for pair in pairs_within(finder, line)]
    loose = [line for line in section.lines if _is_free(line, pairs)]
    pairs += _across(finder, section, loose)
    pairs += _by_name(finder, [line for line in loose if _is_free(line, pairs)])
    pairs.sort(key=lambda pair: pair.span)
    items = [Item(finder.source, f"text {section.start}", pair.span) for pair in pairs]
    for item, pair in zip(items, pairs, strict=True):
        item.fill({table.measure: [pair.measure], table.anchor: [pair.anchor] if pair.anchor else []})
    items = sorted([*items, *_between_cards(finder, section, items)], key=lambda item: item.span)
    if items := items or _unpriced(finder, section):
        _attach(finder, section, items)
        _name_by_line(finder, section, items)
    return items


def _by_name(finder: Finder, lines: Sequence[Line]) -> list[Pair]:
    """A line with one name and one measure, whose anchor may be given elsewhere."""
    name, measure = finder.table.name_key, finder.table.measure
    named = [line for line in lines if len(line.found.get(name, ())) == len(line.found.get(measure, ())) == 1]
    return [
        Pair(None, line.found[measure][0], _cover([line])) for line in named if finder.table.anchor not in line.found
    ]


def _between_cards(finder: Finder, section: Section, cards: Sequence[Item]) -> Iterator[Item]:
    """Among cards with a measure, a line that describes a thing which has none."""
    table = finder.table
    for line in section.lines if len(cards) > 1 else ():
        anchors = line.found.get(table.anchor, [])
        free = not line.prose and _is_free(line, cards)
        if free and len(anchors) == 1 and anchors[0].high is None and sum(key in line.found for key in table.same) > 1:
            yield Item(finder.source, cards[0].part, _cover([line]), {table.anchor: anchors})


def _name_by_line(finder: Finder, section: Section, items: Sequence[Item]) -> None:
    """Cards that each open with a different short line are named by it."""
    above = [[line for line in section.lines if line.end <= item.span[0]][-1:] for item in items]
    names = [finder.name_in(line.start, line.end) for lines in above for line in lines if line.end - line.start < 30]
    found = distinct(name for name in names if name and name.words.istitle())
    if len(found) == len(items) > 1:
        for item, name in zip(items, found, strict=True):
            item.fill({finder.table.name_key: [name]})


def _unpriced(finder: Finder, section: Section) -> list[Item]:
    """A card under its own name that gives no measure."""
    table, short = finder.table, [line for line in section.lines if not line.prose]
    anchors = distinct(found for line in short for found in line.found.get(table.anchor, ()))
    anchors = anchors or distinct(section.headed(table.anchor))
    described = any(key in line.found for line in short for key in table.same if key != table.anchor)
    if section.level < 2 or not section.name or len(anchors) != 1 or not described or section.children:
        return []
    return [Item(finder.source, f"text {section.start}", _cover(short), {table.anchor: anchors})]


def _named(finder: Finder, section: Section) -> list[Item]:
    """With no anchor to go by, a thing is a heading with one measure under it."""
    measures = surest(section.readings(finder.table.measure))
    if section.name is None or len(distinct(measures)) != 1:
        return []
    item = Item(finder.source, f"text {section.start}", (section.lines[0].start, section.lines[-1].end))
    item.fill({finder.table.name_key: [section.name], finder.table.measure: measures[:1]})
    _attach(finder, section, [item])
    return [item]


def _across(finder: Finder, section: Section, lines: Sequence[Line]) -> list[Pair]:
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
    measures = [(line, found) for line, found in measures if not found.weak] or measures
    if not measures:
        return []

    kinds = distinct(found for _, found in anchors) or distinct(section.headed(table.anchor))
    heading = section.lines[0] if section.level else None
    in_heading = all(line is heading for line, _ in anchors)
    likeliest = surest([found for _, found in measures])
    if len(kinds) == 1 and len(distinct(likeliest)) == 1:
        banner = section.level < 2 and measures[0][0].end < kinds[0].start
        broad = banner or (in_heading and section.level == 1) or (in_prose and not in_heading)
        if likeliest[0].is_open and broad and kinds[0].high is None:
            return []
        told = next(line for line, found in measures if found == likeliest[0])
        if told.prose and anchors and anchors[0][0].prose and has_new_subject(finder, told, kinds[0], likeliest[0]):
            return []
        places = [line for line, found in (*anchors[:1], *measures) if found in (kinds[0], likeliest[0])]
        return [Pair(kinds[0], likeliest[0], _cover(places))]
    if len(kinds) == 1 and in_heading and section.level > 1:
        return _under_heading(finder, kinds[0], short, measures)
    if in_prose:
        return []
    if len(likeliest) >= len(anchors):
        measures = [(line, found) for line, found in measures if found in likeliest]
    return _in_turn(finder, short, anchors, measures)


def _under_heading(
    finder: Finder, anchor: Reading, lines: Sequence[Line], measures: Sequence[tuple[Line, Reading]]
) -> list[Pair]:
    """Several measures under one anchor are several things only if each has a name."""
    name = finder.table.name_key
    names = [(line, line.found[name][0]) for line in lines if name in line.found]
    own = [
        Pair(anchor, found, _cover([line]))
        for line, found in measures
        if name in line.found and len(line.found[finder.table.measure]) == 1
    ]
    return own or [Pair(anchor, pair.measure, pair.span) for pair in _in_turn(finder, lines, names, measures)]


def _in_turn(
    finder: Finder,
    lines: Sequence[Line],
    anchors: Sequence[tuple[Line, Reading]],
    measures: Sequence[tuple[Line, Reading]],
) -> list[Pair]:
    """Cards repeat one order, which the first and last of them give away."""
    number = {line.start: at for at, line in enumerate(lines)}
    order = sorted([*((*a, True) for a in anchors), *((*m, False) for m in measures)], key=lambda entry: entry[1].start)
    if order and not order[0][2] and order[0][1].is_open and is_banner(finder, [line for line, _ in measures]):
        if order[-1][2]:  # a banner, or a first card that is priced unlike the rest
            return []
        del order[0]
    steps = [(a, b) for a, b in pairwise(order) if a[2] != b[2] and a[0].start in number and b[0].start in number]
    if not steps:
        return []

    def idle(anchor_first: bool) -> float:
        """The mean number of lines that say nothing, between the halves."""
        gaps = [lines[number[a[0].start] + 1 : number[b[0].start]] for a, b in steps if a[2] == anchor_first]
        return sum(not line.found for gap in gaps for line in gap) / len(gaps) if gaps else float("inf")

    anchor_first = order[0][2]
    if anchor_first == order[-1][2]:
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
            pairs.append(Pair(anchor[1], measure[1], _cover([first[0], second[0]])))
    return pairs


def _attach(finder: Finder, section: Section, items: Sequence[Item]) -> None:
    """Gives each item the other values in its span, and those between items if they always lead or always trail."""
    table = finder.table
    for column in finder.columns:
        if column.key in (table.anchor, table.measure):
            continue
        everything = section.readings(column.key)
        owned: list[list[Reading]] = [between(everything, *item.span) for item in items]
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
            owned = [own or between(free, *edge) for own, edge in zip(owned, pairwise(edges), strict=True)]
        for item, own in zip(items, owned, strict=True):
            if column.adds or len(distinct(own)) == 1 or column.key == table.name_key:
                item.fill({column.key: distinct(own) if column.adds else own[:1]})
    if len(items) == 1 and section.level:
        items[0].fill(undisputed(finder, section.lines[0].found))


def _is_free(line: Line, taken: Sequence[Pair] | Sequence[Item]) -> bool:
    return not any(overlap(each.span, (line.start, line.end)) for each in taken)


def _cover(lines: Sequence[Line]) -> Span:
    return min(line.start for line in lines), max(line.end for line in lines)
