"""Where each row is, and how far from the recipe's places."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from pydantic import JsonValue

from dossier.agents.tables.facts import Entry
from dossier.core.errors import SourceError
from dossier.core.events import Searched
from dossier.core.recipe import EvidenceTable, Place
from dossier.net.services import Services
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.sources import geo
from dossier.sources.geo import Point

_METRES = {"km": 1000, "mi": 1609.344}
_EARTH = 6_371_008.8
_MOST_REQUESTS = 40
_MOST_ROUTED = 25  # of the nearest places, since a server limits the size of a table


@dataclass(frozen=True)
class Distance:
    place: Place
    length: float
    routed: bool


@dataclass
class Survey:
    """`routes` holds the metres by road from a point to each place, by name."""

    table: EvidenceTable
    routes: dict[Point, dict[str, float]] = field(default_factory=dict)
    geocoded: bool = False

    def nearest(self, point: Point, to: str) -> Distance | None:
        """Of the places with this name or kind. None if all belong to another area."""
        unit, routes = _METRES[self.table.distance_unit], self.routes.get(point, {})
        near = [p for p in self.table.places if to in (p.name, p.kind) and self.straight(point, p) <= self.table.reach]
        found = [Distance(place, routes[place.name] / unit, True) for place in near if place.name in routes]
        found = found or [Distance(place, self.straight(point, place), False) for place in near]
        return min(found, key=lambda distance: distance.length, default=None)

    def straight(self, point: Point, place: Place) -> float:
        course = self.course(place)
        ends = [_closest(point, *leg) for leg in pairwise(course)] or course
        return min(_great_circle(point, end) for end in ends) / _METRES[self.table.distance_unit]

    def course(self, place: Place) -> list[Point]:
        stops = (
            [p for p in self.table.places if p.kind == place.through and not p.through] if place.through else [place]
        )
        return [(stop.latitude or 0, stop.longitude or 0) for stop in stops]


async def survey(run: Run, table: EvidenceTable, entries: Sequence[Entry]) -> Survey:
    """Gives each entry its point. Nothing from the user's files goes to a service unless they allow it."""
    found = Survey(table)
    for entry in entries:
        latitude, longitude = entry.number(table.latitude), entry.number(table.longitude)
        if latitude is not None and longitude is not None and (latitude or longitude):
            entry.point = latitude, longitude
    if not run.job.web or not any(column.function in ("nearest", "distance") for column in table.columns):
        return found
    services = Services(run.settings.contact, run.settings.cache_dir)
    try:
        if url := run.settings.geocoder_url:
            await _geocode(_Requests(run, "geocoder"), partial(geo.geocode, services, url), found, entries)
        if url := run.settings.osrm_url:
            await _route(_Requests(run, "router"), partial(geo.road_metres, services, url), found, entries)
    finally:
        await services.aclose()
    return found


class _Requests:
    """To one service: each is made once, listed with the run's queries, and kept for a resumed run."""

    def __init__(self, run: Run, name: str) -> None:
        self.run, self._name = run, name
        self._scope: Scope = run.root.child(name)
        self._answers: dict[str, JsonValue] = {}
        self._failed = False

    async def send(self, words: str, private: bool, request: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        query = f"{self._name}: {words}"
        if query not in self._answers and not self._failed and len(self._answers) < _MOST_REQUESTS:
            scope = self._scope.child(str(len(self._answers)), private=private)
            self._answers[query] = None
            if await self.run.may_send(scope, query):
                scope.record(Searched(query=query, provider=self._name))
                try:
                    self._answers[query] = await scope.remember("answer", request)
                except SourceError as error:
                    self._failed = True
                    scope.notice(str(error), warning=True)
        return self._answers.get(query)


async def _geocode(
    requests: _Requests, geocode: Callable[..., Awaitable[Point | None]], found: Survey, entries: Sequence[Entry]
) -> None:
    async def ask(address: str) -> JsonValue:
        return list(await geocode(address, requests.run.settings.cache_dir) or ())

    for entry in entries:
        address = entry.facts.get(found.table.address)
        # A street without its town would be found in some other one.
        if entry.point is None and address and "," in address.text:
            match await requests.send(address.text, address.readings[0].source.private, partial(ask, address.text)):
                case [float(latitude), float(longitude)]:
                    entry.point, found.geocoded = (latitude, longitude), True


async def _route(
    requests: _Requests, route: Callable[..., Awaitable[list[float | None]]], found: Survey, entries: Sequence[Entry]
) -> None:
    async def ask(point: Point, places: Sequence[Place]) -> JsonValue:
        lengths = await route(point, [found.course(place)[0] for place in places])
        return {place.name: metres for place, metres in zip(places, lengths, strict=True)}

    table = found.table
    for entry in entries:
        if (point := entry.point) is None:
            continue
        places = [place for place in table.places if not place.through and found.straight(point, place) <= table.reach]
        places = sorted(places, key=partial(found.straight, point))[:_MOST_ROUTED]
        private = any(r.source.private for key in located_by(table, entry) for r in entry.facts[key].readings)
        answer = places and await requests.send(f"{point[0]}, {point[1]}", private, partial(ask, point, places))
        if isinstance(answer, dict):
            found.routes[point] = {name: metres for name, metres in answer.items() if isinstance(metres, float)}


def located_by(table: EvidenceTable, entry: Entry) -> tuple[str, ...]:
    """The columns that an entry's point comes from."""
    stated = (entry.number(table.latitude), entry.number(table.longitude)) == entry.point
    return (table.latitude, table.longitude) if stated else (table.address,)


def _great_circle(one: Point, other: Point) -> float:
    north_1, east_1, north_2, east_2 = map(math.radians, (*one, *other))
    across = math.cos(north_1) * math.cos(north_2) * math.sin((east_2 - east_1) / 2) ** 2
    return 2 * _EARTH * math.asin(min(1, math.sqrt(math.sin((north_2 - north_1) / 2) ** 2 + across)))


def _closest(point: Point, start: Point, end: Point) -> Point:
    """On a leg short enough to be taken as flat."""
    squeeze = math.cos(math.radians(point[0])) ** 2
    north, east = end[0] - start[0], end[1] - start[1]
    along = (point[0] - start[0]) * north + (point[1] - start[1]) * east * squeeze
    share = min(1, max(0, along / (north**2 + east**2 * squeeze or 1)))
    return start[0] + share * north, start[1] + share * east
