"""Things from a page's schema.org data. Each value is read where the page's text spells it out, so it can be cited."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pydantic import JsonValue

from dossier.agents.tables.amounts import converted, plausible, stated_period
from dossier.agents.tables.finder import Finder
from dossier.agents.tables.items import Found, Item, Reading, Span, distinct, phrases, same_address, whole
from dossier.core.recipe import Column
from dossier.core.records import Structured
from dossier.text.words import fold

# How schema.org links a node to more about the same thing, to what holds it, and to the things within it.
_SAME = ("offers", "itemOffered", "about", "mainEntity", "item", "accommodationFloorPlan")
_HOLDER = ("containedInPlace", "containedIn", "isVariantOf", "location", "contentLocation", "availableAtOrFrom")
_PARTS = (
    *("containsPlace", "makesOffer", "hasVariant", "hasOfferCatalog", "itemListElement", "hasPart"),
    *("isPlanForApartment", "floorPlan", "floorPlans"),
)
_APART = ("isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor", "model", "itemReviewed")
_PROPERTIES = ("additionalProperty", "amenityFeature")
_RANGES = (("price", ""), ("lowPrice", "highPrice"), ("minPrice", "maxPrice"), ("value", ""), ("minValue", "maxValue"))
_ADDRESS = ("streetAddress", "addressLocality", "addressRegion", "postalCode")
_UNIT_CODES = {
    **{"FTK": "ft²", "MTK": "m²", "KGM": "kg", "GRM": "g", "LBR": "lb", "ONZ": "oz", "CMT": "cm", "MMT": "mm"},
    **{"MTR": "m", "INH": "inch", "FOT": "ft", "LTR": "l", "HUR": "hour", "DAY": "day", "WEE": "week"},
    **{"MON": "month", "ANN": "year"},
}
_OLD_PRICE = re.compile(r"ListPrice|Strikethrough|MSRP|SRP")
_DEEPEST = 8


@dataclass(frozen=True)
class _Node:
    """A value, with the words by which its item's text labels it."""

    value: JsonValue
    item: Structured
    label: str = ""

    def get(self, key: str) -> JsonValue:
        return self.value.get(key) if isinstance(self.value, dict) else None

    @property
    def types(self) -> set[str]:
        stated = self.get("@type")
        return {re.split(r"[/:]", str(kind))[-1] for kind in (stated if isinstance(stated, list) else [stated]) if kind}


