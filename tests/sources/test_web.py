from contextlib import aclosing

import pytest

from dossier.core.errors import UsageError
from dossier.core.records import Hit, SourcePolicy
from dossier.core.settings import Settings
from dossier.sources.mirrors import same_text
from dossier.sources.policy import Policy
from dossier.sources.read import Reader
from dossier.sources.web import Web
from tests.support.failures import fails
from tests.support.site import Response, Site, article, as_json, redirect

OLD = article("Old news", "The bridge opened.", head='<meta property="article:published_time" content="2015-04-02">')


def policy(recipe=None, **settings):
    return Policy(Settings(**settings), recipe or SourcePolicy())


@pytest.mark.parametrize(
    ("host", "score"),
    [
        *(("www.cdc.gov", 3), ("data.tuik.gov.tr", 3), ("ox.ac.uk", 3), ("www.cambridge.org", 3), ("arxiv.org", 2)),
        *(("example.org", 0), ("gov.example.com", 0), ("notreddit.com", 0), ("nature.com.example.org", 0)),
        *(("go.com", 0), ("old.reddit.com", -3), ("dictionary.cambridge.org", -3), ("forum.mit.edu", -3)),
    ],
)
def test_domain_quality(host, score):
    assert policy().quality(f"https://{host}/a") == score


def test_the_user_overrides_the_recipe_which_overrides_the_data():
    chosen = policy(SourcePolicy(quality={"reddit.com": 1, "a.example.org": 1}), domain_quality="example.org=-2")
    assert chosen.quality("https://old.reddit.com/") == 1
    assert chosen.quality("https://a.example.org/") == -2


@pytest.mark.parametrize(
    "bad", [{"domain_quality": "a.org=9"}, {"domain_quality": "a.org"}, {"deny_domains": "a.org/b"}]
)
def test_a_bad_entry_is_named(bad):
    with pytest.raises(UsageError, match=r"a\.org"):
        policy(**bad)


def test_hits_come_in_reading_order_each_once():
    hosts = ("reddit.com", "b.example", "a.example", "www.b.example", "nasa.gov", "ads.example.org")
    hits = [Hit(url=f"https://{host}/") for host in hosts] + [Hit(url="https://old.gov/", published="2001-01-01")]
    chosen = policy(SourcePolicy(min_quality=-2), deny_domains="https://www.example.org/", since="2020").select(hits)
    assert [(hit.url, hit.quality) for hit in chosen] == [
        ("https://nasa.gov/", 3),
        ("https://b.example/", 0),
        ("https://a.example/", 0),
    ]


def test_an_allow_list_admits_its_domains_alone_whatever_their_quality():
    hits = [Hit(url=f"https://{host}/") for host in ("reddit.com", "nasa.gov", "example.org")]
    chosen = policy(SourcePolicy(min_quality=0), allow_domains="*.reddit.com, .gov").select(hits)
    assert [hit.url for hit in chosen] == ["https://nasa.gov/", "https://reddit.com/"]


async def test_fetch_reads_pages_and_data_and_names_failures():
    routes = {"/old": redirect("/tower"), "/data": as_json({"height": 330})}
    routes |= {f"/{status}": Response("No.", status) for status in (402, 403, 410, 500)}
    with Site({"/tower": "The tower is 330 metres tall."}, routes) as site:
        async with aclosing(Reader()) as reader, aclosing(Web(site.settings(), reader)) as web:
            page = await web.fetch(site.url("/old"))
            assert page.address == site.url("/tower")
            assert "330 metres" in page.document.text
            assert '"height": 330' in (await web.fetch(site.url("/data"), raw=True)).document.text
            for path, failure in {"402": "paywall", "403": "blocked", "410": "missing", "500": "unreachable"}.items():
                await fails(web.fetch(site.url(path)), failure)


async def test_the_policy_holds_on_hits_after_redirects_and_on_the_pages_own_date():
    with Site({"/a": "Denied words."}) as denied, Site({"/old": OLD}, {"/hop": redirect(denied.url("/a"))}) as site:
        settings = site.settings(allow_hosts=(site.host, denied.host), deny_domains=denied.host, since="2020")
        site.routes["/search"] = as_json({"results": [{"url": denied.url("/a")}]})
        async with aclosing(Reader()) as reader, aclosing(Web(settings, reader)) as web:
            assert "deny list" in await fails(web.search("words"), "filtered")
            await fails(web.fetch(site.url("/hop")), "filtered")
            await fails(web.fetch(site.url("/hop"), given=True), "filtered")
            assert denied.requests == []
            assert "2015-04-02" in await fails(web.fetch(site.url("/old")), "filtered")
            assert (await web.fetch(site.url("/old"), given=True)).document.title == "Old news"


async def test_a_given_address_must_be_public_too():
    with Site({"/a": "Private words."}) as site:
        async with aclosing(Web(Settings(), None)) as web:
            await fails(web.fetch(site.url("/a"), given=True), "refused")
        assert site.requests == []


STORY = (
    "The council voted on Tuesday to rebuild the harbour wall, which a winter storm broke in two places. Work is to "
    "start in spring and will cost 4.2 million euros, most of it from the regional flood fund. Fishing boats will moor "
    "at the ferry quay in the meantime, and the ferry will keep to its timetable. Residents of the lower town, whose "
    "cellars flooded twice last year, welcomed the vote but asked why the repair had taken so long to agree."
)


def test_a_syndicated_copy_is_the_same_text():
    assert same_text(STORY, f"COAST HERALD, 3 May. {STORY.upper()} Reprinted with permission.")
    assert same_text("港口的防波堤将在春天重建。", "港口的防波堤将在春天重建")


def test_a_changed_figure_a_quotation_and_another_story_are_not():
    other = " ".join(f"Item {number} of the agenda was put off." for number in range(150))
    assert not same_text(STORY, STORY.replace("4.2", "5.1"))
    assert not same_text(STORY, f"{other} {STORY}")
    assert not same_text(STORY, other)
    assert not same_text("", "")
