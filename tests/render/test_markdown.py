import json
import random
import re

import lxml.html
import pytest
from markdown_it import MarkdownIt

from dossier.core import events as ev
from dossier.core.results import Claim, Evidence, Job, Map, Note, Paragraph, Pin
from dossier.render.document import json_document
from dossier.render.markdown import answer_markdown, report_markdown
from tests.support.results import ACCOUNTS, HOSTILE, NEWS, NOTES, ferry, hostile, journal, refreshed

VIEWER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])


def viewed(markdown):
    return lxml.html.fragment_fromstring(VIEWER.render(markdown), create_parent="main")


def section(report, heading):
    return report.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def saying(text, verdict="supported"):
    return ferry(claims=(Claim(text=text, verdict=verdict),), body=(Paragraph(claims=(0,)),))


def test_the_answer_is_the_checked_body_with_numbers_in_reading_order():
    answer = answer_markdown(ferry())
    assert answer.startswith("Yes, the route is cheaper to run than it was. *(inferred)* Energy cost")
    assert "in 2023. [1, p. 12] That is a saving of 50%. *(derived: (820000 - 410000) / 820000 * 100 = 50)*" in answer
    assert "since March 2024. [2]" in answer
    assert "| Diesel | €820,000 [1, p. 12] |" in answer
    assert "9.96" not in answer
    assert "http" not in answer


def test_without_evidence_there_is_no_answer_but_the_report_says_what_was_tried():
    result = ferry(status="no_evidence", claims=(), sources=(), body=(Note(text="The search was throttled."),))
    assert answer_markdown(result) == json_document(result)["answer"] == ""
    assert "The search was throttled." in report_markdown(result, [])


def test_the_report_has_each_part():
    report = report_markdown(ferry(figures=(("Coverage", "80%"),)), journal())
    assert "the source says 6.96 million; the claim says 9.96 million" in section(report, "Not confirmed")
    assert f"[2] A quieter crossing: <{NEWS}>\n(published 2025-04-02, read 2026-05-03)" in section(report, "Sources")
    assert "> “It carried 1.2 million passengers in its first year.”" in section(report, "Sources")
    assert "(paywall): the page asks for a subscription" in section(report, "Could not be read")
    assert "running costs" in section(report, "Queries that left this machine")
    assert "winter charging" in section(report, "Queries withheld to keep your files private")
    assert "7 passed, 2 failed, 1 inferred" in section(report, "Citation audit (final answer)")
    assert "Coverage: 80%" in section(report, "Citation audit (final answer)")
    assert "Queries: electric" in section(report, "Shared context")
    assert "Prompt tokens: 2100" in section(report, "Usage")
    assert report.count("not that it is true") == 1


def test_an_address_that_a_model_made_up_is_not_listed():
    assert "made-up.example" not in report_markdown(ferry(), journal())


def test_rejected_model_text_is_only_in_the_trace_as_code():
    page = viewed(report_markdown(ferry(), journal("Dolphins built it.\n```\n# Answer\nDolphins built it. [1]")))
    trace = page.findall("pre")[-1]
    assert "not checked" in trace.getprevious().text
    assert page.text_content().count("Dolphins") == trace.text_content().count("Dolphins") > 0


def test_findings_rejected_on_the_way_are_listed_apart_from_the_claims():
    result = ferry(rejected=(Claim(text="It flies.", verdict="not_found", reason="no such passage"),))
    assert "not found: It flies. (no such passage)" in section(report_markdown(result, []), "Rejected findings")
    assert [claim["text"] for claim in json_document(result)["rejected"]] == ["It flies."]


def test_the_trace_leaves_out_the_wait_before_a_resume():
    events = [*journal(), ev.Resumed(at=90_000), ev.Notice(at=90_005, text="Again")]
    assert " 1:20 Again" in report_markdown(ferry(), events)


def test_claim_blocks():
    report = report_markdown(ferry(claim_blocks=True), [])
    assert re.search(rf'\[CLAIM 2\] Energy cost.*\n\[QUOTE 2\] "Energy for.*\n\[SRC 2\] <{ACCOUNTS}> \(p. 12\)', report)


