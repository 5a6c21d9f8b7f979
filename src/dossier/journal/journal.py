"""A run's record as the run itself uses it: append, tell the listener, and recall what was already done."""

from dossier.core.events import Event, Listener
from dossier.core.records import Document, text_hash
from dossier.journal.writer import Writer


class Journal:
    """With no writer, everything stays in memory."""

    def __init__(self, writer: Writer | None = None, listener: Listener | None = None) -> None:
        self._writer = writer
        self._listener = listener
        self.events: list[Event] = list(writer.earlier) if writer else []
        self._earlier = {(event.agent, event.step): event for event in self.events if event.step is not None}
        self._documents: dict[str, Document] = {}

    def recall(self, agent: str, step: int) -> Event | None:
        """What this step came to before the run was resumed."""
        return self._earlier.get((agent, step))

    def append(self, event: Event) -> None:
        """A resumed run passes its old steps again. They are shown, and not written twice."""
        earlier = self.recall(event.agent, event.step) if event.step is not None else None
        if earlier is None or earlier.model_copy(update={"at": event.at}) != event:
            if self._writer:
                self._writer.append(event)
            self.events.append(event)
        if self._listener:
            self._listener(event)

    def save(self, document: Document) -> str:
        sha256 = text_hash(document.text)
        if sha256 not in self._documents:
            if self._writer:
                self._writer.folder.save(document)
            self._documents[sha256] = document
        return sha256

    def document(self, sha256: str) -> Document | None:
        if sha256 not in self._documents and self._writer and (saved := self._writer.folder.document(sha256)):
            self._documents[sha256] = saved
        return self._documents.get(sha256)

    def text(self, sha256: str) -> str | None:
        document = self.document(sha256)
        return document.text if document else None
