"""A cited text, a sentence in its place there, and a word in that sentence."""

from dataclasses import dataclass, field
from functools import cached_property

from dossier.verify.findings import Span
from dossier.verify.page import Page, Row
from dossier.verify.statement import Statement, Token

_ANTECEDENTS = 2
_CHAIN = 8
_OPENING = 8  # lines of a page, and words of its first sentence


@dataclass(eq=False)
class Text:
    """One cited source, and which of its sentences are evidence (None for all)."""

    number: int
    page: Page
    title: Statement
    allowed: set[int] | None

    def holding(self, keys: frozenset[str]) -> set[int]:
        found = self.page.holding(keys)
        return found if self.allowed is None else found & self.allowed

    @cached_property
    def topic(self) -> list[Token]:
        """The name that a page is about, where it opens with it as an encyclopedia's entry does."""
        prose = (at for at in range(min(_OPENING, len(self.page.spans))) if not self.page.sentence(at).startswith("#"))
        if (first := next(prose, None)) is None:
            return []
        opening = self.page.statement(first)
        if not self.title.content:
            return next((name for name in opening.names() if not name[0].place and not name[0].preposition), [])
        name = [token for token in self.title.content if token.part == self.title.content[0].part]
        stems = {token.entry.stem for token in opening.content if token.kind == "name" and token.place < _OPENING}
        return name if all(token.entry.stem in stems for token in name) else []


def _reference(statement: Statement) -> Token | None:
    """The first word that stands for something named earlier: "she", "the company"."""
    for token in statement.tokens:
        if token.tagged("pronouns") or (token.tagged("generic") and any(t.tagged("articles") for t in token.before)):
            return token
    return None


@dataclass(eq=False)
class Sentence:
    """A sentence or table row of a source."""

    text: Text
    at: int
    links: dict[Token, list[Token]] = field(default_factory=dict)  # from the claim's tokens to its own
    around: dict[Token, bool] = field(default_factory=dict)

    @cached_property
    def statement(self) -> Statement:
        return self.text.page.statement(self.at)

    @property
    def row(self) -> Row | None:
        return self.text.page.rows.get(self.at)

    @property
    def span(self) -> Span:
        return Span(self.text.number, *self.text.page.spans[self.at])

    @cached_property
    def refers_back(self) -> Token | None:
        return _reference(self.statement)

    @cached_property
    def above(self) -> list[int]:
        """The headings, and a table's caption and header, which hold for all that is under them."""
        lines, row = self.text.page.headings(self.at), self.row
        if row:
            lines += [*row.header, *row.caption, *([] if row.section is None else [row.section])]
        return lines

    @property
    def frame(self) -> list[Statement]:
        return [self.text.title, *map(self.text.page.statement, self.above)]

    @cached_property
    def antecedents(self) -> range:
        """The sentences in which its "she" may be named: those just before, and back along a chain of pronouns."""
        if not self.refers_back or self.row:
            return range(0)
        first = max(0, self.at - _ANTECEDENTS)
        while first > max(0, self.at - _CHAIN):
            words = self.text.page.folded[slice(*self.text.page.spans[first])].split(None, 1)
            if "pronouns" not in self.statement.lexicon.entry(words[0]).tags:
                break
            first -= 1
        return range(first, self.at)

    @cached_property
    def claimed(self) -> set[Token]:
        return {token for found in self.links.values() for token in found}

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset().union(*(token.entry.keys for token in self.statement.tokens))


@dataclass(frozen=True, slots=True)
class Link:
    sentence: Sentence
    token: Token
    fit: float

    @property
    def words(self) -> str:
        return self.sentence.statement.words(self.token)

    @property
    def is_dateline(self) -> bool:
        """Whether it is a day on a line of its own, which dates the whole page."""
        whole = self.token.figure is not None and all(self.token.figure.date) and not self.sentence.row
        words = [token for token in self.sentence.statement.content if token.kind == "word"]
        past = self.sentence.statement.lexicon.is_past
        # "Ada died on" tells of an event, and "Posted on" does not.
        tells = any(past(word.form) and word.place and not word.light for word in words)
        return whole and len(words) < 3 and not (tells and self.sentence.statement.text.endswith("."))
