"""Which web sources a run prefers and refuses: domain quality, the allow and deny lists, and the "since" date."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from urllib.parse import urlsplit

from dossier.core.errors import SourceError, UsageError
from dossier.core.records import Hit, SourcePolicy
from dossier.core.settings import Settings
from dossier.net import urls


class Policy:
    """A recipe's policy under the user's settings. Deny lists add up; in all else the user's word wins."""

    def __init__(self, settings: Settings, recipe: SourcePolicy) -> None:
        self._allow = tuple(map(_domain, settings.allow_domains or recipe.allow))
        self._deny = tuple(map(_domain, (*settings.deny_domains, *recipe.deny)))
        self._min_quality = recipe.min_quality
        self._overrides = (
            dict(map(_override, settings.domain_quality)),
            dict(_override(f"{domain}={score}") for domain, score in recipe.quality.items()),
        )
        self.since = settings.since.isoformat() if settings.since else recipe.since
        self.allowed_domains = _searchable(self._allow)
        self.denied_domains = _searchable(self._deny)

    def quality(self, url: str) -> int:
        """From -3 to +3. Within one layer of settings, the longest matching domain decides."""
        names, data = _names(url), _data()
        for scores in self._overrides:
            if listed := [scores[name] for name in names if name in scores]:
                return listed[0]
        parts = urls.split_host(urls.host(url))
        found = [data["domains"].get(name) for name in names]
        if "." in parts.suffix and not parts.is_private:
            found.append(data["suffixes"].get(parts.suffix.partition(".")[0]))
        # A university's forum is a forum, so a subdomain's name counts before all but an entry for the very host.
        found.insert(2, data["subdomains"].get(parts.subdomain.removeprefix("www.").partition(".")[0]))
        return next((score for score in found if score is not None), 0)

    def check_denied(self, url: str) -> None:
        if any(name in self._deny for name in _names(url)):
            raise SourceError("filtered", f"{urls.host(url)} is on the deny list.")

    def check_address(self, url: str) -> None:
        self.check_denied(url)
        if self._allow:
            if not any(name in self._allow for name in _names(url)):
                raise SourceError("filtered", f"{urls.host(url)} is not on the allow list.")
        elif (quality := self.quality(url)) < self._min_quality:
            problem = (
                f"{urls.host(url)} has a domain quality of {quality}, and this workflow needs {self._min_quality}."
            )
            raise SourceError("filtered", problem)

    def check_date(self, published: str | None) -> None:
        """An undated page passes, and so does one dated only to a year or month that reaches the limit."""
        if self.since and published and published < self.since[: len(published)]:
            raise SourceError("filtered", f"The page dates from {published[:10]}, which is before {self.since}.")

    def select(self, hits: Sequence[Hit]) -> list[Hit]:
        """The hits that pass, each page once, by quality and then in the engine's order."""
        kept: dict[str, Hit] = {}
        refusals: list[SourceError] = []
        for hit in hits:
            if not urls.is_url(hit.url):
                continue
            try:
                self.check_address(hit.url)
                self.check_date(hit.published)
            except SourceError as refusal:
                refusals.append(refusal)
            else:
                kept.setdefault(urls.canonical(hit.url), hit.model_copy(update={"quality": self.quality(hit.url)}))
        if kept:
            return sorted(kept.values(), key=lambda hit: -hit.quality)
        if refusals:
            raise SourceError("filtered", f"Every result was filtered out. {refusals[0]}")
        raise SourceError("empty", "No results.")


def _names(url: str) -> list[str]:
    """Every entry that would cover this address, the most specific first."""
    labels = urls.host(url).split(".")
    return [f"{urls.host(url)}:{urls.port(url)}", *(".".join(labels[start:]) for start in range(len(labels)))]


def _domain(entry: str) -> str:
    """A domain as people write it: "*.example.org", ".gov" or "https://www.example.org/"."""
    url = entry.strip() if "//" in entry else f"http://{entry.strip().lstrip('*.')}"
    if not urls.is_url(url) or "*" in url or urlsplit(url).path.strip("/"):
        raise UsageError(f"{entry!r} is not a domain. Write one such as example.org, with no path.")
    name = urls.host(url).removeprefix("www.")
    return f"{urls.host(url)}:{port}" if (port := urlsplit(url).port) else name


def _override(entry: str) -> tuple[str, int]:
    if not (match := re.fullmatch(r"(.+)=([+-]?[0-3])", entry)):
        raise UsageError(f"{entry!r} is not a domain quality. Write one such as example.org=2, from -3 to 3.")
    return _domain(match[1]), int(match[2])


def _searchable(domains: Iterable[str]) -> tuple[str, ...]:
    """Those that a search engine could know: no bare addresses and no ports."""
    return tuple(domain for domain in domains if re.fullmatch(r"[\w.-]*[a-z]", domain))


@cache
def _data() -> dict[str, dict[str, int]]:
    tables = tomllib.loads(files("dossier.sources").joinpath("domains.toml").read_text(encoding="utf-8"))
    return {
        kind: {name: int(score) for score, names in table.items() for name in names.split()}
        for kind, table in tables.items()
    }
