"""How much one page or file may cost."""

from dossier.core.errors import SourceError

MEGABYTE = 1_000_000
FILE_BYTES = 100 * MEGABYTE
HTML_BYTES = 20 * MEGABYTE
UNPACKED_BYTES = 200 * MEGABYTE
MEMORY_BYTES = 2000 * MEGABYTE
CHARACTERS = 10_000_000
PDF_PAGES = 3000
TABLE_COLUMNS = 500
SECONDS = 120.0


def check_size(size: int, limit: int, what: str = "It") -> None:
    if size > limit:
        raise SourceError("too_large", f"{what} is larger than the limit of {limit / MEGABYTE:g} MB.")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise SourceError("too_large", f"It has more than {limit:,} {things}, which is the limit. Split it up.")
