import asyncio
import json
import time
from contextlib import aclosing
from datetime import date
from pathlib import Path

import httpx2
import pytest
from ddgs.exceptions import DDGSException, TimeoutException

from dossier import api
from dossier.core.errors import UsageError
from dossier.core.settings import Settings
from dossier.sources.read import Reader
from dossier.sources.web import Web, check_search
from tests.support.failures import fails
from tests.support.site import Response, Site, as_json, in_turn, redirect
from tests.support.wire import PUBLIC, resolver, without_proxies
from tests.support.world import ASK_BRIDGE

KEY = "key-1234-secret"
PAGE = "https://example.org/tower"
TAVILY = {"results": [{"url": PAGE, "title": "Tower", "content": "A tower.", "raw_content": "It is 330 metres tall."}]}
ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>{}</id><title>On\n towers</title>{}</entry></feed>'


@pytest.fixture(autouse=True)
def engines(monkeypatch):
    """Stands in for the ddgs library: `replies` by query, and the `calls` made."""
    without_proxies(monkeypatch)

    class Engines:
        def __init__(self):
            self.replies, self.calls = {}, []

        def text(self, query, **options):
            self.calls.append((query, options))
            reply = self.replies.get(query, DDGSException("No results found."))
            if isinstance(reply, Exception):
                raise reply
            return reply

    engines = Engines()
    monkeypatch.setattr("ddgs.DDGS", lambda **_: engines)
    monkeypatch.setattr("dossier.sources.search.ddgs.INTERVAL", 0)
    return engines


def wired(reply, sent=None, reader=None, online=True, **settings):
    """A Web whose services all give `reply`, or what that function makes of the request."""

    def answer(request):
        if sent is not None:
            sent.append(request)
        given = reply(request) if callable(reply) else reply
        return given if isinstance(given, httpx2.Response) else httpx2.Response(200, json=given)

    dns = resolver({"duckduckgo.com": [PUBLIC]} if online else {})
    own = Settings(cache_dir=Path("cache").absolute(), **settings)
    return aclosing(Web(own, reader, resolver=dns, transport=httpx2.MockTransport(answer)))


@pytest.fixture
def site():
    with Site({"/tower": "The tower is 330 metres tall."}) as site:
        yield site


@pytest.mark.parametrize("spelling", ["http://{}", "{}", "http://{}/", "http://{}/search"])
async def test_searxng(site, spelling):
    async with aclosing(Web(site.settings(searxng_url=spelling.format(site.host)), None)) as web:
        found = await web.search("!!g tower & height?", "tr")
    assert (found.provider, [hit.url for hit in found.hits]) == ("searxng", [site.url("/tower")])
    assert site.requests[0].params == {"q": "g tower & height?", "format": "json", "language": "tr"}


