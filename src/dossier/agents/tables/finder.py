"""Reads the columns' values out of one source's text, by the recipe's words and patterns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dossier.agents.tables.amounts import CLAUSE_BREAK, FROM, Amounts, plausible
from dossier.agents.tables.items import Found, Reading, Span, avoided, distinct, overlap, phrases, tokens, whole
from dossier.core.recipe import Column, EvidenceTable
from dossier.core.records import Document, Source
from dossier.core.results import Value
from dossier.text.languages import detect_language
from dossier.text.words import fold

_STRUCK_OUT = re.compile(r"~~.*?~~")
_DECLINES = re.compile(
    r"\b(?:(?:call|contact|ask|inquire|enquire)(?: us)? for \w+"
    r"|(?:on|upon) (?:request|application)|please call|tb[ad]\b)"
)
_EMPTY = re.compile(r"\W*|n/?a|tb[ad]|unknown|not (?:listed|stated|specified)|(?:call|ask|contact)\b.*")
_YES = re.compile(r"(?:yes|true|y|allowed|included|ok|okay|welcome|[✓✔✅])\W*")
_NO = re.compile(r"(?:no|false|n|none|not \w+|[✗✘❌])\W*")
_DENIED_BEFORE = re.compile(r"(?:\b(?:no|not|non|without|never|lacks?)|n't)\b[\s-]*(?:[\w-]+ ){0,3}$")
_DENIED_AFTER = re.compile(r"\w*(?: (?:is|are))?[\s:|]*(?:not\b|n't|no\b|none\b|false\b|unavailable|closed)")
_ELSEWHERE = re.compile(r"\b(?:nearby|near|close to|walk to|steps from|coming soon|select)\b")
_LIMITS = ("under", "at_most", "over", "about")  # of a search, a rule or a guess, and no thing's own price
_RATE = re.compile(r"(?:[$€£₺]|usd|eur|gbp) ?(?:/|per) ?(?:mo|month)")
_LONGEST_TEXT = 120


class Finder:
    def __init__(self, table: EvidenceTable, source: Source, document: Document) -> None:
        self.table, self.source, self.text = table, source, document.text
        self.lang = document.lang or detect_language(document.text[:3000])
        self.columns = [column for column in table.columns if not column.function]
        self._numeric = [column for column in self.columns if column.numeric]

    def mentions(self, start: int, end: int) -> Found:
        """All that a line or sentence says, where nothing but its own words tells what is what."""
        line = self._line(start, end)
        found: Found = {}
        for column in self.columns:
            if column.type == "flag":
                found[column.key] = self._flags(column, line, start)
            elif column.type == "text":
                found[column.key] = list(self._texts(column, line, start))
        for key in (self.table.name_key, self.table.address):  # their digits are no quantities
            for reading in found.get(key, ()):
                if key == self.table.address or len(reading.words) <= 12:
                    line = _blank(line, reading.start - start, reading.end - start, keep=self._counts(reading))
        amounts = self.amounts(line, start)
        for column in self._numeric:
            stated = [r for r in amounts.mentioned(column) if not (r.currency and r.bound in _LIMITS)]
            found[column.key] = stated or self._by_pattern(column, line, start)
            if column.key == self.table.measure and not found[column.key] and len(line) < 80:
                found[column.key] = [self.reading(None, start, hit.span()) for hit in _DECLINES.finditer(fold(line))]
        return {key: readings for key, readings in found.items() if readings}

    def cell(self, column: Column, start: int, end: int, heading: str = "", lang: str = "") -> Reading | None:
        """The value of text that is known to be this column's."""
        line = self._line(start, end)
        folded = fold(line).strip()
        span = (len(line) - len(line.lstrip()), len(line.rstrip()))
        if column.type == "flag" and (_YES.fullmatch(folded) or _NO.fullmatch(folded)):
            answer = bool(_YES.fullmatch(folded))
            # A yes to a wider question does not settle a narrower one, though a no does.
            wider = (
                answer
                and column.show == "asked"
                and not phrases(column.wanted or column.headings).search(fold(heading))
            )
            return None if wider else self.reading(answer, start, span)
        if _EMPTY.fullmatch(folded):
            return None
        if column.type == "text":
            return self.reading(" ".join(line.split()), start, span) if len(folded) <= _LONGEST_TEXT else None
        if column.type == "flag":
            flags = self._flags(column, line, start) or self._flags(column, f"{line} allowed", start)
            return self.reading(flags[0].value, start, span) if len(distinct(flags)) == 1 else None
        by_pattern = self._by_pattern(column, line, start)
        return by_pattern[0] if by_pattern else self.amounts(line, start, lang).labelled(column, heading)

    def columns_under(self, heading: str) -> list[Column]:
        """The columns that a table's heading or a label names. Several may share one."""
        folded = " ".join(fold(heading).split())
        bare = re.sub(r"\(.*?\)|\b(?:name|number|no|type)$|\bno\.$", "", folded).strip(" #:*.") or folded
        scored: list[tuple[tuple[int, int], Column]] = []
        for column in self.columns:
            words = phrases(column.headings + column.periodic_headings * ("month" in folded))
            if words.fullmatch(bare) or words.fullmatch(folded):
                scored.append(((2, 0), column))
            elif column.numeric and len(bare) < 50 and not avoided(column).search(folded):
                scored += [((1, len(hit[0])), column) for hit in words.finditer(folded)]
        for column in () if scored else self._numeric:
            spelled_out = (
                heading for word in tokens(bare) for heading in column.headings if _abbreviates(word, heading)
            )
            scored += [((0, 0), column) for _ in spelled_out if not avoided(column).search(folded)]
        if self.table.measure and not scored and (FROM.fullmatch(bare) or _RATE.fullmatch(bare)):
            return [self.table.column(self.table.measure)]
        best = max((score for score, _ in scored), default=None)
        return list({column.key: column for score, column in scored if score == best}.values())

    def labelled(self, label: str, start: int, end: int) -> Found:
        """A value under a heading, where "Seats / Doors" over "2 / 4" gives both."""
        halves = [self.columns_under(half) for half in re.split(r"/|&", label)]
        parts = [(start + part.start(), start + part.end()) for part in re.finditer(r"[^/|]+", self.text[start:end])]
        paired = len(halves) > 1 and all(len(half) == 1 and half[0].numeric for half in halves)
        priced = [at for at, half in enumerate(halves) if [column.key for column in half] == [self.table.measure]]
        if not paired and len(priced) == 1 and len(halves) > 1 and len(self.amounts(self.text[start:end], 0).all) > 1:
            cells = [(halves[priced[0]][0], parts[priced[0]])] if len(parts) == len(halves) else []
            label = re.split(r"/|&", label)[priced[0]]
        elif paired and len({half[0].key for half in halves}) == len(halves):
            if any(half[0].type == "money" for half in halves):
                return {}  # a rate, such as the price for each unit of size
            if len(parts) != len(halves):
                return self.mentions(start, end)
            cells = [(half[0], part) for half, part in zip(halves, parts, strict=True)]
        else:
            cells = [(column, (start, end)) for column in self.columns_under(label)]
        return {
            column.key: [replace(found, weak=bool(phrases(column.lesser).search(fold(label))))]
            for column, span in cells
            if (found := self.cell(column, *span, label))
        }

    def amounts(self, line: str, offset: int, lang: str = "") -> Amounts:
        return Amounts(line, self.source, offset, lang or self.lang, self._numeric)

    def reading(self, value: Value, offset: int, span: Span) -> Reading:
        start, end = offset + span[0], offset + span[1]
        return Reading(value, " ".join(self.text[start:end].split()), self.source, start, end)

    def name_in(self, start: int, end: int) -> Reading | None:
        """The first part of a heading or title that is a name, and not a label or a description."""
        for part in re.finditer(r"(?:(?! [|¦•·–—-] |: | \().)+", self.text[start:end]):
            words = part[0].strip(" |¦•·–—-:#(")
            words = re.sub(
                r"(?i)^(?:welcome to|.*\b(?:plans?|pricing|policy|availability|amenities|living) at) ", "", words
            )
            at = start + part.start() + part[0].find(words)
            for candidate in dict.fromkeys([words, self._before_generic(words)]):
                if self._is_name(candidate, at):
                    return self.reading(candidate, at, (0, len(candidate)))
        return None

    def _before_generic(self, words: str) -> str:
        """Of "Elm Court Floor Plans", the name."""
        starts = [hit.start() for pattern in self.table.generic if (hit := re.search(pattern, fold(words)))]
        head = words[: min(starts, default=0)].strip()
        return head if len(head.split()) > 1 and head.istitle() else ""

    def _is_name(self, words: str, at: int) -> bool:
        if not 0 < len(words.split()) <= 9 or not set(tokens(words)) - set(self.table.filler) or words[-1] in "?!":
            return False
        if any(re.search(pattern, fold(words)) for pattern in self.table.generic):
            return False
        found = self.mentions(at, at + len(words))
        return not any(key in found for key in (self.table.anchor, self.table.measure))

    def _counts(self, name: Reading) -> bool:
        """Whether a name is only the anchor in other words."""
        if not self.table.anchor:
            return False
        anchor = self.table.column(self.table.anchor)
        words = (*anchor.suffixes, *anchor.words)
        return bool(phrases(words).search(fold(name.words)) or self._by_pattern(anchor, name.words, name.start))

    def _line(self, start: int, end: int) -> str:
        return _STRUCK_OUT.sub(lambda struck: " " * len(struck[0]), self.text[start:end])

    def _by_pattern(self, column: Column, line: str, offset: int) -> list[Reading]:
        found = []
        for hit in _matches(column.patterns, line):
            amounts = self.amounts(hit[1 if hit.lastindex else 0] or "", 0).all
            if amounts and plausible(column, amounts[0].value):
                reading = self.reading(whole(amounts[0].value), offset, hit.span())
                found.append(replace(reading, currency=amounts[0].currency))
        return found

    def _texts(self, column: Column, line: str, offset: int) -> Iterator[Reading]:
        folded = fold(line)
        if phrases(column.avoid).search(folded):
            return
        hits = _matches(column.patterns, line)
        for hit in hits:
            span = hit.span(1) if hit.lastindex and hit[1] else hit.span()
            yield self.reading(" ".join(line[slice(*span)].split()), offset, span)
        for label in () if hits else phrases(column.headings).finditer(folded):
            value = re.match(r"\s*:\s*((?:(?! [|•·] |;|\. | \w+:).)+)", line[label.end() :])
            if value and re.search(r"(?:^|[|•·;.,\d])\s*$", line[: label.start()]):
                start = offset + label.end() + value.start(1)
                yield from filter(None, [self.cell(column, start, start + len(value[1].rstrip(". ")))])

    def _flags(self, column: Column, line: str, offset: int) -> list[Reading]:
        folded, found = fold(line), []
        denials = _matches(column.no, folded)
        for hit in [*denials, *_matches(column.yes, folded)]:
            breaks = [gap.span() for gap in CLAUSE_BREAK.finditer(folded) if gap[0] != " and "]
            start = max((end for _, end in breaks if end <= hit.start()), default=0)
            end = min((start for start, _ in breaks if start >= hit.end()), default=len(folded))
            if folded[end : end + 1] == "?" or (hit not in denials and _ELSEWHERE.search(folded, start, end)):
                continue
            denied = _DENIED_BEFORE.search(folded, start, hit.start()) or _DENIED_AFTER.match(folded, hit.end())
            end = min(end, len(self.text) - offset)
            span = (
                start + len(folded[start:end]) - len(folded[start:end].lstrip(" |#-")),
                len(folded[:end].rstrip(" |")),
            )
            if hit in denials or not any(overlap(no.span(), hit.span()) for no in denials):
                found.append(self.reading(hit not in denials and not denied, offset, span))
        for label in () if found else phrases(column.headings).finditer(folded):
            if answer := re.match(r"\s*:\s*(\w+(?: allowed)?)\s*(?:$|[.;,|•·])", folded[label.end() :]):
                start, end = (offset + label.end() + at for at in answer.span(1))
                if _YES.fullmatch(answer[1]) or _NO.fullmatch(answer[1]):
                    found += filter(None, [self.cell(column, start, end, label[0])])
        return found


def _abbreviates(word: str, heading: str) -> bool:
    """By leaving letters out of its middle, as "Hght" does."""
    short, letters = word.removesuffix("s"), iter(heading)
    same_ends = len(short) > 3 and (short[0], short[-1]) == (heading[:1], heading[-1:])
    return same_ends and " " not in heading and all(c in letters for c in short)


def _matches(patterns: Sequence[str], line: str) -> list[re.Match[str]]:
    """In the line's order. Where two overlap, the earlier pattern's stands."""
    found: list[re.Match[str]] = []
    for pattern in patterns:
        for hit in re.finditer(pattern, line):
            if not any(overlap(other.span(), hit.span()) for other in found):
                found.append(hit)
    return sorted(found, key=lambda hit: hit.start())


def _blank(line: str, start: int, end: int, *, keep: bool) -> str:
    return line if keep else line[:start] + "_" * (end - start) + line[end:]
