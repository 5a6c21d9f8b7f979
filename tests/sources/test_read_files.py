import io
import zipfile
from datetime import datetime
from email.message import EmailMessage

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from dossier.core.errors import SourceError
from tests.support.documents import read, saved

RENTS = (("Elm, 2nd floor", "1450"), ("Çınar", "990"))


@pytest.mark.parametrize(
    "data",
    [
        'Flat,Rent\n"Elm, 2nd floor",1450\nÇınar,990\n'.encode(),
        "Flat;Rent\r\nElm, 2nd floor;1450\r\nÇınar;990".encode("utf-8-sig"),
        "Flat\tRent\nElm, 2nd floor\t1450\nÇınar\t990\n".encode("utf-16"),
        "sep=;\nFlat;Rent;\rElm, 2nd floor;1450;\r;;\rÇınar;990;\r".encode(),
        '```csv\nFlat,Rent\n"Elm, 2nd floor",1450\nÇınar,990\n```\n'.encode(),
        'Rents in May\n\nFlat, Rent\n"Elm, 2nd floor", 1450\n\nÇınar, 990\n\n\n'.encode(),
    ],
)
def test_csv_as_people_save_it(data):
    [table] = read(data, "rents.CSV").tables
    assert (table.header, table.rows) == (("Flat", "Rent"), RENTS)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "The rent is £1,200 a month."),
        ("cp1252", "flat,rent A,£1200 B,£950 C,£875"),
        ("cp1252", "Area: 45 m², at 20°C."),
        ("cp1250", "Czynsz wynosi 2000 złotych miesięcznie, płatne z góry."),
        ("cp1252", "The café’s rent in Zürich is €1,200 for 80 m²."),
        ("cp1254", "Kiracı her ayın başında öder; İstanbul Şişli'deki daire için sözleşme yapılmıştır."),
        ("gbk", "租金为每月一千二百元，押金两个月。"),
    ],
)
def test_old_encodings_keep_their_signs_and_letters(encoding, text):
    assert read(text.encode(encoding), "a.txt").text == text


@pytest.mark.parametrize(
    ("top", "header"),
    [
        (",2023,,2024,\nFlat,Rent,Cost,Rent,Cost", ("Flat", "2023 Rent", "2023 Cost", "2024 Rent", "2024 Cost")),
        (
            "Flat,Rent,Area,Heat,Rise\n,€,m²,(kWh a year),%",
            ("Flat", "Rent €", "Area m²", "Heat (kWh a year)", "Rise %"),
        ),
    ],
)
def test_a_header_of_two_rows(top, header):
    [table] = read(f"{top}\nElm,900,50,950,6\n", "a.csv").tables
    assert (table.header, table.rows) == (header, (("Elm", "900", "50", "950", "6"),))


def test_front_matter_with_spaces_after_its_lines():
    document = read("--- \ntitle: Lease \ndate: 2024-03-05 \n--- \nThe rent is 900. \n", "a.md")
    assert (document.title, document.published) == ("Lease", "2024-03-05")


def test_a_page_saved_as_one_file():
    archive = EmailMessage()
    markup = "<link rel=stylesheet href=cid:screen><link rel=stylesheet href=cid:paper media=print>"
    markup += "<h1>Café</h1><p>The rent is €900 a month.</p><p class='off'>SECRET</p>"
    archive.add_related(markup, "html", cte="quoted-printable", headers=["Content-Location: https://example.org/a"])
    archive.add_related("body > .off {display: none}", "css", headers=["Content-Location: cid:screen"])
    archive.add_related("p {display: none}", "css", headers=["Content-Location: cid:paper"])
    document = read(bytes(archive), "a.mhtml")
    assert (document.text, document.origin) == ("# Café\n\nThe rent is €900 a month.", "https://example.org/a")


def test_decimal_commas_are_not_delimiters():
    [table] = read("Flat;Area\nElm;54,5\nOak;61,0\n", "a.csv").tables
    assert table.rows == (("Elm", "54,5"), ("Oak", "61,0"))


