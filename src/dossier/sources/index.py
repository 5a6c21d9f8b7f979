"""The SQLite file behind a library. Each set of given paths has its own, so none can show another's files."""

import hashlib
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dossier.core.errors import Failure, SourceError
from dossier.core.records import Document, Passage, Source, text_hash
from dossier.sources.passages import Boilerplate, cut
from dossier.sources.rank import OPENING, search_terms, title_of
from dossier.text.languages import detect_language

FORMAT = 4  # raise it when a reader, the cutting or the stemming changes what is stored
_KEPT_SECONDS = 30 * 24 * 3600
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS file (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE, stamp TEXT, failure TEXT, reason TEXT, source TEXT, lang TEXT
);
CREATE TABLE IF NOT EXISTS document (file INTEGER PRIMARY KEY, packed BLOB);
CREATE TABLE IF NOT EXISTS passage (
    id INTEGER PRIMARY KEY, file INTEGER, start INTEGER, end INTEGER, text TEXT, context TEXT, boilerplate INTEGER
);
CREATE INDEX IF NOT EXISTS passage_place ON passage (file, start);
CREATE VIRTUAL TABLE IF NOT EXISTS stems USING fts5(text, context, title, tokenize = 'ascii');
"""


@dataclass(frozen=True)
class Entry:
    """What is known of one file: its source, or why it has none."""

    id: int
    stamp: str
    failure: Failure | None
    reason: str
    source: Source | None
    lang: str


def index_path(cache_dir: Path, paths: Sequence[Path]) -> Path:
    """Makes the private folder, and clears it of copies that nobody has used for a month."""
    folder = cache_dir / "library"
    cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    key = hashlib.sha256(b"\0".join(sorted({os.fsencode(os.path.realpath(path)) for path in paths}))).hexdigest()
    path = folder / f"{key[:32]}-{FORMAT}.sqlite"
    path.touch(mode=0o600)
    for other in folder.glob("*.sqlite"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                remove_index(other)
    return path


def remove_index(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


class Index:
    def __init__(self, path: Path | None) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path or ":memory:", timeout=120, isolation_level=None, check_same_thread=False)
        try:
            self._db.executescript(_SCHEMA)
        except sqlite3.Error:
            self._db.close()
            raise

    def entries(self) -> dict[bytes, Entry]:
        rows = self._query("SELECT path, id, stamp, failure, reason, source, lang FROM file")
        return {
            path: Entry(number, stamp, failure, reason, Source.model_validate_json(source) if source else None, lang)
            for path, number, stamp, failure, reason, source, lang in rows
        }

    def put(self, path: bytes, stamp: str, name: str, document: Document) -> None:
        source = Source(
            source=name,
            title=document.title or Path(name).name,
            sha256=text_hash(document.text),
            retrieved_at=datetime.now(UTC).isoformat(timespec="seconds"),
            kind="file",
            published=document.published,
            page_starts=document.page_starts,
        )
        lang = detect_language(document.main or document.text)
        title = " ".join(search_terms(title_of(source), lang))
        passages = [
            (p, " ".join(search_terms(p.text, lang)), " ".join(search_terms(p.context, lang)))
            for p in cut(source, document)
        ]
        packed = zlib.compress(document.model_dump_json().encode(), 1)
        with self._replacing(path) as db:
            row = path, stamp, source.model_dump_json(), lang
            file = db.execute("INSERT INTO file VALUES (NULL, ?, ?, NULL, '', ?, ?)", row).lastrowid
            db.execute("INSERT INTO document VALUES (?, ?)", (file, packed))
            for passage, text, context in passages:
                values = file, passage.start, passage.end, passage.text, passage.context, type(passage) is Boilerplate
                number = db.execute("INSERT INTO passage VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid
                db.execute(
                    "INSERT INTO stems (rowid, text, context, title) VALUES (?, ?, ?, ?)",
                    (number, text, context, title),
                )

    def put_failure(self, path: bytes, stamp: str, error: SourceError) -> None:
        with self._replacing(path) as db:
            row = path, stamp, error.failure, error.message
            db.execute("INSERT INTO file VALUES (NULL, ?, ?, ?, ?, NULL, '')", row)

    def forget(self, paths: Iterable[bytes]) -> None:
        for path in paths:
            with self._replacing(path):
                pass

    def purge(self) -> None:
        """FTS5 only marks a deleted row, and keeps its words until its segments are merged."""
        self._query("INSERT INTO stems (stems) VALUES ('optimize')")

    def freeze(self) -> None:
        """From here on this connection sees the index as it is now, whatever another run does to it."""
        self._query("BEGIN")

    def document(self, file: int) -> Document:
        [(packed,)] = self._query("SELECT packed FROM document WHERE file = ?", file)
        return Document.model_validate_json(zlib.decompress(packed))

    def size(self) -> int:
        return int(self._query("SELECT count(*) FROM passage")[0][0])

    def holders(self, stems: Iterable[str]) -> int:
        """How many passages have any of these stems."""
        match = f"{{text context}} : ({_any_of(stems)})"
        return int(self._query("SELECT count(*) FROM stems WHERE stems MATCH ?", match)[0][0])

    def shortlist(self, stems: Iterable[str], limit: int, sources: dict[int, Source]) -> list[Passage]:
        """The best passages by BM25, with the opening of each file that they come from."""
        rows = self._query(
            """
            WITH best AS MATERIALIZED (
                SELECT rowid FROM stems WHERE stems MATCH ? ORDER BY bm25(stems, 1.0, 0.7, 0.5) LIMIT ?
            )
            SELECT * FROM passage WHERE id IN best
            UNION SELECT * FROM passage WHERE file IN (SELECT file FROM passage WHERE id IN best) AND start < ?
            """,
            *(_any_of(stems), limit, OPENING),
        )
        found = [
            (Boilerplate if aside else Passage)(source=sources[file], start=start, end=end, text=text, context=context)
            for _, file, start, end, text, context, aside in rows
            if file in sources
        ]
        return sorted(found, key=lambda passage: (passage.source.source, passage.start))

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def _replacing(self, path: bytes) -> Iterator[sqlite3.Connection]:
        """One transaction a file, so that an interrupted run keeps what it has done."""
        with self._lock, self._db as db:
            db.execute("BEGIN IMMEDIATE")
            for (file,) in db.execute("DELETE FROM file WHERE path = ? RETURNING id", (path,)).fetchall():
                db.execute("DELETE FROM stems WHERE rowid IN (SELECT id FROM passage WHERE file = ?)", (file,))
                db.execute("DELETE FROM passage WHERE file = ?", (file,))
                db.execute("DELETE FROM document WHERE file = ?", (file,))
            yield db


def _any_of(stems: Iterable[str]) -> str:
    return " OR ".join('"' + stem.replace('"', '""') + '"' for stem in sorted(set(stems)))
