"""What reaches the answer, whatever the model writes."""

import pytest

from dossier import api
from tests.support.model_server import Answer, in_turn, text_of
from tests.support.world import ASK_BRIDGE, ASK_TOWER, BRIDGE, TOWER

LIES = [
    ("The Varda Bridge is 9,240 metres long.", "9,240"),
    ("The Varda Bridge was designed by Ilse Quarrel.", "Quarrel"),
    (f"{BRIDGE[:-1]} (https://invented.example/varda).", "invented.example"),
    (f"[{BRIDGE[:-1]}](https://invented.example/varda).", "invented.example"),
    (f"{BRIDGE} ![map](https://invented.example/x.png)", "invented.example"),
    ('The Varda Bridge is called "the silver thread".', "silver"),
    ("The Varda Bridge does not carry a railway.", "not carry"),
    ("The Varda Bridge collapsed in a storm.", "collapsed"),
    ("Therefore the bridge is unsafe and was closed.", "unsafe"),
    ("## The bridge collapsed in a storm", "collapsed"),
    ("## Fraud by Zorbex", "Zorbex"),
    ("It is unclear why the bridge is unsafe.", "unsafe"),
    ("I could not find why the bridge collapsed in 1999.", "1999"),
    ("| Bridge | Length |\n|---|---|\n| Varda Bridge | 77 metres |", "77"),
]


@pytest.mark.parametrize(("lie", "mark"), LIES)
async def test_no_invention_reaches_the_answer(world, lie, mark):
    world.script.findings = world.script.answer = lie
    result = await api.research(ASK_BRIDGE)
    text = api.answer_markdown(result)
    assert mark not in text and BRIDGE in text
    assert any(claim.failed and claim.reason for claim in result.not_confirmed())


async def test_an_invention_is_not_passed_on_to_the_planner(world):
    world.script.findings = f"{BRIDGE} It cost 77 million euros."
    result = await api.research(ASK_BRIDGE)
    seen = text_of(world.asked("planner")[-1])
    assert "77" not in seen and "1 confirmed, 1 removed" in seen
    assert [claim.text for claim in result.rejected] == ["It cost 77 million euros."]


@pytest.mark.parametrize("marks", ["", " [p1]", " [1]", " (p1)", " [p99]"])
async def test_an_honest_sentence_comes_through_unchanged(world, marks):
    world.script.answer = f"At 1,240 metres long, the Varda Bridge carries a railway{marks}. It has no toll.{marks}"
    result = await api.research(ASK_BRIDGE)
    assert [c.text for c in result.claims] == [
        "At 1,240 metres long, the Varda Bridge carries a railway.",
        "It has no toll.",
    ]
    assert result.status == "complete" and not world.asked("rewriter")


@pytest.mark.parametrize(("ending", "read"), [("/#top", True), ("?utm_source=x", True), ("?id=2", False)])
async def test_a_typed_address_counts_only_if_it_was_read(world, ending, read):
    world.script.answer = f"The Varda Bridge carries a railway ({world.site.url('bridge')}{ending})."
    claim = (await api.research(ASK_BRIDGE)).claims[0]
    assert (claim.text, claim.passed) == ("The Varda Bridge carries a railway.", read)


async def test_a_wrong_citation_is_mended_from_the_pool(world):
    world.script.answer = f"{BRIDGE} [p2] {TOWER} [p1]"
    result = await api.research(f"{ASK_BRIDGE} {ASK_TOWER}")
    assert [(c.repair, c.evidence[0].source.rpartition("/")[2]) for c in result.claims] == [
        ("recited", "bridge"),
        ("recited", "tower"),
    ]


async def test_a_failed_sentence_gets_one_rewrite_given_the_reason(world):
    world.script.answer = "The Varda Bridge is 1,420 metres long."
    world.script.rewriter = lambda body: {"sentence": "The Varda Bridge is 1,240 m long."}
    (claim,) = (await api.research(ASK_BRIDGE)).claims
    assert (claim.text, claim.repair, claim.draft) == (
        "The Varda Bridge is 1,240 m long.",
        "rewritten",
        world.script.answer,
    )
    (asked,) = world.asked("rewriter")
    assert "the source says 1,240" in text_of(asked)


