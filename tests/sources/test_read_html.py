import json
import random

import pytest

from dossier.core.errors import SourceError
from tests.support.documents import read

STORY = "".join(
    f"<p>The harbour authority dredged channel {n} last spring, which let larger ferries reach the old quay.</p>"
    for n in range(8)
)


def page(body, head=""):
    return f"<!doctype html><html lang='en-GB'><head>{head}</head><body>{body}</body></html>"


def test_a_sidebar_is_in_the_text_and_menus_are_not_in_the_main_content():
    document = read(
        page(
            f"<nav><a href='/'>Home</a> <a href='/ferries#times'>Ferries</a></nav>"
            f"<article><h1>Quay</h1>{STORY}</article>"
            "<aside class='sidebar'>Rent: $1,450 a month</aside><footer>All rights reserved</footer>",
            "<title>Old quay</title><meta property='article:published_time' content='2024-03-05T10:00:00Z'>",
        ),
        "https://example.org/news/quay",
    )
    assert "Rent: $1,450 a month" in document.text
    assert "channel 7" in document.main
    assert "Home" not in document.main and "rights" not in document.main
    assert (document.title, document.lang, document.published) == ("Old quay", "en", "2024-03-05")
    assert ("https://example.org/ferries", "Ferries") in [(link.url, link.label) for link in document.links]


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>SECRET</p>",
        "<div style='DISPLAY : none !important'><p>SECRET</p></div>",
        "<span style='visibility:hidden'>SECRET</span>",
        "<p style='opacity:0'>SECRET</p>",
        "<p style='font-size:0'>SECRET</p>",
        "<p style='position:absolute;left:-9999px'>SECRET</p>",
        "<p style='height:0;overflow:hidden'>SECRET</p>",
        "<p style='color:#fff'>SECRET</p>",
        "<p style='color:white;background:#ffffff'>SECRET</p>",
        "<style>.a .b{display:none}</style><div class=a><p class=b>SECRET</p></div>",
        "<style>@media (min-width:600px){#x{display:none}}</style><p id=x>SECRET</p>",
        "<span class='sr-only'>SECRET</span>",
        "<!-- SECRET --><template>SECRET</template><script>SECRET</script><noscript>SECRET</noscript>",
        "<input type=hidden value=SECRET><img alt=SECRET>",
        "<table><tr><th>a<th>b<tr><td>1<td style='visibility:hidden'>SECRET</table>",
        '<script type="application/ld+json">{"@type":"Article","articleBody":"SECRET","description":"SECRET"}</script>',
        "<div itemscope><span itemprop=name hidden>SECRET</span></div>",
    ],
)
def test_hidden_text_is_dropped(hidden):
    document = read(page(f"{STORY}{hidden} and the tail stays."))
    assert "SECRET" not in document.text
    assert "the tail stays" in document.text


@pytest.mark.parametrize(
    "shown",
    [
        "<style>@media print{.a{display:none}} @media (max-width:600px){.a{display:none}}</style><p class=a>SEEN</p>",
        "<style>.a.on{display:block} .a{display:none}</style><p class='a on'>SEEN</p>",
        "<style>body{display:none}</style>SEEN",
        "<p class='hidden md:block'>SEEN</p>",
        "<div style='background:navy'><p style='color:white'>SEEN</p></div>",
        "<p style='opacity:0.9'>SEEN</p>",
        "<details><summary>More</summary>SEEN</details>",
        "<button aria-controls=fees>Fees</button><div id=fees hidden>SEEN</div>",
        "</body></html><p>SEEN</p>",
    ],
)
def test_what_a_reader_can_see_or_open_is_kept(shown):
    assert "SEEN" in read(page(STORY + shown)).text


