import random
import re

from dossier.sources.passages import Boilerplate
from tests.support.documents import passages_of, read


def test_a_long_paragraph_is_cut_between_sentences():
    passages = passages_of("## Quay\n\n" + "Dr. Lee dredged 3.5 km of the channel in the spring of that year. " * 30)
    assert len(passages) > 2
    for passage in passages:
        assert passage.text.startswith("Dr. Lee") and passage.text.endswith("year.")
        assert 50 <= len(passage.text.split()) <= 160
        assert passage.context == "Quay"


def test_short_lines_are_joined_but_not_across_a_heading_or_a_page():
    assert [(p.context, p.text) for p in passages_of("# Elm\n\n$900\n\n2 beds\n\n# Oak\n\n$700")] == [
        ("Elm", "$900\n\n2 beds"),
        ("Oak", "$700"),
    ]
    assert [(p.page, p.text) for p in passages_of("One.\f\fThree.", "a.txt")] == [(1, "One."), (3, "Three.")]


def test_rows_come_with_their_caption_and_header():
    passages = passages_of("Rents in euros\nFlat,Rent\n" + "".join(f"Flat {n},{900 + n}\n" for n in range(60)), "a.csv")
    assert len(passages) > 1
    assert {passage.context for passage in passages} == {"Rents in euros\n| Flat | Rent |"}
    assert [row for p in passages for row in p.text.split("\n")] == [f"| Flat {n} | {900 + n} |" for n in range(60)]


def test_a_heading_with_nothing_under_it_can_still_be_found():
    assert any("$1,450" in p.text + p.context for p in passages_of("# Elm Court\n\n## $1,450\n\n## Rooms\n\nTwo beds."))


def test_menus_are_marked():
    story = "<p>The harbour authority dredged the channel last spring, so larger ferries now call.</p>"
    passages = passages_of(f"<html><nav>Home and away</nav><article>{story}</article></html>", "a.html")
    assert [isinstance(passage, Boilerplate) for passage in passages] == [True, False]


def test_passages_are_exact_bounded_and_leave_no_words_out():
    generator = random.Random(2)
    parts = [
        "word ",
        "Long sentence here. ",
        "\n",
        "\n\n",
        "港口很大。",
        "x" * 950,
        "; ",
        "and so on " * 40,
        "\n\n| a | b |\n\n",
    ]
    for _ in range(100):
        text = "Start " + "".join(generator.choices(parts, k=30))
        whole, passages = read(text, "a.txt").text, passages_of(text, "a.txt")
        assert all(p.text == whole[p.start : p.end] == p.text.strip() and len(p.text) < 1600 for p in passages)
        assert re.sub(r"\s", "", "".join(p.text for p in passages)) == re.sub(r"\s", "", whole)
