import shutil
from pathlib import Path

import lxml.html
import pytest

from dossier.core import events as ev
from dossier.core.results import Claim, Evidence, Paragraph
from dossier.render.html import report_html
from tests.support.results import ACCOUNTS, HOSTILE, NEWS, ferry, hostile, journal, refreshed, texts


def parsed(result, saved=texts):
    return lxml.html.fromstring(report_html(result, journal(HOSTILE), saved))


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        program = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("Chromium is not installed")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def view(browser, tmp_path):
    """Opens a report, and fails the test if the page asks for anything, breaks its policy or throws."""
    page, problems = browser.new_page(offline=True), []
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
    for trouble in ("console", "pageerror"):
        page.on(trouble, lambda message: problems.append(message))

    def show(result, width=1280):
        path = tmp_path / "report.html"
        path.write_text(report_html(result, journal(HOSTILE), texts), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert problems == []


def test_links_open_the_passage_or_the_pdf_page():
    links = parsed(ferry()).xpath("//a[@class='open']/@href")
    assert f"{ACCOUNTS}#page=12" in links
    assert f"{NEWS}#:~:text=The%20electric%20ferry%20entered%20service,the%20crossing%20in%2018%20minutes." in links


def test_a_link_to_a_table_row_names_its_first_and_last_cell():
    claim = Claim(
        text="It is 5.", verdict="supported", evidence=(Evidence(source=NEWS, quote="| One-way, adult | 5 |"),)
    )
    page = parsed(ferry(claims=(claim,), body=(Paragraph(claims=(0,)),)))
    assert page.xpath("//a[@class='open']/@href") == [f"{NEWS}#:~:text=One%2Dway%2C%20adult,5"]


@pytest.mark.parametrize("saved", [None, "Another text altogether. " * 20])
def test_a_missing_or_altered_source_gives_no_context(saved):
    page = parsed(ferry(), lambda sha256: saved)
    assert page.xpath("//mark")
    assert not page.xpath("//*[@class='context']/text()")


def test_neighbouring_passages_are_not_shown_twice():
    both = ferry().claims[3].evidence + ferry().claims[4].evidence
    page = parsed(ferry(claims=(Claim(text="Both.", verdict="supported", evidence=both),), body=()))
    shown = page.get_element_by_id("c0").text_content()
    assert [shown.count(words) for words in ("diesel engine", "18 minutes", "1.2 million", "north quay")] == [1] * 4


def test_the_timeline_has_a_row_for_each_agent_with_a_task():
    step = ev.Searched(at=74.5, agent="planner/researcher-1/3", query="fares")
    page = lxml.html.fromstring(report_html(ferry(), [*journal(), step], texts))
    assert page.xpath("//figure[@class='timeline']//b/text()") == ["planner", "researcher-1"]
    assert len(page.xpath("//rect[@class='moment']")) == 4


def test_hostile_text_adds_no_element_or_link():
    page = parsed(hostile())
    assert len(page.xpath("//script")) == 1
    assert not page.xpath("//img | //@onerror | //@src")
    assert all(link.startswith(("#", "https://ok.example/")) for link in page.xpath("//@href"))
    assert not set(page.text_content()) & set("\x00\x07\x1b\u202e")


def test_hostile_text_stays_text_in_the_panel(view):
    page = view(hostile(), width=360)
    page.locator(".claim").first.focus()
    assert "<script>alert(1)</script>" in page.inner_text("#panel mark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_click_shows_the_passage_in_context(view):
    page = view(ferry())
    page.click("#answer >> text=has been in service")
    assert page.inner_text("#panel mark").startswith("The electric ferry entered service")
    for expected in ("Supported", "a diesel engine", "read 2026-05-03", "Open the page at this passage"):
        assert expected in page.inner_text("#panel")


def test_the_keyboard_reaches_a_sentence_its_link_and_back(view):
    page = view(ferry())
    page.focus("#only-failed")
    page.keyboard.press("Tab")
    assert "Rests on" in page.inner_text("#panel")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.get_attribute(":focus", "href") == f"{ACCOUNTS}#page=12"
    page.keyboard.press("Escape")
    assert page.inner_text(":focus").startswith("Energy cost")
    assert page.locator("#panel .card").count() == 0


def test_on_a_phone_the_panel_leaves_the_sentence_in_view(view):
    page = view(ferry(), width=360)
    page.click("#answer >> text=Energy cost €410,000")
    sentence, panel = page.locator(".current").bounding_box(), page.locator("#panel").bounding_box()
    assert 0 <= sentence["y"] <= panel["y"] - sentence["height"]
    page.click("#close")
    assert page.is_hidden("#panel")


def test_tables_sort_by_value_with_unknowns_last(view):
    page = view(ferry())
    for expected in (["Electric", "Diesel", "Hybrid"], ["Diesel", "Electric", "Hybrid"]):
        page.click("th >> text=Energy a year")
        assert page.locator("td:first-child").all_inner_texts() == expected


def test_the_filter_leaves_what_failed(view):
    page = view(refreshed())
    page.check("#only-failed")
    assert "March 2024" not in page.inner_text("#answer")
    page.click("#answer >> text=0.9 million")
    assert page.locator("#panel mark").all_inner_texts() == [
        "It carried 0.9 million passengers.",
        "It carried 1.2 million passengers in its first year.",
    ]


def test_dark_on_screen_and_light_on_paper(view):
    page = view(ferry())
    page.emulate_media(color_scheme="dark")
    paper = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(paper) == "rgb(25, 24, 22)"
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"
    assert page.is_hidden("#panel")
    assert page.is_visible(".sources blockquote >> nth=0")
