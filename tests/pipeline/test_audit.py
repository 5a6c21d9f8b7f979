import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import docx
import pytest

from dossier.api.audits import audit, audit_status, audit_text, run_audit_job
from dossier.api.checks import check_claim
from dossier.api.session import Session, conduct
from dossier.core.errors import UsageError
from dossier.core.records import Document
from dossier.core.results import Outcome
from dossier.core.settings import Settings
from dossier.render.export import export
from tests.support import results
from tests.support.runs import quick_reader  # noqa: F401
from tests.support.site import Site, article

pytestmark = pytest.mark.usefixtures("quick_reader")

FERRY = "The electric ferry entered service in March 2024. It carried 1.2 million passengers in its first year."
PIER = "The charging pier cost €6.96 million and was paid for by a regional grant."
RIDERS = "It carried 1.2 million passengers in its first year"
SAVED = "https://harbour.example/news/ferry"


@pytest.fixture
def site():
    with Site({"/ferry": FERRY, "/pier": PIER}) as running:
        yield running


@pytest.fixture
def settings(site, tmp_path):
    return site.settings(report_dir=tmp_path / "runs", cache_dir=tmp_path / "cache")


def verdicts(result):
    return [claim.verdict for claim in result.claims]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


async def test_each_claim_gets_its_verdict_and_passage(site, settings):
    report = f"""# Ferry
{RIDERS} [1]. The charging pier cost €9.96 million [2]. Dolphins steer the boat at night [1].
A second boat is on order [3]. Fares are free [8]. The mayor of Oslo resigned in 2019.

## Sources
1. {site.url("ferry")}
2. {site.url("pier")}?utm_source=chatgpt.com
3. {site.url("gone")}
4. {site.url("unused")}"""
    result = await audit_text(report, settings=settings)
    assert verdicts(result) == ["quoted", "conflict", "not_found", "unreadable", "unresolved", "uncited"]
    assert result.claims[1].evidence[0].quote == PIER and "6.96" in result.claims[1].reason
    assert sorted(site.paths) == ["/ferry", "/gone", "/pier"]
    assert [value for _, value in result.figures] == [
        "3 of 6 (50%)",
        "1 of 3 (33%)",
        "5 of 6 (83%)",
        "2 of 3 (66%)",
        "1",
    ]
    assert (result.status, audit_status(result), result.usage.model_calls) == ("partial", 3, 0)
    assert "3 of 6 (50%)" in Path(result.report).read_text(encoding="utf-8")


async def test_pages_are_read_at_once(site, settings):
    meeting = threading.Barrier(2, timeout=10)
    site.routes |= {path: lambda _: (meeting.wait(), article("Ferry", FERRY))[1] for path in ("/a", "/b")}
    result = await audit_text(f"{RIDERS} <{site.url('a')}>. {RIDERS} <{site.url('b')}>.", settings=settings)
    assert (verdicts(result), result.status, audit_status(result)) == (["quoted", "quoted"], "complete", 0)


async def test_with_no_web_citations_are_tied_and_nothing_is_fetched(site, settings):
    result = await audit_text(f"{RIDERS} ([Harbour]({site.url('ferry')})).", web=False, settings=settings)
    assert (verdicts(result), result.claims[0].evidence[0].source) == (["unreadable"], site.url("ferry"))
    assert (site.requests, result.status, audit_status(result)) == ([], "no_evidence", 3)


async def test_a_report_cannot_send_us_to_a_private_address(site, settings):
    guarded = settings.model_copy(update={"allow_hosts": ()})
    result = await audit_text(f"{RIDERS} <{site.url('ferry')}>.", settings=guarded)
    assert (verdicts(result), site.requests) == (["unreadable"], [])


async def test_nothing_checked_is_never_a_pass(settings):
    result = await audit_text("# Only a heading", settings=settings)
    assert (result.claims, audit_status(result)) == ((), 1)


async def test_a_source_that_was_not_read_may_hold_what_the_other_lacks(site, settings):
    both = f"<{site.url('pier')}> <{site.url('gone')}>"
    result = await audit_text(f"{RIDERS} {both}.\n\n{PIER} {both}", settings=settings)
    assert verdicts(result) == ["unreadable", "quoted"]
    assert "/gone could not be read" in result.claims[1].reason


