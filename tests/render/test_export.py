import csv
import io
import json
import sys
import zipfile

import docx
import pypdfium2
import pytest
from lxml import etree

from dossier.core.errors import UsageError
from dossier.core.results import Cell, Grid, Paragraph
from dossier.render.export import SUFFIXES, export
from tests.support.results import ACCOUNTS, NEWS, NOTES, ferry, hostile, refreshed, texts

WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def exported(result, to):
    return export(result, [], texts, to)


def pdf_text(result):
    pytest.importorskip("typst")
    with pypdfium2.PdfDocument(exported(result, "pdf")) as document:
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in document).split())


def rows(result):
    return list(csv.reader(io.StringIO(exported(result, "csv").decode("utf-8-sig"))))


def test_pdf_keeps_citations_and_turkish_letters():
    text = pdf_text(ferry())
    for expected in ("March 2024. [2]", "[1, p. 12]", "(inferred)", "Not confirmed", "İskele ağı: kış ölçümü", NEWS):
        assert expected in text


def test_pdf_shows_markup_as_text():
    text = pdf_text(hostile())
    assert '#read("/x") $x$' in text
    assert "<script>alert(1)</script>" in text


def test_pdf_without_its_extra_names_the_fix(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(UsageError, match=r"dossier-research\[pdf\]"):
        exported(ferry(), "pdf")


def test_docx_citations_are_footnotes():
    package = zipfile.ZipFile(io.BytesIO(exported(ferry(), "docx")))
    body, notes = (etree.fromstring(package.read(f"word/{name}.xml")) for name in ("document", "footnotes"))
    cited = [
        notes.xpath("string(w:footnote[@w:id=$id]/w:p[1])", id=number, namespaces=WORD).strip()
        for number in body.xpath("//w:footnoteReference/@w:id", namespaces=WORD)
    ]
    assert len(cited) == 6
    assert cited[0] == f"[1] Port authority accounts, 2025, p. 12: {ACCOUNTS}"
    assert cited[3] == f"[3] İskele ağı: kış ölçümü: {NOTES}"
    assert b"footnotes+xml" in package.read("[Content_Types].xml")
    used = {
        name for part in (body, notes) for name in part.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val", namespaces=WORD)
    }
    assert used <= set(etree.fromstring(package.read("word/styles.xml")).xpath("//@w:styleId", namespaces=WORD))


def test_docx_shows_markup_as_text_and_links_only_the_web():
    document = docx.Document(io.BytesIO(exported(hostile(), "docx")))
    assert document.paragraphs[0].text.startswith("<script>alert(1)</script>")
    links = [link.url for paragraph in document.paragraphs for link in paragraph.hyperlinks]
    assert links == ["https://ok.example/a%20b%22%3E%3Ci%3E"]


def test_csv_has_plain_values_and_leaves_unknowns_empty():
    assert rows(ferry()) == [["boat", "energy"], ["Diesel", "820000"], ["Hybrid", ""], ["Electric", "410000"]]


@pytest.mark.parametrize(
    ("value", "field"),
    [("=1+1", "'=1+1"), ("\t\x00 @SUM(A1)", "'@SUM(A1)"), ("+1", "'+1"), ("-x", "'-x"), ("a;=1", "a;'=1"), (-5, "-5")],
)
def test_csv_defuses_formulas_but_not_numbers(value, field):
    grid = Grid(header=("A",), keys=("=a",), rows=((Cell(text="", value=value),),))
    assert rows(ferry(body=(grid,))) == [["'=a"], [field]]


def test_csv_of_a_run_without_a_table_lists_the_claims():
    header, first, *_ = rows(refreshed())
    assert dict(zip(header, first, strict=True)).items() >= {"verdict": "supported", "source": NEWS}.items()


def test_bibtex():
    entries = exported(ferry(), "bibtex").decode().split("@misc")[1:]
    assert entries[1].startswith("{dossier20260503090000-2,\n  title = {{A quieter crossing}},")
    assert f"url = {{{NEWS}}}" in entries[1]
    assert "url =" not in entries[2]


def test_bibtex_cannot_run_commands_or_close_a_field():
    text = exported(hostile("}} \\input{x} 5% & more"), "bibtex").decode()
    assert "\\input" not in text
    assert "5\\% \\& more" in text
    assert text.count("{") == text.count("}")


def test_csl():
    _, news, notes = json.loads(exported(ferry(), "csl"))
    assert (news["URL"], news["issued"]) == (NEWS, {"date-parts": [[2025, 4, 2]]})
    assert (notes["type"], notes["title"]) == ("document", "İskele ağı: kış ölçümü")


@pytest.mark.parametrize("to", ["docx", "html", "csl", "csv", "pdf"])
def test_a_run_that_found_nothing_can_be_exported(to):
    if to == "pdf":
        pytest.importorskip("typst")
    assert exported(ferry(status="no_evidence", body=(Grid(header=(), rows=()),), claims=(), sources=()), to)


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(UsageError, match=", ".join(SUFFIXES)):
        exported(ferry(), "odt")


def test_pdf_sets_a_very_wide_table_row_by_row():
    names = tuple(f"Heading{number}" for number in range(24))
    row = tuple(Cell(text=f"Unbreakable{number}" + " and more" * 9 * (number == 6)) for number in range(24))
    text = pdf_text(ferry(body=(Grid(header=names, rows=(row, row)),)))
    assert text.count("Heading23") == text.count("Unbreakable23") == 2


def test_word_gives_a_very_wide_table_wider_pages_of_its_own():
    names = tuple(f"Heading{number}" for number in range(22))
    result = ferry(body=(Grid(header=names, rows=(tuple(Cell(text=name) for name in names),)),))
    document = docx.Document(io.BytesIO(exported(result, "docx")))
    before, own, after = (section.page_width.pt for section in document.sections)
    assert before == after < own <= 22 * 72
    assert document.tables[0].columns[0].width.pt > 60


def test_csv_puts_no_claim_in_the_answer_of_a_run_that_has_none():
    result = ferry(status="no_evidence", body=(Paragraph(claims=(0,)),))
    rows = csv.DictReader(io.StringIO(exported(result, "csv").decode("utf-8-sig")))
    assert {row["in_answer"] for row in rows} == {"false"}
