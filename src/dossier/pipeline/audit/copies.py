"""Which of the files that the user gave is the one that a citation names. No other file is ever opened."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from dossier.core.records import Source
from dossier.net.urls import canonical, is_url
from dossier.text.words import fold
from dossier.verify.citations import Citation

_PAGE_SUFFIX = re.compile(r"\.(?:x?html?|txt|md|pdf)$")
_SAYS_NOTHING = frozenset({"index", "default", "home", "page", "article", "view"})


def _parts(path: str) -> tuple[str, ...]:
    return PurePosixPath(fold(path).replace("\\", "/")).parts


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", _PAGE_SUFFIX.sub("", text)))


def _bare(url: str) -> str:
    return re.sub(r"^https?://(?:www\.)?|#.*", "", fold(unquote(url))).rstrip("/")


def _last(url: str) -> str:
    return _PAGE_SUFFIX.sub("", _bare(url).partition("/")[2].rpartition("/")[2])


class Copies:
    """`origins` holds, by path, the address that a saved page says it came from."""

    def __init__(self, files: Sequence[Source], origins: Mapping[str, str], cited: Iterable[str]) -> None:
        self._by_origin = {canonical(origins[file.source]): file for file in files if file.source in origins}
        self._placed = set(origins)
        self._by_path = {file.source: file for file in files}
        self._by_name: dict[str, list[Source]] = {}
        self._by_slug: dict[str, list[Source]] = {}
        for file in files:
            name = _parts(file.source)[-1]
            self._by_name.setdefault(name, []).append(file)
            self._by_slug.setdefault(re.sub(r"^(?:https?-)?(?:www-)?", "", _slug(name)), []).append(file)
        self._namesakes = Counter(_last(url) for url in {canonical(url) for url in cited if is_url(url)})

    def find(self, citation: Citation) -> list[Source]:
        """More than one means that the citation could be any of them."""
        address = citation.address or ""
        if is_url(address):
            return self._of_page(address)
        if address in self._by_path:
            return [self._by_path[address]]
        return self._of_file(address, fold(citation.entry)) or self._by_slug.get(_slug(fold(citation.entry)), [])

    def _of_page(self, url: str) -> list[Source]:
        if saved := self._by_origin.get(canonical(url)):
            return [saved]
        if named := self._by_slug.get(_slug(_bare(url))):
            return named
        last = _last(url)
        files = self._by_slug.get(_slug(last), []) if last else []
        if mirrored := [f for f in files if _slug(fold(f.source)).endswith(_slug(_bare(url)))]:
            return mirrored
        # Two sites' report.pdf are different files, and so is a saved page that names another address.
        if self._namesakes[last] > 1 or last in _SAYS_NOTHING:
            return []
        files = [file for file in files if file.source not in self._placed]
        return [file for file in files if _bare(url).endswith(_parts(file.source)[-1])] or files

    def _of_file(self, address: str, entry: str) -> list[Source]:
        wanted = _parts(address)
        if not wanted:
            return []
        # In "Accounts: annual report.pdf" only the files can tell where a name with spaces starts.
        words = entry.partition(wanted[-1])[0].split(" ")[-12:] if len(wanted) == 1 else []
        names = [" ".join(words[start:]).lstrip('`"“(') + wanted[-1] for start in range(len(words))] + [wanted[-1]]
        files = next((self._by_name[name] for name in names if name in self._by_name), [])
        for depth in range(2, len(wanted) + 1):
            files = [file for file in files if _parts(file.source)[-depth:] == wanted[-depth:]] or files
        return files