async def test_a_file_is_read_only_when_it_is_given(settings, tmp_path):
    notes = write(tmp_path / "notes" / "Pier costs.txt", PIER)
    report = write(tmp_path / "notes" / "report.md", f"{PIER}[^1]\n\n[^1]: {notes}")
    assert verdicts(await audit(report, settings=settings)) == ["unreadable"]
    assert verdicts(await audit(report, sources=notes, settings=settings)) == ["quoted"]


async def test_saved_copies_are_matched_by_address_or_name(settings, tmp_path):
    write(tmp_path / "saved" / "x.html", article("Ferry", FERRY, head=f'<link rel="canonical" href="{SAVED}">'))
    for name in ("accounts.txt", "Pier costs.txt", "port.example_about.txt", "shared.txt", "a/two.txt"):
        write(tmp_path / "saved" / name, PIER)
    write(tmp_path / "saved" / "b" / "two.txt", FERRY)
    entries = ["https://port.example/2025/accounts.txt", "Accounts: Pier costs.txt", "https://port.example/about"]
    entries += ["a/two.txt", "two.txt", "https://one.example/shared.txt", "https://other.example/shared.txt"]
    report = f"{RIDERS} <{SAVED}#top>.\n\n" + "".join(
        f"{PIER}[^{n}]\n\n[^{n}]: {e}\n\n" for n, e in enumerate(entries, 1)
    )
    result = await audit_text(report, sources=tmp_path / "saved", web=False, settings=settings)
    assert verdicts(result) == ["quoted"] * 5 + ["unreadable"] * 3


async def test_storms_snippets_stand_in_for_pages(settings, tmp_path):
    info = {"url_to_unified_index": {SAVED: 3}, "url_to_info": {SAVED: {"title": "Ferry", "snippets": [FERRY]}}}
    write(tmp_path / "url_to_info.json", json.dumps(info))
    result = await audit(write(tmp_path / "article.txt", f"{RIDERS}[3]."), web=False, settings=settings)
    assert (verdicts(result), result.sources[0].kind) == (["quoted"], "snippet")
    write(tmp_path / "url_to_info.json", "[]")
    with pytest.raises(UsageError, match="not as STORM writes it"):
        await audit(tmp_path / "article.txt", web=False, settings=settings)


async def test_an_altered_quotation_fails_a_true_claim(site, settings):
    block = "[CLAIM {0}] " + PIER + '\n[QUOTE {0}] "pier cost €6.96 {1}"\n[SRC {0}] ' + site.url("pier") + "\n\n"
    result = await audit_text(block.format(1, "million") + block.format(2, "billion"), settings=settings)
    assert [claim.passed for claim in result.claims] == [True, False]
    assert "is not in the source" in result.claims[1].reason


async def test_a_resumed_audit_has_the_report_as_it_was(site, settings):
    first = await audit_text(f"{RIDERS} <{site.url('ferry')}>.", settings=settings)
    folder = Path(first.report).with_suffix("")
    lines = (folder / "journal.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "journal.jsonl").write_bytes(b"".join(lines[:-1]))
    again = await run_audit_job(first.job, settings, Session(folder=folder))
    assert (again.claims, site.paths) == (first.claims, ["/ferry"])


async def test_an_audit_that_never_saved_its_report_reads_no_file_in_its_place(site, settings):
    first = await audit_text(f"{RIDERS} <{site.url('ferry')}>.", name="notes.md", settings=settings)
    write(Path("notes.md"), "Another text altogether.")
    journal = Path(first.report).with_suffix("") / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().splitlines(keepends=True)[0])
    with pytest.raises(UsageError, match="Start the audit again"):
        await run_audit_job(first.job, settings, Session(folder=journal.parent))


async def test_an_audit_takes_any_spelling_of_its_language(settings):
    result = await audit_text("# Only a heading", settings=settings.model_copy(update={"output_lang": "tr-TR"}))
    assert result.job.lang == "tr"


@pytest.fixture
async def earlier(settings):
    ferry = results.ferry()
    claims = list(ferry.claims)
    claims[2] = claims[2].model_copy(update={"rests_on": (claims[1].text,)})
    claims[6] = claims[6].model_copy(update={"text": "Energy for the route cost €410,000 in 2025."})

    async def strategy(run):
        for source in ferry.sources:
            run.pool.keep(source, Document(text=results.PAGES[source.source], main=""))
        return Outcome(status="complete", body=ferry.body, claims=tuple(claims))

    return await conduct(ferry.job, settings, Session(), strategy)


