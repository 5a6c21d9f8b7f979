"""A run as it lies in its folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from dossier.core.errors import RunError
from dossier.core.events import Event, Started
from dossier.core.results import Note, Result
from dossier.journal import totals
from dossier.journal.folder import RunFolder
from dossier.journal.reading import last_result, read_events


@dataclass(frozen=True)
class SavedRun:
    """`text` gives None for a source that is missing or no longer matches its hash."""

    events: Sequence[Event]
    text: Callable[[str], str | None]
    report: str  # where it is now, which need not be where it was written
    bundled: bool = False
    left_out: frozenset[str] = frozenset()  # hashes of what a bundle does not carry
    altered: tuple[str, ...] = ()  # a bundle's reports that are not as they were packed

    def __post_init__(self) -> None:
        if not self.events:
            raise RunError(f"{self.report} was stopped before it had written anything. Start it again.")

    @property
    def started(self) -> Started:
        first = self.events[0]
        assert isinstance(first, Started)
        return first

    @property
    def result(self) -> Result:
        """For a run that was killed or is still going, an empty one that says so."""
        result = last_result(self.events) or Result(
            job=self.started.job,
            status="partial",
            body=(Note(text="This run has not finished, so it has no answer yet."),),
            sources=totals.sources_read(self.events),
            queries=totals.queries(self.events),
            usage=totals.usage(self.events),
            interrupted=True,
            started_at=datetime.fromtimestamp(self.started.at, UTC).isoformat(timespec="seconds"),
        )
        return result.model_copy(update={"report": self.report})


def open_ends(folder: RunFolder) -> SavedRun:
    """With only its first and last events, which is enough for its result and state, and quick for a long list."""
    return SavedRun(read_events(folder, ends=True), folder.text, str(folder.beside("md")))


def open_folder(folder: RunFolder) -> SavedRun:
    return SavedRun(read_events(folder), cache(folder.text), str(folder.beside("md")))
