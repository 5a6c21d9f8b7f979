"""Reads `.env`, more strictly than python-dotenv, which passes over a line that it cannot parse."""

import io
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from dotenv.parser import parse_stream

from dossier.core.errors import UsageError


def read_env_file(path: Path, known: Sequence[str]) -> dict[str, str]:
    """`known` are the names of the settings."""
    try:
        text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    values = {}
    # Backslashes are doubled within quotes, so that a Windows path is not read as escapes.
    text = re.sub(r'"[^"\n]*"', lambda quoted: quoted[0].replace("\\", "\\\\"), re.sub("[“”]", '"', text))
    for line in parse_stream(io.StringIO(text)):
        written, name = line.original.string, (line.key or "").upper()
        # The file may be shared with other programs, whose lines are their own affair.
        if (line.error or line.value is None) and (
            ours := re.match(rf"\s*(?:\w+ )?({'|'.join(known)})\b", written, re.I)
        ):
            number = line.original.line + written[: ours.start(1)].count("\n")
            raise UsageError(f"{path}, line {number}: write it as {ours[1]}=value, with any quotation marks in pairs.")
        if name not in known and (meant := _meant(name, known)):
            raise UsageError(f"{path}: there is no setting {name}. Did you mean {meant}?")
        values[name] = line.value or ""
    return values


def _meant(name: str, known: Sequence[str]) -> str | None:
    """Only a name with our prefix is surely ours: OLLAMA_MODELS, for one, is Ollama's."""
    if not name.startswith("DOSSIER_"):
        return None
    if (bare := name.removeprefix("DOSSIER_")) in known:
        return bare
    return next(iter(get_close_matches(name, known, 1, 0.85)), None)
