"""Finding the sentences that bear on a claim, and which of their words answers to each word of it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from heapq import nlargest

from dossier.verify.findings import Cited
from dossier.verify.lexicon import Lexicon, leading_digits
from dossier.verify.located import Link, Sentence, Text
from dossier.verify.page import read_page
from dossier.verify.quantities import agrees
from dossier.verify.readings import table_readings
from dossier.verify.statement import Statement, Token, parse

_RANKED = 60
_CLOSEST = 3  # sentences read for being most like the claim
_JOINED = 5  # and at most as many for holding what those lack
_AROUND = 4
_HOLDERS = 20  # sentences of each source that are read for one word
_ALIKE = 0.5  # a sentence with less of a clause is about something else, and cannot contradict it


@lru_cache(maxsize=256)
def _title(title: str, lexicon: Lexicon) -> Statement:
    return parse(title, lexicon)


def own_keys(token: Token) -> frozenset[str]:
    """A name has no synonyms, only other names."""
    return token.entry.aliases | {token.entry.stem} if token.kind == "name" else token.entry.keys


def same_word(claimed: Token, other: Token) -> bool:
    if claimed.figure and other.figure:
        return agrees(claimed.figure, other.figure)
    if claimed.entry.keys.isdisjoint(other.entry.keys):
        return claimed.kind == "name" and _same_root(claimed.form, other)
    if claimed.kind != "name":
        return other.kind != "function" or claimed.kind == "function" or claimed.tagged("weighty") or other.hedges
    if other.kind == "function" and not other.opens and len(other.form) < 4:
        return False
    shared = claimed.entry.keys & other.entry.keys
    if claimed.entry.stem in shared or other.entry.stem in shared or shared & claimed.entry.aliases:
        return True
    return _same_root(claimed.form, other)


def _same_root(form: str, other: Token) -> bool:
    """Egypt and Egyptian, but not Austria and Australia."""
    if other.kind != "name" or form[:4] != other.form[:4]:
        return False
    short, long = sorted((form.partition("'")[0], other.form.partition("'")[0]), key=len)
    return len(short) > 3 and long.removeprefix(short).removesuffix("s") in ("n", "an", "ian", "ese", "i", "ic")


def _search_keys(token: Token, claim: Statement) -> list[frozenset[str]]:
    if token.figure is None:
        return [own_keys(token)]
    figure, lexicon = token.figure, claim.lexicon
    written = {lexicon.entry(word).stem for word in lexicon.word.findall(token.form) if word[0].isdigit()}
    if figure.kind == "date":
        months = {lexicon.stem(name) for name, month in lexicon.notation.months.items() if month == figure.date[1]}
        return [*(frozenset({digits}) for digits in written), *([frozenset(months)] if months else [])]
    digits = f"{abs(figure.value):f}".replace(".", "")
    exact = {*written, *token.entry.keys, digits, str(int(figure.value))}
    return [frozenset(exact), frozenset({*exact, leading_digits(digits)})]


def _settle_opening(claim: Statement, cited: Sequence[Cited]) -> None:
    """A first word is capitalised whatever it is. How the source writes it shows whether it is a name."""
    for token in claim.content[:1]:
        written, following = claim.words(token), claim.beside(token, 1)
        if token.opens and written.istitle() and not (following and following.kind == "name" and not following.before):
            if any(f" {written.lower()} " in source.text for source in cited):
                token.kind = "word" if token.kind == "name" else token.kind
            elif token.kind == "word" and not token.light and any(_within(written, s.text) for s in cited):
                token.kind = "name"


def _within(word: str, text: str) -> bool:
    """Whether a text has the word, capitalised, straight after one that is not."""
    leads = (piece[-20:].rpartition(" ")[2] for piece in text.split(f" {word} ", 10)[:-1])
    return any(lead.isalpha() and lead.islower() for lead in leads)


class Match:
    """A claim laid against its sources."""

    def __init__(self, claim: Statement, cited: Sequence[Cited]) -> None:
        self.claim = claim
        self.texts: list[Text] = []
        for number, source in enumerate(cited):
            page = read_page(source.text, claim.lexicon)
            allowed = page.touched_by(source.spans) if source.spans else None
            self.texts.append(Text(number, page, _title(source.title[:300], claim.lexicon), allowed))
        _settle_opening(claim, cited)
        self.elsewhere: set[Token] = set()  # the claim's tokens that are somewhere in the evidence
        self.restated: set[Token] = set()  # those that say the source's words the other way round
        self.weights: dict[Token, float] = {}
        self.pool = self._retrieve()
        for sentence in self.pool:
            self._link(sentence)
        self.chosen = self._choose()
        self._counterparts: dict[Token, list[Link]] = {}

    def _retrieve(self) -> list[Sentence]:
        size = sum(len(text.page.spans) for text in self.texts)
        held: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
        queries = [(token, keys) for token in self.claim.content for keys in _search_keys(token, self.claim)]
        queries += [(token, frozenset({token.entry.stem})) for token in self.claim.content if token.kind == "word"]
        for number, (token, keys) in enumerate(queries):
            places = [(text.number, at) for text in self.texts for at in text.holding(keys)]
            weight = (1 + math.log(1 + size / (1 + len(places)))) * (0.3 if token.light else 1)
            self.weights.setdefault(token, weight)
            if places:
                self.elsewhere.add(token)
            for place in places:
                held[place][number] = weight / 2 if token.kind == "word" else weight

        def worth(place: tuple[int, int]) -> float:
            start, end = self.texts[place[0]].page.spans[place[1]]
            return sum(held[place].values()) - abs(end - start - len(self.claim.text)) / 5000

        ranked = nlargest(_RANKED, held, key=worth)
        picked = ranked[:_CLOSEST]
        covered = {number for place in picked[:1] for number in held[place]}
        for _ in range(_JOINED if ranked else 0):
            gain, _, place = max(
                (sum(weight for number, weight in held[place].items() if number not in covered), -rank, place)
                for rank, place in enumerate(ranked)
            )
            if not gain:
                break
            covered.update(held[place])
            picked.append(place)
        return [Sentence(self.texts[number], at) for number, at in dict.fromkeys(picked)]

    def _link(self, sentence: Sentence) -> None:
        tokens = sentence.statement.tokens
        starts = {other.form[:4] for other in tokens if other.kind == "name"}
        for token in self.claim.content:
            if token.figure and sentence.row:
                readings = table_readings(sentence.text.page, sentence.at)
                found = [other for other, figures in readings.items() if any(agrees(token.figure, f) for f in figures)]
            else:
                keys, start = token.entry.keys, token.form[:4] if token.kind == "name" else ""
                if not token.figure and start not in starts and keys.isdisjoint(sentence.keys):
                    continue
                alike = [
                    t
                    for t in tokens
                    if (t.figure and token.figure) or not keys.isdisjoint(t.entry.keys) or t.form[:4] == start
                ]
                found = [other for other in alike if same_word(token, other)]
            if found:
                sentence.links[token] = found

    def _choose(self) -> list[Sentence]:
        """The fewest sentences that hold what can be found of the claim, the main one first."""
        chosen: list[Sentence] = []
        lacking = set(self.claim.content)
        while len(chosen) < _JOINED:
            gains = {s: sum(self.weights.get(t, 1) for t in s.links if t in lacking) for s in self.pool}
            best = max(self.pool, key=gains.__getitem__, default=None)
            if best is None or not gains[best]:
                break
            chosen.append(best)
            lacking -= best.links.keys()
        return chosen or self.pool[:1]

    def fit(self, token: Token, sentence: Sentence, other: Token) -> float:
        """How much of what stands around `token` in the claim stands around `other` in the sentence."""
        total = 0.0
        for neighbour, found in sentence.links.items():
            if neighbour is token:
                continue
            near = max(1, abs(neighbour.place - token.place))
            best = 0.0
            for match in found:
                if match is not other:
                    bond = 1.0 if match.part == other.part else 0.7 if match.clause == other.clause else 0.25
                    best = max(best, bond * 2 / (1 + max(near, abs(match.place - other.place))))
            total += best * (1.0 if neighbour.clause == token.clause else 0.4) * (0.5 if neighbour.light else 1.0)
        return total

    def counterparts(self, token: Token) -> list[Link]:
        """The source's tokens that match one of the claim's, the best placed first."""
        if token not in self._counterparts:
            links = [Link(s, t, self.fit(token, s, t)) for s in self.pool for t in s.links.get(token, ())]
            links.sort(key=lambda link: -link.fit - 0.2 * (link.token.entry.stem == token.entry.stem))
            self._counterparts[token] = links
        return self._counterparts[token]

    def holders(self, token: Token) -> Iterator[Sentence]:
        """The sentences that have a word of the claim, going beyond the pool if they are all wanted."""
        yield from (sentence for sentence in self.pool if token in sentence.links)
        keys = _search_keys(token, self.claim)[0] | token.entry.keys
        for text in self.texts:
            for at in sorted(text.holding(keys))[:_HOLDERS]:
                self._link(sentence := Sentence(text, at))
                if token in sentence.links:
                    yield sentence

    def counterpart(self, token: Token) -> Link | None:
        return next(iter(self.counterparts(token)), None)

    def anchored(self, token: Token, link: Link) -> bool:
        """Whether a sentence says, around its token, at least half of what the claim says around its own."""
        rest = [t for t in self.claim.content if t.part == token.part and t is not token and not t.light]
        rest = [t for t in rest if abs(t.place - token.place) <= _AROUND]
        linked = link.sentence.links
        held = sum(any(t.clause == link.token.clause for t in linked.get(word, ())) for word in rest)
        held += sum(word not in linked and self.around(word, link.sentence) for word in rest if word.kind == "name")
        return held * 2 >= len(rest) and self.share(token, link.sentence) >= _ALIKE

    def share(self, token: Token, sentence: Sentence) -> float:
        """How much of a token's clause in the claim a sentence holds."""
        words = [t for t in self.claim.content if t.clause == token.clause and not t.light and t is not token]
        held = sum(t in sentence.links or (t.kind == "name" and self.around(t, sentence)) for t in words)
        return held / len(words) if words else 1.0

    def keep(self, sentence: Sentence) -> None:
        if sentence not in self.chosen:
            self.chosen.append(sentence)

    def is_tabled(self, token: Token) -> bool:
        """Whether it names the row or column of a figure of the claim, so that prose elsewhere has no say in it."""
        rows = (s for s in self.chosen if s.row and any(t.figure and t.figure.kind == "number" for t in s.links))
        return any(token in row.links or self.around(token, row) for row in rows)

    def above(self, token: Token, sentence: Sentence) -> bool:
        return not sentence.text.page.holding(own_keys(token)).isdisjoint(sentence.above)

    def claimed(self, sentence: Sentence, other: Token) -> bool:
        """Whether the claim has this token of a sentence."""
        return other in sentence.claimed

    def around(self, token: Token, sentence: Sentence) -> bool:
        """Whether the claim's token is in what frames a sentence, or is something that it refers back to."""
        if token not in sentence.around:
            sentence.around[token] = self._is_around(token, sentence)
        return sentence.around[token]

    def _is_around(self, token: Token, sentence: Sentence) -> bool:
        page = sentence.text.page
        if token.figure or (sentence.row and token.kind == "word"):
            return any(same_word(token, other) for statement in sentence.frame for other in statement.content)
        if any(same_word(token, other) for other in sentence.text.title.content):
            return True
        lines = [*sentence.above, *sentence.antecedents]
        return bool(lines) and not page.holding(own_keys(token)).isdisjoint(lines)

    @cached_property
    def found(self) -> set[Token]:
        """The claim's tokens that the chosen sentences hold, or that stand around them."""
        linked = {token for sentence in self.chosen for token in sentence.links}
        rest = (token for token in self.claim.content if token not in linked)
        return linked | {token for token in rest if any(self.around(token, sentence) for sentence in self.chosen)}
