"""Which anchor goes with which measure inside a sentence. Where it is unclear whose a value is, it is left out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from dossier.agents.tables.amounts import CLAUSE_BREAK
from dossier.agents.tables.finder import Finder
from dossier.agents.tables.items import Found, Item, Reading, Span, distinct, phrases
from dossier.agents.tables.outline import Line, Section
from dossier.text.sentences import sentence_spans
from dossier.text.words import fold

_REFERS_BACK = re.compile(r"(?:It|Its|This|These|They|That|Each)\b")
_NEW_SUBJECT = re.compile(r"(?:;|\b(?:and|but|while|though|whereas)) (?:our |the |other |overall |monthly )?")
_SUBJECT = re.compile(r"(?:The|Our|An?) (.+?) (?:is|are|\w+s (?:for|at)|costs?)\b")
_ANOTHER = re.compile(r"Another\b|(?:The |Our )?(?i:other|larger|smaller|second)\b")
_TURN = re.compile(r";|,? \b(?:but|while|though|although|whereas)\b|(?P<weak>,? (?:and|or)\b)")


@dataclass(frozen=True)
class Pair:
    anchor: Reading | None
    measure: Reading
    span: Span


def pairs_within(finder: Finder, line: Line) -> list[Pair]:
    """Pairs that one sentence gives, or a sentence and those that go on about the same thing."""
    table, text = finder.table, finder.text
    if not (table.anchor in line.found and table.measure in line.found):
        return []
    spans = sentence_spans(text[line.start : line.end]) if line.prose else [(0, line.end - line.start)]
    pairs: list[Pair] = []
    anchor: Reading | None = None  # of an earlier sentence, which gave only one of the two
    measure: Reading | None = None
    opening, goes_on = 0, False
    for start, end in ((line.start + start, line.start + end) for start, end in spans):
        anchors, measures = (between(line.found[key], start, end) for key in (table.anchor, table.measure))
        sole = anchors[0] if len(distinct(anchors)) == 1 else None
        refers_back = bool(_REFERS_BACK.match(text, start))
        if anchors and measures:
            made = _paired(finder, line, (start, end))
            pairs += made
            anchor, measure, goes_on = None, None, len(made) == 1
        elif sole and measure and refers_back and not measure.is_open:
            pairs.append(Pair(sole, measure, (opening, end)))
            measure, goes_on = None, True
        elif anchors:
            anchor, measure, opening, goes_on = sole, None, start, False
        elif measures:
            measure = likeliest[0] if len(likeliest := surest(measures)) == 1 else None
            goes_on = bool(anchor and measure and (refers_back or not measure.is_open))
            if anchor and measure and (goes_on := goes_on and not has_new_subject(finder, line, anchor, measure)):
                pairs.append(Pair(anchor, measure, (opening, end)))
                measure = None
            anchor, opening = None, start
        elif goes_on := goes_on and (refers_back or len(line.found[table.measure]) == 1):
            pairs[-1] = replace(pairs[-1], span=(pairs[-1].span[0], end))
    return pairs


def has_new_subject(finder: Finder, line: Line, anchor: Reading, measure: Reading) -> bool:
    """Whether the measure's sentence opens with something other than the anchor's thing, or the measure's name."""
    table, text = finder.table, finder.text
    starts = [line.start + start for start, _ in sentence_spans(text[line.start : line.end])]
    start = max((at for at in starts if at <= measure.start), default=line.start)
    if start <= anchor.start < measure.start:
        return False
    earlier = fold(text[text.rfind("\n", 0, anchor.start) + 1 : start])
    if names := between(line.found.get(table.name_key, ()), start, measure.start):
        return anchor.start < start and fold(names[0].words) not in earlier
    subject = _SUBJECT.match(text, start, measure.start)
    own = phrases((*table.column(table.measure).headings, *table.column(table.name_key).headings))
    return bool(subject and not own.search(fold(subject[1]))) or bool(_ANOTHER.match(text, start))


