"""Where a run's files are, and the saved copies of its sources."""

import os
import re
import uuid
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Self

from dossier.core.errors import RunError, UsageError
from dossier.core.paths import expand_home
from dossier.core.records import Document, text_hash


def write_whole(path: Path, data: str) -> None:
    """A crash leaves the old file or the new one, never half of one."""
    try:
        _replace(path, data.encode())
    except OSError as error:
        raise RunError(f"Cannot write {path}: {error.strerror}.") from error


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class RunFolder:
    """`runs/NAME/`, with the reports beside it as `runs/NAME.md` and so on."""

    path: Path

    @classmethod
    def create(cls, report_dir: Path, name: str | None = None) -> Self:
        stamp = name or datetime.now().strftime("%Y%m%d-%H%M%S")
        try:
            report_dir.mkdir(parents=True, exist_ok=True)
            for number in count(1):
                folder = cls(report_dir / (stamp if number == 1 else f"{stamp}-{number}"))
                if name is not None or not folder.beside("md").exists():
                    try:
                        # mkdir is the claim on the name, so two runs in one second cannot share it.
                        folder.path.mkdir(exist_ok=name is not None)
                        break
                    except FileExistsError:
                        if name is not None:
                            raise
        except OSError as error:
            raise UsageError(f"Cannot save runs in {report_dir}: {error.strerror}. Use --report-dir.") from error
        return folder

    @classmethod
    def find(cls, run: str | os.PathLike[str]) -> Self | None:
        """The run that a folder, or a report beside it, stands for."""
        path = expand_home(run)
        folder = cls(path.with_suffix("") if path.suffix in (".md", ".html") else path)
        return folder if os.path.isfile(folder.journal) else None  # noqa: PTH113 (Path.is_file raises on a long name)

    @property
    def journal(self) -> Path:
        return self.path / "journal.jsonl"

    def beside(self, suffix: str) -> Path:
        whole = self.path if self.path.name not in ("", "..") else self.path.resolve()
        return whole.with_name(f"{whole.name}.{suffix}")

    def source_file(self, sha256: str, suffix: str = "txt") -> Path:
        if not re.fullmatch(r"[0-9a-f]{64}", sha256):
            raise RunError(f"{self.journal} names a source by something that is not a SHA-256.")
        return self.path / "sources" / f"{sha256}.{suffix}"

    def save(self, document: Document) -> None:
        """The text goes under its hash, and what else the reader found (tables, links) goes beside it."""
        sha256 = text_hash(document.text)
        rest = document.model_copy(update={"text": ""}).model_dump_json()
        try:
            (self.path / "sources").mkdir(exist_ok=True)
            _replace(self.source_file(sha256, "json"), rest.encode())
            _replace(self.source_file(sha256), document.text.encode())
        except OSError as error:
            raise self.cannot_write(self.path / "sources", error) from error

    def save_report(self, suffix: str, report: str) -> None:
        try:
            _replace(self.beside(suffix), report.encode())
        except OSError as error:
            raise self.cannot_write(self.beside(suffix), error) from error

    def cannot_write(self, path: Path, error: OSError) -> RunError:
        return RunError(f"Cannot write {path}: {error.strerror}. Once that is mended: dossier resume {self.path}")

    def text(self, sha256: str) -> str | None:
        """The saved text, or None if it is missing or no longer matches its hash."""
        try:
            text = self.source_file(sha256).read_bytes().decode("utf-8")
        except (OSError, UnicodeDecodeError):
            return None
        return text if text_hash(text) == sha256 else None

    def document(self, sha256: str) -> Document | None:
        if (text := self.text(sha256)) is None:
            return None
        try:
            return Document.model_validate_json(self.source_file(sha256, "json").read_bytes()).model_copy(
                update={"text": text}
            )
        except (OSError, ValueError):
            return Document(text=text, main=text)
