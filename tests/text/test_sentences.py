import random
from itertools import pairwise

import pytest

from dossier.text.folding import fold
from dossier.text.languages import detect_language
from dossier.text.sentences import sentence_spans, sentences
from dossier.text.words import terms

PIECES = [
    "word",
    "Dr.",
    "İ",
    "ß",
    "3.5",
    ".",
    ". ",
    "? ",
    "。",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "| ",
    "# ",
    "“",
    "桥",
    "😀",
    "é",
]


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Kern paid $3.50 in the U.S. for it.", "It broke."],
        ["Köprü 19. yüzyılda yapıldı.", "Prof. Tan onardı."],
        ["桥很长。", "它建于1990年。"],
    ],
)
def test_sentences_end_only_at_their_ends(expected):
    assert sentences(" ".join(expected)) == expected


def test_headings_items_and_rows_stand_alone():
    lines = ["# Rents", "- one item", "| Flat. Large | 900 |", "Text follows."]
    assert sentences("\n".join(lines)) == lines


def test_a_wrapped_line_is_put_together_again():
    text = "The bridge over the estuary was opened by the\nmayor in 1990."
    assert sentences(text) == [text]


def random_texts():
    chance = random.Random(3)
    return ["".join(chance.choices(PIECES, k=chance.randrange(40))) for _ in range(400)] + ["word " * 3000]


def test_spans_are_in_order_and_lose_nothing():
    for text in random_texts():
        spans = sentence_spans(text)
        assert all(first[1] <= second[0] for first, second in pairwise(spans)), text
        assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split()), text


def test_folding_keeps_every_offset():
    assert fold("İZMİR’de Café") == "izmir'de cafe"
    assert all(len(fold(text)) == len(text) for text in random_texts())


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The bridge of São Paulo is long.", "en"),
        ("Köprü ne zaman yapıldı?", "tr"),
        ("这座桥有多长？", "zh"),
        ("Die Brücke ist nicht sehr lang und sie wurde im Winter gebaut.", "de"),
    ],
)
def test_detect_language(text, code):
    assert detect_language(text) == code


def test_forms_of_a_word_give_one_term():
    assert terms("The bridges were built", "en") == terms("building a bridge", "en")[::-1]
    assert terms("İzmir'in", "tr") == terms("izmir", "tr")
