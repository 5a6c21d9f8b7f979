"""Tables that are files alone: `compare`, another city, and the docs' own example."""

import re
from pathlib import Path

from tests.support.scripted import last
from tests.support.site import article
from tests.tables.listings import complex_of, data, flat, grid, lines, node, offer, page

DOCS = Path(__file__).parents[2] / "docs"


def example(name, holding):
    blocks = re.findall(r"```toml\n(.*?)```", (DOCS / name).read_text(encoding="utf-8"), re.S)
    return next(block for block in blocks if holding in block)


async def test_compare_reads_data_a_turned_table_and_prose(team, hunt):
    rating, weight = node("AggregateRating", ratingValue=4.6), node("QuantitativeValue", value=1200, unitCode="GRM")
    aero = data(node("Product", name="Aero 13", offers=offer(999), aggregateRating=rating, weight=weight))
    aero += "<h1>Aero 13</h1>" + lines("Its battery lasts about 14 hours.", "Warranty: 2 years", "Shipping: $15")
    chart = "<h1>Laptops compared</h1>" + grid(
        "|Nimbus 14|Terra 16", "Price|$1,149|$1,499", "Weight|3 lb|2.1 kg", "Battery life|11 h|8 h"
    )
    review = article("A review", "The Pico 11 sells for $449. It weighs 0.9 kg.", "Last year a charger was $60.")
    team.script.other = lambda body: {"answer": "about 14 hours" if "battery" in last("Question", body) else "Pico 11"}
    _, rows = await hunt(
        aero, chart, review, workflow="compare", goal="Compare laptops under $1,200 on battery life and weight"
    )
    assert {row["name"]: (row["price"], row["weight"], row["battery_life"], row["status"]) for row in rows} == {
        "Aero 13": (999, 1.2, "about 14 hours", "pass"),
        "Nimbus 14": (1149, 1.361, "11 h", "pass"),
        "Pico 11": (449, 0.9, None, "pass"),
        "Terra 16": (1499, 2.1, "8 h", "fail"),
    }


async def test_a_name_that_the_model_invents_makes_no_row(team, hunt):
    team.script.other = lambda body: {"answer": "Mega 9000"}
    result, rows = await hunt(article("A review", "The Pico 11 sells for $449."), workflow="compare", goal="laptops")
    assert not rows and "Name: Mega 9000" in [claim.text for claim in result.rejected]


async def test_the_docs_own_recipe_runs(hunt, tmp_path):
    (recipe := tmp_path / "coffee.toml").write_text(example("recipes.md", "per_gram"), encoding="utf-8")
    shop = "<h1>Beans</h1>" + grid(
        "Coffee|Origin|Bag|Price", "Dawn|Kenya|250 g|€12.50", "Dusk|Peru|1 kg|€30", "Noon|Brazil|250 g|ask"
    )
    _, rows = await hunt(shop, workflow=str(recipe), goal="coffee under €40")
    assert [(row["name"], row["origin"], row["per_gram"], row["status"]) for row in rows] == [
        ("Dusk", "Peru", 0.03, "pass"),
        ("Dawn", "Kenya", 0.05, "pass"),
        ("Noon", "Brazil", None, "unknown"),
    ]


async def test_another_city_needs_only_a_goal_and_places(hunt, tmp_path):
    (recipe := tmp_path / "chicago.toml").write_text(example("apartments.md", "Chicago"), encoding="utf-8")
    home = complex_of(geo=node("GeoCoordinates", latitude=41.931, longitude=-87.71), containsPlace=[flat("2", 1, 1700)])
    _, [row] = await hunt(page(data(home), address="9 Elm Street, Chicago, IL"), workflow=str(recipe))
    assert (row["nearest_station"], row["status"]) == ("Logan Square", "pass") and 4 < row["to_the_loop"] < 7
