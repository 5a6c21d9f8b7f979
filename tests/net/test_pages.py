import asyncio
import gzip
import time
from contextlib import aclosing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from dossier.net.addresses import Guard
from dossier.net.pace import retry_after
from dossier.net.pages import Pages
from tests.support.failures import fails
from tests.support.site import Response, Site, in_turn, redirect
from tests.support.wire import PUBLIC, public_leads_to, resolver

DNS = resolver({"example.org": [PUBLIC], "inside.example": ["127.0.0.1"]})


@pytest.fixture
def site():
    with Site(routes={"/a": "Page A", "/b": "Page B"}) as site:
        yield site


@pytest.fixture(autouse=True)
def dialled(site, monkeypatch):
    return public_leads_to(site, monkeypatch)


@pytest.fixture
def waits(monkeypatch):
    """The waits that were asked for. None is really made."""
    asked, sleep = [], asyncio.sleep

    async def noted(seconds):
        asked.append(seconds)
        await sleep(0)

    monkeypatch.setattr("dossier.net.pace.asyncio.sleep", noted)
    return asked


@pytest.fixture
async def pages(site):
    async with aclosing(Pages(Guard([site.host], DNS))) as pages:
        yield pages


async def test_redirects_are_followed_with_their_cookies(site, pages):
    site.routes["/old"] = Response(status=301, headers={"Location": "a", "Set-Cookie": "seen=1"})
    answer = await pages.get(site.url("/old"))
    assert (answer.url, answer.body) == (site.url("/a"), b"Page A")
    assert site.requests[-1].headers["cookie"] == "seen=1"
    assert site.requests[-1].headers["user-agent"].startswith("Dossier/")


async def test_a_stub_page_forwards_like_a_redirect(site, pages):
    refresh = """<meta HTTP-EQUIV="Refresh" content="0; url='{}'">"""
    site.routes["/moved"] = refresh.format("/a")
    site.routes["/inward"] = refresh.format("http://inside.example/")
    site.routes["/stays"] = f"<noscript>{refresh.format('/a')}</noscript><p>Text.</p>"
    assert (await pages.get(site.url("/moved"))).url == site.url("/a")
    assert (await pages.get(site.url("/stays"))).url == site.url("/stays")
    await fails(pages.get(site.url("/inward")), "refused")


async def test_a_private_address_is_refused_directly_by_name_and_after_a_redirect(site, pages):
    with Site(routes={"/": "private"}) as private:
        for target in (private.url("/"), f"http://inside.example:{private.port}/"):
            site.routes["/hop"] = redirect(target)
            await fails(pages.get(target), "refused")
            await fails(pages.get(site.url("/hop")), "refused")
        assert private.requests == []


async def test_a_numeric_spelling_of_loopback_is_refused(site):
    async with aclosing(Pages(Guard())) as pages:
        for host in ("127.1", "2130706433", "localhost", "[::ffff:127.0.0.1]"):
            await fails(pages.get(f"http://{host}:{site.port}/a"), "refused")
    assert site.requests == []


async def test_a_name_that_turns_private_is_not_dialled(site, dialled):
    answers = iter([[PUBLIC], ["127.0.0.1"]])
    async with aclosing(Pages(Guard(resolver=resolver({"example.org": lambda: next(answers)})))) as pages:
        await fails(pages.get(f"http://example.org:{site.port}/a"), "refused")
    assert dialled == [(PUBLIC, site.port)]
    assert site.paths == []


@pytest.mark.parametrize("target", ["file:///tmp/notes.txt", "ftp://example.org/", "http://me:pw@example.org/a"])
async def test_only_plain_web_addresses_are_read(site, pages, target):
    site.routes["/hop"] = redirect(target)
    await fails(pages.get(target), "refused")
    await fails(pages.get(site.url("/hop")), "refused")


