"""Seeded properties of the parsers that read a model's replies."""

import random

from dossier.core.messages import Reply
from dossier.core.records import Passage, Source
from dossier.core.results import Usage
from dossier.core.settings import Settings
from dossier.journal.journal import Journal
from dossier.runtime import shapes
from dossier.runtime.budget import Budget
from dossier.runtime.calls import read_reply
from dossier.runtime.desk import Desk
from dossier.runtime.draft import Prose, parse_draft
from dossier.runtime.scope import Scope
from dossier.runtime.tools import Tool

SHAPE = shapes.record(query=shapes.text(), ids=shapes.many(shapes.choice(["p1", "p2"])))
PIECES = [
    *"{}[]:,\"'()|#-*>`\\1\n ",
    *["null", "p1", "[p1]", "[p2]", "web_search", "Action:", '"action"', '"query"', '"ids"', '"value"', "\n\n"],
    *["Action Input:", "<function=web_search>", "</function>", "http://a.example", '"\\ud800"', "İ."],
]


def desk_of(count):
    desk = Desk(Scope("", Journal(), Budget(Settings(), Usage()), Settings()))
    for n in range(count):
        desk.add(Passage(source=Source(source="s", sha256="0", retrieved_at=""), start=n, end=n + 1, text="x"))
    return desk


def test_any_reply_gives_calls_that_fit_or_a_plain_objection():
    rng, tools = random.Random(1), {"web_search": Tool("web_search", "", SHAPE)}
    fitted = 0
    for _ in range(1500):
        noise = "".join(rng.choices(PIECES, k=rng.randint(0, 14)))
        reply = rng.choice([noise, f'{{"action": "web_search", "query": {noise}', f"web_search({noise})"])
        for call in read_reply(Reply(content=reply), tools)[1]:
            assert call.model_dump_json()
            try:
                arguments = shapes.conform(call.arguments, SHAPE)
            except ValueError:
                continue
            fitted += 1
            assert isinstance(arguments["query"], str) and set(arguments["ids"]) <= {"p1", "p2"}
    assert fitted > 100


def test_no_mark_or_address_is_left_in_a_sentence():
    rng, desk = random.Random(2), desk_of(2)
    for _ in range(600):
        for block in parse_draft(" ".join(rng.choices(PIECES, k=rng.randint(0, 25))), desk):
            for sentence in block.sentences if isinstance(block, Prose) else ():
                assert "[p1]" not in sentence.text and ("://" not in sentence.text or sentence.urls)


def test_each_mark_goes_to_its_own_sentence():
    rng, desk = random.Random(3), desk_of(9)
    for _ in range(200):
        numbers = [rng.randint(1, 9) for _ in range(rng.randint(1, 5))]
        forms = [
            "It has {n} doors [p{n}].",
            "It has {n} doors. [p{n}]",
            "It has {n} doors.[P{n}]",
            "It has {n} doors (p{n}).",
        ]
        (block,) = parse_draft(" ".join(rng.choice(forms).format(n=n) for n in numbers), desk)
        assert [(s.text, s.passages[0].end) for s in block.sentences] == [(f"It has {n} doors.", n) for n in numbers]
