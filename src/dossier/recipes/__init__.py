"""Workflows as data: the built-in ones, the user's own files, and those that packages register."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from dossier.core.errors import UsageError
from dossier.core.paths import expand_home
from dossier.core.recipe import Recipe
from dossier.recipes.files import Data, merged, read_data
from dossier.recipes.mistakes import Mistake, build, check, check_prompts, did_you_mean

ENTRY_POINTS = "dossier.recipes"
_BUILTIN = Path(__file__).parent / "builtin"

_Offer = tuple[str, Callable[[], Recipe]]  # the name of the file or entry point, and how to load it


def list_recipes(config_dir: Path, complain: Callable[[str], None] = lambda _: None) -> list[Recipe]:
    """A broken recipe is left out, and `complain` is told why."""
    found: dict[str, Recipe] = {}
    for _, load in _offers(config_dir):
        try:
            recipe = load()
        except UsageError as error:
            complain(str(error))
        else:
            found.setdefault(recipe.name, recipe)
    return [found[name] for name in sorted(found)]


def load_recipe(workflow: str, config_dir: Path) -> Recipe:
    """`workflow` is a name or the path of a file."""
    return _load(workflow, config_dir, Path(), ())


def _load(workflow: str, config_dir: Path, folder: Path, extending: tuple[Path, ...]) -> Recipe:
    if workflow.lower().endswith(".toml") or Path(workflow).name != workflow:
        return _from_file(folder / expand_home(workflow), config_dir, extending)
    for name, load in _offers(config_dir, extending):
        if name == workflow:
            return load()
    # A recipe may have another name than its file.
    recipes = {} if extending else {recipe.name: recipe for recipe in list_recipes(config_dir)}
    if workflow in recipes:
        return recipes[workflow]
    names = recipes or [name for name, _ in _offers(config_dir, extending)]
    hint = did_you_mean(workflow, names) or "A recipe's file name ends in .toml."
    raise UsageError(f"There is no workflow {workflow!r}. {hint} See dossier --list-workflows.")


def _offers(config_dir: Path, extending: tuple[Path, ...] = ()) -> Iterator[_Offer]:
    """The user's own come first, so that one can replace the built-in recipe that it extends."""
    for folder in (config_dir / "recipes", config_dir, _BUILTIN):
        for path in sorted(folder.glob("[!.]*.toml")):
            if path.resolve() not in extending:
                yield path.stem, partial(_from_file, path, config_dir, extending)

    from importlib.metadata import entry_points

    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        yield point.name, partial(_from_package, point.value, point.load)


def _from_file(path: Path, config_dir: Path, extending: tuple[Path, ...]) -> Recipe:
    try:
        data: Data = {"name": path.stem} | read_data(path)
        if (base := data.pop("extends", None)) is not None:
            if not isinstance(base, str) or path.resolve() in extending:
                raise Mistake("extends", "must name one other recipe, which does not extend this one.")
            try:
                inherited = _load(base, config_dir, path.parent, (*extending, path.resolve()))
            except UsageError as error:
                raise Mistake("extends", f"cannot be followed. {error}") from None
            check_prompts(data.get("prompts"), inherited.prompts)
            data = merged(inherited.model_dump(mode="json", exclude_defaults=True), data)
        return check(build(data))
    except Mistake as mistake:
        raise UsageError(f"{path}: {mistake}") from None


def _from_package(where: str, load: Callable[[], object]) -> Recipe:
    try:
        recipe = load()
    except Exception as error:  # someone else's code may fail in any way
        raise UsageError(f"The recipe {where} cannot be loaded: {error}. Mend or uninstall its package.") from None
    if not isinstance(recipe, Recipe):
        raise UsageError(f"{where} is registered as a recipe, but is not a dossier.core.recipe.Recipe.")
    try:
        return check(recipe)
    except Mistake as mistake:
        raise UsageError(f"{where}: {mistake}") from None
