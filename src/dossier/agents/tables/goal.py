"""A goal as constraints, wishes and further columns. What is not understood is handed back, to be shown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from dossier.agents.tables.amounts import Amount, Amounts, converted, plausible
from dossier.agents.tables.items import phrases, tokens
from dossier.core.recipe import Column, EvidenceTable, Place
from dossier.core.records import Source
from dossier.text.languages import detect_language
from dossier.text.notation import notation
from dossier.text.words import fold, terms

_GOAL = Source(source="goal", sha256="", retrieved_at="")
_USED = "¦"
_BOUNDS = {
    "under": r"under|below|less than|fewer than|cheaper than|lighter than|smaller than|<",
    "at_most": r"at most|max(?:imum)?\.?|up to|(?:no|not|nothing) (?:more than|over|above)|within|budget|<=|≤",
    "over": r"over|above|more than|bigger than|larger than|>",
    "at_least": r"at least|min(?:imum)?\.?|(?:no|not) (?:less than|fewer than|under|below)|from|>=|≥",
}
_BEFORE = re.compile(rf"(?<![a-z])(?:{'|'.join(f'(?P<{k}>{v})' for k, v in _BOUNDS.items())})(?: of| is|:)?\s*$")
_AFTER = re.compile(
    r"\s*(?:(?P<at_most>or (?:less|under|fewer|below)|max\b|tops\b)|(?P<at_least>\+|or (?:more|better|larger|bigger)))"
    r"(?!\s*(?:of )?[$€£\d])"
)
_DENIED = re.compile(r"(?:\bno|\bnot|\bwithout|n't (?:need|have|want))(?: an?| any)? $")
_FAR = re.compile(r"\b(?:not (?:too )?(?:near|close)|away from|far from)\b")
_EXCEPT = re.compile(r"\b(?:not|never|nothing|nowhere|except|anywhere but) $")
_AND = re.compile(r",|\b(?:and|or|plus)\b|&")
_SMALL_WORDS = re.compile(r"^(?:(?:an?|the|some|good|their|its|of|for)(?:\s+|$))+")
_ASKING = ("find", "looking", "look", "need", "want", "show", "compare", "near", "close", "ok", "okay", "allowed")


@dataclass(frozen=True)
class Constraint:
    """A flag that must hold, names of which a text must have one, or else the limits of a number."""

    key: str
    low: float | None = None
    high: float | None = None
    strict: bool = False  # the limit itself is too much
    currency: str | None = None
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Brief:
    """`table` is the recipe's, with the columns that this goal adds."""

    table: EvidenceTable
    constraints: tuple[Constraint, ...]
    asked: frozenset[str]
    unread: tuple[str, ...]


def read_goal(table: EvidenceTable, goal: str) -> Brief:
    return _Goal(table, _spelled_plainly(goal), detect_language(goal)).read()


def _spelled_plainly(goal: str) -> str:
    goal = re.sub(r"(?i)\b(?:half an?|an? half|1/2)[ -](?=mile|km|kilo)", "0.5 ", re.sub(r"https?://\S+", _USED, goal))
    goal = re.sub(r"(?i)\b(?:an? quarter|1/4)(?: of an?)?[ -](?=mile|km|kilo)", "0.25 ", goal)
    return re.sub(r"(?i)\bwithin an? (?=mile|km|kilo)", "within 1 ", goal)


def distance_column(key: str, place: Place) -> Column:
    return Column(key=key, label=f"To {place.name}", function="distance", to=place.name, better="low")


def slug(words: str) -> str:
    return "_".join(tokens(words))


