"""JSON-LD and microdata: what a page states for machines, such as a price or a publication date."""

import html
import json
import re
from collections.abc import Iterator

from lxml.html import HtmlElement
from pydantic import JsonValue

from dossier.sources.read.draft import one_line
from dossier.sources.read.plain import leaves

Item = dict[str, JsonValue]

_FURNITURE = re.compile(r"BreadcrumbList|WebSite|SiteNavigationElement|ImageObject|WP[A-Z]\w+|\w+Action")
# Most prose in markup is never shown, so it would be a way in for hidden text.
_PROSE_KEYS = frozenset({"description", "articleBody", "text", "reviewBody", "abstract", "keywords", "comment"})
_NOISE_KEYS = frozenset({"image", "logo", "thumbnail", "potentialAction", "breadcrumb", "isPartOf", "review"})
_LONGEST_VALUE = 160
_LONGEST_DESCRIPTION = 1500
_MOST_ITEMS = 500


def json_ld(root: HtmlElement) -> list[Item]:
    items: list[Item] = []
    for script in root.xpath("//script[contains(@type, 'ld+json')]"):
        source = re.sub(r"^[^\[{]*(<!\[CDATA\[)[^\[{]*|^\s*<!--", "", script.text or "").strip()
        try:
            items += _items(json.JSONDecoder(strict=False).raw_decode(source)[0])
        except (ValueError, RecursionError):
            continue  # search engines ignore a broken block too
    return items[:_MOST_ITEMS]


def microdata(root: HtmlElement) -> list[Item]:
    scopes = root.xpath("//*[@itemscope][not(@itemprop) or not(ancestor::*[@itemscope])]")
    return [item for scope in scopes[:_MOST_ITEMS] for item in _items(_scope(scope))]


def spell_out(item: Item) -> str:
    """The item's short facts on one line, or nothing if it has none."""
    facts = [
        f"{key}: {text}"
        for key, value in leaves(_facts(item))
        if (text := one_line(html.unescape(value))) and len(text) <= _LONGEST_VALUE
    ]
    # A shop or a listing site often has scripts put the description on the page.
    if "offers" in item and isinstance(description := item.get("description"), str):
        facts.append(
            f"description: {one_line(re.sub(r'<[^<>]*>', ' ', html.unescape(description)))[:_LONGEST_DESCRIPTION]}"
        )
    return f"{_kind(item) or 'Item'} (page data): {'; '.join(facts)}" if facts else ""


def _kind(item: Item) -> str:
    kind = item.get("@type", "")
    return ", ".join(map(str, kind)) if isinstance(kind, list) else str(kind)


def _items(value: JsonValue) -> Iterator[Item]:
    """Graphs and lists are taken apart, so that each listing is an item of its own."""
    if isinstance(value, list):
        for inner in value:
            yield from _items(inner)
    elif isinstance(value, dict) and not _FURNITURE.fullmatch(_kind(value)):
        for key in ("@graph", "itemListElement", "mainEntity", *(["item"] if _kind(value) == "ListItem" else [])):
            if isinstance(value.get(key), dict | list):
                if key == "mainEntity":
                    yield {name: inner for name, inner in value.items() if name != key}
                yield from _items(value[key])
                return
        yield value


def _facts(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {
            " ".join(re.split(r"(?<=[a-z])(?=[A-Z])", key)).lower(): _facts(inner)
            for key, inner in value.items()
            if not key.startswith("@") and key not in _PROSE_KEYS and key not in _NOISE_KEYS
        }
    if isinstance(value, list):
        return [fact for inner in value[:50] if (fact := _facts(inner)) is not None]
    if isinstance(value, str):
        value = re.sub(r"^https?://schema\.org/", "", value)
        return None if value.startswith(("http://", "https://", "/")) else value
    return value


def _scope(scope: HtmlElement) -> Item:
    found: dict[str, list[JsonValue]] = {}
    waiting = list(reversed(scope))
    while waiting:
        element = waiting.pop()
        nested = element.get("itemscope") is not None
        for name in element.get("itemprop", "").split():
            stated = (element.get(attribute) for attribute in ("content", "datetime", "value", "href", "src"))
            value = _scope(element) if nested else one_line(next(filter(None, stated), "") or element.text_content())
            found.setdefault(name, []).append(value)
        if not nested:
            waiting += reversed(element)
    kind: Item = {"@type": scope.get("itemtype", "").rpartition("/")[2]}
    return kind | {name: values[0] if len(values) == 1 else values for name, values in found.items()}
