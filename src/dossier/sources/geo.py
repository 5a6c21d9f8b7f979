"""A geocoder with Nominatim's API and a router with OSRM's. Neither has a default address: the user sets their own."""

import hashlib
import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dossier.net.addresses import is_local
from dossier.net.services import Service, Services

Point = tuple[float, float]  # latitude, longitude

POLICY = "https://operations.osmfoundation.org/policies/nominatim/"
_ROUTER = Service("The routing server", fix="Check DOSSIER_OSRM_URL.")
_STREET_RANK = 26  # Nominatim's rank for a street. Less is a district or a town, whose centre is not the address.
_MISS_SECONDS = 86_400  # after which an unknown street is asked for again, since the map grows
_FARTHEST_ROAD = 500  # metres from a point to the road that the router moved it to


async def geocode(services: Services, url: str, address: str, cache_dir: Path) -> Point | None:
    """None where the service knows no such street. Answers are cached, as the public server's policy asks."""
    cached = cache_dir / "geocoder" / hashlib.sha256(f"{url} {address}".encode()).hexdigest()
    with suppress(OSError, ValueError, TypeError):
        if (known := json.loads(cached.read_bytes())) is not None:
            latitude, longitude = known
            return latitude, longitude
        if time.time() - cached.stat().st_mtime < _MISS_SECONDS:
            return None
    point = await _look_up(services, url, address)
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_text(json.dumps(point), encoding="utf-8")
    return point


async def _look_up(services: Services, url: str, address: str) -> Point | None:
    interval = 0 if await is_local(url, services.resolver) else 1.1
    service = Service("The geocoder", interval, "Check DOSSIER_GEOCODER_URL.")
    endpoint = url if re.search(r"[^/]/search", url) else f"{url.rstrip('/')}/search"
    found = await services.json(service, endpoint, params={"q": address, "format": "jsonv2", "limit": 1})
    try:
        if found == [] or int(found[0].get("place_rank", _STREET_RANK)) < _STREET_RANK:
            return None
        point = float(found[0]["lat"]), float(found[0]["lon"])
    except (LookupError, TypeError, ValueError, AttributeError):
        raise service.misconfigured("did not answer as Nominatim does") from None
    return point if abs(point[0]) <= 90 and abs(point[1]) <= 180 else None


async def road_metres(services: Services, url: str, start: Point, ends: Sequence[Point]) -> list[float | None]:
    """The length of the route to each end, by whichever profile the server was built with. None where it has none."""
    path = ";".join(f"{longitude:.6f},{latitude:.6f}" for latitude, longitude in (start, *ends))
    endpoint = f"{url.rstrip('/')}/table/v1/driving/{path}"
    found = await services.json(_ROUTER, endpoint, params={"sources": 0, "annotations": "distance"})
    try:
        # A server whose map lacks the area still answers, for its own nearest roads.
        on_map = [float(point.get("distance", 0)) <= _FARTHEST_ROAD for point in found["destinations"]]
        routes = zip(found["distances"][0][1:], on_map[1:], ends, strict=True)
        return [float(metres) if metres is not None and known and on_map[0] else None for metres, known, _ in routes]
    except (LookupError, TypeError, ValueError, AttributeError):
        raise _ROUTER.misconfigured("did not answer as OSRM does") from None
