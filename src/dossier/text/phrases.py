"""The report's fixed text in the output language. English is the key, and each other language is a data file."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def _phrases(lang: str) -> dict[str, str]:
    path = files("dossier.text") / "output" / f"{lang}.toml"
    if not (lang.isalpha() and path.is_file()):
        return {}
    phrases: dict[str, str] = tomllib.loads(path.read_text(encoding="utf-8"))["phrases"]
    return phrases


def say(lang: str, english: str, /, **values: object) -> str:
    """`english` must be a literal, so that a test can tell which phrases a language lacks."""
    return _phrases(lang).get(english, english).format(**values)
