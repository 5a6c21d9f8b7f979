"""Facts as cells, each with the claims and passages behind it."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence

from dossier.agents.tables.facts import Entry, Fact
from dossier.agents.tables.items import Reading, Span
from dossier.core.recipe import Column, EvidenceTable
from dossier.core.records import page_at
from dossier.core.results import Cell, Claim, Evidence
from dossier.runtime.run import Run
from dossier.text.phrases import say
from dossier.verify.cells import cell_holds, cell_text

_AROUND = 300  # characters of its line on each side of a value
_FIELD_BREAK = re.compile(r"; (?=[^;:]+: )")
_MEMBER = re.compile(r"[^;:#]*#\d+")


def evidence_of(run: Run, reading: Reading) -> Evidence:
    source, document = reading.source, run.pool.document(reading.source)
    text = document.text
    start, end = text.rfind("\n", 0, reading.start) + 1, text.find("\n", reading.end)
    end = len(text) if end < 0 else end
    if any(item.start <= reading.start < item.end for item in document.structured):
        start, end = _own_fields(text, (start, end), reading)
    if reading.start - start > _AROUND:
        start = text.find(" ", reading.start - _AROUND, reading.start) + 1 or reading.start
    if end - reading.end > _AROUND:
        end = max(text.rfind(" ", reading.end, reading.end + _AROUND), reading.end)
    page = page_at(source.page_starts, reading.start)
    return Evidence(source=source.source, quote=text[start:end], page=page, sha256=source.sha256, start=start, end=end)


def _own_fields(text: str, line: Span, reading: Reading) -> Span:
    """Page data has a whole list on one line. A value's passage is the fields of its own member, such as "part #2"."""
    breaks = list(_FIELD_BREAK.finditer(text, *line))
    starts, ends = [line[0], *(gap.end() for gap in breaks)], [*(gap.start() for gap in breaks), line[1]]
    members = [found[0] if (found := _MEMBER.match(text, start)) else "" for start in starts]
    first, last = (bisect_right(starts, at) - 1 for at in (reading.start, reading.end))
    while first and members[first - 1] == members[first]:
        first -= 1
    while last + 1 < len(members) and members[last + 1] == members[last]:
        last += 1
    return starts[first], max(ends[last], reading.end)


class Cells:
    """Collects the claims. One behind a column that is not `shown` is placed with the cells computed from it."""

    def __init__(self, run: Run, table: EvidenceTable, shown: Collection[str]) -> None:
        self._run, self._table, self._shown = run, table, shown
        self._made: dict[tuple[Entry, str], tuple[int, ...]] = {}
        self.claims: list[Claim] = []

    def add(self, claim: Claim) -> int:
        self.claims.append(claim)
        return len(self.claims) - 1

    def cell(self, entry: Entry, key: str) -> Cell:
        fact = entry.facts.get(key)
        own = self._own(entry, key) if fact else ()
        if fact is None or not own:
            return Cell(text=say(self._run.job.lang, "unknown"))
        hidden = (index for used in fact.uses if used not in self._shown for index in self.cell(entry, used).claims)
        return Cell(text=fact.text, value=fact.value, claims=tuple(dict.fromkeys((*own, *hidden))))

    def conclude(self, text: str, formula: str, grounds: Sequence[tuple[Entry, str]]) -> int:
        premises = [self.claims[index] for entry, key in grounds for index in self._own(entry, key)]
        evidence = tuple(dict.fromkeys(found for premise in premises for found in premise.evidence))
        rests_on = tuple(premise.text for premise in premises)
        reason = say(self._run.job.lang, "computed by code")
        return self.add(
            Claim(text=text, verdict="derived", reason=reason, evidence=evidence, formula=formula, rests_on=rests_on)
        )

    def _own(self, entry: Entry, key: str) -> tuple[int, ...]:
        if (entry, key) not in self._made:
            column, fact = self._table.column(key), entry.facts[key]
            if fact.readings:
                self._made[entry, key] = self._read(entry, column, fact)
            else:
                text = cell_text(entry.label, column.title, fact.text)
                self._made[entry, key] = (self.conclude(text, fact.formula, [(entry, used) for used in fact.uses]),)
        return self._made[entry, key]

    def _read(self, entry: Entry, column: Column, fact: Fact) -> tuple[int, ...]:
        lang, placed = self._run.job.lang, []
        for words in dict.fromkeys(reading.words for reading in fact.readings):
            readings = [reading for reading in fact.readings if reading.words == words]
            text = cell_text(entry.label, column.title, words)
            evidence = tuple({r.source: evidence_of(self._run, r) for r in reversed(readings)}.values())[::-1]
            if not all(cell_holds(text, found.quote or "") for found in evidence):
                self.add(Claim(text=text, verdict="not_found", reason="its passage lacks it", evidence=evidence))
                continue
            reason = say(lang, "read by code")
            if readings[0].by_model:
                reason = say(lang, "named by the model, and found in the passage by code")
            placed.append(self.add(Claim(text=text, verdict="supported", reason=reason, evidence=evidence)))
        return tuple(placed)
