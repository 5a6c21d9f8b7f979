"""What a search provider is given, and what it gives back."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from email.utils import parsedate_to_datetime
from typing import Any, Protocol

from dossier.core.errors import SourceError
from dossier.core.records import Hit
from dossier.text.surrogates import well_formed

COUNT = 10
_SNIPPET_LENGTH = 1200
_MARKUP = re.compile(r"</?(?:b|i|em|strong|span|mark|p|br|scp)(?:\s[^<>]*)?/?>", re.IGNORECASE)


@dataclass(frozen=True)
class Query:
    """`allow`, `deny` and `since` are hints to the provider. They are enforced on what comes back.

    A provider that sends any query but `text` adds it to `also_sent` first, for the report to list.
    """

    text: str
    lang: str = "en"
    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    since: str | None = None
    also_sent: list[str] = field(default_factory=list)

    def within_sites(self) -> str:
        """The text with `site:` operators, for engines that know them."""
        if not 0 < len(self.allow) <= 5:
            return self.text
        return f"{self.text} {' OR '.join(f'site:{domain}' for domain in self.allow)}"


@dataclass(frozen=True)
class Listing:
    hit: Hit
    page: str | None = None  # the whole page in Markdown, where the provider has read it


class Provider(Protocol):
    async def search(self, query: Query) -> list[Listing]:
        """Best first. An empty list means that the service answered and had nothing; all else is a SourceError."""


def listing(url: object, title: object, snippet: object, published: object = None, page: object = None) -> Listing:
    """Fields as a service sent them, of which any may be missing or null."""
    hit = Hit(
        url=_text(url).strip(),
        title=_plain(title),
        snippet=clip(_plain(snippet), _SNIPPET_LENGTH),
        published=_day(_text(published)),
    )
    return Listing(hit, _text(page) or None)


def rows(reply: object, *path: str) -> list[dict[str, Any]]:
    """The list of results at `path` in a JSON reply."""
    for key in path:
        reply = reply.get(key) if isinstance(reply, dict) else None
    if not isinstance(reply, list):
        raise SourceError("misconfigured", "The answer holds no list of results. Is this the address of a search API?")
    return [row for row in reply if isinstance(row, dict)]


def clip(text: str, length: int) -> str:
    """Cut between words, so that no figure or name is left in part."""
    return text if len(text) <= length else text[: length + 1].rpartition(" ")[0] or text[:length]


def _text(value: object) -> str:
    return well_formed(value) if isinstance(value, str) else ""


def _plain(value: object) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", _text(value))).split())


def _day(text: str) -> str | None:
    with suppress(ValueError):
        return date.fromisoformat(text[:10]).isoformat()
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).date().isoformat()
    return None
