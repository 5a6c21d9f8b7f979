"""Blocks of [CLAIM n], [QUOTE n] and [SRC n], in which a report states the very words that it relies on."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dossier.verify.citations.addresses import unescape
from dossier.verify.citations.links import links_in
from dossier.verify.citations.model import Citation

_TAG = re.compile(r"\*{0,2}\\?\[(CLAIM|QUOTE|SRC|VERDICT) (\d{1,5})\\?\]\*{0,2}:?")
_PAGE = re.compile(r" \(\w{1,2}\. \d{1,5}\)$")


def claim_blocks(lines: Sequence[str]) -> tuple[dict[int, list[tuple[str, tuple[Citation, ...]]]], set[int]]:
    """The claims that start on each line, as Markdown with their citations, and all the lines that the blocks take."""
    blocks: list[tuple[int, str, dict[str, list[str]]]] = []
    latest: dict[str, dict[str, list[str]]] = {}
    taken: set[int] = set()
    running: list[str] | None = None  # the claim or quotation that a wrapped line continues
    for number, line in enumerate(lines):
        lead, *rest = _TAG.split(line)
        if rest and not re.search(r"[^\W\d]", lead):
            taken.add(number)
            for kind, label, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
                if kind == "CLAIM":
                    latest[label] = {"CLAIM": [], "QUOTE": [], "SRC": []}
                    blocks.append((number, label, latest[label]))
                values = latest.get(label, {}).get(kind, [])
                values.append(text.strip().removesuffix("\\"))
                running = None if kind == "SRC" else values
        elif running and line.strip() and len(running[-1]) < 5000:
            taken.add(number)
            running[-1] += f" {line.strip()}"
        else:
            running = None
    found: dict[int, list[tuple[str, tuple[Citation, ...]]]] = {}
    for number, label, block in blocks:
        found.setdefault(number, []).append((block["CLAIM"][0], _citations(label, block["QUOTE"], block["SRC"])))
    return found, taken


def _citations(label: str, quotes: list[str], sources: list[str]) -> tuple[Citation, ...]:
    marker = f"[SRC {label}]"
    targets = [
        (links_in(source) or [Citation("", unescape(_PAGE.sub("", source)).strip("`<> "))])[0]
        for source in sources
        if source
    ]
    if not targets:
        return (Citation(marker, problem=f"[CLAIM {label}] has no {marker} line; add one with its address"),)
    words: list[str | None] = [re.sub(r'^["“]|["”]$', "", unescape(quote)) or None for quote in quotes]
    count = max(len(words), len(targets))
    words += [None] * (count - len(words))
    targets += targets[-1:] * (count - len(targets))
    return tuple(replace(target, marker=marker, quote=quote) for target, quote in zip(targets, words, strict=True))
