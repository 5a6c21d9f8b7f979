import io
import zipfile
from email.message import EmailMessage

import pytest

from dossier.core.errors import SourceError
from dossier.render.export import export
from dossier.render.markdown import report_markdown
from dossier.sources.read.reports import read_report
from dossier.verify.citations import parse_report
from tests.support.results import ACCOUNTS, NEWS, NOTES, ferry, journal, texts

A, B, C = "https://a.example/one_two", "https://b.example/two?x=1&y=2", "https://c.example/three"
SPACES = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="urn:relationships"'


def tied(data, name):
    report = parse_report(read_report(data.encode() if isinstance(data, str) else data, name).text)
    return [(s.text, [c.address for c in s.citations]) for s in report.statements()]


def test_a_report_saved_from_a_terminal_loses_its_colours():
    assert tied(f"\x1b[1;32mSales rose\x1b[0m \x1b[36m[1]\x1b[0m.\n\nSources\n[1] {A}", "out.txt") == [
        ("Sales rose.", [A])
    ]


def test_html_links_footnotes_lists_and_tables():
    page = f"""<!doctype html><title>T</title><nav><a href="https://menu.example/">Home</a></nav><h1>Report</h1>
    <p>Sales <b>rose</b> by 10<sup>3</sup> (<a href="{A}">Acme</a>). Costs fell.<sup><a href="#fn" id="r">7</a></sup>
    <span hidden>Hidden words.</span></p><p>Rents * 2 held.<sup>2</sup></p><pre>curl {C}</pre>
    <table><tr><th>Firm<th>Year<th>Staff<tr><td rowspan=2>A|B<td>2024<td>40 [1]<tr><td>2025<td>50 [2]</table>
    <h2>References</h2><ol><li><a href="{A}">One</a><li><p>Two: {C}</ol>
    <div><p id="fn"><a href="#r">7</a> <a href="{B}">Note</a></p></div>"""
    assert tied(page, "report.html") == [
        ("Sales rose by 10³.", [A]),
        ("Costs fell.", [B]),
        ("Rents * 2 held.", [C]),
        ("A|B, Year: 2024", [A]),
        ("A|B, Staff: 40", [A]),
        ("A|B, Year: 2025", [C]),
        ("A|B, Staff: 50", [C]),
    ]


def test_a_source_cell_that_spans_rows_cites_each():
    page = f"""<table><tr><th>Firm<th>Staff<th>Source<tr><td>Acme<td>40<td rowspan=2><a href="{A}">Census</a>
    <tr><td>Beta<td>50</table>"""
    assert tied(page, "report.html") == [("Acme, Staff: 40", [A]), ("Beta, Staff: 50", [A])]


def test_a_report_saved_as_one_file():
    archive = EmailMessage()
    archive.add_related(f'<p>The café opened (<a href="{B}">News</a>).</p>', "html", cte="quoted-printable")
    assert tied(bytes(archive), "report.mhtml") == [("The café opened.", [B])]


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs):
    return f"<w:p>{''.join(runs)}</w:p>"


def docx(**parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {SPACES}>{content}</w:{name}>")
        for name, target in (("document", A), ("footnotes", B.replace("&", "&amp;"))):
            archive.writestr(f"word/_rels/{name}.xml.rels", f'<R><Relationship Id="r1" Target="{target}"/></R>')
    return out.getvalue()


def test_word_notes_links_fields_lists_tables_and_tracked_changes():
    footnote, endnote = (f'<w:r><w:{kind}Reference w:id="2"/></w:r>' for kind in ("footnote", "endnote"))
    link = f'<w:hyperlink r:id="r1">{run("Ac")}{run("me")}</w:hyperlink>'
    field = (
        f'<w:r><w:fldChar w:fldCharType="begin"/><w:instrText> HYPERLINK "{C}" </w:instrText></w:r>'
        f'{run("Beta")}<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )
    item = '<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="5"/></w:numPr></w:pPr>'
    rows = [(run("Firm"), run("Staff")), (run("Acme"), run("40") + endnote)]
    table = "".join("<w:tr>" + "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) + "</w:tr>" for row in rows)
    body = [
        paragraph(run("Sales "), f"<w:del>{run('fell')}</w:del><w:ins>{run('rose')}</w:ins>", run("."), footnote),
        paragraph(link, run(" bought "), field, run(" in May.")),
        f"<w:tbl>{table}</w:tbl>",
        paragraph(run("Rents held."), '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>'),
        paragraph(run("Sources")),
        paragraph(item, run(C)),
        paragraph(item, link),
    ]
    data = docx(
        document=f"<w:body>{''.join(body)}</w:body>",
        footnotes=f'<w:footnote w:id="2">{paragraph(link)}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{paragraph(run(f"See {C}."))}</w:endnote>',
        numbering='<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl>'
        '</w:abstractNum><w:num w:numId="5"><w:abstractNumId w:val="1"/></w:num>',
    )
    assert tied(data, "report.docx") == [
        ("Sales rose.", [B]),
        ("Acme bought Beta in May.", [A, C]),
        ("Acme, Staff: 40", [C]),
        ("Rents held.", [A]),
    ]


def test_a_report_from_word_on_the_web():
    assert tied(docx(document2=paragraph(run(f"Sales rose ({C})."))), "report.docx") == [("Sales rose.", [C])]


def test_pdf_links_raised_marks_footnotes_wrapped_addresses_and_running_heads():
    typst = pytest.importorskip("typst")
    long = "https://c.example/" + "/".join(f"folder-{n}" for n in range(12)) + "/end.html"
    source = f"""#set page(width: 11cm, height: 9cm, margin: 1.5cm, header: [Acme confidential], numbering: "1")
= Report
Sales of the electric ferry company rose sharply in the spring of last year, to 10#super(typographic: false)[6] tickets
(#link("{A}")[Acme]).

Costs fell.#footnote[See #link("{B}")[the accounts].]

Rents held.#super(typographic: false)[2]
#pagebreak()
Fares rose [2].
== References
#"[2] Third: {long}"
"""
    assert tied(typst.compile(source.encode()), "report.pdf") == [
        ("Sales of the electric ferry company rose sharply in the spring of last year, to 10⁶ tickets.", [A]),
        ("Costs fell.", [B]),
        ("Rents held.", [long]),
        ("Fares rose.", [long]),
    ]


@pytest.mark.parametrize("kind", ["md", "html", "docx", "pdf"])
def test_of_our_own_report_only_the_answer_is_read(kind):
    if kind == "pdf":
        pytest.importorskip("typst")
    result = ferry()
    data = report_markdown(result, journal()) if kind == "md" else export(result, journal(), texts, kind)
    found = dict(tied(data, f"report.{kind}"))
    wanted = {1: [ACCOUNTS], 2: [], 3: [NEWS], 4: [NEWS], 5: [NOTES]}
    assert {index: found.get(result.claims[index].text) for index in wanted} == wanted
    assert any("€820,000" in text and "Diesel" in text and cited == [ACCOUNTS] for text, cited in found.items())
    for unwanted in ("9.96", "second boat", "dolphins", "derived", "inferred", "passed", "harbour crossing", "quay"):
        assert unwanted not in " ".join(found)


@pytest.mark.parametrize(
    ("data", "name", "failure"),
    [
        (b" \n", "a.md", "empty"),
        (b"words", "a.docx", "broken"),
        (b"%PDF-1.7 x", "a.pdf", "broken"),
        (b"{}", "a.json", "unsupported"),
    ],
)
def test_what_is_no_report_is_refused(data, name, failure):
    with pytest.raises(SourceError) as caught:
        read_report(data, name)
    assert caught.value.failure == failure
