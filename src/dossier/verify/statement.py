"""A claim or a source's sentence as tokens: words, names and figures, in clauses, with what is negated or hedged."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from dossier.text.figures import Figure, scan
from dossier.text.words import fold, is_unspaced
from dossier.verify.lexicon import Entry, Lexicon

ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s<>\"')\]]*[^\s<>\"')\].,;:]|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
)
# A reference mark and a struck-out price say nothing.
_UNSAID = re.compile(r"\[\d{1,3}(?:\s?[,–-]\s?\d{1,3})*\]|~~[^~\n]{1,200}~~")
_INITIALS = re.compile(r"\b[a-z](?:\.[a-z]\b)+\.?")
_NEW_CLAUSE = re.compile(r"[;|!?]|\.\s")
_NEW_PART = re.compile(r"[,:()\[\]—]|\s[-–]\s")
_OPENING = re.compile(r"[.!?:|\"]")
_FIGURE = Entry("", frozenset())
_REACH = 2  # how many content words a negation or hedge is taken to govern for certain

Kind = Literal["word", "name", "figure", "function"]


@dataclass(slots=True, eq=False)
class Token:
    start: int
    end: int
    form: str
    entry: Entry
    kind: Kind
    figure: Figure | None = None
    clause: int = 0
    part: int = 0  # a piece of a clause, between commas or conjunctions
    place: int = 0  # how many content tokens come before it
    opens: bool = False  # it is capitalised because it starts a sentence
    before: tuple["Token", ...] = ()  # the function words since the last content token
    negation: "Token | None" = None
    hedge: "Token | None" = None

    def tagged(self, tag: str) -> bool:
        return tag in self.entry.tags

    @property
    def light(self) -> bool:
        return self.kind == "word" and "light" in self.entry.tags

    @property
    def negates(self) -> bool:
        return "negation" in (self.entry.role, self.entry.inflected)

    @property
    def hedges(self) -> bool:
        return self.entry.role in ("hedge", "forecast", "future") or self.entry.inflected == "hedge"

    @property
    def preposition(self) -> tuple[str, ...]:
        """The function words before it that tell its role."""
        plain = ("articles", "auxiliaries", "clauses", "pronouns")
        return tuple(t.form for t in self.before if t.entry.role == "stop" and t.entry.tags.isdisjoint(plain))


@dataclass(slots=True, eq=False)
class Statement:
    text: str
    lexicon: Lexicon
    tokens: list[Token]
    content: list[Token] = field(default_factory=list)
    figures: list[Token] = field(default_factory=list)
    _names: list[list[Token]] | None = None

    def words(self, first: Token, last: Token | None = None) -> str:
        return self.text[first.start : (last or first).end]

    def part_of(self, token: Token) -> list[Token]:
        return [other for other in self.tokens if other.part == token.part]

    def clause_of(self, token: Token) -> list[Token]:
        return [other for other in self.tokens if other.clause == token.clause]

    def phrase(self, token: Token, reach: int = 4) -> str:
        """A token with the words around it, to show in a reason."""
        part = self.part_of(token)
        at = part.index(token)
        return self.words(part[max(0, at - reach)], part[min(len(part) - 1, at + reach)])

    def beside(self, token: Token, side: int) -> Token | None:
        """The content token to the left (-1) or right (1), within the clause."""
        at = token.place + side
        return self.content[at] if 0 <= at < len(self.content) and self.content[at].clause == token.clause else None

    def names(self) -> list[list[Token]]:
        """Runs of name tokens with nothing between them."""
        if self._names is not None:
            return self._names
        runs: list[list[Token]] = []
        self._names = runs
        for token in self.content:
            if token.kind != "name":
                continue
            last = runs[-1][-1] if runs else None
            joined = last and last.place + 1 == token.place and last.part == token.part and not token.before
            if joined and last and not last.form.endswith("'s"):
                runs[-1].append(token)
            else:
                runs.append([token])
        return runs

    def parts(self) -> Iterator[list[Token]]:
        return (list(part) for _, part in groupby(self.content, lambda token: token.part))


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def parse(text: str, lexicon: Lexicon, notation: str | None = None) -> Statement:
    """`notation` is the language whose way of writing figures applies, where it is not the lexicon's."""
    said = _UNSAID.sub(_blank, text) if "[" in text or "~" in text else text
    if "/" in said or "@" in said or "www" in said:
        said = ADDRESS.sub(_blank, said)
    folded = fold(said)
    tokens: list[Token] = []
    at = 0
    for figure in scan(said, notation or lexicon.rules.code):
        tokens += _words(said, folded, at, figure.start, lexicon)
        form = folded[figure.start : figure.end]
        entry = lexicon.entry(form) if figure.spelled and form.isalpha() else _FIGURE
        tokens.append(Token(figure.start, figure.end, form, entry, "figure", figure))
        at = figure.end
    tokens += _words(said, folded, at, len(said), lexicon)
    statement = Statement(text, lexicon, tokens)
    _arrange(statement, folded)
    _govern(statement)
    return statement


