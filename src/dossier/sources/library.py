"""The user's own files, indexed once and again only where they changed."""

import asyncio
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from dossier.core.errors import SourceError, UsageError
from dossier.core.records import Document, Passage, Source, Unread
from dossier.sources.folders import list_files, printable
from dossier.sources.index import Index, index_path, remove_index
from dossier.sources.rank import best_of, idf, query_words, score
from dossier.sources.read import Reader
from dossier.sources.wordings import other_wordings

_SHORTLIST = 300
_REWORDED = 0.9  # the words that were asked come first
_MAY_PASS = ("timeout", "unreachable", "missing")  # failures that are tried again on the next run


class Library:
    """`sources` are the files that were read, and `skipped` the rest, each with its reason."""

    def __init__(self, index: Index, files: Sequence[Path], skipped: Sequence[Unread]) -> None:
        self._index = index
        self._sources: dict[int, Source] = {}
        self._languages: set[str] = set()
        self.skipped = list(skipped)
        index.freeze()
        entries = index.entries()
        for path in files:
            entry = entries.get(_key(path))
            if entry and entry.source:
                # The same file may be given by another name than when it was indexed.
                self._sources[entry.id] = entry.source.model_copy(update={"source": printable(path)})
                self._languages.add(entry.lang)
            elif entry and entry.failure:
                self.skipped.append(Unread(source=printable(path), failure=entry.failure, reason=entry.reason))
        self.sources = list(self._sources.values())
        self._ids = {source.source: number for number, source in self._sources.items()}
        self._size = index.size()

    @classmethod
    async def open(cls, paths: Sequence[Path], reader: Reader, cache_dir: Path | None) -> Self:
        """With no `cache_dir`, the index is kept in memory and nothing is written."""
        files, skipped = await asyncio.to_thread(list_files, paths)
        try:
            index = await asyncio.to_thread(_open_index, cache_dir if files else None, paths)
            try:
                await _update(index, files, reader)
                return await asyncio.to_thread(cls, index, files, skipped)
            except BaseException:
                index.close()
                raise
        except (OSError, sqlite3.Error) as error:
            fix = "Set DOSSIER_CACHE_DIR to a folder that can be written to."
            raise UsageError(f"The index of your files cannot be kept in {cache_dir}: {error}. {fix}") from None

    def search(self, query: str, limit: int) -> list[Passage]:
        scored = self._score(query, limit)
        for wording in other_wordings(query):
            scored += ((value * _REWORDED, passage) for value, passage in self._score(wording, limit))
        return best_of(scored, limit)

    def document(self, source: Source) -> Document:
        if source.source not in self._ids:
            raise SourceError("refused", f"{source.source} is not among the files that were given.")
        return self._index.document(self._ids[source.source])

    def close(self) -> None:
        self._index.close()

    def _score(self, query: str, limit: int) -> list[tuple[float, Passage]]:
        stems = [stem for word in query_words(query, self._languages) for stem in word.values()]
        if not stems:
            return []
        shortlist = self._index.shortlist(stems, max(_SHORTLIST, limit), self._sources)
        return score(query, shortlist, limit, rarity=lambda word: idf(self._index.holders(word.values()), self._size))


def _open_index(cache_dir: Path | None, paths: Sequence[Path]) -> Index:
    if cache_dir is None:
        return Index(None)
    path = index_path(cache_dir, paths)
    try:
        return Index(path)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:  # damaged, and only a copy
        remove_index(path)
        return Index(index_path(cache_dir, paths))


async def _update(index: Index, files: Sequence[Path], reader: Reader) -> None:
    known = await asyncio.to_thread(index.entries)
    stamps = await asyncio.to_thread(lambda: {_key(path): (path, _stamp(path)) for path in files})
    fresh = {
        key
        for key, entry in known.items()
        if key in stamps and entry.stamp == stamps[key][1] and entry.failure not in _MAY_PASS
    }
    await asyncio.to_thread(index.forget, known.keys() - fresh)
    if any(known[key].source for key in known.keys() - fresh):
        await asyncio.to_thread(index.purge)

    async def work(waiting: Iterator[bytes]) -> None:
        for key in waiting:
            path, stamp = stamps[key]
            try:
                document = await reader.read_file(path)
            except SourceError as error:
                await asyncio.to_thread(index.put_failure, key, stamp, error)
            else:
                await asyncio.to_thread(index.put, key, stamp, printable(path), document)

    waiting = (key for key in stamps if key not in fresh)
    tasks = [asyncio.create_task(work(waiting)) for _ in range(reader.workers + 1)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def _key(path: Path) -> bytes:
    return os.fsencode(os.path.realpath(path))


def _stamp(path: Path) -> str:
    """The change time also gives away an edit that kept the size and put the old date back."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