def _paired(finder: Finder, line: Line, sentence: Span) -> list[Pair]:
    table = finder.table
    anchors, measures, names = (
        between(line.found.get(key, ()), *sentence) for key in (table.anchor, table.measure, table.name_key)
    )
    if "respectively" in finder.text[slice(*sentence)]:
        if len(anchors) == 1 and (top := anchors[0].high):
            anchors = [replace(anchors[0], high=None), replace(anchors[0], value=int(top), high=None)]
        if len(anchors) == len(measures):
            return [Pair(a, m, (m.start, m.end)) for a, m in zip(anchors, measures, strict=True)]
    if len(distinct(anchors)) == 1:
        anchors, measures = anchors[:1], distinct(surest(measures))
        if len(measures) > 1 and anchors[0].end <= min((name.start for name in names), default=0):
            return [replace(pair, anchor=anchors[0]) for pair in _alternating(finder, names, measures, sentence)]
    if len(anchors) <= len(measures) and (pairs := _alternating(finder, anchors, measures, sentence)):
        return pairs
    return list(_by_clause(finder, anchors, measures, sentence))


def _by_clause(finder: Finder, anchors: list[Reading], measures: list[Reading], sentence: Span) -> Iterator[Pair]:
    """Clauses with one of each. After an "and" with no measure yet, the anchor may only be the last of a list."""
    start = sentence[0]
    turns = [(turn.start(), bool(turn["weak"])) for turn in _TURN.finditer(finder.text, *sentence)]
    for end, weak in [*turns, (sentence[1], False)] if turns else ():
        if (own := between(measures, start, end)) or not weak:
            if len(own) == 1 and len(sorts := distinct(between(anchors, start, end))) == 1:
                yield from _alternating(finder, sorts, own, (start, end))
            start = end


def _alternating(finder: Finder, anchors: list[Reading], measures: list[Reading], sentence: Span) -> list[Pair]:
    order = sorted([*anchors, *measures], key=lambda reading: reading.start)
    if len(anchors) != len(measures) or any((a in anchors) == (b in anchors) for a, b in pairwise(order)):
        return []
    cuts = [sentence[0]]
    for last, first in zip(order[1::2], order[2::2], strict=False):
        breaks = list(CLAUSE_BREAK.finditer(finder.text, last.end, first.start))
        cuts.append(breaks[-1].end() if breaks else first.start)
    pairs = [Pair(*parts) for parts in zip(anchors, measures, pairwise([*cuts, sentence[1]]), strict=True)]
    # One clause that turns to another subject shows that the halves are out of step.
    return [] if any(_changes_subject(finder, *pair) for pair in zip(anchors, measures, strict=True)) else pairs


def _changes_subject(finder: Finder, anchor: Reading, measure: Reading) -> bool:
    """In "large ones sell fast, and prices start at $90", the price is of the smallest."""
    if measure.start < anchor.start:
        gap = fold(finder.text[measure.end : anchor.start])
        return bool(_TURN.search(gap)) or (measure.is_open and len(gap) > 16 and not re.search(r"\bfor\b|[|·•]", gap))
    gap, headings = fold(finder.text[anchor.end : measure.start]), finder.table.column(finder.table.measure).headings
    subjects = (phrases(headings).match(gap, turn.end()) for turn in _NEW_SUBJECT.finditer(gap))
    return measure.is_open and any(hit and hit[0].endswith("s") for hit in subjects)


def loose_sentences(finder: Finder, section: Section, things: Sequence[Item]) -> Iterator[Item]:
    """Each sentence with one measure that no thing has taken, and what it and the next ones say of the same."""
    measure = finder.table.measure
    taken = [reading for thing in things for reading in thing.found.get(measure, ())]
    for line in section.lines:
        item = None
        for start, end in sentence_spans(finder.text[line.start : line.end]) if measure in line.found else ():
            start, end = line.start + start, line.start + end
            found = {key: between(readings, start, end) for key, readings in line.found.items()}
            if len(found[measure]) == 1 and found[measure][0] not in taken:
                yield (item := Item(finder.source, f"text {start}", (start, end), {measure: found[measure]}))
            elif found[measure] or not _REFERS_BACK.match(finder.text, start):
                item = None
            if item:
                item.fill(undisputed(finder, found))


def undisputed(finder: Finder, found: Found) -> Found:
    return {key: readings for key, readings in found.items() if len(readings) == 1 and key != finder.table.measure}


def surest(readings: list[Reading]) -> list[Reading]:
    """An amount that is called by its name outranks a bare one."""
    readings = [reading for reading in readings if not reading.weak] or readings
    stated = [reading for reading in readings if reading.value is not None]
    declined = [reading for reading in readings if reading.value is None]
    return sorted(
        [*(r for r in stated if not r.bare), *declined] if any(not r.bare for r in stated) else readings,
        key=lambda r: r.start,
    )


def between(readings: Sequence[Reading], start: int, end: int) -> list[Reading]:
    return [reading for reading in readings if start <= reading.start < end]