def test_xlsx_shows_what_the_spreadsheet_shows():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Budget"
    for row in (
        ["In thousands"],
        ["Flat", "Rent", "Rise", "From", "Note"],
        ["Elm", 0.1 + 0.2, 0.035, datetime(2024, 5, 1), "SECRET"],
        ["SECRET", 1],
        [],
        ["Cost", "Amount"],
        ["Water", 30],
    ):
        sheet.append(row)
    sheet["B3"].number_format, sheet["C3"].number_format = '"$"#,##0.00', "0.0%"
    sheet.column_dimensions["E"].hidden = sheet.row_dimensions[4].hidden = True
    sheet["XFD1048576"].number_format = "0"
    book.create_sheet("Old").append(["SECRET"])
    book["Old"].sheet_state = "hidden"
    document = read(saved(book), "a.xlsx")
    first, second = document.tables
    assert (first.caption, first.header) == ("Budget In thousands", ("Flat", "Rent", "Rise", "From"))
    assert first.rows == (("Elm", "$0.3", "3.5%", "2024-05-01"),)
    assert (second.header, second.rows) == (("Cost", "Amount"), (("Water", "30"),))
    assert "SECRET" not in document.text


@pytest.mark.parametrize(
    ("pattern", "shown"),
    [
        (r"#,##0.00\ _€", "5.2"),  # a gap as wide as the sign, as in German and Turkish Excel's plain numbers
        ("0.0_%", "5.2"),
        (r'_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-', "€5.2"),
        ("[$£-809]#,##0.00", "£5.2"),
        ("[$-409][Blue]0.0", "5.2"),
        ('"$"0.0"M"', "$5.2 M"),
        ('"$"0.0,,"M"', "$5.2"),
        (r"0.0\ \k\g", "5.2 kg"),
        ("0.0 [$CHF]", "5.2 CHF"),
        ('0.0"%"', "5.2 %"),
        ("0%", "520%"),
    ],
)
def test_a_number_has_the_signs_that_its_format_shows(pattern, shown):
    book = openpyxl.Workbook()
    book.active.append([5.2])
    book.active["A1"].number_format = pattern
    assert read(saved(book), "a.xlsx").text == shown


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ('Flat\tRent\r\n"Elm, 2nd floor"\t1450\r\nÇınar\t990\r\n'.encode("utf-16"), "Unicode text from Excel.txt"),
        ('[["Flat", "Rent"], ["Elm, 2nd floor", 1450], ["Çınar", "990"]]', "rows.json"),
    ],
)
def test_tables_under_other_names(data, name):
    [table] = read(data, name).tables
    assert (table.header, table.rows) == (("Flat", "Rent"), RENTS)


def test_a_list_with_tabs_is_no_table():
    assert read("1.\tPay.\n2.\tClean.\n3.\tLeave.\n", "a.txt").text == "1. Pay.\n2. Clean.\n3. Leave."


def test_a_figure_that_opens_a_markdown_paragraph_is_kept():
    assert read("19. yüzyılda kuruldu.\n\nSonra:\n\n1. Bir\n2. İki", "a.md").text.startswith("19. yüzyılda kuruldu.\n")


