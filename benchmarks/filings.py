"""Measures, with no model, finding and auditing the cells of financial tables in a folder of PDF filings.

python benchmarks/filings.py FOLDER [--questions FILE.jsonl] [--each N] [--seed N] [--only lookups|audit]
"""

import argparse
import asyncio
import random
import re
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

from reading import json_lines, place_of, tops

from dossier import api
from dossier.core.settings import Settings
from dossier.sources.library import Library
from dossier.sources.read import Reader

PERIOD = re.compile(r"(?:(\w+) Months Ended )?(\w+ \d+, \d{4})")
PLAIN = re.compile(r"\$?(\d{1,3}(?:,\d{3})+|\d{3})")


@dataclass(frozen=True)
class Cell:
    path: str
    company: str
    label: str
    column: str
    figure: str
    next_row: str
    next_column: str

    def subject(self):
        label = re.sub(r"[®⁽⁾¹²³⁴]|\(\d\)", "", self.label)
        return f"{self.company}'s {' '.join(reversed(label.split(': ')[-2:])).lower()}"

    def when(self):
        months, day = PERIOD.fullmatch(self.column).groups()
        if not months:
            return f"as of {day}"
        return f"in the {'quarter' if months == 'Three' else f'{months.lower()} months'} ended {day}"


def cells_of(source, document):
    """Plain amounts in millions, in a table's first period, whose row and column name no other amount in the filing."""
    found, meanings = {}, defaultdict(set)
    for table in document.tables:
        if len(table.header) < 3 or "millions" not in table.caption or not PERIOD.fullmatch(table.header[1]):
            continue
        for row in table.rows:
            meanings[row[0], table.header[1]].add(row[1].lstrip("$"))
        for row, below in pairwise(table.rows):
            figures = {match[1]: None for cell in (row[1], below[1], row[2]) if (match := PLAIN.fullmatch(cell))}
            if len(figures) == 3 and not re.search(r"shares|per share", row[0], re.I):
                company = source.title.split()[0]
                found[row[0], table.header[1]] = Cell(source.source, company, row[0], table.header[1], *figures)
    return [cell for place, cell in found.items() if len(meanings[place]) == 1]


def lookups(library, cells):
    """A hit holds the cell's figure, under its column's heading and a scale. A later filing may repeat the column."""
    places, sizes = [], []
    for cell in cells:
        question = f"What was {cell.subject()} {cell.when()}?"
        found = library.search(question, 5)

        def holds(passage, cell=cell):
            headed = cell.column in passage.context and "millions" in passage.context
            return headed and re.search(rf"\| \$?{cell.figure} \|", passage.text)

        places.append(place_of(found, holds))
        sizes += (len(passage.context) + len(passage.text) for passage in found[:3])
        if places[-1] >= 3:
            print(f"  missed: {question}")
    print(f"lookups: {len(places)} questions, {tops(places)}; {sum(sizes) / len(sizes):.0f} characters a passage")


def questions(library, path):
    """A hit is a passage from a right file, with one of the reference answer's figures if it has any."""
    files, answers = [], []
    for question in json_lines(path):
        found = library.search(question["question"], 5)
        figures = set(re.findall(r"\d+[,.]\d[\d,]*\d|\d+\.\d", question["reference"]))

        def right_file(passage, pattern=question["documents"]):
            return fnmatch(Path(passage.source.source).stem, pattern)

        def holds(passage, figures=figures):
            return right_file(passage) and not figures.isdisjoint(re.findall(r"\d[\d,.]*\d", passage.text))

        files.append(place_of(found, right_file))
        answers += [place_of(found, holds)] if figures else []
    print(f"questions: right file for {len(files)}, {tops(files)}\n  with a figure for {len(answers)}, {tops(answers)}")


async def audit(cells, settings):
    """One report for each filing and kind of claim, through the same call as `dossier audit`."""
    for kind in ("figure", "next_row", "next_column"):
        passed = []
        for path in sorted({cell.path for cell in cells}):
            claims = (
                f"{cell.subject()} was ${getattr(cell, kind)} million {cell.when()} [1]."
                for cell in cells
                if cell.path == path
            )
            report = "\n\n".join([*claims, "## Sources", f"[1] {Path(path).name}"])
            result = await api.audit_text(report, sources=[Path(path).parent], web=False, settings=settings)
            for claim in result.claims:
                passed.append(claim.passed)
                if claim.passed != (kind == "figure"):
                    print(f"  {Path(path).name}: {claim.text} {claim.verdict}: {claim.reason}")
        print(f"audit, {kind}: {sum(passed)} of {len(passed)} passed")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--questions", type=Path, help="lines of question, documents (a name pattern) and reference")
    parser.add_argument("--each", type=int, default=15, help="cells drawn from each filing")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["lookups", "audit"])
    arguments = parser.parse_args()
    async with Reader() as reader:
        library = await Library.open([arguments.folder], reader, Settings.load().cache_dir)
    cells = []
    for source in library.sources:
        found = cells_of(source, library.document(source))
        cells += random.Random(f"{arguments.seed} {source.title}").sample(found, min(arguments.each, len(found)))
    if arguments.only != "audit":
        lookups(library, cells)
        if arguments.questions:
            questions(library, arguments.questions)
    library.close()
    if arguments.only != "lookups":
        with tempfile.TemporaryDirectory() as runs:
            await audit(cells, Settings.load(report_dir=runs))


if __name__ == "__main__":
    asyncio.run(main())
