"""The sets of claims on which checker.py measures. The seeded changes share no code with the checker's rules."""

import gzip
import json
import random
import re
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from dossier.text.sentences import sentences
from dossier.verify.checker import Cited

OWN = Path(__file__).parent / "data"
NUMBER = re.compile(r"(?<![\w.,\[-])\d+(?:[.,]\d+)*(?![\w\]])")
SCALES = {"million": "billion", "billion": "million", "thousand": "million", "milyon": "milyar", "milyar": "milyon"}
SCALE = re.compile(rf"(?<=\d )(?:{'|'.join(SCALES)})\b")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})+(?![\w'’-]| [A-Z])")


@dataclass(frozen=True)
class Case:
    claim: str
    cited: list[Cited]
    supported: bool


def rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def pairs(path, data):
    return [Case(row["claim"], [Cited("", row["source"])], row["supported"]) for row in rows(data / path)]


def joined(name, data):
    """Claims that each cite all of two or three made-up pages."""
    return [
        Case(claim, [Cited(title, text, title) for title, text in row["pages"].items()], kind == "true")
        for row in rows(OWN / name)
        for kind in ("true", "false")
        for claim in row[kind]
    ]


@cache
def pages(data):
    return rows(data / "web/pages.jsonl.gz")


def cite(page, block=None):
    """A page as a run cites it: whole, or by one paragraph."""
    text, spans = "\n\n".join(page["blocks"]), ()
    if block is not None:
        start = sum(len(each) + 2 for each in page["blocks"][:block])
        spans = ((start, start + len(page["blocks"][block])),)
    return [Cited("", text, page["title"], spans)]


def written(name, data):
    """Sentences written from a paragraph of the closed web."""
    by_title = {(page["set"], page["lang"], page["title"]): page for page in pages(data)}
    return [
        Case(
            row["claim"],
            cite(by_title[row["set"], row.get("lang", "en"), row["title"]], row["block"]),
            row.get("supported", True),
        )
        for row in rows(OWN / name)
    ]


def swap(sentence, match, new):
    return sentence[: match.start()] + new + sentence[match.end() :]


def pick(pattern, text, chance):
    found = list(re.finditer(pattern, text))
    return chance.choice(found) if found else None


def other_digit(sentence, page, chance):
    if number := pick(NUMBER, sentence, chance):
        digit = pick(r"\d", number[0], chance)
        return swap(sentence, number, swap(number[0], digit, chance.choice("123456789".replace(digit[0], ""))))
    return None


def other_scale(sentence, page, chance):
    return (scale := pick(SCALE, sentence, chance)) and swap(sentence, scale, SCALES[scale[0]])


def other_polarity(sentence, page, chance):
    if negation := pick(r" (?:not|never)(?= (?!only)[a-z])", sentence, chance):
        return swap(sentence, negation, "")
    verb = pick(r"\b(?:is|was|are|were|can|will)(?= [a-z])", sentence, chance)
    return verb and swap(sentence, verb, f"{verb[0]} not")


def from_the_page(pattern, sentence, page, chance):
    """A figure or a name gives way to one like it from elsewhere on the page."""
    if not (old := pick(pattern, sentence, chance)):
        return None
    others = [
        new
        for new in pattern.findall("\n".join(page["blocks"]))
        if not any(word in sentence for word in new.split()) and (pattern is NAME or len(new) == len(old[0]))
    ]
    return swap(sentence, old, chance.choice(others)) if others else None


def mutations(changes, seed, count, data):
    """Real sentences against their whole page, as they are and with one change."""
    chance, cases = random.Random(seed), []
    sets = sorted({(page["set"], page["lang"]) for page in pages(data)})
    groups = [[page for page in pages(data) if (page["set"], page["lang"]) == each] for each in sets]
    while len(cases) < 2 * count:
        change = changes[len(cases) // 2 % len(changes)]
        page = chance.choice(chance.choice(groups))
        sentence = chance.choice(sentences(chance.choice(page["blocks"])) or [""])
        if 40 < len(sentence) < 400 and (changed := change(sentence, page, chance)):
            cited = cite(page)
            if changed not in cited[0].text:
                cases += [Case(sentence, cited, True), Case(changed, cited, False)]
    return cases


PLAIN = (other_digit, other_polarity, other_digit, other_polarity, other_scale)
BORROWED = (partial(from_the_page, NUMBER), partial(from_the_page, NAME))
SETS = {
    "wice": partial(pairs, "support/wice-dev.jsonl.gz"),
    "factcheck": partial(pairs, "support/factcheck-gpt.jsonl.gz"),
    "expertqa": partial(pairs, "support/expertqa-val.jsonl.gz"),
    "traps-given": partial(pairs, "support/traps.jsonl"),
    "traps-tuning": partial(pairs, OWN.resolve() / "traps-tuning.jsonl"),
    "prose-tuning": partial(written, "prose-tuning.jsonl"),
    "answers-tuning": partial(written, "answers-tuning.jsonl"),
    "swaps-tuning": partial(written, "swaps-tuning.jsonl"),
    "joined-tuning": partial(joined, "joined-tuning.jsonl"),
    "mutations-tuning": partial(mutations, PLAIN, 1, 500),
    "borrowed-tuning": partial(mutations, BORROWED, 1, 200),
    "traps-fresh": partial(pairs, OWN.resolve() / "traps-fresh.jsonl"),
    "prose-fresh": partial(written, "prose-fresh.jsonl"),
    "answers-fresh": partial(written, "answers-fresh.jsonl"),
    "swaps-fresh": partial(written, "swaps-fresh.jsonl"),
    "joined-fresh": partial(joined, "joined-fresh.jsonl"),
    "mutations-fresh": partial(mutations, PLAIN, 2, 500),
    "borrowed-fresh": partial(mutations, BORROWED, 2, 200),
}
