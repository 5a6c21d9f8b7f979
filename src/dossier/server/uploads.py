"""Files that come with a request. They are kept in the run's folder, under names that we choose."""

import re
import shutil
import unicodedata
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from fastapi import UploadFile

from dossier.core.errors import RunError, SourceError, UsageError
from dossier.render.safe import one_line
from dossier.sources.read import Reader, limits
from dossier.sources.read.kinds import SUFFIXES, UNSUPPORTED

LARGEST_REQUEST = limits.FILE_BYTES
MOST_FILES = 100
TOO_LARGE = f"The files may come to {LARGEST_REQUEST // limits.MEGABYTE} MB in all."
# Names that Windows keeps.
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\.|$)")


def plain_name(upload: UploadFile) -> str:
    """The last part of the name that was sent, fit for any file system."""
    sent = unicodedata.normalize("NFC", one_line(upload.filename or "")).replace("\\", "/")
    name = PurePosixPath(re.sub(r'[<>:"|?*]', "_", sent))
    if name.suffix.lower() not in SUFFIXES:
        raise UsageError(f"{one_line(name.name, 80)}: {UNSUPPORTED}")
    stem = name.stem.lstrip(".~ ").encode()[:180].decode(errors="ignore") or "file"
    return f"{'_' if _DEVICE.match(stem) else ''}{stem}{name.suffix}"


def keep(uploads: Sequence[UploadFile], folder: Path) -> list[Path]:
    if len(uploads) > MOST_FILES:
        raise UsageError(f"A run takes up to {MOST_FILES} files.")
    kept = []
    for upload in uploads:
        wanted = folder / plain_name(upload)
        choices = (wanted.with_stem(f"{wanted.stem} ({number})") if number > 1 else wanted for number in count(1))
        kept.append(next(path for path in choices if not path.exists()))
        try:
            folder.mkdir(exist_ok=True)
            with kept[-1].open("xb") as file:
                shutil.copyfileobj(upload.file, file)
        except OSError as error:
            raise RunError(f"{wanted.name} could not be saved: {error.strerror}.") from error
    return kept


async def report_text(path: Path) -> str:
    async with Reader(workers=1) as reader:
        try:
            return (await reader.read_file(path, report=True)).text
        except SourceError as error:
            raise UsageError(f"{path.name}: {error}") from None
