import random

import pytest

from dossier.core.errors import SourceError
from dossier.core.records import page_at
from tests.support.documents import drawn_pdf, read, typeset, words_at

STATEMENT = """
#align(center)[*STATEMENTS OF OPERATIONS* \\ (In millions)]
#table(columns: (2fr, 1fr, 1fr, 1fr, 1fr), stroke: none, align: (left, right, right, right, right),
  [], table.cell(colspan: 2, align: center)[*Three Months Ended*],
  table.cell(colspan: 2, align: center)[*Six Months Ended*],
  [], [*June 30, \\ 2024*], [*June 30, \\ 2023*], [*June 30, \\ 2024*], [*June 30, \\ 2023*],
  [Net sales:], [], [], [], [],
  [#h(1em) Boats], [\\$ #h(1fr) 1,200], [\\$ #h(1fr) 1,100], [\\$ #h(1fr) 2,300], [\\$ #h(1fr) 2,150],
  [#h(1em) Repairs], [310], [], [600], [(12)],
  [Total net sales], [1,510], [1,100], [2,900], [2,138],
  [Income from the sale of moorings and other property], [7], [—], [9], [4],
)
Sales rose in both periods.
"""


def test_a_financial_table_has_full_headings_labels_and_scale():
    document = read(typeset(STATEMENT), "a.pdf")
    [table] = document.tables
    assert table.caption == "STATEMENTS OF OPERATIONS (In millions)"
    assert table.header[1:] == tuple(
        f"{months} Months Ended June 30, {year}" for months in ("Three", "Six") for year in (2024, 2023)
    )
    assert table.rows == (
        ("Net sales: Boats", "$1,200", "$1,100", "$2,300", "$2,150"),
        ("Net sales: Repairs", "310", "", "600", "(12)"),
        ("Total net sales", "1,510", "1,100", "2,900", "2,138"),
        ("Income from the sale of moorings and other property", "7", "—", "9", "4"),
    )
    assert document.text.endswith("|\n\nSales rose in both periods.")


def test_a_table_of_words_and_one_that_runs_over_a_page():
    rows = "".join(f"[Pier {n}], [{n * 7}], [{n * 9}]," for n in range(1, 16))
    document = read(
        typeset(
            "#set page(height: 9cm)\n"
            "#table(columns: 3, inset: 7pt, [Port], [Country], [Sea],"
            " [Izmir], [Turkey], [Aegean], [Bari], [Italy], [Adriatic])\n"
            f"Traffic was as follows:\n#table(columns: 3, inset: 7pt, [Pier], [Ships], [Cranes], {rows})"
        ),
        "a.pdf",
    )
    assert document.tables[0].rows == (("Izmir", "Turkey", "Aegean"), ("Bari", "Italy", "Adriatic"))
    assert len(document.tables) > 2
    assert {table.header for table in document.tables[1:]} == {("Pier", "Ships", "Cranes")}
    assert [row for table in document.tables[1:] for row in table.rows] == [
        (f"Pier {n}", str(n * 7), str(n * 9)) for n in range(1, 16)
    ]


def test_justified_columns_read_in_order_with_their_words_whole():
    generator = random.Random(1)
    words = [
        *("international", "responsibility", "of", "the"),
        *("harbour", "administration", "demonstrates", "considerable"),
        *("improvement",),
    ]
    prose = " ".join(generator.choices(words, k=330))
    document = read(typeset(f"#set page(columns: 2, height: 22cm)\n#set par(justify: true)\n{prose}"), "a.pdf")
    assert document.text.split() == prose.split()


def test_columns_that_were_drawn_line_by_line_across_the_page():
    lines = {side: [f"the {side} column goes on with line {n} of it" for n in range(5)] for side in ("left", "right")}
    content = "".join(
        words_at(x, 700 - 12 * n, lines[side][n]) for n in range(5) for side, x in (("left", 60), ("right", 320))
    )
    assert read(drawn_pdf(content), "a.pdf").text == " ".join(lines["left"] + lines["right"])


