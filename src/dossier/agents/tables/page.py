"""All the things on one page, each with its name, its group, and what the page says of the whole group."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dossier.agents.tables.cards import read_section
from dossier.agents.tables.finder import Finder
from dossier.agents.tables.grids import read_table
from dossier.agents.tables.groups import Surroundings
from dossier.agents.tables.items import Item, avoided, distinct, phrases
from dossier.agents.tables.merge import Row, merge
from dossier.agents.tables.outline import Section, outline
from dossier.agents.tables.sentences import loose_sentences
from dossier.agents.tables.structured import PageData
from dossier.core.recipe import EvidenceTable
from dossier.core.records import Document, Source
from dossier.text.words import fold

_OWNER = re.compile(r"\b(?:[Ww]e (?:have|offer)|[Oo]ur)\b")


@dataclass
class Sheet:
    """`groups` hold only shared values, as a page of rules or fees does."""

    finder: Finder
    items: list[Item]
    groups: list[Item]
    loose: list[Item] = field(default_factory=list)  # sentences with a measure, which are things if they name one


def read_page(table: EvidenceTable, source: Source, document: Document) -> Sheet:
    finder = Finder(table, source, document)
    data = PageData(finder, document.structured)
    grids = [read_table(finder, grid) for grid in document.tables]
    page = outline(finder, document, {start for _, taken in grids for start in taken})

    in_tables = [item for items, _ in grids for item in items]
    for item in in_tables:
        if table.anchor and len(distinct(found := page.at(item.span[0]).headed(table.anchor))) == 1:
            item.fill({table.anchor: found[:1]})
    in_text = [item for section in page.walk() for item in read_section(finder, section)]
    in_tables = [item for item in in_tables if not _is_voided(finder, page, item)]
    in_text = [item for item in in_text if not _is_voided(finder, page, item)]
    stated = [item for item in (*data.things, *in_tables) if not item.weak]
    if not stated and not in_text:
        in_text = _whole_page(finder, page)
    for item in in_text:
        # Beside a list that the page gives as such, a name and a price are more often an advertisement.
        item.weak = bool(stated) and not table.anchor

    groups = list({repr(g.first(table.group) or g): g for g in data.groups if g.found}.values())
    sheet = Sheet(finder, [*data.things, *in_tables, *in_text], groups)
    surroundings = Surroundings(finder, page, document.title, sheet.items, groups)
    surroundings.complete(sheet.items)
    for item in in_text:
        _name_by_heading(table, page.at(item.span[0]), item, in_text)
    for item in sheet.items:
        _part_names(finder, item)
    for item in in_text:
        item.weak |= bool(table.group) and _is_remark(sheet, page, item)
    _drop_borrowed(table, sheet.items)
    things = [item for item in sheet.items if not item.weak]
    if len(things) == 1 and not table.anchor:
        _fill_from_page(finder, page, things[0])
    if not table.anchor and not stated:
        sheet.loose = [item for section in page.walk() for item in loose_sentences(finder, section, sheet.items)]
    if table.group and not things:
        whole = Item(source, "page", (0, 0))
        surroundings.complete([whole])
        sheet.groups = [whole] if len(groups) < 2 else groups
    return sheet


def rows_in(table: EvidenceTable, sheets: Sequence[Sheet]) -> list[Row]:
    return merge(table, [i for sheet in sheets for i in sheet.items], [g for sheet in sheets for g in sheet.groups])


def _is_voided(finder: Finder, page: Section, item: Item) -> bool:
    """The heading over it says that its measure is something else."""
    section, measure = page.at(item.span[0]), item.first(finder.table.measure)
    if not (section.level and measure):
        return False
    column, heading = finder.table.column(finder.table.measure), section.lines[0]
    words = fold(finder.text[heading.start : heading.end])
    other = measure.bare and not heading.found and not phrases(column.headings).search(words)
    return bool((avoided(column) if other else phrases(column.avoid_anywhere)).search(words))


def _whole_page(finder: Finder, page: Section) -> list[Item]:
    """A page about one thing may give its facts under several headings."""
    table = finder.table
    item = Item(finder.source, "page", (0, len(finder.text)))
    _fill_from_page(finder, page, item)
    measure = item.first(table.measure)
    titles = [section.name for section in page.children if section.level == 1 and section.name]
    if not table.anchor and len(titles) == 1:
        item.found[table.name_key] = titles
        return [item] if len(item.found) > (1 if measure else 2) else []
    anchor = item.first(table.anchor)
    # Within one section, they were seen not to pair.
    apart = anchor and measure and page.at(anchor.start) is not page.at(measure.start)
    return [item] if apart and measure and not measure.is_open and not measure.bare else []


def _fill_from_page(finder: Finder, page: Section, item: Item) -> None:
    for column in finder.columns:
        found = [reading for section in page.walk() for reading in section.readings(column.key)]
        if not column.shared and len(distinct(found)) == 1:
            item.fill({column.key: found[:1]})


def _name_by_heading(table: EvidenceTable, section: Section, item: Item, items: Sequence[Item]) -> None:
    group = item.first(table.group)
    alone = sum(other.part == item.part for other in items) == 1
    banner = section.level == 1 and any(measure.is_open for measure in item.found.get(table.measure, ()))
    if alone and not banner and section.name and (group is None or group.meaning != section.name.meaning):
        coded = item.first(table.name_key)
        if coded is None or not section.lines[0].start <= coded.start < section.lines[0].end:
            item.found[table.name_key] = [section.name]


def _is_remark(sheet: Sheet, page: Section, item: Item) -> bool:
    """A figure with no name, address or group to belong to is about the market, as in a guide to an area."""
    table, text = sheet.finder.table, sheet.finder.text
    if item.first(table.name_key) or item.first(table.address):
        return False
    if group := item.first(table.group):  # which may be only the title of an article
        if text.count(group.words) > 1 or _OWNER.search(text):
            return False
    elif any(other.first(table.group) for other in sheet.items):
        return True
    in_prose = any(line.prose and line.start <= item.span[0] < line.end for line in page.at(item.span[0]).lines)
    return in_prose and not any(key in item.found for key in table.same if key != table.anchor)


def _part_names(finder: Finder, item: Item) -> None:
    """Takes apart "Elm Court, No. 4" into a group and a name, and an address likewise."""
    table = finder.table
    if address := item.first(table.address):  # which may hold other columns, and knows them better than the page
        said = finder.mentions(address.start, address.end)
        item.fill({table.name_key: said.pop(table.name_key, [])[:1]})
        for key, found in said.items():
            mine, column = item.first(key), table.column(key)
            if (
                column.type == "text"
                and column.shared
                and key != table.group
                and not (mine and address.start <= mine.start < address.end)
            ):
                item.found[key] = found[:1]
    if table.group and item.part.startswith("text") and (name := item.first(table.name_key)):
        start = finder.text.rfind("\n", 0, name.start) + 1
        lead = re.fullmatch(r"(?:[A-Z][\w'’]* ){0,3}[A-Z][\w'’]*(?:,| [-–—]) ", finder.text[start : name.start])
        item.fill(
            {table.group: list(filter(None, [lead and finder.name_in(start, start + len(lead[0].rstrip(" ,-–—")))]))}
        )
    if (group := item.first(table.group)) and (codes := finder.mentions(group.start, group.end).get(table.name_key)):
        words = finder.text[group.start : codes[0].start].rstrip(" ,-–—")
        if words and codes[0].end == group.end:
            item.found[table.group] = [finder.reading(words, group.start, (0, len(words)))]
            name = item.first(table.name_key)
            item.found[table.name_key] = codes[:1] if name is None or name.meaning == group.meaning else [name]


def _drop_borrowed(table: EvidenceTable, items: Sequence[Item]) -> None:
    """A "from" price that is also the price of a smaller thing on the page is that thing's."""
    pairs = [(item, a, m) for item in items if (a := item.first(table.anchor)) and (m := item.first(table.measure))]
    for item, anchor, measure in pairs:
        borrowed = measure.is_open and any(
            other.value == measure.value and float(kind.value or 0) < float(anchor.value or 0) and kind.high is None
            for thing, kind, other in pairs
            if thing.first(table.group) == item.first(table.group)
        )
        if borrowed or anchor.high is not None:
            item.found[table.measure] = [replace(measure, value=None)]
            item.weak |= borrowed and not item.first(table.name_key)