class PageData:
    """`things` are the items, and `groups` what is said of each group as a whole."""

    def __init__(self, finder: Finder, items: Sequence[Structured]) -> None:
        self._finder, self._table = finder, finder.table
        roots = [_Node(item.data, item) for item in items]
        self._by_id = {str(root.get("@id")): root for root in roots if root.get("@id")}
        self._reached: set[int] = set()
        self.groups: list[Item] = []
        found = [(root, self._things(root, ())) for root in roots]
        # What another node refers to has been read there, with all that goes with it.
        found = [(root, things) for root, things in found if root.item.start not in self._reached]
        for (root, outer), (_, inner) in pairwise(found):
            # The reader parts a page from its main entity, though the page may hold the offer.
            wraps = any(kind.endswith(("Page", "Listing")) for kind in root.types) and len(outer) == len(inner) == 1
            if wraps and self._table.measure not in inner[0].found and not outer[0].first(self._table.anchor):
                inner[0].fill(outer.pop().found)
        self.things = [item for _, things in found for item in things]

    def _things(self, node: _Node, path: tuple[_Node, ...]) -> list[Item]:
        if not isinstance(node.value, dict) or len(path) > _DEEPEST or any(node.value is seen.value for seen in path):
            return []
        if path and not node.label and all(seen.item.start not in self._reached for seen in path[:1]):
            self._reached.add(node.item.start)
        table, path = self._table, (*path, node)
        own = self._read(node)
        for holder in self._children(node, *_HOLDER):
            if holder.types & set(table.group_types) or not holder.types - {"Place"}:
                own.fill(self._shared(self._as_group(self._read(holder))))
        same = [[item for child in self._children(node, key) for item in self._things(child, path)] for key in _SAME]
        others = self._children(node, *(key for key in node.value if key not in (*_SAME, *_HOLDER, *_PARTS, *_APART)))
        within = [*self._children(node, *_PARTS), *(c for c in others if c.types & {*table.types, *table.group_types})]
        parts = [item for child in within for item in self._things(child, path)]
        if node.types & set(table.group_types):
            return self._group(self._as_group(own), [item for items in same for item in items] + parts)

        parts = [part for part in parts if not part.weak or table.measure in part.found]
        for items in same:
            if len(items) == 1 and items[0].part != "within":
                self._join(own, items[0])
            elif items:
                parts += items
        if parts and not any(table.measure in part.found or not part.weak for part in parts):
            parts = []
        if len(parts) == 1 and parts[0].part != "within" and table.measure not in parts[0].found:
            self._join(parts[0], own)
        for number, part in enumerate(parts):
            self._inherit(part, own, number)
        return parts or ([own] if own.found else [])

    def _group(self, own: Item, children: list[Item]) -> list[Item]:
        """A group's own price is that of its cheapest thing, so no thing takes it."""
        table = self._table
        self.groups.append(replace(own, found=self._shared(own)))
        things = [item for item in children if not item.weak]
        if not things:
            for child in children[: 1 if len(children) == 1 else 0]:
                own.fill({key: found for key, found in child.found.items() if key != table.name_key})
            own.weak = False
            things = [own] if table.measure in own.found or table.anchor in own.found else []
            if (measure := own.first(table.measure)) and not own.first(table.anchor):
                own.found[table.measure] = [replace(measure, value=None)]
        for thing in things:
            if not self._is_elsewhere(thing, own):
                thing.fill(self._shared(own))
            thing.part = "within"
        return things

    def _join(self, own: Item, other: Item) -> None:
        """Two nodes about one thing, such as an offer and what is offered."""
        mine, theirs = own.first(self._table.anchor), other.first(self._table.anchor)
        if mine and theirs and not (mine.weak or theirs.weak) and mine.meaning != theirs.meaning:
            own.fill(self._shared(other))
            return
        if not other.weak and self._table.name_key in other.found and own.weak:
            own.found.pop(self._table.name_key, None)
        own.fill(other.found)
        own.weak &= other.weak

    def _inherit(self, part: Item, outer: Item, number: int) -> None:
        """One of several takes from the whole all but its measure, unless it is of another sort."""
        table = self._table
        mine, theirs = part.first(table.anchor), outer.first(table.anchor)
        if self._is_elsewhere(part, outer):
            return
        if part.part == "within" or (mine and theirs and mine.meaning != theirs.meaning):
            part.fill(self._shared(outer))
            return
        if part.weak and not outer.weak and not mine:  # one of several offers for the same thing
            if table.name_key in outer.found and not table.anchor:
                part.found.pop(table.name_key, None)
            part.part = f"offer {number}"
        part.fill({key: found for key, found in outer.found.items() if key != table.measure})
        part.weak &= outer.weak

    def _is_elsewhere(self, part: Item, outer: Item) -> bool:
        """As a thing is from the office of the agent who offers it."""
        mine, theirs = part.first(self._table.address), outer.first(self._table.address)
        return bool(mine and theirs and not same_address(mine.words, theirs.words))

    def _shared(self, item: Item) -> Found:
        return {key: found for key, found in item.found.items() if self._table.column(key).shared}

    def _as_group(self, item: Item) -> Item:
        if (name := item.found.pop(self._table.name_key, None)) and self._table.group:
            item.found[self._table.group] = name
        return item

    def _read(self, node: _Node) -> Item:
        finder, table = self._finder, self._table
        item = Item(finder.source, "data", (node.item.start, node.item.end))
        for column in finder.columns:
            for path in (*column.data, *column.fallback_data):
                found = [replace(found, weak=path in column.fallback_data) for found in self._at(node, path, column)]
                if len(distinct(found)) == 1 and column.key not in item.found:
                    item.found[column.key] = found[:1]
        for child in self._children(node, *_PROPERTIES):
            item.fill(self._property(child))
        is_group = bool(node.types & set(table.group_types))
        if (name := item.first(table.name_key)) and not is_group:
            said = finder.mentions(name.start, name.end)
            item.fill({k: v for k, v in said.items() if table.column(k).type == "number" and len(distinct(v)) == 1})
            if (
                table.measure
                and "Offer" in node.types
                and phrases(table.column(table.measure).avoid).search(fold(name.words))
            ):
                item.found.clear()
        anchor = item.first(table.anchor)
        # Without any list of types, a recipe takes whatever has its measure.
        typed = node.types & set(table.types) if table.types else table.measure in item.found
        item.weak = not typed and (anchor is None or anchor.weak or bool(node.types & {"WebPage", "Article"}))
        return item

    def _at(self, node: _Node, path: str, column: Column) -> Iterator[Reading]:
        key, _, rest = path.partition(".")
        if key == "price" and column.numeric:  # which an offer may give as a range
            yield from filter(None, [self._quantity(node, column, _RANGES[:3])])
            return
        for child in self._children(node, key):
            if rest:
                yield from self._at(child, rest, column)
            elif not isinstance(child.value, dict):
                yield from filter(None, [self._plain(child, column, key)])
            elif column.numeric:
                yield from filter(None, [self._quantity(child, column, _RANGES)])
            else:
                yield from filter(None, [self._words(child, column)])

    def _plain(self, node: _Node, column: Column, heading: str = "") -> Reading | None:
        span = self._span(node)
        return self._finder.cell(column, *span, " ".join(_split(heading)), "en") if span else None

    def _words(self, node: _Node, column: Column) -> Reading | None:
        keys = _ADDRESS if node.get("streetAddress") else ("name",)
        found = [r for child in self._children(node, *keys) if (r := self._plain(child, column))]
        if not found:
            return None
        words = ", ".join(dict.fromkeys(reading.words for reading in found))
        start, end = min(reading.start for reading in found), max(reading.end for reading in found)
        return replace(found[0], value=words, words=words, start=start, end=end)

    def _quantity(self, node: _Node, column: Column, ranges: Sequence[tuple[str, str]]) -> Reading | None:
        about = f"{node.get('priceType') or ''} {node.get('priceComponentType') or ''}"
        called = fold(f"{about} {node.get('name') or ''}") if ranges is _RANGES else ""
        if _OLD_PRICE.search(about) or phrases(column.avoid).search(called):
            return None
        unit = self._unit(node)
        if column.type == "money":
            specified = [self._unit(inner) for inner in self._children(node, "priceSpecification", "referenceQuantity")]
            if column.per and any(per not in (None, column.per) for per in (unit, *specified[:1])):
                return None
            unit = None
        unbounded = column.model_copy(update={"min": None, "max": None})
        for keys in sorted(ranges, key=lambda keys: not (node.get(keys[0]) and node.get(keys[1]))):
            low, high = (next((self._plain(c, unbounded) for c in self._children(node, key)), None) for key in keys)
            if low is None or not isinstance(low.value, int | float):
                continue
            top = high.value if high and isinstance(high.value, int | float) and high.value > low.value else low.high
            value = converted(low.value, unit if column.unit else None, column.unit)
            if value is None or not plausible(column, value):
                return None
            stated = node.get("priceCurrency") or node.get("currency")
            currency = (
                stated.upper() if isinstance(stated, str) and re.fullmatch("[A-Za-z]{3}", stated) else low.currency
            )
            words = f"{low.words}–{high.words}" if high and top and not low.high else low.words
            return replace(
                low,
                value=whole(value),
                words=words,
                start=min(low.start, (high or low).start),
                end=max(low.end, (high or low).end),
                high=top and converted(top, unit if column.unit else None, column.unit),
                bound="from" if keys[1] and high is None else low.bound,
                currency=currency if column.type == "money" else None,
            )
        return None

    def _unit(self, node: _Node) -> str | None:
        for stated in (node.get("unitCode"), node.get("unitText")):
            if isinstance(stated, str) and stated.strip():
                amounts = self._finder.amounts(f"1 {stated}", 0, "en").all
                spelled = (amounts[0].unit or amounts[0].per) if amounts else None
                if unit := _UNIT_CODES.get(stated.upper()) or spelled or stated_period(fold(stated), "en"):
                    return unit
        return None

    def _property(self, node: _Node) -> Found:
        """A name with a value, or a name alone, which says that the thing has it."""
        finder = self._finder
        name = next(iter(self._children(node, "name")), node)
        named, value = self._span(name), next((self._span(c) for c in self._children(node, "value")), None)
        if named is None:
            return {}
        flags = {k: v for k, v in finder.mentions(*named).items() if finder.table.column(k).type == "flag"}
        if value is None:
            return flags
        if fold(finder.text[slice(*value)]) in ("false", "no"):
            flags = {
                key: [replace(found[0], value=False, end=value[1])] for key, found in flags.items() if found[0].value
            }
        label = f"{finder.text[slice(*named)]} ({unit})" if (unit := self._unit(node)) else finder.text[slice(*named)]
        return flags | finder.labelled(label, *value)

    def _children(self, node: _Node, *keys: str) -> list[_Node]:
        found = []
        for key in keys:
            value, label = node.get(key), " ".join([node.label, *_split(key)]).strip()
            if isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
                shown = [inner for inner in value if not (isinstance(inner, str) and inner.startswith(("http", "/")))]
                numbered = enumerate((inner for inner in shown if inner is not None), 1)
                found += [_Node(v, node.item, f"{label} #{n}" if len(shown) > 1 else label) for n, v in numbered]
            elif value is not None:
                found.append(_Node(value, node.item, label))
        return [self._referred(child) for child in found]

    def _referred(self, node: _Node) -> _Node:
        is_reference = isinstance(node.value, dict) and not node.value.keys() - {"@id", "@type"}
        return self._by_id.get(str(node.get("@id")), node) if is_reference else node

    def _span(self, node: _Node) -> Span | None:
        text, item = self._finder.text, node.item
        for opening in ("; ", "): "):
            if (at := text.find(f"{opening}{node.label}: ", item.start, item.end)) >= 0:
                start = at + len(opening) + len(node.label) + 2
                following = re.compile(r"; [^;:]+: ").search(text, start, item.end)
                return start, following.start() if following else item.end
        return None


def _split(key: str) -> list[str]:
    return [word.lower() for word in re.split(r"(?<=[a-z])(?=[A-Z])", key)]
