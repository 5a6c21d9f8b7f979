import shutil
import socket
import sys
from contextlib import aclosing

import pytest
import pytest_asyncio

from dossier.core.settings import Settings
from dossier.sources.read import Reader
from dossier.sources.web import Web, check_browser
from tests.support.failures import fails
from tests.support.site import Response, Site, article, as_json, redirect

pytestmark = pytest.mark.asyncio(loop_scope="module")
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

FILLER = "<p>" + "The flat looks out on a quiet yard with two old lime trees. " * 5 + "</p>"
CHALLENGE = "<html><head><title>Just a moment...</title></head><body>Checking your browser.{}</body></html>"


def shell(script, head=""):
    return (
        f'<!doctype html><html><head><title>Flats</title>{head}</head><body><div id="app"></div>'
        f"<script>const show = (html) => app.innerHTML = html + `{FILLER}`; {script}</script></body></html>"
    )


@pytest.fixture(scope="module")
def site():
    with Site(routes={"/robots.txt": "User-agent: *\nDisallow: /barred"}) as site:
        yield site


@pytest.fixture
def private():
    with Site(routes={"/": article("Private", "Private words.")}) as private:
        yield private


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def reader():
    async with aclosing(Reader()) as reader:
        yield reader


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def read(site, reader):
    async with aclosing(Web(site.settings(), reader)) as web:

        async def read(page):
            site.routes["/page"] = page
            return (await web.fetch(site.url("/page"))).document

        yield read


@needs_chromium
async def test_a_script_built_page_is_read_without_its_hidden_text(site, read):
    hiding = [
        *("display:none", "visibility:hidden", "opacity:0", "font-size:0", "color:#fff", "color:transparent"),
        *("position:absolute;left:-9999px", "text-indent:-9999px", "height:0;overflow:hidden", "transform:scale(0)"),
        "position:absolute;clip:rect(0,0,0,0)",
    ]
    rules = "".join(f".c{n}{{{rule}}}" for n, rule in enumerate(hiding))
    rules += ".dark{background:#000;color:#fff} .was{text-decoration:line-through}"
    site.routes["/style.css"] = Response(rules, type="text/css")
    hidden = "".join(f'<p class="c{n}">Secret {n}</p>' for n in range(len(hiding)))
    shown = '<p class="dark">Kira 900 €, İzmir.</p><p>Was <span class="was">950 €</span></p><p id="s"></p>'
    shown += "<details><summary>Pets</summary>Cats are welcome.</details>"
    site.routes["/api"] = as_json(shown + hidden)
    script = """fetch('/api').then(r => r.json()).then(html => {
        show(html); s.attachShadow({mode: 'open'}).innerHTML = '<b>Third floor.</b>' })"""
    document = await read(shell(script, '<link rel="stylesheet" href="/style.css">'))
    assert document.title == "Flats"
    assert all(words in document.text for words in ("Kira 900 €, İzmir.", "Cats are welcome.", "Third floor."))
    assert "~~950 €~~" in document.text
    assert "Secret" not in document.text


@needs_chromium
async def test_nothing_in_a_page_reaches_a_private_address(site, private, read):
    site.routes["/hop"] = redirect(private.url("/"))
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        document = await read(
            shell(f"""
            const target = '{private.url("/")}';
            const call = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp.getsockname()[1]}'}}]}});
            call.createDataChannel(''); call.setLocalDescription();
            navigator.sendBeacon(target, 'x');
            new Worker(URL.createObjectURL(new Blob([`fetch('${{target}}')`])));
            const socket = new Promise(done => new WebSocket('ws://{private.host}/').onclose = done);
            Promise.allSettled([fetch(target), fetch('/hop'), socket])
                .then(() => show(`<p>All tried.</p><iframe src="${{target}}"></iframe>`));
            """)
        )
        assert "All tried." in document.text
        assert "/hop" in site.paths
        assert private.requests == []
        with pytest.raises(BlockingIOError):
            udp.recv(1)


@needs_chromium
async def test_a_page_cannot_move_to_a_private_or_barred_address(site, private, read):
    site.routes["/hop"] = redirect(private.url("/"))
    await fails(read(shell("location = '/hop'")), "refused")
    await fails(read(shell("location = '/barred'")), "robots")
    assert private.requests == []
    assert "/barred" not in site.paths


@needs_chromium
async def test_pages_share_no_state(read):
    page = shell(
        "show(`<p>Seen: ${localStorage.seen || document.cookie || 'never'}.</p>`);"
        "localStorage.seen = document.cookie = 'a=1'"
    )
    assert ["Seen: never." in (await read(page)).text for _ in range(2)] == [True, True]


@needs_chromium
async def test_a_challenge_is_read_only_if_it_clears_by_itself(site, read):
    site.routes["/inside"] = f"<title>Inside</title>{FILLER}"
    assert (await read(Response(CHALLENGE.format("<script>location = '/inside'</script>"), 403))).title == "Inside"
    await fails(read(Response(CHALLENGE.format(""), 403)), "challenge")


@needs_chromium
async def test_the_doctor_starts_the_browser():
    health = await check_browser(Settings())
    assert health.ok
    assert health.detail.startswith("Chromium ")


async def test_a_missing_chromium_matters_only_to_pages_that_need_it(site, reader):
    site.routes |= {"/short": article("Hours", "We open at nine."), "/app": shell("show('')")}
    settings = site.settings(chromium="/no/such/chromium")
    async with aclosing(Web(settings, reader)) as web:
        assert "nine" in (await web.fetch(site.url("/short"))).document.text
        assert "DOSSIER_CHROMIUM" in await fails(web.fetch(site.url("/app")), "needs_browser")
    assert "DOSSIER_CHROMIUM" in (await check_browser(settings)).fix


async def test_without_playwright_the_error_has_the_fix(site, reader, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    site.routes["/app"] = shell("show('')")
    async with aclosing(Web(site.settings(), reader)) as web:
        assert "browser extra" in await fails(web.fetch(site.url("/app")), "needs_browser")
