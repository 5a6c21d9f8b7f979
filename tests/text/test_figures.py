import random
from decimal import Decimal

import pytest

from dossier.text.figures import scan


@pytest.mark.parametrize(
    ("text", "lang", "value", "marks"),
    [
        ("USD 6.96 billion", "en", "6960000000", {"currency": "USD"}),
        ("€30m", "en", "30000000", {"currency": "EUR"}),
        ("30 m", "en", "30", {"unit": "m"}),
        ("-20 °C", "en", "-20", {"unit": "°C"}),
        ("two hundred and five", "en", "205", {}),
        ("more than 31 percent", "en", "31", {"unit": "%", "bound": "over"}),
        ("3 percentage points", "en", "3", {"unit": "pp"}),
        ("€900 a month", "en", "900", {"per": "month"}),
        ("€900 a year earlier", "en", "900", {"per": None}),
        ("2.5 × 10⁶", "en", "2500000", {}),
        ("1.250", "en", "1.25", {}),
        ("1.250", "tr", "1250", {}),
        ("yüzde 11,6", "tr", "11.6", {"unit": "%"}),
        ("4,2 milyar TL", "tr", "4200000000", {"currency": "TRY"}),
        ("2.4万", "zh", "24000", {}),
        ("三百五十", "zh", "350", {}),
    ],
)
def test_a_figure_is_read_as_a_quantity(text, lang, value, marks):
    (figure,) = scan(text, lang)
    assert figure.value == Decimal(value)
    assert {name: getattr(figure, name) for name in marks} == marks


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("4 March 2021", "en"),
        ("March 4th, 2021", "en"),
        ("2021-03-04", "en"),
        ("4 Mart 2021'de", "tr"),
        ("04.03.2021", "tr"),
        ("2021年3月4日", "zh"),
    ],
)
def test_one_day_in_many_spellings(text, lang):
    assert [figure.date for figure in scan(text, lang)] == [(2021, 3, 4)]


@pytest.mark.parametrize(
    "text", ["H1N1", "COVID-19", "as shown [12]", "at 10:45", "It may rain", "https://a.example/7"]
)
def test_digits_that_are_no_quantities(text):
    assert scan(text, "en") == []


def test_both_ends_of_a_range_share_their_marks():
    assert [(f.value, f.unit) for f in scan("30 to 50 thousand tonnes", "en")] == [(30_000, "t"), (50_000, "t")]


@pytest.mark.parametrize(("lang", "scale"), [("en", "million"), ("tr", "milyon")])
def test_any_amount_is_read_back_from_its_notation(lang, scale):
    chance = random.Random(1)
    for _ in range(200):
        value = Decimal(chance.randrange(1, 10**9)).scaleb(-chance.choice((0, 1, 2)))
        written = f"{value:,}".translate(str.maketrans(",.", ".,") if lang == "tr" else {})
        assert [f.value for f in scan(f"{written} kg", lang)] == [value]
        assert [f.value for f in scan(f"{written} {scale}", lang)] == [value * 10**6]


@pytest.mark.parametrize("lang", ["en", "tr", "zh"])
def test_figures_of_any_text_lie_within_it_in_order(lang):
    chance = random.Random(2)
    pieces = [*"0179.,-/ %$€^⁶()İ年月万", "2021", "000", " million", " May ", " of ", "half", "yüzde ", "th", "x10"]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randrange(14)))
        figures = scan(text, lang)
        assert all(0 <= figure.start < figure.end <= len(text) for figure in figures), text
        assert [figure.start for figure in figures] == sorted(figure.start for figure in figures), text
