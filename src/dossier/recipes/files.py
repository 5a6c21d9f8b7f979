"""A recipe's TOML, the prompts beside it, and what it takes from a recipe that it extends."""

import tomllib
from pathlib import Path
from typing import Any

from dossier.recipes.mistakes import Mistake

Data = dict[str, Any]
_LARGEST = 1_000_000
_MATCHED_BY = {"specialists": "name", "columns": "key"}


def read_data(path: Path) -> Data:
    try:
        data: Data = _with_prompts(tomllib.loads(_text(path, "")), path.parent, "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "Put text in straight quotes, and a regular expression in 'single' ones."
        raise Mistake("", f"It is not valid TOML: {error}. {hint}") from None
    return data


def merged(base: Data, changes: Data) -> Data:
    """Sections, and specialists and columns of the same name, change key by key. All else is replaced."""
    result = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(value, dict) and key not in ("weights", "words"):
            value = merged(old, value)
        elif key in _MATCHED_BY and old and isinstance(value, list) and all(isinstance(v, dict) for v in value):
            entries = {entry[_MATCHED_BY[key]]: entry for entry in old}
            for entry in value:
                name = str(entry.get(_MATCHED_BY[key]))
                entries[name] = merged(entries.get(name, {}), entry)
            value = list(entries.values())
        result[key] = value
    return result


def _with_prompts(value: Any, folder: Path, key: str) -> Any:
    """Puts each file's text in place of its `{ file = "name" }`."""
    if isinstance(value, list):
        return [_with_prompts(inner, folder, f"{key}[{number}]") for number, inner in enumerate(value, 1)]
    if not isinstance(value, dict):
        return value
    if list(value) != ["file"] or not key:
        return {name: _with_prompts(inner, folder, f"{key}.{name}".lstrip(".")) for name, inner in value.items()}
    # A stranger's recipe must not put other files into a prompt, from which they could reach the web.
    name = Path(str(value["file"]))
    if name.suffix not in (".md", ".txt") or "\0" in str(name):
        raise Mistake(key, "must name a .md or .txt file.")
    if not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise Mistake(key, f"names {name}, which is outside the recipe's folder. Put the file beside the recipe.")
    return _text(folder / name, key).strip()


def _text(path: Path, key: str) -> str:
    subject = f"names {path.name}, which" if key else "It"
    try:
        if not path.is_file():
            raise Mistake(key, f"{subject} is not there, or is not a file. Check the path.")
        if path.stat().st_size > _LARGEST:
            raise Mistake(key, f"{subject} is larger than the limit of 1 MB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Mistake(key, f"{subject} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise Mistake(key, f"{subject} cannot be read: {error.strerror}.") from None