class _Goal:
    """Each step blanks the words that it understood, so that no later one takes them."""

    def __init__(self, table: EvidenceTable, text: str, lang: str) -> None:
        self._table, self._text, self._lang = table, text, lang
        self._columns: list[Column] = []
        for column in table.columns:
            places = [place for place in table.places if column.to in (place.kind, place.name)]
            each = [distance_column(f"{column.key}_{slug(place.name)}", place) for place in places]
            self._columns += each if column.function == "distances" else [column]
        self._constraints: list[Constraint] = []
        self._asked: list[str] = []
        self._untested: list[str] = []

    def read(self) -> Brief:
        for step in (self._places, self._numbers, self._flags, self._names, self._lists):
            step()
        weights = {c.key: self._table.wish_weight for c in self._columns if c.wish and c.key in self._asked}
        scored = [c.model_copy(update={"weights": c.weights | weights}) for c in self._columns if c.function == "score"]
        columns = (*(column for column in self._columns if column.function != "score"), *scored)
        table = self._table.model_copy(update={"columns": columns})
        order = [column.key for column in columns]
        constraints = sorted(dict.fromkeys(self._constraints), key=lambda constraint: order.index(constraint.key))
        return Brief(table, tuple(constraints), frozenset(self._asked), (*self._untested, *self._left_over()))

    def _use(self, start: int, end: int) -> None:
        self._text = self._text[:start] + _USED * (end - start) + self._text[end:]

    def _hand_back(self, start: int, end: int) -> None:
        """For words that a later step would take to mean something else."""
        self._untested.append(self._text[start:end].strip())
        self._use(start, end)

    def _require(self, constraint: Constraint) -> None:
        self._constraints.append(constraint)
        self._asked.append(constraint.key)

    def _add(self, column: Column) -> Column:
        taken = {"rank", "status", "notes", "source", "date", *(other.key for other in self._columns)}
        while column.key in taken:
            column = column.model_copy(update={"key": f"{column.key}_asked"})
        self._columns.append(column)
        self._asked.append(column.key)
        return column

    def _amounts(self) -> Amounts:
        """In a goal, no figure is an average or an old price, and its unit tells its column."""
        loose = {"avoid": (), "avoid_anywhere": (), "min": None}
        numeric = [
            c.model_copy(update=loose | {"unlabelled": c.unlabelled or bool(c.unit)})
            if c.type == "money" or c.unit
            else c
            for c in self._columns
            if c.numeric
        ]
        return Amounts(self._text, _GOAL, 0, self._lang, numeric)

    def _places(self) -> None:
        distances = [column for column in self._columns if column.function == "distance"]
        named: list[tuple[str, Place | Column]] = [(n, p) for p in self._table.places for n in (p.name, *p.aliases)]
        named += [(word, column) for column in distances for word in column.wanted]
        kinds = phrases(tuple(word for column in distances for word in column.wanted))
        place = rf"(?:the )?{phrases(tuple(name for name, _ in named)).pattern}(?: {kinds.pattern})*"
        for either in re.finditer(rf"(?:near )?{place}(?:,? or (?:near )?{place})+", fold(self._text)):
            # A row has to meet every constraint, so none can offer a choice. "Metro or train" is no choice.
            if len({target for name, target in named if isinstance(target, Place) and fold(name) in either[0]}) > 1:
                self._hand_back(*either.span())
        for name, target in sorted(named, key=lambda pair: (isinstance(pair[1], Column), -len(pair[0]))):
            if not (hit := phrases((name,)).search(folded := fold(self._text))):
                continue
            end = hit.end()
            while kind := kinds.match(folded, end + 1):  # "Elm Street metro station" is one place
                end = kind.end()
            self._use(hit.start(), end)
            if isinstance(target, Place):
                column = next((column for column in distances if column.to == target.name), None)
                target = column or self._add(distance_column(f"to_{slug(target.name)}", target))
            self._near(target, hit.start(), folded)

    def _near(self, column: Column, at: int, folded: str) -> None:
        limit = self._table.near
        lead = re.split(rf"[,;{_USED}]", folded[:at])[-1]
        for amount in self._amounts().all:
            length = converted(amount.value, amount.unit or "?", self._table.distance_unit)
            if length is not None and at - len(lead) <= amount.start and 0 <= at - amount.end < 24:
                limit = length
                self._use(self._bound(amount)[1], at)
        if (far := _FAR.search(lead)) and "not far" not in lead:
            if not terms(lead[far.end() :], self._lang):
                self._use(at - len(lead) + far.start(), at)
            self._require(Constraint(column.key, low=limit))
        else:
            self._require(Constraint(column.key, high=limit))

    def _numbers(self) -> None:
        amounts = self._amounts()
        for column in amounts.columns:
            found = [
                Amount(r.start, r.end, float(r.value or 0), r.high, currency=r.currency, bound=r.bound)
                for r in amounts.mentioned(column)
                if _USED not in self._text[r.start : r.end]
            ]
            found = [amount for amount in found if not self._is_called_otherwise(column.key, amount)]
            if len(found) > 1 and not column.better and not any(self._bound(amount)[0] for amount in found):
                found = [self._either(found)]
            for amount in found:
                self._limit(column, amount)
        for amount in self._amounts().all:
            self._loose(amount)

    def _is_called_otherwise(self, key: str, amount: Amount) -> bool:
        """As in "deposit under $90". Only the word right before it counts, as a goal runs its wishes together."""
        avoid = next((column.avoid for column in self._columns if column.key == key and column.type == "money"), ())
        label = re.compile(rf"(?<!no ){phrases(avoid).pattern}(?: is| of|:)? $")
        return bool(label.search(fold(self._text), 0, self._bound(amount)[1]))

    def _either(self, found: list[Amount]) -> Amount:
        for amount in found:
            self._use(amount.start, amount.end)
        return replace(found[0], value=min(a.value for a in found), high=max(a.high or a.value for a in found))

    def _loose(self, amount: Amount) -> None:
        """A figure that no column took: the measure without its currency, or a criterion of the user's own."""
        bound, start, end = self._bound(amount)
        if amount.currency or not (bound or amount.unit or amount.high):
            return
        if not amount.unit:
            if self._table.measure and self._is_the_measure(amount):
                self._limit(self._table.column(self._table.measure), amount)
            return
        folded = fold(self._text)
        after = re.match(r" (?:of )?(?!and\b|or\b|with\b)([^\W\d]+(?: life)?)", folded[end:])
        before = re.search(r"([^\W\d]+(?: life)?)(?: of)? $", folded[:start])
        label = next((hit for hit in (after, before) if hit and terms(hit[1], self._lang)), None)
        if label and self._table.criteria:
            at = label.start(1) + (end if label is after else 0)
            self._use(at, at + len(label[1]))
            better: Literal["low", "high"] = "low" if bound in ("under", "at_most") else "high"
            new = Column(key=slug(label[1]), type="number", unit=amount.unit, better=better, headings=(label[1],))
            self._limit(self._add(new), amount)

    def _is_the_measure(self, amount: Amount) -> bool:
        """Nobody asks for a least price without naming it: "from 2027" and "score over 700" are something else."""
        measure, (bound, start, _) = self._table.column(self._table.measure), self._bound(amount)
        named = re.search(rf"{phrases(measure.headings).pattern}(?: is| of|:)? $", fold(self._text[:start]))
        backwards = measure.better == "low" and bound in ("over", "at_least") and not amount.high and not named
        other_period = measure.per and amount.per not in (None, measure.per)
        mistaken = backwards or other_period or self._is_called_otherwise(measure.key, amount)
        return plausible(measure, amount.value) and not mistaken

    def _bound(self, amount: Amount) -> tuple[str | None, int, int]:
        """Which limit an amount is, and the words that say so with it."""
        folded = fold(self._text)
        digits = re.compile(r"[$€£₺]|\d").search(folded, amount.start, amount.end)
        if before := _BEFORE.search(folded, 0, digits.start() if digits else amount.start):
            return before.lastgroup, min(before.start(), amount.start), amount.end
        if after := _AFTER.match(folded, amount.end):
            return after.lastgroup, amount.start, after.end()
        plus = "+" in folded[amount.start : amount.end]
        return "at_least" if plus else amount.bound if amount.bound in _BOUNDS else None, amount.start, amount.end

    def _limit(self, column: Column, amount: Amount) -> None:
        bound, start, end = self._bound(amount)
        self._use(start, end)
        bound = bound or {"low": "at_most", "high": "at_least", None: None}[column.better]
        low = amount.value if amount.high or bound not in ("under", "at_most") else None
        high = amount.high or (amount.value if bound not in ("over", "at_least") else None)
        strict = bound in ("under", "over") and not amount.high
        self._require(Constraint(column.key, low, high, strict, amount.currency))

    def _flags(self) -> None:
        folded = fold(self._text)  # one word may ask for several flags
        for column in self._columns:
            for hit in phrases(column.wanted).finditer(folded) if column.type == "flag" else ():
                self._use(*hit.span())
                if denial := _DENIED.search(folded, 0, hit.start()):
                    self._use(folded.rfind(" ", 0, denial.start() + 1) + 1, hit.start())
                    continue
                if column.wish:
                    self._asked.append(column.key)
                else:
                    self._require(Constraint(column.key))

    def _names(self) -> None:
        known = "|".join(word for place in self._table.places for word in tokens(place.name)[:1]) or "(?!)"
        word = rf"(?:[A-ZÀ-ÞİĞŞ][\w'’-]+|(?:{known})\b)"
        listed = re.compile(rf" ({word}(?:(?:,? (?:and|or|&) |, ?| ?/ ?| ){word})*)")
        for column in self._columns:
            for hit in phrases(column.wanted).finditer(fold(self._text)) if not column.numeric else ():
                names = listed.match(self._text, hit.end())
                if names and (denial := _EXCEPT.search(fold(self._text), 0, hit.start())):
                    self._hand_back(denial.start(), names.end())
                elif names and tokens(names[1])[0] not in notation(self._lang).months:
                    parts = re.split(r",? (?:and|or|&) | ?/ ?", names[1])
                    parts[-1] = re.sub(r"(?:,.*| [A-Z]{2})$", "", parts[-1])  # the region that they are in
                    found = tuple(
                        name.strip() for part in parts for name in re.sub(r", [A-Z]{2}$", "", part).split(",")
                    )
                    self._require(Constraint(column.key, names=found))
                    self._use(hit.start(), names.end())

    def _lists(self) -> None:
        for words in self._listed(self._table.criteria):
            known = [c.key for c in self._columns if phrases((c.title, *c.headings)).fullmatch(words)]
            self._asked += known
            if not known:
                self._add(Column(key=slug(words), headings=(words,), ask=f"What is its {words}?"))
        for words in self._listed(self._table.wishes):
            pattern, shared = phrases((words,)).pattern, bool(self._table.group)
            flag = Column(key=slug(words), type="flag", headings=(words,), yes=(pattern,), wish=True, shared=shared)
            self._add(flag.model_copy(update={"label": words.capitalize()}))

    def _listed(self, openers: tuple[str, ...]) -> Iterator[str]:
        """The short phrases after any of these words."""
        for hit in phrases(openers).finditer(folded := fold(self._text)):
            at = hit.end()
            for part in _AND.split(re.split(r"[.;:!?(]", folded[at:])[0]):
                start = folded.find(part, at)
                at = start + len(part)
                phrase = re.split(rf"{_USED}|\b(?:in|near|for|close|that|which)\b", part)[0]
                words = _SMALL_WORDS.sub("", phrases(openers).sub("", phrase).strip())
                fresh = self._text[start : start + len(phrase)].count(_USED) == 0
                if fresh and 0 < len(words.split()) <= 3 and slug(words) and not re.match(r"no\b|not\b", words):
                    self._use(*hit.span())
                    self._use(start, start + len(phrase))
                    yield words

    def _left_over(self) -> Iterator[str]:
        table = self._table
        headings = [heading for column in self._columns for heading in column.headings]
        idle = set(terms(" ".join([*_ASKING, *table.filler, *table.wishes, *headings]), self._lang))
        for part in re.split(rf"[,;.!?{_USED}]+(?!\d)", self._text):
            if set(terms(part, self._lang)) - idle or re.search(r"\d", part):
                yield part.strip()
