"""The apartment hunt from end to end, on made-up sites."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

import dossier
from benchmarks.apartments import SETS, saved_pages, score, true_units
from dossier import api
from dossier.core.results import Grid, Heading, Map
from dossier.render.document import json_document
from dossier.render.markdown import answer_markdown
from tests.support.model_server import Answer, text_of
from tests.support.site import Response, Site, as_json
from tests.support.world import command
from tests.tables.listings import complex_of, data, flat, grid, lines, node, page

FIRST = SETS / "first"
BY_WIEHLE = node("GeoCoordinates", latitude=38.9502, longitude=-77.3418)
UNITS = page(data(complex_of(geo=BY_WIEHLE, containsPlace=[flat("Unit 4", 1, 1900), flat("Unit 9", 2, 2500)])))
UNPLACED = page(grid("Unit|Beds|Rent", "9|2|$2,500"))


def section(result, title):
    return answer_markdown(result).partition(f"## {title}\n")[2].partition("\n## ")[0]


def put_online(team):
    pages = {f"/{path.name}": path.read_text(encoding="utf-8") for path in FIRST.glob("*.html")}
    team.site.pages |= {path: html for path, html in pages.items() if "juniper" not in path}
    team.site.routes["/blocked.html"] = Response("Forbidden", 403, "text/plain")


def test_the_default_goal_on_the_web(team, capsys):
    put_online(team)
    team.script.findings = "Two bedroom apartments for rent in Reston from $1,200."
    status, out, _ = command(capsys, "--workflow", "apartments", "--json")
    document = json.loads(out)
    scored = score(document["table"], [unit for unit in true_units(FIRST) if "Juniper" not in unit["community"]])
    assert status == 0 and scored.pop("found") == scored.pop("units") and not any(scored.values())
    answer = document["answer"]
    picks = answer.partition("## Picks")[2].partition("\n## ")[0]
    assert "Beds: 1–2" in answer and "Rent: under $3,000" in answer and "City: Reston / Herndon" in answer
    assert "$2,760 / $2,845" in picks and not any(miss in picks for miss in ("Corbin", "Unit 601", "Dogwood", "Ash"))
    assert "blocked.html" in answer and "1,200" not in answer
    assert "transit fare to the city is $6.75" in answer.partition("## The area")[2]
    with Path(document["report"]).with_suffix(".csv").open(encoding="utf-8-sig") as saved:
        assert [row["rent"] for row in csv.DictReader(saved)] == [str(row["rent"] or "") for row in document["table"]]
    assert command(capsys, "--replay", document["report"], "--reaudit")[0] == 0


async def test_a_lying_model_changes_no_cell_of_saved_pages(team, hunt):
    team.script.findings = "Two-bedroom apartments at Larkspur Commons rent for $1,695."
    team.script.other = lambda body: {"answer": "$1,695"}
    result, rows = await hunt(*(path.read_text(encoding="utf-8") for path in saved_pages(FIRST)))
    scored = score(rows, true_units(FIRST))
    assert scored["found"] == 18 and not scored["wrong"] and not scored["station"]
    assert not team.site.requests and "rent for $1,695" not in answer_markdown(result)
    assert all(claim.passed and claim.evidence for claim in result.claims)


@pytest.mark.parametrize(("answer", "rent"), [("$2,500", 2500), ("$900", None), ("unknown", None)])
async def test_the_model_fills_a_cell_only_with_what_the_row_could_mean(team, hunt, answer, rent):
    team.script.other = lambda body: {"answer": answer}
    result, [row] = await hunt(page(grid("Unit|Beds|Deposit|You pay", "9|2|$900|$2,500")))
    assert (row["rent"], row["status"]) == (rent, "pass" if rent else "unknown")
    assert [claim.text for claim in result.rejected if claim.text.startswith("Rent")] == [f"Rent: {answer}"] * (
        answer[0] == "$" and not rent
    )


async def test_constraints_pass_fail_or_stay_unknown(hunt):
    rents = ["$2,799", "$2,800", "$2,700 - $2,900", "Call", "€2,000"]
    table = grid(
        "Unit|Beds|Rent|Status",
        *(f"{n}|2|{rent}|Open" for n, rent in enumerate(rents)),
        "5|1|$1,900|Open",
        "6|2|$2,000|Leased",
    )
    result, rows = await hunt(page(table), goal="2 bed under $2800, quiet")
    assert [row["status"] for row in sorted(rows, key=lambda row: row["unit"])] == [
        "pass",
        "fail",
        "unknown",
        "unknown",
        "unknown",
        "fail",
        "fail",
    ]
    assert rows[0]["unit"] == "0" and "Rent: $2,800; wanted under $2,800" in section(result, "Near misses")
    assert "Not tested, from the goal: quiet" in section(result, "Constraints")


async def test_two_rents_for_one_unit_are_both_shown_and_the_higher_decides(hunt):
    result, [row] = await hunt(UNPLACED, page(grid("Apartment|Bedrooms|Price", "#9|2|$3,050")))
    assert (row["rent"], row["status"]) == (3050, "unknown")
    assert "Sources disagree on Rent: $2,500 / $3,050" in section(result, "Thin or stale")


async def test_the_total_marks_its_assumptions_and_wishes_count(hunt):
    fees = lines(
        "Pets are welcome.",
        "Pet rent: $40 per month",
        "Parking: $100",
        "Amenity fee: $30 per month",
        "Each home has a balcony.",
    )
    other = page(
        grid("Unit|Beds|Rent", "1|2|$2,500") + lines("Pets are welcome.", "No balcony."),
        "Oak Row",
        "7 Oak Road, Reston, VA",
    )
    result, (elm, oak) = await hunt(
        page(grid("Unit|Beds|Rent", "9|2|$2,500") + fees), other, goal="2 bed, pets ok, with a balcony"
    )
    assert (elm["total"], elm["balcony"], oak["balcony"], oak["fees"]) == (
        2500 + 30 + 100 + 40 + 150,
        True,
        False,
        None,
    )
    assert (elm["score"], oak["score"]) == (100, 0)
    assert "$2,820 ($150 assumed)" in section(result, "Picks") and "Balcony × 2" in section(result, "Picks")


async def test_distances_are_straight_lines_and_are_mapped(hunt):
    result, rows = await hunt(UNITS, goal="2 bed within half a mile of Wiehle")
    row = rows[0]
    assert (row["status"], row["nearest_station"], row["station_distance"]) == ("pass", "Wiehle-Reston East", 0.19)
    assert (row["to_reston_town_center"], row["to_silver_line_and_dulles_toll_road"]) == (1, 0.13)
    assert "0.19 mi straight-line" in section(result, "Picks")
    sketch = next(block for block in result.body if isinstance(block, Map))
    assert sketch.pins[0].label == "1. Elm Court Unit 9" and len(sketch.lines[0]) == 4


async def test_a_unit_in_another_city_has_no_station_here(hunt):
    far = complex_of(geo=node("GeoCoordinates", latitude=30.27, longitude=-97.74), containsPlace=[flat("9", 2, 2500)])
    _, [row] = await hunt(page(data(far)))
    assert row["nearest_station"] is None and row["rent"] == 2500


async def test_an_old_page_is_called_stale(hunt):
    result, [row] = await hunt(UNPLACED.replace("<title>", '<meta name="date" content="2020-03-01"><title>'))
    assert row["date"] == "2020-03-01" and "dates from 2020-03-01" in section(result, "Thin or stale")


@pytest.fixture
def maps():
    """Stands in for Nominatim and OSRM."""

    class Maps(Site):
        found = ({"lat": "38.9502", "lon": "-77.3418", "place_rank": 30},)

        def answer(self, request):
            self.requests.append(request)
            points = request.path.split(";")
            if request.path == "/search":
                return as_json(self.found)
            return as_json(
                {
                    "distances": [[1609.344 * n for n in range(len(points))]],
                    "destinations": [{"distance": 5}] * len(points),
                }
            )

    with Maps() as site:
        yield site


async def test_the_users_geocoder_and_router_are_used_and_their_answers_kept(team, hunt, maps):
    team.site.pages["/elm"] = UNPLACED
    result, [row] = await hunt(web=True, geocoder_url=maps.origin, osrm_url=maps.origin)
    assert (row["nearest_station"], row["station_distance"]) == ("Wiehle-Reston East", 1)
    assert "1 mi by road" in section(result, "Picks") and "OpenStreetMap" in answer_markdown(result)
    assert "geocoder: 12 Elm Street, Reston, VA 20190" in result.queries
    assert maps.paths[0].startswith("/table/v1/driving/-77.341800,38.950200;")
    await hunt(web=True, geocoder_url=maps.origin)
    assert maps.queries == ["12 Elm Street, Reston, VA 20190"]


@pytest.mark.parametrize("found", [[{"lat": "38.9", "lon": "-77.3", "place_rank": 16}], {"error": "no"}])
async def test_a_geocoder_that_finds_no_street_leaves_the_place_unknown(team, hunt, maps, found):
    team.site.pages["/elm"], maps.found = UNPLACED, found
    result, [row] = await hunt(web=True, geocoder_url=maps.origin)
    assert row["nearest_station"] is None
    assert any("DOSSIER_GEOCODER_URL" in notice for notice in result.notices) == isinstance(found, dict)


async def test_saved_pages_reach_no_service_unless_shared(team, hunt, maps):
    other = page(
        grid("Unit|Beds|Rent", "1|2|$2,400") + f'<a href="{team.site.url("/plans")}">Floor plans</a>',
        "Oak Row",
        "7 Oak Road, Reston, VA",
    )
    result, _ = await hunt(UNITS, other, web=True, geocoder_url=maps.origin, osrm_url=maps.origin)
    assert not maps.requests and not any(team.site.saw(word) for word in ("Elm", "Oak", "/plans"))
    assert "geocoder: 7 Oak Road, Reston, VA" in result.withheld
    await hunt(UNITS, other, web=True, geocoder_url=maps.origin, share_files=True)
    assert maps.queries == ["7 Oak Road, Reston, VA"]


async def test_links_to_floor_plans_are_followed(team, hunt):
    team.site.pages["/elm"] = page(
        '<p>Apartments for rent.</p><a href="/plans">Floor plans</a> <a href="/jobs">Careers</a>'
    )
    team.site.routes["/plans"] = UNPLACED
    _, [row] = await hunt(web=True)
    assert row["rent"] == 2500 and "/jobs" not in team.site.paths


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
async def test_units_that_a_script_adds_to_a_page_with_text_are_read(team, hunt):
    team.site.pages["/quarry"] = (SETS / "second/quarry.html").read_text(encoding="utf-8")
    result, rows = await hunt(web=True)
    assert [(row["beds"], row["rent"]) for row in rows] == [(1, 2120), (2, 2870)]
    assert {claim.change for claim in (await api.refresh(result.report)).claims} == {"holds"}


async def test_a_dead_model_still_gives_the_table_and_the_run_resumes(team):
    team.site.pages["/elm"] = page(grid("Unit|Beds|Rent", "4|1|$1,900") + grid("Unit|Beds|You pay", "9|2|$2,500"))
    team.script.other = lambda body: Answer(error="model not found", status=404)
    broken = await api.research(workflow="apartments")
    assert broken.interrupted and [row["rent"] for row in json_document(broken)["table"]] == [1900, None]
    team.script.other = lambda body: {"answer": "$2,500"}
    calls, requests = len(team.model.requests), len(team.site.requests)
    resumed = await api.resume(broken.report)
    assert not resumed.interrupted and [row["rent"] for row in json_document(resumed)["table"]] == [1900, 2500]
    assert ["You pay" in text_of(body) for body in team.model.requests[calls:]] == [True]
    assert len(team.site.requests) == requests


async def test_pages_without_units_are_no_evidence(hunt):
    result, rows = await hunt(page(lines("We sell garden furniture, from $400.")))
    assert result.status == "no_evidence" and not rows


def test_refresh_shows_the_changed_rent_and_the_unit_that_went(team, capsys):
    cards = "".join(lines(f"<h3>Unit {n}</h3>", f"{n} bed", f"${n},900") for n in (1, 2, 3))
    team.site.pages["/elm"] = page(cards)
    report = json.loads(command(capsys, "--workflow", "apartments", "--json")[1])["report"]
    team.site.pages["/elm"] = page(lines("Now with a new roof.") + cards.replace("$1,900", "$1,900/mo"))
    assert command(capsys, "refresh", report)[0] == 0

    # The old rent is still on the page, as another unit's.
    team.site.pages["/elm"] = page(
        cards.replace("$1,900", "$2,900").replace("Unit 3", "Unit 7").replace("$3,900", "$1,900")
    )
    calls = len(team.model.requests)
    status, out, _ = command(capsys, "refresh", report, "--json")
    document = json.loads(out)
    assert status == 3 and len(team.model.requests) == calls
    assert {row["unit"]: row["rent"] for row in document["table"]} == {"Unit 1": 2900, "Unit 2": 2900, None: None}
    for told in ("$1,900 → $2,900", "No longer found: Elm Court Unit 3", "Newly listed: Elm Court Unit 7"):
        assert told in document["answer"]
    team.site.routes["/elm"] = Response("Forbidden", 403, "text/plain")
    assert "No longer found" not in command(capsys, "refresh", report)[1]


async def test_reaudit_catches_an_altered_cell_and_an_altered_sum(hunt):
    result, _ = await hunt(UNPLACED)
    journal = Path(result.report).with_suffix("") / "journal.jsonl"
    honest = journal.read_text(encoding="utf-8")
    for true, false in (("Rent: $2,500", "Rent: $2,100"), ("total: $2,775", "total: $2,075")):
        journal.write_text(honest.replace(true, false), encoding="utf-8")
        assert any(false in claim.text and claim.failed for claim in api.replay(result.report, reaudit=True).claims)


async def test_the_answer_has_its_parts_in_order(hunt):
    dearer = complex_of(
        geo=BY_WIEHLE,
        containsPlace=[
            flat("Unit 4", 1, 1900, floorSize=700),
            flat("Unit 9", 2, 2500, floorSize=990),
            flat("Unit 11", 3, 2900),
        ],
    )
    result, _ = await hunt(page(data(dearer)))
    titles = [block.text for block in result.body if isinstance(block, Heading)]
    assert titles == ["Constraints", "Picks", "Near misses", "Trade-offs", "Thin or stale", "Map", "All units"]
    assert "Unit 9 beats Elm Court Unit 4 on Area, 990 ft² against 700 ft². It loses on Rent" in section(
        result, "Trade-offs"
    )
    whole = result.body[-1]
    assert isinstance(whole, Grid) and not result.not_confirmed()


def test_no_python_knows_about_apartments():
    sources = Path(dossier.__file__).parent.rglob("*.py")
    knowing = re.compile(r"(?i)\b(?:apartments?|bedrooms?|rents?|reston|herndon)\b")
    assert [path.name for path in sources if knowing.search(path.read_text(encoding="utf-8"))] == []


async def test_an_untested_wish_is_listed_though_a_name_holds_its_word(hunt):
    result, _ = await hunt(page(grid("Unit|Beds|Rent", "1|2|$2,500"), "Ironworks"), goal="2 bed, 10 minutes from work")
    assert "Not tested, from the goal: 10 minutes from work" in section(result, "Constraints")


async def test_a_value_from_page_data_quotes_its_own_unit_alone(hunt):
    result, _ = await hunt(UNITS, goal="2 bed")
    [rent] = [claim for claim in result.claims if "Unit 9, Rent" in claim.text]
    quote = rent.evidence[0].quote
    assert "Unit 9" in quote and "2500" in quote and "Unit 4" not in quote and "1900" not in quote


async def test_a_date_that_no_calendar_has_stops_nothing(hunt, tmp_path):
    (tmp_path / "saved").mkdir()
    notes = "---\ndate: 2020-13-45\n---\n# Oak Row\n\n| Unit | Beds | Rent |\n|---|---|---|\n| 3 | 1 | $1,700 |\n"
    (tmp_path / "saved" / "notes.md").write_text(notes)
    _, rows = await hunt(UNPLACED, goal="under $3,000")
    assert sorted(row["rent"] for row in rows) == [1700, 2500]
