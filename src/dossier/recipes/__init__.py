"""Workflows as data."""

import tomllib
from importlib.resources import files
from pathlib import Path

from dossier.core.errors import UsageError
from dossier.core.recipe import Recipe


def list_recipes(config_dir: Path) -> list[Recipe]:
    paths = sorted((files("dossier.recipes") / "builtin").iterdir(), key=lambda path: path.name)
    return [Recipe(**tomllib.loads(path.read_text(encoding="utf-8"))) for path in paths if path.name.endswith(".toml")]


def load_recipe(workflow: str, config_dir: Path) -> Recipe:
    for recipe in list_recipes(config_dir):
        if recipe.name == workflow:
            return recipe
    raise UsageError(f"There is no workflow {workflow!r}. See dossier --list-workflows.")