def test_an_audit_marks_failing_claims_where_they_stand_and_lists_dead_sources():
    result = ferry(job=Job(kind="audit", goal="ferry.md"), body=(Paragraph(claims=tuple(range(10))),))
    report = report_markdown(result, [])
    assert "€9.96 million. [1, p. 12] **(conflict)** A second boat is on order. [4] **(unreadable)**" in report
    assert "[4] <https://made-up.example/>\n(not read)" in report
    assert "## Not confirmed" not in report


def test_a_refresh_shows_the_old_and_new_passage():
    report = report_markdown(refreshed(), [])
    assert "still hold: 1; changed: 1; gone: 1" in report
    assert re.search(r"Before: “It carried 0.9 .*\n.*Now 1: “It carried 1.2", section(report, "What changed"))
    assert "**gone:** Fares are free. [2]" in report


def test_unchecked_text_says_so():
    report = report_markdown(saying("Fares are free.", "unchecked"), [])
    assert "Fares are free. *(unchecked)*" in report
    assert "this report is unchecked" in report
    assert "0 passed" in report


def test_a_redirected_address_has_its_sources_number():
    cited = ferry().claims[3].evidence[0].model_copy(update={"source": "http://short.example/x"})
    claim = Claim(text="It runs.", verdict="supported", evidence=(cited, Evidence(source=NEWS)))
    assert answer_markdown(ferry(claims=(claim,), body=(Paragraph(claims=(0,)),))) == "It runs. [1]"


@pytest.mark.parametrize(
    "text", ["AT&T's p < 0.05 (about ~3%) in file_name, 2 * 3 = $6!", "-5 °C is 3.5 below.", "C# won."]
)
def test_ordinary_prose_is_unchanged(text):
    assert answer_markdown(saying(text)) == text


def test_any_sentence_renders_as_its_own_words():
    pieces = [*"\\`*_[]()<>!#-+=~|&;:. a1", "http://a.example/_x_", "www.", "&amp;", "<b>", "1. ", "```", "---", "ı"]
    generator = random.Random(1)
    for _ in range(1500):
        text = " ".join("".join(generator.choices(pieces, k=generator.randint(1, 8))).split()) or "a"
        page = viewed(answer_markdown(saying(text)))
        assert {element.tag for element in page.iter()} <= {"main", "p", "code"}, text
        assert page.text_content().strip() == text


@pytest.mark.parametrize("blocks", [False, True])
def test_hostile_text_stays_text(blocks):
    report = report_markdown(hostile().model_copy(update={"claim_blocks": blocks}), journal(HOSTILE))
    page = viewed(report)
    assert not re.search("[\x00\x07\x1b\u202e]", report)
    assert not page.xpath("//script | //img | //i")
    assert len(page.findall("h1")) == 1
    assert set(page.xpath("//a/@href")) == {"https://ok.example/a%20b%22%3E%3Ci%3E"}


def test_the_map_is_north_up_and_keeps_ranks():
    pins = (Pin(label="4. South", latitude=1, longitude=179.99), Pin(label="7. North", latitude=1.1, longitude=-179.99))
    picture = viewed(report_markdown(ferry(body=(Map(pins=pins),)), [])).find("pre").text_content().splitlines()
    assert [line.strip() for line in picture if len(line.strip()) == 1] == ["7", "4"]
    assert picture[-2:] == [" 4  South", " 7  North"]


def test_the_json_document():
    document = json.loads(json.dumps(json_document(ferry(report="runs/a.md"))))
    assert (document["status"], document["report"]) == ("complete", "runs/a.md")
    assert [(source["number"], source["source"]) for source in document["sources"]] == [
        (1, ACCOUNTS),
        (2, NEWS),
        (3, NOTES),
    ]
    assert [claim["in_answer"] for claim in document["claims"]] == [True] * 8 + [False] * 2
    assert document["claims"][1]["evidence"][0]["page"] == 12
    assert document["table"][:2] == [{"boat": "Diesel", "energy": 820000}, {"boat": "Hybrid", "energy": None}]
    assert document["usage"]["model_calls"] == 3
