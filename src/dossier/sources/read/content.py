"""Decides which of a page's blocks are its main content."""

import re
from copy import deepcopy

from lxml.html import HtmlElement

from dossier.sources.read.blocks import Block

_FURNITURE = (
    "ancestor-or-self::*[self::nav or @role='navigation' or @role='contentinfo' or @role='banner'"
    " or ((self::footer or self::header) and not(ancestor::article or ancestor::main))]"
)


def is_furniture(block: Block) -> bool:
    return bool(block.element.xpath(_FURNITURE))


def main_blocks(root: HtmlElement, blocks: list[Block]) -> list[bool]:
    """trafilatura chooses, and our own blocks are kept, so that the main content is word for word in the text."""
    import trafilatura

    extracted = trafilatura.extract(deepcopy(root), include_comments=False) or ""
    whole = _key(extracted)
    lines = {_key(line) for line in extracted.splitlines()}
    chosen = [_is_in(block, whole, lines) and not block.element.xpath("ancestor-or-self::nav") for block in blocks]
    return chosen if any(chosen) else [not is_furniture(block) for block in blocks]


def _key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _is_in(block: Block, whole: str, lines: set[str]) -> bool:
    parts = [_key("".join(row)) for row in block.rows] or [_key(line) for line in block.text.split("\n")]
    found = sum(len(part) for part in parts if part in lines or (len(part) > 25 and part in whole))
    return found * 2 > sum(map(len, parts))
