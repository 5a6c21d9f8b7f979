import time
from contextlib import aclosing

import httpx2
import pytest

from dossier.net.services import Services
from dossier.sources.geo import geocode
from tests.support.wire import PUBLIC, resolver, without_proxies


@pytest.mark.parametrize("url", ["http://search.example", "http://search.example/", "http://search.example/search"])
async def test_the_geocoder_is_asked_at_its_search_path(url, tmp_path):
    paths = []

    def answer(request):
        paths.append(request.url.path)
        return httpx2.Response(200, json=[{"lat": "38.9", "lon": "-77.3"}])

    async def own_network(_):
        return ["127.0.0.1"]

    services = Services(resolver=own_network, transport=httpx2.MockTransport(answer))
    assert await geocode(services, url, "12 Elm Street, Reston", tmp_path) == (38.9, -77.3)
    await services.aclose()
    assert paths == ["/search"]


async def test_runs_share_a_public_geocoders_pace_and_its_misses(tmp_path, monkeypatch):
    without_proxies(monkeypatch)
    times = []

    def answer(_):
        times.append(time.monotonic())
        return httpx2.Response(200, json=[])

    for address in ("1 Elm Street", "2 Oak Road", "1 Elm Street"):
        services = Services(
            cache_dir=tmp_path, resolver=resolver({"maps.example": [PUBLIC]}), transport=httpx2.MockTransport(answer)
        )
        async with aclosing(services):
            assert await geocode(services, "https://maps.example", address, tmp_path) is None
    first, second = times
    assert second - first > 0.8