def test_pages_running_heads_and_raised_figures():
    document = read(
        typeset(
            "#set page(footer: context [Harbour review, page #counter(page).display()])\n= Dredging\n"
            "It moved 10#super(typographic: false)[6] tonnes.#pagebreak()#pagebreak()The quay reopened in May."
        ),
        "https://example.org/download?id=3",
    )
    assert document.title == "Dredging"
    assert "10⁶ tonnes" in document.text
    assert page_at(document.page_starts, document.text.index("The quay")) == 3
    assert "Harbour review" in document.text and "Harbour review" not in document.main


def test_unseen_text_is_dropped_and_white_on_dark_is_kept():
    content = (
        words_at(60, 700, "The rent is 900 a month, and is due on the first day.")
        + words_at(60, 650, "WHITE", "1 g")
        + words_at(60, 600, "UNPAINTED", "3 Tr")
        + words_at(60, 550, "TINY", "/F 0.5 Tf")
        + words_at(-300, 500, "OUTSIDE")
        + "50 390 200 30 re f\n"
        + words_at(60, 400, "Banner", "1 g")
    )
    assert read(drawn_pdf(content), "a.pdf").text == "The rent is 900 a month, and is due on the first day.\n\nBanner"


def test_a_page_on_its_side():
    content = "0 1 -1 0 612 0 cm\n" + words_at(60, 500, "First comes this line.") + words_at(60, 450, "Then this.")
    assert read(drawn_pdf(content), "a.pdf").text.split() == ["First", "comes", "this", "line.", "Then", "this."]


PICTURE = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q\n"
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"


def test_a_scan_with_a_text_layer_is_read():
    sentence = "The tenant shall pay the rent on the first day of each month."
    assert read(drawn_pdf(PICTURE + words_at(60, 700, sentence, "3 Tr")), "a.pdf").text == sentence


@pytest.mark.parametrize(
    ("data", "failure"),
    [
        (drawn_pdf(PICTURE), "scanned"),
        (drawn_pdf(words_at(60, 700, "Locked"), LOCK), "encrypted"),
        (drawn_pdf("")[:40], "broken"),
        (b"no PDF at all", "broken"),
        (drawn_pdf(""), "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_named(data, failure):
    with pytest.raises(SourceError) as caught:
        read(data, "a.pdf")
    assert caught.value.failure == failure


def test_no_word_is_lost_wherever_the_words_stand():
    generator = random.Random(7)
    for _ in range(150):
        content, expected = "", []
        for row in range(14):
            for column in generator.sample(range(5), generator.randint(1, 5)):
                mark = f"{row + 10}{column}"
                text = generator.choice(
                    ["7{}", "\\(7{}\\)", "Label{}:", "word{}", "Total {}", "a b c d e f g h i j {}"]
                )
                content += words_at(40 + 110 * column + generator.choice([0, 0, 12]), 700 - 13 * row, text.format(mark))
                expected.append(mark)
        text = read(drawn_pdf(content), "a.pdf").text
        assert [mark for mark in expected if mark not in text] == []


def test_a_cash_flow_total_is_not_put_under_the_last_subsection():
    lines = [
        (50, "Operating activities:", "", ""),
        (60, "Net income", "700", "600"),
        (60, "Changes in assets:", "", ""),
        (70, "Inventories", "120", "110"),
        (70, "Receivables", "130", "140"),
        (80, "Cash generated by operating activities", "950", "850"),
    ]
    drawing = words_at(400, 714, "2024") + words_at(480, 714, "2023")
    for number, (left, label, *figures) in enumerate(lines):
        cells = zip((left, 405, 485), (label, *figures), strict=True)
        drawing += "".join(words_at(x, 700 - 14 * number, text) for x, text in cells if text)
    [table] = read(drawn_pdf(drawing), "a.pdf").tables
    assert table.rows[-2][0].endswith("Changes in assets: Receivables")
    assert table.rows[-1] == ("Cash generated by operating activities", "950", "850")
