"""The answer: constraints, picks, near misses, trade-offs, what was thin, a map and the whole table."""

from collections.abc import Iterator, Sequence
from datetime import date

from dossier.agents.tables.cells import Cells
from dossier.agents.tables.derive import counts, weights_used
from dossier.agents.tables.facts import Entry, figure
from dossier.agents.tables.goal import Brief, Constraint
from dossier.agents.tables.items import tokens
from dossier.agents.tables.places import Survey
from dossier.core.recipe import Column
from dossier.core.results import Block, Cell, Claim, Grid, Heading, Map, Note, Paragraph, Pin
from dossier.journal import totals
from dossier.runtime.run import Run
from dossier.sources.geo import POLICY
from dossier.text.phrases import say

_MOST_PICKS = 10
_MOST_OTHERS = 5
_MOST_NAMED = 8


class Body:
    """`entries` are ranked."""

    def __init__(self, run: Run, brief: Brief, entries: Sequence[Entry], survey: Survey) -> None:
        self._run, self._brief, self._entries, self._survey = run, brief, entries, survey
        self._table, self._lang = brief.table, run.job.lang
        self._columns = [column for column in brief.table.columns if self._is_shown(column)]
        self.cells = Cells(run, brief.table, {column.key for column in self._columns})
        self._picks = [entry for entry in entries if entry.status == "pass"][:_MOST_PICKS]
        self._unsure = [entry for entry in entries if entry.status == "unknown"][:_MOST_OTHERS]

    def blocks(self, findings: Sequence[Claim]) -> list[Block]:
        lang = self._lang
        near = [entry for entry in self._entries if len(entry.failed) == 1][:_MOST_OTHERS]
        none = Note(text=say(lang, "Nothing that was found is known to meet every constraint."))
        method = (Note(text=line) for line in self._method())
        said: list[Block] = [Paragraph(claims=(self.cells.add(claim),), bullet=True) for claim in findings]
        sections: list[tuple[str, Sequence[Block]]] = [
            (say(lang, "Constraints"), _bullets(self._constraints())),
            (say(lang, "Picks"), [*self._summary(self._picks), *method] if self._picks else [none]),
            (say(lang, "Could fit, but not confirmed"), self._summary(self._unsure, why=True)),
            (say(lang, "Near misses"), self._summary(near, why=True)),
            (say(lang, "Trade-offs"), list(self._trade_offs())),
            (self._table.findings_title or say(lang, "Other findings"), said),
            (say(lang, "Thin or stale"), _bullets(self._gaps())),
            (say(lang, "Map"), self._map()),
            (self._table.title or say(lang, "Evidence table"), [self._whole()]),
        ]
        return [block for title, blocks in sections if blocks for block in (Heading(text=title), *blocks)]

    def _is_shown(self, column: Column) -> bool:
        filled = any(column.key in entry.facts for entry in self._entries)
        shown = column.show == "always" or (column.show == "filled" and filled)
        return column.key in self._brief.asked or (shown and counts(self._brief, column))

    def _constraints(self) -> Iterator[str]:
        brief, lang = self._brief, self._lang
        for constraint in brief.constraints:
            yield f"{self._table.column(constraint.key).title}: {self._limits(constraint)}"
        if not brief.constraints:
            yield say(lang, "The goal sets no constraint.")
        if wishes := [column.title for column in self._columns if column.wish and column.key in brief.asked]:
            yield say(lang, "Wishes, which add to the score: {names}", names=", ".join(wishes))
        if unread := [words for words in brief.unread if not self._names_a_row(words)]:
            yield say(lang, "Not tested, from the goal: {words}", words="; ".join(unread))

    def _names_a_row(self, words: str) -> bool:
        """A comparison's goal names the things themselves. Rows in groups are found, and a shared word is chance."""
        last = [word for word in tokens(words) if not word.isdigit()][-1:]
        return not self._table.group and any(word in tokens(e.label) for word in last for e in self._entries)

    def _limits(self, limits: Constraint) -> str:
        column, lang = self._table.column(limits.key), self._lang
        unit = self._table.distance_unit if column.function == "distance" else column.unit
        low, high = (None if end is None else figure(end, unit, limits.currency) for end in (limits.low, limits.high))
        if low and high:
            return low if low == high else f"{low}–{high}"
        if high:
            return (
                say(lang, "under {amount}", amount=high)
                if limits.strict
                else say(lang, "at most {amount}", amount=high)
            )
        if low:
            return (
                say(lang, "over {amount}", amount=low) if limits.strict else say(lang, "at least {amount}", amount=low)
            )
        return " / ".join(limits.names) or say(lang, "yes")

    def _summary(self, entries: Sequence[Entry], *, why: bool = False) -> list[Block]:
        table = self._table
        wanted = [column for column in self._columns if column.key in table.summary or not table.summary]
        wanted += [c for c in self._columns if c.key in self._brief.asked and c not in wanted and c.show != "never"]
        columns = [
            c for c in wanted if c.key not in (table.name_key, table.group) and any(c.key in e.facts for e in entries)
        ]
        header = ("#", say(self._lang, "Name"), *(column.title for column in columns), *[say(self._lang, "Why")] * why)
        rows = tuple(
            (
                _plain(entry.rank),
                _plain(entry.label),
                *(self.cells.cell(entry, column.key) for column in columns),
                *[_plain(self._why(entry))] * why,
            )
            for entry in entries
        )
        return [Grid(header=header, rows=rows)] if rows else []

    def _why(self, entry: Entry) -> str:
        lang, reasons = self._lang, []
        for key in dict.fromkeys([*entry.failed, *entry.unknown]):
            title, value = self._table.column(key).title, entry.text(key) or say(lang, "unknown")
            wanted = ", ".join(self._limits(limits) for limits in self._brief.constraints if limits.key == key)
            value = (
                say(lang, "{value}; wanted {wanted}", value=value, wanted=wanted)
                if wanted and entry.text(key)
                else value
            )
            reasons.append(f"{title}: {value}.")
        return " ".join(reasons)

    def _method(self) -> Iterator[str]:
        lang, table = self._lang, self._table
        for column in self._columns:
            if weights := weights_used(self._brief, column, self._entries):
                listed = ", ".join(f"{table.column(key).title} × {weight:g}" for key, weight in weights.items())
                yield say(
                    lang,
                    "{name} runs from 0 to 100 among these rows, with these weights: {weights}. "
                    "An unknown gets half marks.",
                    name=column.title,
                    weights=listed,
                )
            parts = [part for part in map(table.column, column.of) if part.assume and counts(self._brief, part)]
            if column.function == "sum" and parts:
                listed = ", ".join(f"{p.title} {figure(p.assume or 0, p.unit, table.currency)}" for p in parts)
                yield say(
                    lang, "{name} assumes, where no source gives one: {amounts}.", name=column.title, amounts=listed
                )

    def _trade_offs(self) -> Iterator[Block]:
        """For each thing that counts, the row that beats the first, and what it gives up."""
        table, (first, *others) = self._table, self._picks or self._unsure or self._entries[:1]
        keys = [table.measure, *(c.key for c in self._columns if c.function == "distance")]
        keys += [key for column in self._columns for key in column.weights if table.column(key).function != "sum"]
        columns = [table.column(key) for key in dict.fromkeys(keys) if key and table.column(key).better]

        def gain(entry: Entry, column: Column) -> float:
            mine, theirs = entry.number(column.key), first.number(column.key)
            if mine is None or theirs is None or entry.facts[column.key].currency != first.facts[column.key].currency:
                return 0
            return mine - theirs if column.better == "high" else theirs - mine

        def against(entry: Entry, chosen: Sequence[Column]) -> str:
            pairs = ((c.title, entry.text(c.key), first.text(c.key)) for c in chosen)
            return "; ".join(
                say(self._lang, "{name}, {own} against {other}", name=n, own=a, other=b) for n, a, b in pairs
            )

        best = {c.key: max(others, key=lambda e: gain(e, c)) for c in columns if others}
        for entry in others:
            if better := [column for column in columns if best[column.key] is entry and gain(entry, column) > 0]:
                worse = [column for column in columns if gain(entry, column) < 0][:2]
                names = {"first": first.label, "other": entry.label}
                text = say(self._lang, "{other} beats {first} on {gains}.", **names, gains=against(entry, better))
                if worse:
                    text += " " + say(self._lang, "It loses on {losses}.", losses=against(entry, worse))
                grounds = [(row, column.key) for column in (*better, *worse) for row in (entry, first)]
                formula = "; ".join(
                    f"{entry.number(c.key):.10g} − {first.number(c.key):.10g}" for c in (*better, *worse)
                )
                if all(column in self._columns for column in (*better, *worse)):
                    yield Paragraph(claims=(self.cells.conclude(text, formula, grounds),), bullet=True)

    def _gaps(self) -> Iterator[str]:
        lang, table, entries = self._lang, self._table, self._entries
        for entry in entries:
            yield from (f"{entry.label}: {doubt}" for doubt in self._doubts(entry))
        missing = {
            column.title: sum(column.key not in e.facts for e in entries)
            for column in self._columns
            if not column.function
        }
        if listed := ", ".join(f"{title} ({count})" for title, count in missing.items() if count):
            yield say(lang, "Unknown, of {count} rows: {columns}.", count=len(entries), columns=listed)
        if any(column.function in ("nearest", "distance") for column in table.columns):
            if unplaced := sum(entry.point is None for entry in entries):
                yield say(lang, "Rows without coordinates, and so without distances: {count}.", count=unplaced)
                if not self._run.settings.geocoder_url:
                    yield say(
                        lang,
                        "DOSSIER_GEOCODER_URL looks addresses up. "
                        "Before using Nominatim's public server, read {policy}",
                        policy=POLICY,
                    )
            if self._survey.geocoded or self._survey.routes:
                yield say(lang, "Geocoding and routes: data © OpenStreetMap contributors, ODbL.")
        unread = totals.unread_sources(self._run.journal.events)
        for item in sorted(unread, key=lambda item: item.source)[:_MOST_NAMED]:
            yield say(lang, "Could not be read ({failure}): {source}", failure=item.failure, source=item.source)
        if any(item.failure in ("blocked", "challenge", "robots", "throttled") for item in unread):
            yield say(
                lang, "To use a blocked page, save it from your browser and give it as a file (--from, or an upload)."
            )

    def _doubts(self, entry: Entry) -> Iterator[str]:
        for column in self._columns:
            if column.key in entry.facts and entry.facts[column.key].disputed:
                yield say(
                    self._lang,
                    "Sources disagree on {name}: {values}.",
                    name=column.title,
                    values=entry.text(column.key),
                )
        # Compared as text, since a file may state a day that the calendar lacks.
        fresh_from = date.fromordinal(max(1, self._run.today.toordinal() - self._table.stale_days))
        if (day := _day(entry)) < fresh_from.isoformat():
            yield say(self._lang, "Its source dates from {day}.", day=day)

    def _map(self) -> list[Block]:
        points = {e: e.point for e in (*self._picks, *self._unsure) or self._entries[:_MOST_PICKS] if e.point}
        survey, table = self._survey, self._table
        near = [p for p in table.places if any(survey.straight(at, p) <= table.reach for at in points.values())]
        pins = [Pin(label=f"{e.rank}. {e.label}", latitude=at[0], longitude=at[1]) for e, at in points.items()]
        courses = {
            place: tuple(Pin(label=place.name, latitude=y, longitude=x, kind="place") for y, x in survey.course(place))
            for place in near
        }
        pins += [course[0] for place, course in courses.items() if not place.through]
        lines = {place.name: course for place, course in courses.items() if place.through}
        caption = say(self._lang, "The line stands roughly for: {names}", names=", ".join(lines)) if lines else ""
        return [Map(caption=caption, pins=tuple(pins), lines=tuple(lines.values()))] if points else []

    def _whole(self) -> Grid:
        lang = self._lang
        statuses = {"pass": say(lang, "pass"), "fail": say(lang, "fail"), "unknown": say(lang, "unknown")}
        rows = tuple(
            (
                _plain(entry.rank),
                *(self.cells.cell(entry, column.key) for column in self._columns),
                Cell(text=statuses[entry.status], value=entry.status),
                _plain(" ".join([self._why(entry), *self._doubts(entry)]).strip()),
                _plain(" ; ".join(source.source for source in entry.sources)),
                _plain(_day(entry)),
            )
            for entry in self._entries
        )
        last = (say(lang, "Constraints"), say(lang, "Notes"), say(lang, "Source"), say(lang, "Date"))
        keys = ("rank", *(column.key for column in self._columns), "status", "notes", "source", "date")
        return Grid(header=("#", *(column.title for column in self._columns), *last), rows=rows, keys=keys)


def _day(entry: Entry) -> str:
    """That of its newest source: when it was published or, where it does not say, read."""
    return max((source.published or source.retrieved_at)[:10] for source in entry.sources)


def _plain(value: str | int) -> Cell:
    return Cell(text=str(value), value=value or None)


def _bullets(lines: Iterator[str]) -> list[Block]:
    return [Note(text=line, bullet=True) for line in lines]