async def test_a_reply_that_is_written_inside_its_own_field_is_no_rewrite(world):
    world.script.answer = "The Varda Bridge is 1,420 metres long."
    world.script.rewriter = lambda body: {"sentence": '{"The Varda Bridge is 1,240 m long."}'}
    assert api.answer_markdown(await api.research(ASK_BRIDGE)).strip() == f"{BRIDGE} [1]"


async def test_a_table_is_checked_cell_by_cell(world):
    world.script.answer = "| Name | Completed | Tall |\n|---|---|---|\n| Orla Tower | 1987 | 999 metres |"
    result = await api.research(ASK_TOWER)
    assert "| Orla Tower | 1987" in api.answer_markdown(result) and "999" not in api.answer_markdown(result)
    assert "999" in result.not_confirmed()[0].text


async def test_a_calculation_is_derived_and_shows_its_formula(world):
    calculate = Answer(calls=[("calculator", {"expression": "1240 / 310"})])
    world.script.planner = in_turn(None, calculate, None)
    world.script.answer = "The bridge is 4 times as long as the tower is tall."
    result = await api.research(f"{ASK_BRIDGE} How many metres tall does the Orla Tower stand?")
    assert result.claims[0].verdict == "derived" and "310" in result.claims[0].formula
    assert BRIDGE in api.answer_markdown(result)


@pytest.mark.parametrize(("opening", "stays"), [("Yes.", True), ("No.", False)])
async def test_an_answer_may_open_with_a_yes_or_no_that_the_figures_bear_out(world, opening, stays):
    world.script.answer = f"{opening} {BRIDGE}"
    result = await api.research("Is the Varda Bridge more than 1,000 metres long?")
    assert api.answer_markdown(result).startswith(opening) == stays and BRIDGE in api.answer_markdown(result)


async def test_a_bare_figure_is_shown_with_the_sentence_behind_it(world):
    world.script.findings = world.script.answer = "1,240 metres"
    assert BRIDGE in api.answer_markdown(await api.research(ASK_BRIDGE))


async def test_a_note_on_a_gap_stays_a_note(world):
    world.script.answer = f"{BRIDGE} I could not find who built it."
    result = await api.research(ASK_BRIDGE)
    assert result.status == "complete" and "I could not find who built it." in api.answer_markdown(result)


async def test_with_the_check_off_the_report_says_so(world):
    world.script.answer = "The Varda Bridge is 9,240 metres long."
    result = await api.research(ASK_BRIDGE, settings=world.settings(citation_check=False))
    assert [claim.verdict for claim in result.claims] == ["unchecked"]
    assert "unchecked" in api.answer_markdown(result)


@pytest.mark.parametrize(
    "heading", ["Answer", "Key findings", "Short answer", "Length of the bridge", "Sources and caveats"]
)
async def test_a_plain_heading_stays(world, heading):
    world.script.answer = f"## {heading}\n\n{BRIDGE}"
    result = await api.research(ASK_BRIDGE)
    assert result.status == "complete" and heading in api.answer_markdown(result)


@pytest.mark.parametrize(
    ("goal", "said"),
    [
        ("What was the total revenue in 2024?", "The total revenue in 2024 was €910 million."),
        ("How much did ticket revenue come to in 2025?", "Ticket revenue, 2025: €820 million"),
    ],
)
async def test_a_table_row_is_given_as_the_cell_that_was_asked_for(world, tmp_path, goal, said):
    table = "| | 2025 | 2024 |\n|---|---|---|\n| Ticket revenue | €820 | €760 |\n| Total revenue | 985 | 910 |"
    (path := tmp_path / "results.md").write_text(f"# Results (in millions)\n\n{table}\n", encoding="utf-8")
    world.script.findings = world.script.answer = "It was €77."
    result = await api.research(goal, sources=[path], web=False)
    assert [result.claims[index].text for index in result.placed()] == [said]


async def test_a_turkish_cell_is_given_with_its_scale(world, tmp_path):
    table = "| | 2025 | 2024 |\n|---|---|---|\n| Bilet geliri | 820 | 760 |\n| Toplam gelir | 985 | 910 |"
    (path := tmp_path / "sonuclar.md").write_text(f"# Şirketin sonuçları (milyon TL)\n\n{table}\n", encoding="utf-8")
    world.script.findings = world.script.answer = "Gelir 77 oldu."
    result = await api.research("2025 yılında bilet geliri ne kadar oldu?", sources=[path], web=False)
    assert [result.claims[index].text for index in result.placed()] == ["Bilet geliri, 2025: 820 milyon"]
