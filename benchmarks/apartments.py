"""Runs the apartment hunt on a set of made-up listing sites, served on loopback, and scores its table.

    python -m benchmarks.apartments benchmarks/data/apartments/first [--saved] [--report-dir DIR]

The model comes from the environment. With --saved, the pages are given as files, with no web.
"""

import argparse
import asyncio
import csv
import json
import tempfile
from pathlib import Path

from dossier import api
from dossier.core.settings import Settings
from dossier.render.document import json_document
from tests.support.site import Response, Site

SETS = Path(__file__).parent / "data" / "apartments"
BUDGET = 3000  # of the recipe's default goal


def serve(folder):
    """Search finds every page. One named blocked.html then answers 403."""
    pages = {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.html"))}
    return Site(pages, {"/blocked.html": Response("Forbidden", 403, "text/plain")})


def saved_pages(folder):
    return [path for path in sorted(folder.glob("*.html")) if path.name != "blocked.html"]


def true_units(folder):
    with (folder / "units.csv").open(encoding="utf-8") as lines:
        return [
            unit | {"beds": int(unit["beds"]), "rents": [float(rent) for rent in unit["rents"].split()]}
            for unit in csv.DictReader(lines)
        ]


def is_named(row, unit):
    return unit["unit"] and unit["unit"].lower() in (row["unit"] or "").lower().replace("#", " ").split()


def score(rows, units):
    """A row is a unit's if it has its name or, failing that, its bedrooms and rent. Each unit counts once."""
    faults = {"missed": [], "wrong": [], "repeated": [], "over_budget_picks": [], "wrong_community": [], "station": []}
    found = []
    for row in rows:
        told = {key: row[key] for key in ("community", "unit", "beds", "rent")}
        home = [unit for unit in units if unit["community"].lower() in (row["community"] or "").lower()]
        fitting = [u for u in home or units if u["beds"] == row["beds"] and row["rent"] in (u["rents"] or [None])]
        unit = next(
            iter([u for u in home if is_named(row, u)] or [u for u in fitting if u not in found] or fitting), None
        )
        if unit is None:
            if row["rent"] is not None and not (row["beds"] is None and any(row["rent"] in u["rents"] for u in units)):
                faults["wrong"].append(told)
            continue
        if row["beds"] not in (None, unit["beds"]) or row["rent"] not in (None, *unit["rents"]):
            faults["wrong"].append(told)
        elif unit in found:
            faults["repeated"].append(told)
        elif unit in fitting:
            found.append(unit)
        if row["community"] and unit not in home:
            faults["wrong_community"].append(told)
        if row["status"] == "pass" and max(unit["rents"], default=BUDGET) >= BUDGET:
            faults["over_budget_picks"].append(told)
        if unit["station"] and row["nearest_station"] != unit["station"]:
            faults["station"].append(told)
    faults["missed"] = [f"{unit['community']} {unit['unit']} {unit['rents']}" for unit in units if unit not in found]
    return {"units": len(units), "found": len(found)} | faults


async def hunt(folder, saved, report_dir):
    with serve(folder) as site:
        settings = Settings.load(searxng_url=site.origin, allow_hosts=(site.host,), report_dir=report_dir)
        given = saved_pages(folder) if saved else ()
        return json_document(await api.research(workflow="apartments", sources=given, web=not saved, settings=settings))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--saved", action="store_true")
    parser.add_argument("--report-dir", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        document = asyncio.run(hunt(arguments.folder, arguments.saved, arguments.report_dir or scratch))
    scored = score(document.get("table") or [], true_units(arguments.folder))
    print(json.dumps(scored | {"usage": document["usage"]}, indent=1))


if __name__ == "__main__":
    main()
