"""From a list of goals to one table of answers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dossier.api.batch_lists import Row, column_key, read_rows, spelled
from dossier.api.batching import Ending
from dossier.core.errors import UsageError
from dossier.core.results import Job, Result, Value
from dossier.journal.folder import write_whole
from dossier.render.safe import one_line
from dossier.render.tables import safe_csv
from dossier.render.wording import mark

GOAL = ("goal", "question")
COLUMNS = ("goal", "status", "answer", "passed", "failed", "verdicts", "sources", "report", "started_at", "error")
LONGEST_ANSWER = 2000
_FIELD = re.compile(r"\{([^{}]+)\}")


@dataclass
class Item:
    """A row of the list, its job unless none can be made of it, and what the table says of it."""

    row: Row
    job: Job | None
    cells: dict[str, Value]

    def end(self, ending: Ending) -> None:
        self.cells |= _answer_cells(ending.run.result) if ending.run else {"status": "failed", "error": ending.error}


def read_goals(path: Path, template: str | None, make: Callable[[str], Job], encoding: str | None = None) -> list[Item]:
    """A row that lacks a value fails by itself, and the rest can run."""
    fields = list({column_key(name): name.strip() for name in _FIELD.findall(template or "")}.values())
    if template is not None and not fields:
        raise UsageError('--template must name a column in braces, as in "Who audits {company}?".')
    wanted: Sequence[Sequence[str]] = [(name,) for name in fields] or [GOAL]
    return [_item(row, template, wanted, make) for row in read_rows(path, wanted, encoding)]


def _item(row: Row, template: str | None, wanted: Sequence[Sequence[str]], make: Callable[[str], Job]) -> Item:
    cells: dict[str, Value] = dict.fromkeys(COLUMNS)
    try:
        if empty := [names[0] for names in wanted if not row.text(*names)]:
            raise UsageError(f'It has no value for "{empty[0]}".')
        job = make(_FIELD.sub(lambda field: row.text(field[1]), template) if template else row.text(*GOAL))
    except UsageError as error:
        return Item(row, None, cells | {"status": "failed", "error": f"Line {row.line}: {error}"})
    return Item(row, job, cells | {"goal": job.goal, "status": "waiting"})


def _answer_cells(result: Result) -> dict[str, Value]:
    placed = [] if result.status == "no_evidence" else [result.claims[index] for index in result.placed()]
    sentences = [f"{c.text} ({note})" if (note := mark(c, result.job.lang)) else c.text for c in placed]
    # A sentence that is cut short may say something else, so whole ones are left out.
    answer = ""
    for sentence in map(one_line, sentences):
        if len(answer) + len(sentence) > LONGEST_ANSWER:
            answer += " […]"
            break
        answer += f" {sentence}"
    verdicts = Counter(claim.verdict for claim in result.claims)
    return {
        "status": result.status,
        "answer": answer.strip(),
        "passed": sum(claim.passed for claim in result.claims),
        "failed": sum(claim.failed for claim in result.claims),
        "verdicts": ", ".join(f"{verdict} {count}" for verdict, count in verdicts.most_common()),
        "sources": " ".join(islice(dict.fromkeys(found.source for c in placed for found in c.evidence), 10)),
        "report": result.report and str(Path(result.report).absolute()),
        "started_at": result.started_at,
    }


def answer_table(items: Sequence[Item]) -> list[dict[str, Value]]:
    """In the list's order, with the list's own columns first."""
    own = dict.fromkeys(name for item in items for name in item.row.cells)
    headings = {
        name: f"{name} (list)" if column_key(name) in map(column_key, COLUMNS) else name
        for name in own
        if column_key(name) != "goal" or any(i.job and i.job.goal != i.row.text(name) for i in items)
    }
    return [{heading: spelled(i.row.cells.get(name)) for name, heading in headings.items()} | i.cells for i in items]


def write_table(items: Sequence[Item], path: Path) -> None:
    rows = answer_table(items)
    write_whole(path, safe_csv([list(rows[0]), *(list(row.values()) for row in rows)]).decode("utf-8"))