async def test_our_own_report_passes_against_its_run_until_it_is_edited(earlier, settings, tmp_path):
    same = await audit(earlier.report, sources=earlier.report, web=False, settings=settings)
    assert [(c.text, c.failed) for c in same.claims] == [(earlier.claims[n].text, False) for n in earlier.placed()]
    assert (verdicts(same)[0], verdicts(same)[2], verdicts(same)[5]) == ("inferred", "derived", "translated")
    text = Path(earlier.report).read_text(encoding="utf-8")
    text = text.replace("1.2 million", "2.2 million", 1).replace("saving of 50%", "saving of 70%", 1)
    text = text.replace("| €410,000", "| €310,000").replace(
        "<!-- end of answer -->", "<!-- end of answer -->\n\nOslo paid €3 million."
    )
    edited = await audit(write(tmp_path / "edited.md", text), sources=earlier.report, web=False, settings=settings)
    failed = " ".join(claim.text for claim in edited.claims if claim.failed)
    assert sum(claim.failed for claim in edited.claims) == 4
    assert all(change in failed for change in ("2.2 million", "70%", "€310,000", "Oslo"))


async def test_an_exported_word_file_is_audited_after_an_edit(earlier, settings, tmp_path):
    path = tmp_path / "report.docx"
    path.write_bytes(export(earlier, [], results.texts, "docx"))
    assert audit_status(await audit(path, sources=earlier.report, web=False, settings=settings)) == 0
    document = docx.Document(path)
    paragraph = next(p for p in document.paragraphs if "March 2024" in p.text)
    paragraph.runs[0].text = paragraph.runs[0].text.replace("2024", "2021")
    paragraph.add_run(" The crossing takes 18 minutes [2].")
    document.save(path)
    result = await audit(path, sources=earlier.report, web=False, settings=settings)
    assert [claim.text for claim in result.claims if claim.failed] == [
        "The ferry has been in service since March 2021."
    ]
    assert any(claim.passed and "18 minutes" in claim.text for claim in result.claims)


async def test_a_changed_saved_copy_supports_nothing(earlier, settings):
    for path in Path(earlier.report).with_suffix("").glob("sources/*.txt"):
        path.write_bytes(path.read_bytes() + b"!")
    result = await audit(earlier.report, sources=earlier.report, web=False, settings=settings)
    assert not any(claim.passed for claim in result.claims) and "its hash" in result.claims[1].reason


async def test_a_missing_report_leaves_no_run(tmp_path):
    with pytest.raises(UsageError, match="no such file"):
        await audit(tmp_path / "none.md", settings=Settings(report_dir=tmp_path / "runs"))
    assert not (tmp_path / "runs").exists()


def test_one_claim():
    assert check_claim("The charging pier cost €6.96 billion.", PIER).verdict == "conflict"


def dossier(folder, *arguments, env=None, given=b""):
    command = [sys.executable, "-c", "from dossier.cli import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | (env or {}), input=given, capture_output=True)


def test_the_audit_command(site, tmp_path):
    write(tmp_path / "report.md", f"The charging pier cost €9.96 million <{site.url('pier')}>.")
    done = dossier(tmp_path, "audit", "report.md", "--json", env=site.env())
    document = json.loads(done.stdout)
    assert (done.returncode, document["claims"][0]["verdict"]) == (3, "conflict")
    assert (tmp_path / document["report"]).is_file()


def test_the_check_command_loses_no_line_to_a_bad_one(tmp_path):
    good = json.dumps({"id": "a", "claim": PIER, "source": f"{FERRY} {PIER}"}, ensure_ascii=False).encode()
    lines = [b"\xef\xbb\xbf" + good, b"", b"{oops", b'{"claim": "x"}', b'{"claim": "\xff", "source": ""}', b"[]", good]
    done = dossier(tmp_path, "check", "-", given=b"\r\n".join(lines))
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(a["id"], a["verdict"], a["quote"]) for a in answers] == [("a", "quoted", PIER)] * 2
    assert done.returncode == 2 and all(f"line {n}:".encode() in done.stderr for n in (3, 4, 5, 6))
