"""Comparing and naming web addresses. Nothing here touches the network."""

import re
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, unquote_to_bytes, urlencode, urlsplit

if TYPE_CHECKING:
    from tldextract import ExtractResult, TLDExtract

_EDITIONS = re.compile(r"www\d?|m|mobile|old|amp")
_TRACKING = re.compile(
    r"utm_\w+|(?:fb|g|d|ms|y|tw|tt)clid|[gw]braid|gclsrc|gad_source|srsltid|igsh(?:id)?|mc_[ce]id|_gl|_ga|_hs(?:enc|mi)"
    r"|mkt_tok|ref_(?:src|url)|(?:pk|mtm)_(?:campaign|source|medium|kwd)|s_cid|cmpid|ocid|smid|guccounter|guce_\w+",
    re.IGNORECASE,
)


def is_url(text: str) -> bool:
    """Whether this is an http(s) address with a host."""
    try:
        parts = urlsplit(text.strip())
        return (
            parts.scheme in ("http", "https") and parts.port != 0 and bool(re.fullmatch(r"\S+", parts.hostname or ""))
        )
    except ValueError:
        return False


def host(url: str) -> str:
    """The host in lower-case ASCII, or "" where there is none."""
    try:
        name = (urlsplit(url.strip()).hostname or "").rstrip(".")
        if name.isascii():
            return name
        import idna

        return idna.encode(name, uts46=True).decode()
    except ValueError:
        return ""


def port(url: str) -> int:
    parts = urlsplit(url.strip())
    return parts.port or (443 if parts.scheme == "https" else 80)


def authority(url: str) -> str:
    """The host, with the port unless it is the scheme's own. Unlike the URL, it never holds a key or a password."""
    name, parts = host(url), urlsplit(url.strip())
    name = f"[{name}]" if ":" in name else name
    return name if port(url) == (443 if parts.scheme == "https" else 80) else f"{name}:{parts.port}"


def canonical(url: str) -> str:
    """A key that is equal for spellings of one page. It is for comparing, and may not be an address that answers."""
    if not is_url(url):
        return url.strip()
    parts = urlsplit(url.strip())
    name = host(url)
    place = authority(url).replace(name, _without_edition(name), 1)
    segments: list[str] = []
    for written in parts.path.split("/")[1:]:
        segment = quote(unquote_to_bytes(written.encode(errors="replace")), safe="!$&'()*+,;=:@")
        if segment == "..":
            del segments[-1:]
        elif segment != ".":
            segments.append(segment)
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    kept = sorted((pair for pair in pairs if not _TRACKING.fullmatch(pair[0])), key=lambda pair: pair[0])
    query = "?" + urlencode(kept, errors="surrogateescape") if kept else ""
    # "#/flats/2" is a page of a script-built site, and not a place within a page.
    route = "#" + parts.fragment.rstrip("/") if re.match(r"(?:!/?|/)\w", parts.fragment) else ""
    return f"https://{'/'.join([place, *segments]).rstrip('/')}{query}{route}"


def site(url: str) -> str:
    """The registered domain, such as "bbc.co.uk", or the host where it has none."""
    name = host(url)
    return split_host(name).top_domain_under_public_suffix or name


def split_host(name: str) -> "ExtractResult":
    """A host's subdomain, domain and public suffix."""
    return _suffixes()(name)


def _without_edition(name: str) -> str:
    labels = name.split(".")
    if not any(_EDITIONS.fullmatch(label) for label in labels[:-2]):
        return name
    if labels[0] == "www":
        return _without_edition(name.removeprefix("www."))
    # "mobile.co.uk" is a site of its own, so only labels before the registered domain may go.
    owned = split_host(name).top_domain_under_public_suffix.count(".") + 1
    before, domain = labels[: -max(owned, 2)], labels[-max(owned, 2) :]
    return ".".join([label for label in before if not _EDITIONS.fullmatch(label)] + domain)


@cache
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled list alone: by default the library downloads one.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
