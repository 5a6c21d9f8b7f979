"""Finds what is wrong in a recipe, and says which key holds it and how to mend it."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError

from dossier.core import days
from dossier.core.recipe import Column, EvidenceTable, Place, Planner, Recipe, Specialist
from dossier.core.records import SourcePolicy

# Every table ends with these, which code fills.
RESERVED = ("rank", "status", "notes", "source", "date")
_SECTIONS: dict[str, type[BaseModel]] = {
    "planner": Planner,
    "specialists": Specialist,
    "table": EvidenceTable,
    "columns": Column,
    "places": Place,
    "sources": SourcePolicy,
}
_WANTED = {
    "string_type": "must be text in quotes.",
    "tuple_type": 'must be a list, such as ["a", "b"], or a section in [[double brackets]].',
    "model_type": "must be a section in [brackets].",
    "dict_type": "must be a table, such as { a = 1 }.",
    "missing": "is missing. Add it.",
    "too_short": "needs at least one entry.",
}
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


class Mistake(Exception):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key} {problem}".strip())


def did_you_mean(word: str, known: Iterable[str]) -> str:
    close = get_close_matches(word.lower(), list(known), n=1)
    return f"Did you mean {close[0]}?" if close else ""


def build(data: dict[str, Any]) -> Recipe:
    if isinstance(sources := data.get("sources"), dict):
        for key in sources:
            _among(f"sources.{key}", key, SourcePolicy.model_fields, "key")
        if "since" in sources:
            data = data | {"sources": sources | {"since": _since(sources["since"])}}
    try:
        return Recipe.model_validate(data)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and the misspelling is the better thing to hear.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    path = problem["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    if problem["type"] == "extra_forbidden":
        section = next((_SECTIONS[part] for part in reversed(path[:-1]) if isinstance(part, str)), Recipe)
        if section is not Recipe and path[-1] in Recipe.model_fields:
            raise Mistake(key, "belongs at the top of the file. Move it above the first [section].")
        raise Mistake(key, f"is not a known key. {_choices(str(path[-1]), section.model_fields)}")
    wanted = problem["msg"].replace("Input should", "must")
    raise Mistake(key, _WANTED.get(problem["type"], f"cannot be {problem['input']!r}: it {wanted}."))


def check(recipe: Recipe) -> Recipe:
    """What no single key can tell."""
    if not re.fullmatch(r"\w[\w .-]*", recipe.name):
        raise Mistake("name", "may hold only letters, digits, spaces, hyphens and underscores.")
    if recipe.sources.since is not None:
        sources = recipe.sources.model_copy(update={"since": _since(recipe.sources.since)})
        recipe = recipe.model_copy(update={"sources": sources})
    if recipe.strategy == "agents":
        _check_team(recipe)
    elif recipe.table:
        raise Mistake("table", 'needs strategy = "agents".')
    if recipe.table:
        _check_table(recipe.table)
    return recipe


def check_prompts(own: object, inherited: Iterable[str]) -> None:
    """A misspelt name would leave the inherited prompt in use. Other new names are optional prompts."""
    for name in own if isinstance(own, dict) else ():
        close = get_close_matches(name.lower(), list(inherited), n=1, cutoff=0.85)
        if close and close[0] != name:
            raise Mistake(f"prompts.{name}", f"is not a known prompt. Did you mean {close[0]}?")


def _since(written: object) -> str:
    try:
        return days.first_day(written).isoformat()
    except ValueError:
        raise Mistake("sources.since", f"must be {days.HOW}.") from None


def _check_team(recipe: Recipe) -> None:
    if recipe.planner is None:
        raise Mistake("planner", 'is missing. Add a [planner] section with a prompt, or extends = "research".')
    if not recipe.specialists:
        raise Mistake("specialists", "is missing. Add a [[specialists]] section with a name, description and prompt.")
    names: list[str] = []
    for number, specialist in enumerate(recipe.specialists, 1):
        where = f"specialists[{number}]"
        _fresh_name(f"{where}.name", specialist.name, [*names, "files", *(f"{name}s" for name in names)])
        for first in specialist.after:
            _among(f"{where}.after", first, names, "specialist above this one")
        names.append(specialist.name)


def _check_table(table: EvidenceTable) -> None:
    keys = [column.key for column in table.columns]
    read = [column for column in table.columns if not column.function]
    for number, column in enumerate(table.columns, 1):
        _fresh_name(f"table.columns[{number}].key", column.key, [*keys[: number - 1], *RESERVED])
        _check_column(f"table.columns[{number}]", column, table, [*read, *table.columns[: number - 1]])
    for role in ("name", "group", "address", "anchor", "measure", "latitude", "longitude"):
        is_text = role in ("name", "group", "address")
        if key := table.name_key if role == "name" else getattr(table, role):
            fitting = [c.key for c in read if (c.type == "text" if is_text else c.numeric)]
            _among(f"table.{role}", key, fitting, f"{'text' if is_text else 'number'} column that is read")
    for role in ("same", "rank", "summary"):
        for key in getattr(table, role):
            _among(f"table.{role}", key, keys, "column")
    _check_patterns("table.generic", table.generic)
    kinds = [place.kind for place in table.places if not place.through]
    for number, place in enumerate(table.places, 1):
        if place.through:
            _among(f"table.places[{number}].through", place.through, kinds, "kind of place")
        elif place.latitude is None or place.longitude is None:
            raise Mistake(f"table.places[{number}]", "needs a latitude and a longitude, or through.")


def _check_column(where: str, column: Column, table: EvidenceTable, earlier: Sequence[Column]) -> None:
    for field in ("patterns", "yes", "no", "rules_out"):
        _check_patterns(f"{where}.{field}", getattr(column, field))
    if column.when:
        _among(f"{where}.when", column.when, [other.key for other in table.columns], "column")
    numbers = [other.key for other in earlier if other.numeric]
    for key in column.of:
        _among(f"{where}.of", key, numbers, "number column that is read, or computed above this one")
    scorable = [other.key for other in earlier if other.type == "flag" or (other.numeric and other.better)]
    for key, weight in column.weights.items():
        _among(f"{where}.weights", key, scorable, 'flag, or number column with better = "low" or "high"')
        if weight <= 0:
            raise Mistake(f"{where}.weights.{key}", "must be above 0.")
    if column.function == "ratio" and len(column.of) != 2:
        raise Mistake(f"{where}.of", "must list two columns: what is divided, and what by.")
    if column.function == "sum" and not column.of:
        raise Mistake(f"{where}.of", "must list the columns to add.")
    if column.function == "score" and not column.weights:
        raise Mistake(f"{where}.weights", "is missing. Add it, such as { price = 2, rating = 1 }.")
    if column.function in ("nearest", "distance", "distances"):
        if not (table.address or (table.latitude and table.longitude)):
            raise Mistake(f"{where}.function", "needs table.latitude and table.longitude, or table.address.")
        known = [name for place in table.places for name in (place.kind, place.name) if name]
        if column.function != "distances":  # which gives a column for each place, and may give none
            _among(f"{where}.to", column.to, known, "name or kind in table.places")


def _check_patterns(key: str, patterns: Sequence[str]) -> None:
    for pattern in patterns:
        try:
            matches_nothing = re.fullmatch(pattern, "")
        except (re.error, OverflowError) as error:
            raise Mistake(key, f"holds {pattern!r}, which is not a regular expression: {error}.") from None
        if matches_nothing:
            raise Mistake(key, f"holds {pattern!r}, which matches empty text. Make it need a character.")


def _fresh_name(key: str, name: str, taken: Sequence[str]) -> None:
    if not _NAME.fullmatch(name):
        raise Mistake(key, f"cannot be {name!r}. Use up to 40 lower-case letters, digits and underscores.")
    if name in taken:
        raise Mistake(key, f"cannot be {name!r}, which is taken. Choose another.")


def _among(key: str, value: str, known: Iterable[str], what: str) -> None:
    if value not in (names := list(dict.fromkeys(known))):
        raise Mistake(key, f"names {value!r}, which is not a {what}. {_choices(value, names)}")


def _choices(word: str, known: Iterable[str]) -> str:
    names = list(known)
    return did_you_mean(word, names) or (f"Use one of: {', '.join(names)}." if names else "Add one first.")
