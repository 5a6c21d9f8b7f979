"""The pages in real Chromium. With SCREENSHOTS=DIR in the environment, it saves what it sees."""

import os
import shutil

import docx
import pytest
from playwright.async_api import async_playwright, expect

from tests.server.served import TOKEN
from tests.server.test_runs import LEASE, ask_about_the_flat
from tests.support.model_server import Answer, text_of
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER, BRIDGE, HARBOUR, TOWER

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
expect.set_options(timeout=60_000)
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
PASTE = """([html, text]) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/html", html);
    clipboardData.setData("text/plain", text);
    document.querySelector("textarea").dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}));
}"""


@pytest.fixture
async def page(served):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(60_000)
        problems = []
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or problems.append(request.url))
        await page.goto(served.url)
        await page.get_by_label("Token").fill(TOKEN)
        await page.keyboard.press("Enter")
        await expect(page.get_by_label("What do you want to know?")).to_be_visible()
        yield page
        await browser.close()
    assert not problems


async def look(page, name):
    """At a phone's width and a laptop's, nothing may stick out sideways."""
    for width, height in ((360, 740), (1280, 800)):
        await page.set_viewport_size({"width": width, "height": height})
        assert await page.evaluate("document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("SCREENSHOTS"):
            await page.screenshot(path=f"{folder}/{name}-{width}.png")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def test_ask_edit_the_plan_watch_open_a_citation_export_and_follow_up(served, page, pause):
    served.world.script.planner = lambda body: pause(body) if BRIDGE in text_of(body) else None
    await page.get_by_label("What do you want to know?").fill(ASK_BRIDGE)
    await page.get_by_label("Let me edit the plan first").check()
    await look(page, "ask")
    await button(page, "Research").click()

    plan = page.get_by_label("Each line is researched")
    await expect(plan).to_have_value(ASK_BRIDGE)
    await plan.fill(f"{ASK_BRIDGE}\n{ASK_TOWER}")
    await look(page, "plan")
    await button(page, "Go on with this plan").click()
    await expect(page.locator(".agent .agent").filter(has_text=ASK_TOWER).first).to_contain_text("/tower")
    address = page.url
    await page.goto("about:blank")
    await page.goto(address)
    await expect(page.locator("#tree")).to_contain_text("/tower")
    await look(page, "watch")
    pause.lifted.set()

    report = page.frame_locator("iframe")
    await report.locator("#answer .claim", has_text=BRIDGE).click()
    await expect(report.locator("#panel mark")).to_contain_text(BRIDGE)
    await look(page, "citation")
    async with page.expect_popup() as opened:
        await report.locator(".sources a", has_text="/bridge").click()
    await expect((await opened.value).locator("h1")).to_have_text("Varda Bridge")
    await (await opened.value).close()

    await button(page, "Export").click()
    await look(page, "export")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Word").click()
    with (await (await download.value).path()).open("rb") as file:
        assert BRIDGE in " ".join(paragraph.text for paragraph in docx.Document(file).paragraphs)

    await button(page, "Ask a follow-up").click()
    await page.keyboard.type(ASK_HARBOUR)
    await look(page, "follow-up")
    await page.keyboard.press("Enter")
    await expect(report.locator("#answer")).to_contain_text(HARBOUR)

    await page.get_by_role("link", name="History").click()
    await expect(page.get_by_role("link", name=ASK_HARBOUR).first).to_be_visible()
    await look(page, "history")


async def test_audit_pasted_reports_recover_from_a_failure_and_keep_a_dropped_file_private(served, page):
    site = served.world.site
    await page.goto(f"{served.url}/audit")
    await button(page, "Check the citations").click()
    await expect(page.get_by_role("alert")).to_contain_text("Paste a report")
    text = f"{BRIDGE} [1] {TOWER.replace('1987', '1978')} [2]\n\n[1] {site.url('bridge')}\n[2] {site.url('tower')}"
    await page.get_by_label("Paste the report").fill(text)
    await look(page, "audit")
    await button(page, "Check the citations").click()
    report = page.frame_locator("iframe")
    await report.locator("#answer .claim.bad").click()
    await expect(report.locator("#panel mark")).to_contain_text(TOWER)
    await look(page, "audited")

    await page.goto(f"{served.url}/audit")
    await page.evaluate(PASTE, [f'<p>{TOWER} <a href="{site.url("tower")}">[1]</a></p>', f"{TOWER} [1]"])
    await button(page, "Check the citations").click()
    await expect(report.locator("#answer .claim.good")).to_contain_text(TOWER)

    query = "What do flats near Zyxquor <img src=x> Browserton cost?"
    served.world.script.planner = lambda body: Answer(error="model 'fake' not found", status=404)
    await page.goto(served.url)
    await page.evaluate(DROP, ["<b>lease.md", LEASE])
    await expect(button(page, "Remove <b>lease.md")).to_be_visible()
    await page.get_by_label("What do you want to know?").fill("What is the rent in my <script> lease?")
    await look(page, "dropped")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert").first).to_contain_text("fake")
    await expect(page.locator("h1")).to_contain_text("<script>")
    await look(page, "failed")
    served.world.script.planner = ask_about_the_flat(query)
    await button(page, "Try again").click()
    await expect(page.locator("#approval blockquote")).to_have_text(query)
    await look(page, "approval")
    await button(page, "Keep it private").click()
    await expect(report.locator("#answer")).to_contain_text(LEASE)
    assert not site.saw("Browserton")