async def test_a_proxy_is_given_the_checked_address_and_no_private_one(site, pages, monkeypatch):
    asked = []

    async def tunnel(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).decode())
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.0 200 OK\r\n\r\nby proxy")
        writer.close()

    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as proxy:
        monkeypatch.setenv("http_proxy", f"http://me:pw@127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        assert (await pages.get("http://example.org/a")).body == b"by proxy"
        await fails(pages.get("http://inside.example/"), "refused")
    assert all(head.startswith(f"CONNECT {PUBLIC}:80 ") and "Basic bWU6cHc=" in head for head in asked)


async def test_a_proxy_that_cannot_be_used_is_not_bypassed(pages, dialled, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:1")
    await fails(pages.get("http://example.org/a"), "misconfigured")
    assert dialled == []


async def test_the_size_limit_counts_decoded_bytes(site, pages):
    site.routes["/packed"] = Response(gzip.compress(bytes(20_000_001), 1), headers={"Content-Encoding": "gzip"})
    site.routes["/endless"] = Response(iter(lambda: bytes(1_000_000), None))
    site.routes["/stated"] = Response(b"", headers={"Content-Length": "30000000"})
    for path in ("/packed", "/endless", "/stated"):
        await fails(pages.get(site.url(path)), "too_large")


async def test_a_trickle_meets_the_deadline(site):
    site.routes["/slow"] = Response(iter(lambda: time.sleep(0.02) or b"x", None))
    async with aclosing(Pages(Guard([site.host]), deadline=0.3)) as pages:
        await fails(pages.get(site.url("/slow")), "timeout")


@pytest.mark.parametrize(
    ("response", "failure"),
    [
        (Response("half", headers={"Content-Length": "100"}), "unreachable"),
        (Response("not gzip", headers={"Content-Encoding": "gzip"}), "broken"),
        (redirect("/bad"), "broken"),
        (redirect("http://[bad/"), "broken"),
    ],
)
async def test_a_bad_answer_has_a_name(site, pages, response, failure):
    site.routes["/bad"] = response
    await fails(pages.get(site.url("/bad")), failure)


async def test_tls_to_a_plain_server_is_unreachable(site, pages):
    await fails(pages.get(f"https://{site.host}/a"), "unreachable")


async def test_robots_is_read_once_and_holds_after_a_redirect(site, pages):
    site.routes["/robots.txt"] = Response(
        "\ufeffUser-agent: dossier\nDisallow: /*.pdf$\nDisallow: /b", type="text/plain"
    )
    site.routes["/hop"] = redirect("/b")
    await asyncio.gather(*(fails(pages.get(site.url(path)), "robots") for path in ("/x/y.pdf", "/b", "/hop")))
    assert (await pages.get(site.url("/a"))).ok
    assert [request.path for request in site.requests] == ["/robots.txt", "/hop", "/a"]


async def test_a_failing_robots_allows_nothing_until_it_recovers(site, pages):
    site.routes["/robots.txt"] = in_turn(Response(status=500), Response(status=403))
    await fails(pages.get(site.url("/a")), "unreachable")
    assert (await pages.get(site.url("/a"))).ok


@pytest.mark.parametrize("status", [429, 503])
async def test_a_short_retry_after_is_waited_out(site, pages, waits, status):
    site.routes["/busy"] = in_turn(Response(status=status, headers={"Retry-After": "15"}), "At last")
    assert (await pages.get(site.url("/busy"))).body == b"At last"
    assert 10 < max(waits) <= 15


async def test_a_long_retry_after_ends_requests_to_that_host(site, pages):
    site.routes["/busy"] = Response(status=429, headers={"Retry-After": "36000"})
    assert "10 hours" in await fails(pages.get(site.url("/busy")), "throttled")
    await fails(pages.get(site.url("/a")), "throttled")
    assert site.paths == ["/busy"]


def test_retry_after_may_be_a_date_or_nonsense():
    assert 50 < retry_after(format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)) <= 60
    assert [retry_after(text) for text in (None, "", "soon", "-5", "nan")] == [None] * 5


async def test_public_hosts_are_paced_and_the_users_own_are_not(site, pages, waits):
    site.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 9"
    await asyncio.gather(*(pages.get(site.url(path)) for path in ("/a", "/b")))
    assert not any(waits)
    await asyncio.gather(*(pages.get(f"http://example.org{path}") for path in ("/a", "/b", "/a")))
    assert len([wait for wait in waits if 5 < wait <= 9]) == 2
