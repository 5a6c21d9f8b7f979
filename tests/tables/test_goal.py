"""A goal as constraints."""

import random
from pathlib import Path

import pytest

from dossier.agents.tables.goal import Constraint, read_goal
from dossier.recipes import load_recipe


def read(goal, workflow="apartments"):
    return read_goal(load_recipe(workflow, Path("no-config")).table, goal)


def limits(brief):
    return {c.key: c.names or (c.low, c.high) if c != Constraint(c.key) else True for c in brief.constraints}


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        (
            "2 bed under $2800 near Wiehle, pets ok",
            {"beds": (2, 2), "rent": (None, 2800), "pets": True, "to_wiehle_reston_east": (None, 1)},
        ),
        (
            "2br, max 2.5k, within half a mile of the metro",
            {"beds": (2, 2), "rent": (None, 2500), "station_distance": (None, 0.5)},
        ),
        (
            "studio or one bedroom, budget $1,900, I have a dog",
            {"beds": (0, 1), "rent": (None, 1900), "pets": True, "dogs": True},
        ),
        ("2+ beds, 2 baths, at least 900 sq ft", {"beds": (2, None), "baths": (2, None), "area": (900, None)}),
        ("between $2,000 and $2,600 a month, no pets", {"rent": (2000, 2600)}),
        ("1-2 bedrooms, $2500 or less, in herndon", {"city": ("herndon",), "beds": (1, 2), "rent": (None, 2500)}),
        (
            "in Austin, TX, total under $3200, parking under $100",
            {"city": ("Austin",), "total": (None, 3200), "parking": (None, 100)},
        ),
        ("2BR below 3,000 dollars with parking, available in March", {"beds": (2, 2), "rent": (None, 3000)}),
        ("not near the toll road", {"to_silver_line_and_dulles_toll_road": (1, None)}),
    ],
)
def test_limits_are_read_as_people_type_them(goal, expected):
    assert limits(read(goal)) == expected


def test_what_is_not_understood_is_handed_back():
    assert read("2 bed near Dulles Airport, quiet").unread == ("near Dulles Airport", "quiet")
    assert read("within 10 minutes of Wiehle").unread == ("within 10 minutes of",)


def test_a_goal_adds_columns_of_its_own():
    brief = read("laptops lighter than 1.4 kg, at least 16 GB RAM, with a backlit keyboard", "compare")
    assert limits(brief) == {"weight": (None, 1.4), "ram": (16, None)}
    assert brief.table.column("score").weights["backlit_keyboard"] == 2


def test_any_jumble_of_words_is_read_or_handed_back():
    words = (
        "2 bed under $2,800 near Wiehle , with in Reston İ ß ½ 0 -1 1e9 ( ¦ mile of and or no pets metro . on $ 5 kg"
    )
    chance = random.Random(1)
    for workflow in ("apartments", "compare"):
        table = load_recipe(workflow, Path("no-config")).table
        for _ in range(100):
            brief = read_goal(table, " ".join(chance.choices(words.split(), k=chance.randint(1, 12))))
            keys = [column.key for column in brief.table.columns]
            assert len(keys) == len(set(keys)) and {c.key for c in brief.constraints} <= set(keys)


@pytest.mark.parametrize(
    "words",
    [
        "not in Herndon",
        "near Wiehle or Herndon station",
        "deposit under $500",
        "my income is $90,000",
        "credit score over 700",
        "from 2027",
        "under 30000 a year",
        "lease over 12 months",
    ],
)
def test_what_only_looks_like_a_limit_is_handed_back(words):
    brief = read(f"2 bed, {words}")
    assert (limits(brief), brief.unread) == ({"beds": (2, 2)}, (words,))


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("under 2800", {"rent": (None, 2800)}),
        ("rent over 900", {"rent": (900, None)}),
        ("no fee under $2,800", {"rent": (None, 2800)}),
        ("less than $2,800 without a gym", {"rent": (None, 2800)}),
        ("far from the toll road", {"to_silver_line_and_dulles_toll_road": (1, None)}),
    ],
)
def test_what_is_understood_is_not_handed_back(goal, expected):
    brief = read(goal)
    assert (limits(brief), brief.unread) == (expected, ())
