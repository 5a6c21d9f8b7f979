"""What each word of a language means to the checker: its relatives, its opposites and its part in a claim."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from dossier.text.folding import UNSPACED
from dossier.text.languages import language
from dossier.text.notation import any_of, notation
from dossier.text.words import WORD, is_unspaced, stem

_ROOT = 6  # words that start with this many of the same letters count as relatives
_NONE: frozenset[str] = frozenset()
_ROLES = ("not_negation", "negation", "hedge", "forecast", "future")
# The lists of a language file that become tags: on the words as they are written, or on all their forms.
_BY_FORM = {
    "grammar": """clauses joins contrasts pronouns articles auxiliaries being agent prepositions places start end
        difference than in_order excepting limiting of_rows naming relative several totals
        plain denial supposing asserting because""",
    "reasoning": """same different lacking search asking doubting finite that either earlier later older younger more
        less""",
}
_BY_STEM = {
    "grammar": """negative cautious reporting generic mutual light weighty leads_to explaining association affecting
        beginning ending broad""",
    "meaning": "titles kinds_of_name",
    "reasoning": "analysis concluding looking origins signposts arithmetic verbs",
}


@dataclass(frozen=True, slots=True)
class Entry:
    """Two words match when their `keys` meet, and exclude each other when one's `against` meets the other's keys."""

    stem: str
    keys: frozenset[str]
    against: frozenset[str] = frozenset()
    role: str = ""  # negation, hedge, forecast, future or stop; empty for a content word
    inflected: str = ""  # "negation" or "hedge", where an ending carries it
    tags: frozenset[str] = frozenset()  # the lists of the language file that hold it

    @property
    def direction(self) -> int:
        """1 for a word of rising and -1 for one of falling, which a language file lists first among opposites."""
        return ("=opposites0.0" in self.keys) - ("=opposites0.1" in self.keys)

    @property
    def listed(self) -> bool:
        """Whether the language file knows it as an ordinary word."""
        return bool(self.tags) or any(key.startswith(("=synonyms", "=opposites")) for key in self.keys)

    @property
    def aliases(self) -> frozenset[str]:
        return frozenset(key for key in self.keys if key.startswith("=aliases"))


class Lexicon:
    def __init__(self, lang: str) -> None:
        self.rules = rules = language(lang)
        self.notation = notation(lang)
        grammar = rules.data.get("grammar", {})
        self.verb_last: bool = grammar.get("verb_last", False)
        self.negative_prefixes = rules.words("grammar", "negative_prefixes")
        self.ordinary = re.compile(rules.data.get("ordinary", "(?!)"))
        self.also_called = re.compile(grammar.get("also_called", "(?!)"))
        self._past = re.compile(grammar.get("past", "(?!)"))
        self._verbal = re.compile(grammar.get("verbal", "(?!)"))
        self.superlative = re.compile(grammar.get("superlative", "(?!)"))
        self._not_past = set(rules.words("grammar", "not_past"))
        self._endings = {role: re.compile(grammar[f"{role}_ending"]) for role in _ROLES if f"{role}_ending" in grammar}
        self._derivations = tuple(rules.data.get("derivations", "").split())
        self._roles = {word: role for role in _ROLES for word in rules.words("grammar", role)}
        self._by_form: dict[str, set[str]] = defaultdict(set)
        self._by_stem: dict[str, set[str]] = defaultdict(set)
        self._senses: dict[str, set[str]] = defaultdict(set)
        self._against: dict[str, set[str]] = defaultdict(set)
        self._listed = set(self._roles)
        self._read_lists()
        self._read_meanings()
        self.deeds = {self.stem(deed): set(map(self.stem, signs)) for deed, *signs in rules.groups("meaning", "deeds")}
        self.phrases = {self.stem(word) for word in self._listed if " " in word}
        self.openers = {phrase.partition(" ")[0] for phrase in self.phrases}
        # Unspaced text is read by characters, but for the words that the language file lists.
        known = any_of(word for word in self._listed if len(word) > 1 and is_unspaced(word))
        self.word = re.compile(WORD.pattern.replace(f"|[{UNSPACED}]+", f"|{known}|[{UNSPACED}]"))
        self.entry = lru_cache(maxsize=100_000)(self._entry)
        self._prefixes = self._read_prefixes()

    def stem(self, words: str) -> str:
        if " " in words:
            return " ".join(map(self.stem, words.split()))
        return words if words >= "\u0e00" and is_unspaced(words) else stem(words, self.rules.code)

    def prefixes(self, key: str) -> Iterable[str]:
        """How the words that have a key can start."""
        return self._prefixes.get(key) or (() if key[:1] in "=#0123456789" else (_prefix(key),))

    def _read_prefixes(self) -> dict[str, set[str]]:
        prefixes: dict[str, set[str]] = defaultdict(set)
        for word in (*self._listed, *self.rules.irregular, *self.notation.numbers, *self.notation.ordinals):
            entry = self.entry(word) if " " not in word else Entry("", frozenset())
            for key in entry.keys:
                prefixes[key].add(_prefix(entry.stem) if word.startswith(_prefix(entry.stem)) else word)
                if key[0].isalpha():
                    prefixes[key].add(_prefix(key))
        return dict(prefixes)

    def is_phrase(self, words: str) -> bool:
        return words in self._listed or self.stem(words) in self._senses or self.stem(words) in self._by_stem

    def is_past(self, form: str) -> bool:
        return self._past.search(form) is not None or (form in self.rules.irregular and form not in self._not_past)

    def _read_lists(self) -> None:
        for section, tag in ((section, tag) for section, tags in _BY_FORM.items() for tag in tags.split()):
            for word in self.rules.words(section, tag):
                self._by_form[word].add(tag)
                self._listed.add(word)
        for section, tag in ((section, tag) for section, tags in _BY_STEM.items() for tag in tags.split()):
            for word in self.rules.words(section, tag):
                self._by_stem[self.stem(word)].add(tag)
                self._listed.add(word)

    def _read_meanings(self) -> None:
        for kind in ("synonyms", "aliases", "opposites"):
            for number, line in enumerate(self.rules.groups("meaning", kind)):
                sides = [f"={kind}{number}.{side}" for side in range(line.count("|") + 1)]
                side = 0
                for word in line:
                    if word == "|":
                        side += 1
                        continue
                    self._listed.add(word)
                    self._senses[self.stem(word)].add(sides[side])
                    self._against[self.stem(word)].update(sides[:side] + sides[side + 1 :])

    def _entry(self, form: str) -> Entry:
        inflected, bare = "", form
        for kind, ending in self._endings.items():
            if form not in self._roles and "'" not in form and (found := ending.search(form)):
                inflected, bare = kind, form[: found.start()]
                break
        base = self.stem(bare)
        keys = {base, *self._senses.get(base, ())}
        if form[0].isdigit():
            keys.add(leading_digits(base))
        elif " " in form:
            keys.update(self.stem(word) for word in form.split() if word not in self.rules.stop)
        elif (value := self.notation.numbers.get(form, self.notation.ordinals.get(form))) is not None:
            keys.add(str(value))
        else:
            if base.endswith(self._derivations):
                keys.update(base.removesuffix(e) for e in self._derivations if len(base) - len(e) > 3)
            if len(base) >= _ROOT:
                keys.add(base[:_ROOT])
        tags = _NONE.union(self._by_form.get(form, ()), self._by_stem.get(base, ())) or _NONE
        if "generic" in tags and form != base and self._verbal.search(form) and form not in self._listed:
            tags -= {"generic"}  # "operating" is not "operator"
        role = self._roles.get(form, "")
        if role == "not_negation" or (not role and (form in self.rules.stop or tags & {"clauses", "joins"})):
            role = "stop"
        against = frozenset(self._against[base] - keys) if base in self._against else _NONE
        return Entry(base, frozenset(keys), against, role, inflected, tags)


def _prefix(base: str) -> str:
    """A stemmer may have changed the last letter."""
    return base[:-1] if len(base) > 3 and base[-1] in "eiyl" else base


def leading_digits(digits: str) -> str:
    """A key that a figure mostly keeps when it is rounded or rescaled."""
    return "#" + digits.lstrip("0")[:2]


@cache
def lexicon(lang: str) -> Lexicon:
    return Lexicon(lang)