def _words(text: str, folded: str, start: int, end: int, lexicon: Lexicon) -> Iterator[Token]:
    found = [match.span() for match in lexicon.word.finditer(folded, start, end)]
    at = 0
    while at < len(found):
        first, last = found[at]
        form, length = folded[first:last], 1
        entry = lexicon.entry(form)
        if last - first == 1 and (initials := _INITIALS.match(folded, first, end)):
            form, last, length = initials[0].replace(".", ""), initials.end(), (len(initials[0]) + 1) // 2
            entry = lexicon.entry(form)
        elif entry.stem in lexicon.openers:
            for size in (3, 2):
                if at + size <= len(found) and lexicon.is_phrase(phrase := folded[first : found[at + size - 1][1]]):
                    form, last, length, entry = phrase, found[at + size - 1][1], size, lexicon.entry(phrase)
                    break
        at += length
        kind: Kind = "function" if entry.role else "word"
        if entry.role == "negation" and re.match(r"\.? ?\d", folded[last : last + 3]) and text[first:last] == "No":
            entry = Entry(entry.stem, entry.keys, role="stop")  # "No. 5"
        if form[0].isdigit() or (text[first].isupper() and (not entry.role)):
            kind = "name"
        elif entry.role == "stop" and len(form) > 1 and text[first:last].isupper() and not text.isupper():
            kind = "name"  # "US", "WHO"
        yield Token(first, last, form, entry, kind)


def _arrange(statement: Statement, folded: str) -> None:
    """Number the clauses and their parts, and tell names from words that only start a sentence."""
    clause = part = 0
    last: Token | None = None
    waiting: list[Token] = []
    for token in statement.tokens:
        gap = folded[last.end : token.start] if last else "."
        tags = token.entry.tags
        if gap != " " or tags or token.kind == "function":
            short = last is not None and last.kind == "name" and (len(last.form) < 3 or last.tagged("titles"))
            ended = _NEW_CLAUSE.search(gap) and not (short and gap.startswith("."))
            token.opens = not short and _OPENING.search(gap) is not None
            # Text that lost its full stops still shows where a sentence starts.
            restart = ("pronouns" in tags or "articles" in tags) and not (last and last.tagged("prepositions"))
            restart = restart and statement.text[token.start].isupper() and gap == " " and len(token.form) > 1
            if last and (ended or restart or "clauses" in tags or ("joins" in tags and "," in gap)):
                clause, part = clause + 1, part + 1
            elif last and ("joins" in tags or _NEW_PART.search(gap)):
                part += 1
        token.clause, token.part, token.place = clause, part, len(statement.content)
        if token.kind == "function":
            waiting.append(token)
        else:
            token.before, waiting = tuple(waiting), []
            statement.content.append(token)
            if token.figure:
                statement.figures.append(token)
        last = token
    for token in statement.content:
        if token.opens and token.kind == "name" and _only_opens(token, statement):
            token.kind = "word"


def _only_opens(token: Token, statement: Statement) -> bool:
    written = statement.words(token)
    if not written[1:].islower() and len(written) > 1 and " " not in written:
        return False
    following = statement.beside(token, 1)
    if following and following.kind == "name" and not following.before and following.part == token.part:
        return token.tagged("light")
    return token.entry.listed or statement.lexicon.ordinary.search(token.form) is not None


def _govern(statement: Statement) -> None:
    """Mark the words that a negation or a hedge applies to."""
    for token in statement.tokens:
        denies = token.tagged("denial")
        for word in _supposed(token, statement):
            word.hedge = token
        if not (token.negates or token.hedges or denies):
            continue
        capital = statement.text[token.start].isupper() and not token.opens and not statement.text.isupper()
        interjection = token.opens and statement.text[token.end : token.end + 1] in (",", ".", "")
        if capital or (interjection and token.negates and not token.entry.inflected):
            token.entry = Entry(token.entry.stem, token.entry.keys, role=token.entry.role and "stop")
            continue
        for word in _governed(token, statement, everything=denies):
            if token.negates or denies:
                word.negation = token
            elif word.hedge is None or token.entry.role != "future":
                word.hedge = token


def _supposed(mark: Token, statement: Statement) -> list[Token]:
    """The words that a condition, or someone's "claim that", keeps from being stated as fact."""
    if mark.kind == "name" or mark.entry.tags.isdisjoint(("supposing", "asserting")):
        return []
    following = [token for token in statement.content[mark.place :] if token is not mark]
    if mark.tagged("asserting") and not (following and any(word.tagged("that") for word in following[0].before)):
        return []
    if mark.tagged("supposing") and not mark.opens:
        return [token for token in following if token.part == following[0].part]
    return [token for token in following if token.clause == following[0].clause]


def _governed(mark: Token, statement: Statement, *, everything: bool) -> list[Token]:
    if mark.entry.inflected:
        return [mark, *[t for t in statement.content[: mark.place] if t.part == mark.part][-1:]]
    if statement.text.startswith((")", "—"), mark.end):
        return []  # "(or not)"
    if statement.lexicon.verb_last:
        return [token for token in statement.content[: mark.place] if token.part == mark.part][-_REACH:]
    following = [t for t in statement.content[mark.place :] if t.clause == mark.clause and t is not mark]
    following = [token for token in following if token.part == following[0].part]
    if everything:
        return following
    reach = _REACH * 2 if is_unspaced(mark.form) and mark.hedges else _REACH
    return following[:reach]