def test_what_only_the_look_of_the_text_says_is_written_out():
    text = read(
        page(
            "<p>It holds 10<sup>6</sup> m<sup>3</sup> of CO<sub>2</sub> since May 1<sup>st</sup>, 1999"
            "<sup><a href='#note'>[4]</a></sup>.</p><p><del>$900</del>$800</p>"
            "<p><span class=a>2 beds</span><span class=b>850 sq ft</span></p><p><span class=big>O</span>nce</p>"
        )
    ).text
    assert text == "It holds 10⁶ m³ of CO2 since May 1st, 1999.\n\n~~$900~~ $800\n\n2 beds 850 sq ft\n\nOnce"


def test_a_table_keeps_its_caption_and_the_full_name_of_each_column():
    document = read(
        page(
            "<h2>Results</h2><table><caption>Sales (in millions)</caption>"
            "<tr><th rowspan=2>Region<th colspan=2>Quarter<tr><th>2023<th>2022"
            "<tr><td rowspan=2>North | East<td>5<td><p>4</p><tr><td>7<td>6</table>"
        )
    )
    [table] = document.tables
    assert (table.caption, table.header) == ("Sales (in millions)", ("Region", "Quarter 2023", "Quarter 2022"))
    assert [document.text[start:end] for start, end in table.row_spans] == [
        "| North ¦ East | 5 | 4 |",
        "| North ¦ East | 7 | 6 |",
    ]


def test_cards_keep_their_order_and_stay_apart():
    cards = "".join(f"<li><a href=/{n}><h3>Flat {n}</h3><div>${n}00</div></a></li>" for n in (7, 8))
    assert read(page(f"<ul>{cards}</ul>")).text == "### Flat 7\n\n$700\n\n### Flat 8\n\n$800"


def test_structured_data_is_spelled_out_item_by_item():
    listed = [
        {"@type": "ListItem", "item": {"@type": "Apartment", "name": name, "offers": {"price": price}}}
        for name, price in (("Elm Court", 1450), ("Oak Row", 990))
    ]
    listing = {"@type": "ItemList", "itemListElement": listed}
    document = read(
        page(
            f"{STORY}<div itemscope itemtype='https://schema.org/Product'><b itemprop=name>Kettle</b>"
            "<meta itemprop=price content='19.90'></div>",
            f"<script type='application/ld+json'>{json.dumps(listing)}</script>"
            "<script type='application/ld+json'>{broken</script>",
        )
    )
    assert [document.text[item.start : item.end] for item in document.structured] == [
        "Apartment (page data): name: Elm Court; offers price: 1450",
        "Apartment (page data): name: Oak Row; offers price: 990",
        "Product (page data): name: Kettle; price: 19.90",
    ]
    assert document.structured[1].data["offers"] == {"price": 990}


def test_a_saved_page_says_where_it_came_from():
    document = read("<!-- saved from url=(0026)https://example.org/a/flat -->" + page(f"{STORY}<a href=b>Next</a>"))
    assert document.origin == "https://example.org/a/flat"
    assert document.links[0].url == "https://example.org/a/b"


