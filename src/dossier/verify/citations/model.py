"""A report as the audit sees it: statements in their blocks, each with what its markers point to."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Citation:
    """One marker's target. With no `address`, `problem` says why and what to do about it."""

    marker: str
    address: str | None = None  # a URL or a file name
    problem: str = ""
    entry: str = ""  # the words of its entry in the source list
    fragments: tuple[tuple[str, str], ...] = ()  # first and last words of the passages that the link points at
    quote: str | None = None  # what the report says that the source says


# How a statement came by its citations: it carries them, they stand for its whole paragraph, row or list, or they
# are only the next ones in a paragraph that cites sentence by sentence, and so may not be meant for it.
Cover = Literal["own", "shared", "nearby"]


@dataclass(frozen=True)
class Statement:
    """A sentence with no markup and no markers."""

    text: str
    citations: tuple[Citation, ...] = ()
    cover: Cover = "own"


@dataclass(frozen=True)
class Title:
    text: str
    level: int


@dataclass(frozen=True)
class Prose:
    statements: tuple[Statement, ...]
    bullet: bool = False


@dataclass(frozen=True)
class Field:
    """A table cell. Its statements name the row and the column, since "42" alone claims nothing."""

    text: str
    statements: tuple[Statement, ...] = ()
    citations: tuple[Citation, ...] = ()  # the markers in the cell itself


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]
    rows: tuple[tuple[Field, ...], ...]


Part = Title | Prose | Sheet


@dataclass(frozen=True)
class Report:
    parts: tuple[Part, ...]
    listed: tuple[str, ...] = ()  # every address in its source lists, cited or not

    def statements(self) -> list[Statement]:
        found: list[Statement] = []
        for part in self.parts:
            if isinstance(part, Prose):
                found += part.statements
            elif isinstance(part, Sheet):
                found += (statement for row in part.rows for field in row for statement in field.statements)
        return found

    def addresses(self) -> list[str]:
        """Those that are tied to a statement, in reading order."""
        return list(dict.fromkeys(c.address for s in self.statements() for c in s.citations if c.address))
