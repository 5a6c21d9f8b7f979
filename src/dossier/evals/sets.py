"""Evaluation sets: topics with the concepts that a report must cover, or questions with their answers."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dossier.api.batch_lists import Row, read_rows, spelled
from dossier.core.errors import UsageError
from dossier.text.folding import fold

GOLDEN = Path(__file__).with_name("golden.jsonl")
_ASKED = ("topic", "question", "goal")
_ANSWERS = ("answers", "answer")


@dataclass(frozen=True)
class Topic:
    id: str
    goal: str
    must_cover: tuple[str, ...]  # "a / b" is one concept in two wordings
    expected_min_score: float


@dataclass(frozen=True)
class Question:
    id: str
    goal: str
    answers: tuple[str, ...]  # with none, the right thing is to give no answer


def read_set(path: Path, encoding: str | None = None) -> list[Topic | Question]:
    cases: dict[str, Topic | Question] = {}
    for row in read_rows(path, [_ASKED, ("must_cover", *_ANSWERS)], encoding):
        try:
            case = _case(row)
            if case.id in cases:
                raise UsageError(f'Its id, "{case.id}", is also that of an earlier row. Give each an id of its own.')
        except UsageError as error:
            raise UsageError(f"{path}: line {row.line}: {error}") from None
        cases[case.id] = case
    return list(cases.values())


def chosen(cases: list[Topic | Question], name: str | None) -> list[Topic | Question]:
    """The case with this id, or all of them."""
    if found := [case for case in cases if name in (None, case.id)]:
        return found
    raise UsageError(f"There is no case {name!r}. The set begins: {', '.join(case.id for case in cases[:8])}.")


def _case(row: Row) -> Topic | Question:
    if not (goal := row.text(*_ASKED)):
        raise UsageError('It has no "topic" or "question".')
    name = row.text("id") or "-".join(re.findall(r"\w+", fold(goal)))
    if concepts := _listed(row, r"[|;,\n]", "must_cover"):
        return Topic(name, goal, concepts, _minimum(row))
    if row.get(*_ANSWERS) is None:
        raise UsageError('It needs "must_cover", or "answers".')
    # A comma or a semicolon may be part of an answer.
    return Question(name, goal, _listed(row, r"[|\n]", *_ANSWERS))


def _listed(row: Row, separator: str, *names: str) -> tuple[str, ...]:
    value = row.get(*names)
    if isinstance(value, dict) or (isinstance(value, list) and any(isinstance(v, list | dict) for v in value)):
        raise UsageError(f'"{names[0]}" must be text, or a list of texts.')
    items = re.split(separator, value) if isinstance(value, str) else value if isinstance(value, list) else [value]
    return tuple(filter(None, map(spelled, items)))


def _minimum(row: Row) -> float:
    written = row.text("expected_min_score")
    with suppress(ValueError):
        if 0 <= (score := float(written.replace(",", "."))) <= 10:
            return score
    found = f'"{written}"' if written else "missing"
    raise UsageError(f'"expected_min_score" must be a number from 0 to 10, and is {found}.')