@pytest.mark.parametrize(
    ("failure", "title", "body"),
    [
        ("challenge", "Just a moment...", "<h1>example.org</h1><p>Verifying you are human.</p><script></script>"),
        ("challenge", "example.org", "<script src='https://ct.captcha-delivery.com/c.js'></script>"),
        ("challenge", "Shop", "<p>Please complete the CAPTCHA below to prove you are not a robot.</p>"),
        ("consent", "Before you continue", "<p>We use cookies and data to deliver services.</p><button>Accept all"),
        ("consent", "News", "<h2>We value your privacy</h2><p>We and our partners use cookies.</p><button>Agree"),
        ("paywall", "Port sold", "<h1>Port sold</h1><p>The port was sold on…</p><p>Subscribe to continue reading.</p>"),
        ("missing", "Page not found | Shop", "<h1>Oops</h1><p>Try the search box, or go to the home page.</p>"),
        ("missing", "Shop", "<h1>Sorry</h1><p>The page you are looking for doesn’t exist.</p>"),
        ("missing", "Emlak", "<h1>Sayfa bulunamadı</h1><p>Aradığınız sayfa kaldırılmış olabilir.</p>"),
        ("needs_browser", "App", "<div id=root></div><script src=app.js></script>"),
        ("needs_browser", "App", "<nav>Home</nav><h1>Flats</h1><p>Loading...</p><script>go()</script>"),
        ("needs_browser", "App", "<p>You need to enable JavaScript to run this app.</p><script></script>"),
    ],
)
def test_a_page_that_stands_in_for_another_is_named(failure, title, body):
    with pytest.raises(SourceError) as caught:
        read(page(body, f"<title>{title}</title>"))
    assert caught.value.failure == failure


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Hours", "<p>The library opens at nine.</p><script src=count.js></script>"),
        ("Flat", "<p>Rent: $900</p><div>We use cookies. <button>Accept all</button></div><script></script>"),
        ("Hours", "<p>We are closed on Mondays.</p><div>This site uses cookies.</div>"),
        ("404 Elm Street", "<h1>404 Elm Street</h1><p>Two bedrooms, $900.</p>"),
        ("Page not found: a history", f"<h1>Page not found: a history</h1>{STORY}"),
        ("Access Denied (film)", "<p>Access Denied is a 1997 film directed by Ann Lee.</p>"),
        ("HTTP 404", "<h1>HTTP 404</h1><p>HTTP 404 is the status code that a server sends for an unknown path.</p>"),
        ("Quay", f"{STORY}<p>Subscribe to read the full archive.</p>"),
        ("Menu", "<p>Soup and bread</p>"),
    ],
)
def test_a_page_with_real_text_is_read_however_short(title, body):
    assert read(page(body, f"<title>{title}</title>")).main


@pytest.mark.parametrize(
    ("encoding", "media_type", "head"),
    [
        ("cp1254", "text/html; charset=windows-1254", ""),
        ("cp1254", "text/html", "<meta charset='windows-1254'>"),
        ("utf-8", "text/html; charset=iso-8859-1", ""),
        ("utf-16", None, ""),
        ("utf-16", "text/html; charset=utf-8", ""),
        ("cp1254", "text/html; charset=no-such-thing", ""),
    ],
)
def test_encodings(encoding, media_type, head):
    sentence = "Işık Sokağı'nda kira 9.000 liradır."
    assert read(page(f"<p>{sentence}</p>", head).encode(encoding), media_type=media_type).text == sentence


@pytest.mark.parametrize(("label", "encoding"), [("iso-8859-1", "cp1252"), ("ascii", "cp1252"), ("latin5", "cp1254")])
def test_a_charset_means_what_it_means_to_a_browser(label, encoding):
    sentence = "The café’s rent is €900."
    assert read(page(f"<p>{sentence}</p>").encode(encoding), media_type=f"text/html; charset={label}").text == sentence


def test_one_bad_byte_spoils_only_itself():
    data = page("<p>The café# is in Zürich.</p>").encode().replace(b"#", b"\x92")
    assert read(data, media_type="text/html; charset=utf-8").text == "The café\ufffd is in Zürich."


def test_any_tag_soup_is_read_or_named_and_its_offsets_hold():
    parts = [
        *(
            "<table>",
            "<tr>",
            "<td>",
            "<th",
            "colspan=3>",
            "<td",
            "rowspan=x>",
            "</table>",
            "<caption>",
            "<thead>",
            "<p>",
            "</p>",
            "<h2>",
        ),
        *(
            "</h2>",
            "<sup>",
            "</sup>",
            "<br>",
            "<div",
            "hidden>",
            "</div>",
            "<a",
            "href=//[>",
            "<style>a{",
            "}}",
            "</style>",
            "<pre>",
        ),
        *("<b", "itemscope>", "<i", "itemprop=a>", "|", "#", "12", "word.", "&#1;", "<del>"),
    ]
    generator = random.Random(4)
    for _ in range(150):
        try:
            document = read(page(" ".join(generator.choices(parts, k=40))))
        except SourceError as error:
            assert error.failure == "empty"
            continue
        assert all(block in document.text for block in document.main.split("\n\n"))
        for table in document.tables:
            assert all(document.text[start:end] in document.text.split("\n") for start, end in table.row_spans)
