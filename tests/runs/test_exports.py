"""Exports through the command, from a run whose goal, page and model all wrote markup."""

import csv
import io
import json
from pathlib import Path

import docx
import lxml.html
import pypdfium2
import pytest

from tests.support.runs import document
from tests.support.site import article
from tests.support.world import BRIDGE, TOWER, command

MARKUP = '<script>alert(1)</script> **b** [l](javascript:x) #read("x")'
SENTENCE = f"=Iğdır İskelesi şöyle {MARKUP} opened in 1954."


def exported(capsys, run, to):
    code, out, err = command(capsys, "export", run, "--to", to)
    assert code == 0, err
    return Path(out.strip())


def test_markup_and_turkish_letters_stay_text_everywhere(world, capsys):
    world.site.pages["/pier"] = article(f"Iğdır {MARKUP}", SENTENCE)
    world.script.answer = world.script.findings = "Iğdır İskelesi opened in 1954."
    code, out, err = command(capsys, f"When was Iğdır İskelesi opened {MARKUP} \x1b]0;x\x07?", "--verbose")
    assert code == 0 and "Iğdır İskelesi" in out and "\x1b" not in out + err and "<script" not in out
    run = next(world.runs.glob("*/"))

    page = lxml.html.fromstring(exported(capsys, run, "html").read_bytes())
    assert len(page.xpath("//script")) == 1 and not page.xpath("//a[starts-with(@href, 'javascript')]")
    word = docx.Document(exported(capsys, run, "docx"))
    paper = pypdfium2.PdfDocument(exported(capsys, run, "pdf"))
    texts = {
        "html": page.text_content(),
        "docx": " ".join(paragraph.text for paragraph in word.paragraphs),
        "pdf": " ".join(sheet.get_textpage().get_text_range() for sheet in paper),
    }
    for name, text in texts.items():
        assert "".join(SENTENCE.split()) in "".join(text.split()), name
    rows = list(csv.DictReader(io.StringIO(exported(capsys, run, "csv").read_text(encoding="utf-8-sig"))))
    assert rows[0]["quote"] == f"'{SENTENCE}"
    assert json.loads(exported(capsys, run, "csl").read_bytes())[0]["URL"] == world.site.url("pier")
    bibtex = exported(capsys, run, "bibtex").read_text(encoding="utf-8")
    assert "Iğdır" in bibtex and r"\#read" in bibtex


def test_an_edited_export_is_never_replaced_unasked(run, capsys):
    first = exported(capsys, run, "csv")
    assert exported(capsys, run, "CSV") == first
    first.write_text("edited")
    assert (exported(capsys, run, "csv").name, first.read_text()) == (f"{run.name}.2.csv", "edited")
    assert exported(capsys, run, "html") == run.with_suffix(".html")
    for wrong in (["--to", "odt"], ["--to", "csv", "-o", run / "no" / "such.csv"]):
        assert command(capsys, "export", run, *wrong)[0] == 2


@pytest.mark.parametrize("to", ["md", "docx", "html", "pdf"])
def test_an_export_passes_an_audit_against_its_run(world, run, capsys, to):
    found = document(capsys, "audit", exported(capsys, run, to), "--from", run)
    assert ([claim["verdict"] for claim in found["claims"]], world.site.requests) == (["quoted"] * 3, [])


def test_a_table_passes_against_its_run_until_a_cell_is_edited(world, capsys, tmp_path):
    rows = "".join(f"<tr><td>{n}<td>{beds}<td>${rent}" for n, beds, rent in ((4, 1, "1,900"), (9, 2, "2,500")))
    listing = article("Elm Court", "Flats to let.").replace("</article>", f"<table><tr><th>Unit<th>Beds<th>Rent{rows}")
    world.site.pages["/elm"] = listing
    arguments = ["2 bed under $2800", "--workflow", "apartments", "--from", world.site.url("elm"), "--no-web"]
    report = Path(document(capsys, *arguments)["report"])
    verdicts = {claim["verdict"] for claim in document(capsys, "audit", report, "--from", report)["claims"]}
    assert verdicts == {"supported", "derived"}
    edited = tmp_path / "edited.md"
    edited.write_text(report.read_text(encoding="utf-8").replace("| $2,500 [", "| $2,300 [", 1), encoding="utf-8")
    claims = document(capsys, "audit", edited, "--from", report, status=3)["claims"]
    assert [claim for claim in claims if "2,300" in claim["text"] and claim["verdict"] in ("conflict", "partial")]


@pytest.mark.parametrize("to", ["md", "docx"])
def test_edits_by_hand_are_caught(world, run, capsys, to, tmp_path):
    path, edited = exported(capsys, run, to), tmp_path / f"edited.{to}"
    added = "It stands 310 metres tall [2]. The mayor of Selm resigned in 2019."
    if to == "md":
        text = path.read_text(encoding="utf-8").replace("1,240", "1,420", 1).replace(" [3]", f" [3] {added}", 1)
        edited.write_text(text, encoding="utf-8")
    else:
        word = docx.Document(path)
        paragraph = next(paragraph for paragraph in word.paragraphs if BRIDGE in paragraph.text)
        paragraph.runs[0].text = BRIDGE.replace("1,240", "1,420")
        paragraph.add_run(f" {added}")
        word.save(edited)
    claims = document(capsys, "audit", edited, "--from", run, status=3)["claims"]
    assert [claim["verdict"] for claim in claims] == ["conflict", "quoted", "quoted", "quoted", "uncited"]
    assert (claims[1]["text"], world.site.requests) == (TOWER, [])
