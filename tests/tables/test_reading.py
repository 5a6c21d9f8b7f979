"""What code makes of listing pages, with a model that knows nothing."""

import random

import pytest

from dossier.agents.tables.facts import entries_of
from dossier.agents.tables.page import read_page, rows_in
from dossier.core.records import Source
from dossier.recipes import load_recipe
from dossier.sources.read.page import read_html
from tests.tables.listings import CASES, data, flat, grid, lines, node, offer, page


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """The table's rows, without a run around each of so many pages."""
    table = load_recipe("apartments", tmp_path_factory.mktemp("config")).table

    def rows(*pages):
        sources = [Source(source=str(number), sha256="", retrieved_at="") for number in range(len(pages))]
        sheets = [read_page(table, source, read_html(html, None)) for source, html in zip(sources, pages, strict=True)]
        entries = entries_of(table, rows_in(table, sheets), "en")
        return [{key: fact.value for key, fact in entry.facts.items()} for entry in entries]

    return rows


def pairs(rows):
    return sorted(((row.get("beds"), row.get("rent")) for row in rows), key=repr)


@pytest.mark.parametrize("case", CASES)
def test_each_unit_has_its_own_rent_or_none(read, case):
    body, expected = CASES[case]
    assert pairs(read(page(body))) == sorted(expected, key=repr)


def test_a_page_of_fees_serves_its_own_community_alone(read):
    units = grid("Unit|Beds|Rent", "9|2|$2,500")
    rules = lines(
        "Cats only. Pet rent is $45 a month.",
        "Trash: $15 per month",
        "Amenity fee: $40 per month",
        "Application fee: $60",
    )
    elm, oak = read(page(units), page(rules), page(units, "Oak Row", "7 Oak Road, Herndon, VA"))
    assert (elm["fees"], elm["pet_rent"], elm["pets"], elm["dogs"]) == (55, 45, True, False)
    assert not oak.keys() & {"fees", "pet_rent", "pets", "dogs"}


def test_one_unit_is_known_by_its_address_however_it_is_spelled(read):
    portal = "<h1>Rentals</h1>" + lines(
        "$2,600/mo", "2 bds | 2 ba", "12 Elm St #9, Reston, VA", "$1,700/mo", "1 bd | 1 ba", "7 Oak Rd #9, Reston, VA"
    )
    assert pairs(read(page(grid("Unit|Beds|Rent", "Apt 9|2|$2,500")), portal)) == [(1, 1700), (2, 2600)]


def test_a_guide_to_an_area_makes_no_rows(read):
    assert (
        read("<h1>Life along the line</h1>" + lines("Most two-bedroom apartments in town cost $2,500 a month.")) == []
    )


def at(latitude):
    return {"geo": node("GeoCoordinates", latitude=latitude, longitude=-77.3)}


def home(name, latitude, **more):
    return node("ApartmentComplex", name=name, **at(latitude), **more)


ONE, TWO = flat("A", 1, 1900), flat("A", 2, 2500)
PLACED = {
    "on each unit": [ONE | at(38.1), TWO | at(38.2)],
    "two groups on a page": [home("Oak", 38.1, containsPlace=ONE), home("Ash", 38.2, containsPlace=[TWO])],
    "in the holder": [ONE | {"containedInPlace": home("Oak", 38.1)}, TWO | {"containedInPlace": home("Ash", 38.2)}],
    "in a plain place": [
        ONE | {"containedInPlace": node("Place", **at(38.1))},
        TWO | {"location": node("Place", **at(38.2))},
    ],
    "where the offer is": [
        offer(1900, itemOffered=flat("A", 1), availableAtOrFrom=home("Oak", 38.1)),
        offer(2500, itemOffered=flat("B", 2) | at(38.2)),
    ],
    "on the listing": [
        node("RealEstateListing", name="A", about=ONE, **at(38.1)),
        node("RealEstateListing", name="B", contentLocation=node("Place", **at(38.2)), about=TWO),
    ],
    "on a business": [
        node("LocalBusiness", name="Oak", makesOffer=[offer(1900, itemOffered=flat("A", 1))], **at(38.1)),
        node("Place", name="Ash", containsPlace=[TWO], **at(38.2)),
    ],
    "the unit's own before the group's": [home("Oak", 38.1, containsPlace=[ONE, TWO | {"name": "B"} | at(38.2)])],
    "in a list": [
        node(
            "ItemList",
            itemListElement=[
                node("ListItem", item=home("Oak", 38.1, containsPlace=[ONE])),
                home("Ash", 38.2, containsPlace=[TWO]),
            ],
        )
    ],
}