def test_a_repeated_column_name_does_not_pull_a_word_tables_first_row_into_its_header():
    rows = (("Flat", "2023", "%", "2024", "%"), ("Elm", "900", "2", "950", "6"), ("Oak", "700", "1", "720", "3"))
    file = docx.Document()
    for row, texts in zip(file.add_table(3, 5).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    [table] = read(saved(file), "a.docx").tables
    assert (table.header, *table.rows) == rows


def test_docx_with_tracked_changes_hidden_text_and_a_table():
    file = docx.Document()
    file.add_heading("Lease", 1)
    paragraph = file.add_paragraph("The rent is ")
    for change in (
        "<w:del {}><w:r><w:delText>900</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>950</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    paragraph.add_run(" for 54 m")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run("SECRET").font.hidden = True
    file.add_paragraph("Table 1. Rents", style="Caption")
    table = file.add_table(0, 2)
    for row in (("Flat", "Rent"), *RENTS):
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    file.sections[0].footer.paragraphs[0].text = "Draft of May"
    document = read(saved(file), "a.docx")
    assert document.title == "Lease"
    assert document.text.startswith("# Lease\n\nThe rent is 950 for 54 m²\n\nTable 1. Rents\n| Flat | Rent |\n")
    assert document.tables[0].rows == RENTS
    assert "Draft of May" in document.text and "Draft" not in document.main


def test_markdown_is_read_as_it_would_be_shown():
    document = read(
        "---\r\ntitle: 'Notes'\r\ndate: 2024-05-01\r\n---\r\nThe **rent** is\r\n[due](https://example.org/) soon."
        "<!-- SECRET -->\r\nDeposit: 900\r\nKeys go to <tenant name> by List<int>.\r\n\r\n"
        "|Flat|Rent|\r\n|-|-|\r\n|Elm|900|",
        "a.md",
    )
    assert (document.title, document.published) == ("Notes", "2024-05-01")
    assert "The rent is due soon.\nDeposit: 900 Keys go to <tenant name> by List<int>." in document.text
    assert "SECRET" not in document.text
    assert document.tables[0].rows == (("Elm", "900"),)


def test_wrapped_text_is_joined_and_unseen_characters_go():
    text = (
        "The tenant shall pay the rent on the first day of\r\neach mo\u00adnth.\x1b\r\n \r\nRent: 900\r\nPets: no\r\n"
    )
    assert (
        read(text, "a.txt").text
        == "The tenant shall pay the rent on the first day of each month.\n\nRent: 900\nPets: no"
    )


def test_json_records_become_a_table_unless_it_is_wanted_raw():
    text = '{"city": "Bari", "flats": [{"name": "Elm", "rent": {"eur": 900.50}}, {"name": "Oak", "pets": true}]}'
    document = read(text, "https://example.org/api", media_type="application/json")
    assert document.text.startswith("city: Bari\n\nflats\n| name | rent eur | pets |")
    assert document.tables[0].rows == (("Elm", "900.50", ""), ("Oak", "", "true"))
    assert read(text, "a.json", raw=True).text == text
    assert read('{"a": 1}\n{"a": 2}\n', "a.jsonl").tables[0].rows == (("1",), ("2",))


def rewritten(office_file, old, new):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved(office_file))) as source, zipfile.ZipFile(buffer, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return buffer.getvalue()


STRICT = b"schemas.openxmlformats.org/officeDocument/2006/", b"purl.oclc.org/ooxml/officeDocument/"


def zipped(name, megabytes):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w") as file,
    ):
        for _ in range(megabytes):
            file.write(bytes(1_000_000))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "failure", "words"),
    [
        ("a.docx", lambda: zipped("word/document.xml", 201), "too_large", "200 MB"),
        ("a.xlsb", lambda: zipped("xl/workbook.bin", 0), "unsupported", "PDF, DOCX"),
        ("a.docx", lambda: zipped("word/document.xml", 1)[:200], "broken", "incomplete"),
        ("a.docx", lambda: rewritten(docx.Document(), *STRICT), "unsupported", "Strict"),
        ("a.xlsx", lambda: rewritten(openpyxl.Workbook(), *STRICT), "unsupported", "Strict"),
        ("a.dotx", lambda: rewritten(docx.Document(), b"document.main", b"template.main"), "unsupported", "template"),
        ("a.zip", lambda: zipped("a.txt", 0), "unsupported", "PDF, DOCX"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted", "password"),
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0", "unsupported", "Save it as"),
        ("a.png", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "unsupported", "PDF, DOCX"),
        ("a.json", lambda: b'{\n"a": }', "broken", "line 2"),
        ("a.csv", lambda: b'a,b\n1,"2\n3,4\n5,6\n', "broken", "line 2"),
        ("a.txt", lambda: b" \n", "empty", "no text"),
        ("a.txt", lambda: b"a" * 10_000_001, "too_large", "10,000,000"),
    ],
)
def test_what_cannot_be_read_is_named(name, make, failure, words):
    with pytest.raises(SourceError, match=words) as caught:
        read(make(), name)
    assert caught.value.failure == failure
