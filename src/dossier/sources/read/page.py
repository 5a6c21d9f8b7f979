"""Reads HTML."""

import re
from contextlib import suppress
from datetime import date, datetime
from urllib.parse import urldefrag, urljoin

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from dossier.core.errors import SourceError
from dossier.core.records import Document, Link
from dossier.sources.read import structured
from dossier.sources.read.blocks import Block, blocks_of, mark_inline
from dossier.sources.read.content import is_furniture, main_blocks
from dossier.sources.read.draft import Draft, one_line
from dossier.sources.read.hidden import drop_hidden
from dossier.sources.read.walls import refuse_walls

_DATE_FIELDS = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date", "dc.date.issued"),
    *("dcterms.issued", "dc.date", "dcterms.created", "parsely-pub-date", "pubdate", "publishdate", "date"),
)
_MOST_LINKS = 2000


def read_html(markup: str, url: str | None, *, saved_from: str = "") -> Document:
    root = parse_html(markup)
    meta = _meta(root)
    title = one_line(root.xpath("string(//title[not(ancestor::svg)])")) or meta.get("og:title", "")
    origin = None if url else _absolute("", saved_from) or _origin(root, markup, meta)
    base = _absolute(url or origin or "", root.xpath("string(//base/@href)")) or url or origin or ""
    items = structured.json_ld(root)
    drop_hidden(root)
    _settle_noscript(root)
    mark_inline(root)
    items += structured.microdata(root)
    blocks = blocks_of(root)
    facts = {structured.spell_out(item): item for item in items}

    own = [block for block in blocks if not is_furniture(block)]
    refuse_walls(
        title,
        [block.text for block in own if block.level],
        [block.text for block in own if not block.level and not _is_link(block)],
        markup,
        has_data=any(block.rows for block in own) or any("price: " in text for text in facts),
    )
    draft = Draft()
    for block, main in zip(blocks, main_blocks(root, blocks), strict=True):
        _write(draft, block, main)
    for text, item in facts.items():
        draft.item(item, text)
    return draft.finish(
        title or _first_heading(blocks),
        lang=root.get("lang", "").strip().lower().replace("_", "-").partition("-")[0] or None,
        published=_published(root, meta, items),
        origin=origin,
        links=_links(root, base),
    )


def read_fragment(markup: str) -> Document:
    """Reads HTML that is all content, as rendered Markdown is."""
    root = parse_html(f"<body>{markup}")
    drop_hidden(root)
    mark_inline(root)
    blocks = blocks_of(root)
    draft = Draft()
    for block in blocks:
        _write(draft, block, True)
    return draft.finish(_first_heading(blocks), links=_links(root, ""))


def parse_html(markup: str) -> HtmlElement:
    # Browsers read on after a stray end tag, where libxml2 would stop.
    markup = re.sub(r"</(body|html)\s*>|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", markup, flags=re.I)
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        return document_fromstring(markup.encode(errors="replace"), parser=parser)
    except etree.ParserError:
        raise SourceError("empty", "It has no text.") from None


def _settle_noscript(root: HtmlElement) -> None:
    """Browsers hide <noscript>, but some forums serve their whole text in it, and build the same with scripts."""
    fallback = sum(len(element.text_content().split()) for element in root.iter("noscript"))
    if fallback < 50 or fallback * 2 < len(root.text_content().split()):
        etree.strip_elements(root, "noscript", with_tail=False)
    for element in list(root.iter("noscript")):
        element.tag = "div"


def _write(draft: Draft, block: Block, main: bool) -> None:
    if block.rows:
        draft.table(block.rows, block.header, block.text, main=main)
    elif block.level:
        draft.heading(block.text, block.level, main=main)
    else:
        draft.paragraph(block.text, main=main)


def _is_link(block: Block) -> bool:
    return len(block.text) < 30 and not block.element.xpath(".//text()[normalize-space()][not(ancestor::a)]")


def _first_heading(blocks: list[Block]) -> str:
    return next((block.text for block in blocks if block.level == 1), "")


def _meta(root: HtmlElement) -> dict[str, str]:
    return {
        (element.get("property") or element.get("name") or element.get("itemprop") or "").lower(): content
        for element in reversed(list(root.iter("meta")))
        if (content := element.get("content", "").strip())
    }


def _published(root: HtmlElement, meta: dict[str, str], items: list[structured.Item]) -> str | None:
    """Only a date that the page states as its own, since a guess from its text could get it filtered out."""
    stated = [str(item.get("datePublished") or item.get("datePosted") or "") for item in items]
    stated += (meta.get(name, "") for name in _DATE_FIELDS)
    stated += root.xpath("//time[@pubdate or contains(@class, 'publish')]/@datetime")
    if len(root.xpath("//article")) == 1:
        stated += root.xpath("(//article//time/@datetime)[1]")
    for text in filter(None, stated):
        with suppress(ValueError):
            if day := re.match(r"\s*(\d{4})[-/]?(\d\d?)[-/]?(\d\d?)(?!\d)", text):
                return date(*map(int, day.groups())).isoformat()
        with suppress(ValueError):
            if day := re.search(r"\b(?:(\d\d?) )?([A-Za-z]{3})[a-z]*\.? (?:(\d\d?),? )?(\d{4})", text):
                return datetime.strptime(f"{day[1] or day[3]} {day[2]} {day[4]}", "%d %b %Y").date().isoformat()
    return None


def _origin(root: HtmlElement, markup: str, meta: dict[str, str]) -> str | None:
    saved = re.search(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)", markup[:5000])
    stated = (saved[1] if saved else "", root.xpath("string(//link[@rel='canonical']/@href)"), meta.get("og:url", ""))
    return next(filter(None, (_absolute("", address) for address in stated)), None)


def _absolute(base: str, address: str) -> str | None:
    try:
        url = urldefrag(urljoin(base, one_line(address))).url
    except ValueError:
        return None
    return url if url.lower().startswith(("http://", "https://")) else None


def _links(root: HtmlElement, base: str) -> list[Link]:
    labels: dict[str, str] = {}
    for anchor in root.iter("a"):
        address = anchor.get("href", "#")
        if not address.startswith("#") and (url := _absolute(base, address)):
            labels[url] = labels.get(url) or one_line(" ".join(anchor.itertext()))[:200]
    return [Link(url=url, label=label) for url, label in labels.items()][:_MOST_LINKS]