@pytest.mark.parametrize(
    ("response", "failure", "says"),
    [
        (as_json({"results": []}), "empty", "No results"),
        (as_json({"results": [None, {"url": None}, {"url": "javascript:x"}]}), "empty", "No results"),
        (as_json({"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}), "throttled", "turning it away"),
        (as_json({"results": [], "unresponsive_engines": [["google", "timeout"]]}), "unreachable", "do not answer"),
        (Response(status=403), "misconfigured", "search.formats"),
        (Response("<html>Welcome</html>"), "misconfigured", "SEARXNG_URL"),
        (as_json([1]), "misconfigured", "no list of results"),
        (redirect("http://localhost/search"), "misconfigured", "another host"),
        (Response(status=429, headers={"Retry-After": "0"}), "throttled", "limiting"),
        (Response(status=502), "unreachable", "502"),
    ],
)
async def test_searxng_failures_have_names_and_reach_no_public_engine(site, engines, response, failure, says):
    site.routes["/search"] = response
    async with aclosing(Web(site.settings(), None)) as web:
        assert says in await fails(web.search("tower"), failure)
    assert engines.calls == []


async def test_a_busy_service_is_asked_again(site):
    site.routes["/search"] = in_turn(Response(status=429, headers={"Retry-After": "0"}), as_json(TAVILY))
    async with aclosing(Web(site.settings(), None)) as web:
        assert (await web.search("tower")).hits[0].url == PAGE


async def test_the_users_own_server_is_not_reached_through_a_proxy(site, monkeypatch):
    with Site() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        async with aclosing(Web(site.settings(), None)) as web:
            assert (await web.search("tower")).hits
        assert proxy.requests == []


async def test_the_next_provider_that_is_set_up_takes_over():
    def reply(request):
        return TAVILY if request.url.host == "api.tavily.com" else httpx2.Response(403)

    async with wired(reply, searxng_url="http://searx.test", tavily_api_key=KEY) as web:
        found = await web.search("tower")
    assert found.provider == "tavily"
    assert "search.formats" in found.passed_over[0]


async def test_runs_at_the_same_time_share_a_services_pace():
    times = []

    def reply(_):
        times.append(time.monotonic())
        return TAVILY

    async with wired(reply, tavily_api_key=KEY) as one, wired(reply, tavily_api_key=KEY) as other:
        await asyncio.gather(one.search("tower"), other.search("bridge"))
    assert times[1] - times[0] > 0.4


async def test_a_slow_answer_keeps_another_run_waiting():
    events = []

    async def reply(_):
        events.append("asked")
        await asyncio.sleep(0.9)  # longer than Tavily's interval
        events.append("answered")
        return httpx2.Response(200, json=TAVILY)

    async def run(query):
        settings = Settings(cache_dir=Path("cache").absolute(), tavily_api_key=KEY)
        async with aclosing(Web(settings, None, transport=httpx2.MockTransport(reply))) as web:
            await web.search(query)

    await asyncio.gather(run("tower"), run("bridge"))
    assert events == ["asked", "answered"] * 2


async def test_search_works_with_no_cache_to_write_to():
    Path("cache").touch()
    async with wired(TAVILY, tavily_api_key=KEY) as web:
        assert (await web.search("tower")).hits[0].url == PAGE


async def test_tavily_pages_are_read_without_a_fetch():
    sent = []
    async with aclosing(Reader()) as reader, wired(TAVILY, sent, reader, tavily_api_key=KEY) as web:
        await web.search("tower " * 100)
        page = await web.fetch(PAGE + "#height")
        await fails(web.fetch(PAGE, raw=True), "unreachable")  # raw goes to the site, which has no address here
    assert (page.address, page.document.title, page.document.text) == (PAGE, "Tower", "It is 330 metres tall.")
    assert sent[0].headers["authorization"] == f"Bearer {KEY}"
    assert len(json.loads(sent[0].content)["query"]) <= 400


async def test_a_wall_that_tavily_sends_is_not_the_page():
    row = {"url": PAGE, "content": "A tower.", "raw_content": "# Just a moment...\n\nVerify you are human."}
    async with aclosing(Reader()) as reader, wired({"results": [row]}, None, reader, tavily_api_key=KEY) as web:
        await web.search("tower")
        await fails(web.fetch(PAGE), "unreachable")  # it goes on to the site, which has no address here


async def test_a_tavily_snippet_is_not_the_page():
    async with wired(
        {"results": [{"url": PAGE, "content": "A tower.", "raw_content": None}]}, tavily_api_key=KEY
    ) as web:
        await web.search("tower")
        await fails(web.fetch(PAGE), "unreachable")


@pytest.mark.parametrize("provider", ["tavily", "brave", "openalex"])
@pytest.mark.parametrize(
    ("status", "failure"), [(401, "misconfigured"), (432, "blocked"), (429, "throttled"), (None, "unreachable")]
)
async def test_no_error_holds_a_key(provider, status, failure):
    def reply(request):
        if status is None:
            raise httpx2.ConnectError(f"failed with {KEY}")
        return httpx2.Response(status, json={"detail": {"error": f"bad {KEY}"}}, headers={"Retry-After": "9999"})

    async with wired(reply, search=provider, **{f"{provider}_api_key": KEY}) as web:
        assert KEY not in await fails(web.search("tower"), failure)


@pytest.mark.parametrize("key", [None, "“pasted”"])
async def test_a_missing_or_mangled_key_is_named_and_nothing_is_sent(key):
    sent = []
    async with wired(TAVILY, sent, search="tavily", tavily_api_key=key) as web:
        assert "TAVILY_API_KEY" in await fails(web.search("tower"), "misconfigured")
    assert sent == []


async def test_brave():
    sent, row = [], {"url": PAGE, "title": "A &amp; B", "description": "x < 3", "page_age": "2024-03-05T00:00:00"}
    async with wired({"web": {"results": [row]}}, sent, brave_api_key=KEY) as web:
        (hit,) = (await web.search("a " * 80)).hits
    assert (hit.title, hit.snippet, hit.published) == ("A & B", "x < 3", "2024-03-05")
    assert sent[0].headers["x-subscription-token"] == KEY
    assert len(sent[0].url.params["q"].split()) == 50


async def test_wikipedia():
    sent, row = [], {"title": "Galata Kulesi", "snippet": '<span class="searchmatch">Galata</span> Kulesi'}
    async with wired({"query": {"search": [row]}}, sent, search="wikipedia", contact="me@example.org") as web:
        (hit,) = (await web.search("galata", "tr")).hits
    assert (hit.url, hit.snippet) == ("https://tr.wikipedia.org/wiki/Galata_Kulesi", "Galata Kulesi")
    assert "me@example.org" in sent[0].headers["user-agent"]


async def test_arxiv():
    feed = ATOM.format(
        "http://arxiv.org/abs/2401.1v1", "<summary>Tall.</summary><published>2024-01-02T00:00Z</published>"
    )
    sent = []
    async with wired(httpx2.Response(200, text=feed), sent, search="arxiv") as web:
        (hit,) = (await web.search('towers AND "wind"')).hits
    assert (hit.url, hit.title, hit.published) == ("https://arxiv.org/abs/2401.1v1", "On towers", "2024-01-02")
    assert sent[0].url.params["search_query"] == "all:towers OR all:wind"


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        (ATOM.format("http://arxiv.org/api/errors#bad", ""), "blocked"),
        ("Rate exceeded.", "unreachable"),
        ("", "unreachable"),
    ],
)
async def test_an_arxiv_error_is_no_paper(text, failure):
    async with wired(httpx2.Response(200, text=text), search="arxiv") as web:
        await fails(web.search("towers"), failure)


async def test_openalex():
    works = [
        {"doi": "https://doi.org/10.1/a", "abstract_inverted_index": {"sway": [1, 3], "Towers": [0], "and": [2]}},
        {"doi": "https://doi.org/10.1/b", "best_oa_location": {"pdf_url": PAGE}, "abstract_inverted_index": None},
    ]
    sent = []
    async with wired({"results": works}, sent, search="openalex", since=date(2020, 1, 1)) as web:
        hits = (await web.search("towers?")).hits
    assert [(hit.url, hit.snippet) for hit in hits] == [("https://doi.org/10.1/a", "Towers sway and sway"), (PAGE, "")]
    assert "from_publication_date:2020-01-01" in sent[0].url.params["filter"]
    assert "api_key" not in sent[0].url.params


async def test_ddgs_is_the_default(engines):
    engines.replies["kule"] = [{"href": PAGE, "title": "Kule", "body": "Bir kule."}]
    async with wired(None) as web:
        found = await web.search("kule", "tr")
    assert (found.provider, found.hits[0].url) == ("ddgs", PAGE)
    assert engines.calls[0][1]["region"] == "tr-tr"
    assert "grokipedia" not in engines.calls[0][1]["backend"]


async def test_ddgs_tells_empty_from_throttled_and_unreachable(engines):
    engines.replies = {"weather": [{"href": PAGE}], "slow": TimeoutException("timed out"), "down": DDGSException()}
    async with wired(None) as web:
        await fails(web.search("xqzzy"), "empty")
        await fails(web.search("slow"), "timeout")
        await fails(web.search("down"), "unreachable")
        engines.replies = {}
        await fails(web.search("tower"), "throttled")
        calls = len(engines.calls)
        await fails(web.search("tower"), "throttled")
    assert len(engines.calls) == calls


async def test_the_report_lists_the_control_query(world, engines, monkeypatch):
    monkeypatch.setenv("DDGS_PROXY", world.site.origin)  # spares the look-up of the engines' names
    result = await api.research(ASK_BRIDGE, settings=world.settings(search="ddgs"))
    assert set(result.queries) == {query for query, _ in engines.calls} == {ASK_BRIDGE, "weather"}


async def test_a_provider_that_was_passed_over_is_named_once(world):
    result = await api.research(f"{ASK_BRIDGE} Has it a toll?", settings=world.settings(search="tavily,searxng"))
    [notice] = [notice for notice in result.notices if "TAVILY_API_KEY" in notice]
    assert "searxng instead" in notice


async def test_with_no_network_ddgs_is_not_waited_for(engines):
    async with wired(None, online=False) as web:
        assert "no network" in await fails(web.search("tower"), "unreachable")
    assert engines.calls == []


def test_an_unknown_provider_is_named():
    with pytest.raises(UsageError, match=r"'gogle'.*searxng"):
        Web(Settings(search="gogle"), None)


async def test_the_doctor_says_how_to_fix_search(site):
    assert (await check_search(site.settings())).ok
    site.routes["/search"] = Response(status=403)
    health = await check_search(site.settings())
    assert not health.ok
    assert "search.formats" in health.fix