@pytest.mark.parametrize("shape", PLACED)
def test_each_unit_in_page_data_has_its_own_place(read, shape):
    rows = read(f"<h1>Rentals</h1><p>These homes are free now.</p>{data(PLACED[shape])}")
    assert sorted((row["rent"], row.get("latitude")) for row in rows) == [(1900, 38.1), (2500, 38.2)]


def test_units_of_one_name_and_size_in_two_groups_stay_apart(read):
    groups = [home("Oak", 38.1, containsPlace=[ONE]), home("Ash", 38.2, containsPlace=[ONE])]
    assert [row["community"] for row in read(f"<h1>Rentals</h1>{data(groups)}")] == ["Oak", "Ash"]


def test_a_unit_is_not_placed_at_its_agents_office(read):
    for kind in ("LocalBusiness", "RealEstateAgent"):
        agent = node(kind, address="1 High Street", containsPlace=[ONE | {"address": "7 Oak Road"}], **at(38.1))
        assert [row.get("latitude") for row in read(f"<h1>Rentals</h1>{data(agent)}")] == [None]


def test_a_table_takes_its_place_from_the_pages_data(read):
    for kind in ("ApartmentComplex", "LocalBusiness", "Place"):
        [row] = read(page(data(node(kind, name="Elm Court", **at(38.1))) + grid("Unit|Beds|Rent", "9|2|$2,500")))
        assert (kind, row.get("latitude")) == (kind, 38.1)


LAYOUTS = [
    lambda units: grid(
        "Unit|Beds|Deposit|Rent", *(f"{n}|{b}|${d}|{f'${r:,}' if r else 'Call'}" for n, b, r, d in units)
    ),
    lambda units: data([flat(f"Unit {n}", b) | ({"offers": offer(r)} if r else {}) for n, b, r, _ in units]),
    lambda units: "".join(
        lines(f"<h3>Unit {n}</h3>", f"{b} bed", f"Deposit ${d}", f"${r:,}/mo" * bool(r)) for n, b, r, d in units
    ),
    lambda units: "".join(
        lines(f"Unit {n}", f"{b} bed", f"${r:,}/mo" * bool(r), f"Deposit ${d}") for n, b, r, d in units
    ),
    lambda units: "".join(
        lines(f"${r:,}" if r else "Call for pricing", f"{b} bd | 1 ba", f"Unit {n}") for n, b, r, _ in units
    ),
    lambda units: lines(
        " ".join(
            f"Unit {n} has {b} bedrooms. The deposit is ${d}. " + f"Rent is ${r:,}." * bool(r) for n, b, r, d in units
        )
    ),
]


@pytest.mark.parametrize("seed", range(60))
def test_missing_rents_and_banners_never_shift_a_rent_to_another_unit(read, seed):
    chance = random.Random(seed)
    rents = chance.sample(range(1500, 4000, 5), chance.randint(1, 5))
    units = [
        (100 + n, chance.randint(1, 3), rent * (chance.random() > 0.25), chance.randrange(400, 999))
        for n, rent in enumerate(rents)
    ]
    banner = lines("Homes from $1,200!") * chance.randint(0, 1)
    found = {pair for pair in pairs(read(page(banner + LAYOUTS[seed % len(LAYOUTS)](units)))) if pair[1]}
    true = {(beds, rent) for _, beds, rent, _ in units if rent}
    assert found <= true
    assert found == true or banner or len(true) < len(units)
