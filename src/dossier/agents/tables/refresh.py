"""An earlier table against today's copies of its sources: which cells changed. No model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dossier.agents.tables.cells import evidence_of
from dossier.agents.tables.facts import Fact, entries_of
from dossier.agents.tables.goal import read_goal
from dossier.agents.tables.items import Reading, tokens
from dossier.agents.tables.merge import Row
from dossier.agents.tables.page import read_page, rows_in
from dossier.core.recipe import Column, EvidenceTable
from dossier.core.records import Source, Unread
from dossier.core.results import Block, Cell, Claim, Grid, Heading, Note, Outcome, Result
from dossier.runtime.run import Run
from dossier.text.phrases import say
from dossier.verify.cells import cell_text


@dataclass(frozen=True)
class _Now:
    row: Row
    column: Column
    fact: Fact | None

    def readings(self, source: Source) -> list[Reading]:
        found = (r for item in (*self.row.items, *self.row.groups) for r in item.found.get(self.column.key, ()))
        return [reading for reading in found if reading.source == source]


def refresh_table(
    run: Run, table: EvidenceTable, earlier: Result, fresh: Mapping[str, Source | Unread], plain: Outcome
) -> Outcome:
    """`plain` holds each claim as it is judged by its passage alone, which cannot tell whose a figure now is."""
    table, lang = read_goal(table, earlier.job.goal).table, run.job.lang
    read = {address: source for address, source in fresh.items() if isinstance(source, Source)}
    sources = sorted(read.values(), key=lambda source: (source.private, source.source))  # as the earlier run had them
    rows = rows_in(table, [read_page(table, source, run.pool.document(source)) for source in sources])
    entries = entries_of(table, rows, lang)
    now = {
        cell_text(entry.label, column.title, ""): _Now(row, column, entry.facts.get(column.key))
        for row, entry in zip(rows, entries, strict=True)
        for column in table.columns
    }
    in_cells = {
        i for block in earlier.body if isinstance(block, Grid) for row in block.rows for c in row for i in c.claims
    }
    claims, broken = list(plain.claims), set[str]()
    for index, old in enumerate(earlier.claims):  # a computed claim comes after those that it rests on
        if old.verdict == "derived" and old.rests_on and not old.failed:
            claims[index] = _computed(old, [new for new in claims[:index] if new.text in old.rests_on], lang)
        elif index in in_cells and plain.claims[index].verdict != "unreadable":
            claims[index] = _read(run, read, old, plain.claims[index], now.get(_subject(old)))
        if claims[index].change in ("changed", "gone"):
            broken.add(old.text)

    def updated(cell: Cell) -> Cell:
        if not (lost := [claims[index] for index in cell.claims if claims[index].text in broken]):
            return cell
        today = now.get(_subject(lost[0]))
        if today and today.fact and today.fact.text != cell.text:
            return Cell(text=f"{cell.text} → {today.fact.text}", value=today.fact.value, claims=cell.claims)
        return Cell(text=cell.text, claims=cell.claims)

    body = [
        block.model_copy(update={"rows": tuple(tuple(map(updated, row)) for row in block.rows)})
        if isinstance(block, Grid)
        else block
        for block in earlier.body
    ]
    known = {_subject(claim).rpartition(", ")[0] for claim in earlier.claims}
    added = [entry.label for entry in entries if entry.label.replace(":", "") not in known]
    opening = _changes(claims, now, added, lang)
    return plain.model_copy(update={"body": (*opening, *body), "claims": tuple(claims)})


def _subject(claim: Claim) -> str:
    return f"{claim.text.partition(': ')[0]}: "


def _read(run: Run, read: Mapping[str, Source], old: Claim, plain: Claim, now: _Now | None) -> Claim:
    lang, words = run.job.lang, old.text.partition(": ")[2]
    before = old.previous or old.evidence
    same, other, untouched = [], [], []
    for found in (found for found in before if found.source in read):
        stated = [reading for reading in (now.readings(read[found.source]) if now else ()) if reading.value is not None]
        alike = [reading for reading in stated if _gist(reading.words) == _gist(words)]
        same += alike[:1]
        other += [] if alike else stated[:1]
        untouched += [found] if read[found.source].sha256 == found.sha256 else []
    if other and now and not untouched:
        reason = say(lang, "the source now gives {value}", value=other[0].words)
        evidence = tuple(evidence_of(run, reading) for reading in other)
        return Claim(
            text=old.text, verdict="conflict", reason=reason, evidence=evidence, change="changed", previous=before
        )
    # What the model pointed to, code will not find again. It holds while its whole sentence does.
    by_passage = plain.passed and all(len((found.quote or "").split()) > 5 for found in before)
    if kept := tuple(evidence_of(run, r) for r in same) or tuple(untouched) or (plain.evidence if by_passage else ()):
        reason = old.reason if old.passed else say(lang, "read by code")
        return Claim(text=old.text, verdict="supported", reason=reason, evidence=kept, change="holds")
    cited = tuple(found.model_copy(update={"quote": None, "start": None, "end": None}) for found in before)
    reason = say(lang, "the source no longer gives it")
    return Claim(text=old.text, verdict="not_found", reason=reason, evidence=cited, change="gone", previous=before)


def _gist(words: str) -> list[str]:
    """A figure is the same however it is written."""
    return re.findall(r"\d+(?:\.\d*[1-9])?", re.sub(r",|\.0+\b", "", words)) or tokens(words)


def _computed(old: Claim, premises: Sequence[Claim], lang: str) -> Claim:
    evidence = tuple(dict.fromkeys(found for premise in premises for found in premise.evidence))
    if lost := min((p for p in premises if p.failed), key=lambda premise: premise.change == "unreached", default=None):
        reason = say(lang, "it rests on {cell}", cell=lost.text)
        return old.model_copy(update={"verdict": lost.verdict, "reason": reason, "change": lost.change, "evidence": ()})
    return old.model_copy(update={"evidence": evidence, "change": "holds"})


def _changes(claims: Sequence[Claim], now: dict[str, _Now], added: Sequence[str], lang: str) -> list[Block]:
    lines = [f"{claim.text} ({claim.reason})" for claim in claims if claim.change == "changed" and not claim.rests_on]
    gone = [claim for claim in claims if claim.change == "gone" and not claim.rests_on]
    lines += [f"{claim.text} ({claim.reason})" for claim in gone if _subject(claim) in now]
    missing = dict.fromkeys(_subject(claim).rpartition(", ")[0] for claim in gone if _subject(claim) not in now)
    lines += [say(lang, "No longer found: {name}", name=name) for name in missing if name]
    if lines:
        lines.append(say(lang, "The picks and ranks below are the earlier run's. Run the goal again to renew them."))
    lines += [say(lang, "Newly listed: {name}", name=name) for name in added]
    return [Heading(text=say(lang, "What changed")), *(Note(text=line, bullet=True) for line in lines)] if lines else []
