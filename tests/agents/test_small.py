"""What code does for a model under 3.5B parameters."""

import pytest

from dossier import api
from tests.support.model_server import FakeModel, shape_of
from tests.support.scripted import act, actions_of, last, own_text
from tests.support.site import article
from tests.support.world import ASK_BRIDGE, BRIDGE


@pytest.fixture
def small(world):
    world.model.models[0] = FakeModel(size="1.7B")
    return world


async def test_the_second_step_is_searched_ahead_and_a_bare_answer_is_shown_with_its_sentence(small):
    studio = "The Norrby Studio was founded in Tessaly."
    small.site.pages["/studio"] = article("Norrby Studio", studio)
    small.script.findings = small.script.answer = "Tessaly"
    result = await api.research("In which city was the architect of the Orla Tower founded?")
    assert [claim.text for claim in result.claims][:2] == ["Tessaly", studio]
    assert result.claims[0].verdict == "inferred" and "Norrby Studio" in result.queries[1]


async def test_something_true_and_beside_the_point_does_not_displace_the_answer(small):
    small.script.findings = small.script.answer = "It carries a railway across the Selm estuary."
    assert BRIDGE in api.answer_markdown(await api.research(ASK_BRIDGE))


async def test_the_goal_is_researched_and_names_from_nowhere_are_not(small):
    def plan(body):
        if "Citation check" not in own_text(body):
            return act(body, "spawn_researchers", questions=["How long is the Nile?", "How long is the bridge?"])
        return None

    small.script.planner = plan
    await api.research(ASK_BRIDGE)
    assert {last("Question", body) for body in small.asked("researcher")} == {ASK_BRIDGE}


async def test_with_the_answer_in_view_it_is_not_offered_another_search(small):
    await api.research(ASK_BRIDGE)
    assert ["web_search" in actions_of(body) for body in small.asked("researcher")] == [True, False]


async def test_a_question_that_the_pages_do_not_answer_gets_no_answer(small):
    small.script.evaluator = lambda body: {"answers": "no"}
    result = await api.research("What is the colour of the Varda Bridge?")
    assert (result.status, api.answer_markdown(result)) == ("no_evidence", "")
    assert shape_of(small.asked("evaluator")[0])["properties"].keys() == {"answers"}


async def test_a_name_from_the_goal_is_no_answer(small):
    small.script.answer = "Varda Bridge"
    assert api.answer_markdown(await api.research(ASK_BRIDGE)).strip() == f"{BRIDGE} [1]"


async def test_its_own_words_are_not_taken_for_a_paraphrase(small):
    small.script.answer = (
        "The Varda Bridge is 1,240 metres long and carries a rusty, crowded railway across the Selm estuary."
    )
    result = await api.research(ASK_BRIDGE)
    assert "rusty" not in api.answer_markdown(result) and "rusty" in result.not_confirmed()[0].reason


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("The Kessa Dam is a dam in Selm.", "Kessa Dam is 88 metres high."),
        ("The Kessa Dam is a dam in Selm. A mast stands near the dam.", "It is 88 metres high."),
    ],
)
async def test_a_quotation_names_its_subject_only_where_that_is_certain(small, before, said):
    small.site.pages["/dam"] = article("Kessa Dam", f"{before} It is 88 metres high.")
    small.script.findings = small.script.answer = "88 metres"
    assert said in api.answer_markdown(await api.research("How high is the Kessa Dam?"))


async def test_another_year_is_no_answer(small):
    result = await api.research("How many passengers did Selm Harbour handle in 2031?")
    assert result.status == "no_evidence"


async def test_a_short_answer_has_a_line_of_its_own(small):
    small.script.findings = small.script.answer = "1,240 metres"
    first, second = api.answer_markdown(await api.research(ASK_BRIDGE)).strip().split("\n\n")
    assert first.startswith("1,240 metres [1]") and second == f"{BRIDGE} [1]"


async def test_a_look_alike_that_matches_half_of_the_question_is_passed_over(small):
    small.site.pages |= {
        "/reed": article("Reed Quartet", "The Reed Quartet is a folk band from Selm."),
        "/tide": article("Tide Singers", "The Tide Singers is a folk band from Selm."),
        "/album": article("Low Water", "Low Water is an album of ballads by the Tide Singers."),
    }
    small.script.findings = "Reed Quartet"
    result = await api.research("Which folk band from Selm made an album of ballads?")
    assert "Tide Singers" in api.answer_markdown(result) and "Reed" not in api.answer_markdown(result)


async def test_the_sentence_that_ends_the_last_step_comes_first(small):
    short = "Harbour Weekly is abbreviated to HWK."
    small.site.pages |= {
        "/kessa": article("Kessa Dam", 'The Kessa Dam was called "a quiet giant" by the magazine Harbour Weekly.'),
        "/weekly": article("Harbour Weekly", short),
    }
    small.script.findings = small.script.answer = "Kessa Dam"
    result = await api.research('What is the abbreviation of the magazine that called the Kessa Dam "a quiet giant"?')
    assert api.answer_markdown(result).startswith(short)


async def test_a_name_that_common_words_crowd_out_is_searched_for_alone(small):
    for number in range(10):
        small.site.pages[f"/{number}"] = article(f"Style {number}", f"Critics debate music genre number {number}.")
    small.site.pages["/town"] = article("Selm", "Ostrel is a bluegrass genre band.")
    small.script.findings = small.script.answer = "bluegrass"
    result = await api.research("What music genre do critics give Ostrel?")
    assert "Ostrel" in result.queries and "bluegrass" in api.answer_markdown(result)


async def test_a_long_conclusion_of_its_own_is_not_shown(small):
    small.script.answer = "Taken together, this suggests that the Varda Bridge is a significant and long bridge."
    result = await api.research(ASK_BRIDGE)
    assert "significant" not in api.answer_markdown(result) and BRIDGE in api.answer_markdown(result)


async def test_a_question_that_compares_nothing_is_not_split(small):
    goal = "What does the Varda Bridge carry across the Selm estuary?"
    parts = ["What is the Varda Bridge?", "What is the Selm estuary?"]

    def plan(body):
        return None if "Citation check" in own_text(body) else act(body, "spawn_researchers", questions=parts)

    small.script.planner = plan
    await api.research(goal)
    assert {last("Question", body) for body in small.asked("researcher")} == {goal}


async def test_no_is_an_answer_to_a_question_that_asks_for_yes_or_no(small):
    small.script.answer = "No"
    result = await api.research("Is the Varda Bridge 900 metres long?")
    assert [result.claims[index].text for index in result.placed()] == ["No", BRIDGE]


async def test_a_title_that_ends_in_an_exclamation_mark_stays_with_its_sentence(small):
    said = "Ahoy Selm! is a magazine printed in Tessaly."
    small.site.pages["/ahoy"] = article("Ahoy Selm", said)
    small.script.findings = small.script.answer = "Tessaly"
    assert said in api.answer_markdown(await api.research("Where is the magazine Ahoy Selm printed?"))


async def test_a_page_about_the_name_alone_is_no_answer_whatever_the_evaluator_says(small):
    small.script.evaluator = lambda body: {"answers": "yes"}
    small.script.findings = small.script.answer = "Norrby Studio"
    assert (await api.research("Who is the favourite gardener of the Orla Tower?")).status == "no_evidence"


async def test_a_sentence_that_points_back_comes_with_the_one_before(small):
    text = "The Kessa Dam has three screw lifts. These machines carry salmon upstream."
    small.site.pages["/dam"] = article("Kessa Dam", text)
    small.script.findings = small.script.answer = "Kessa Dam"
    assert "screw lifts" in api.answer_markdown(await api.research("What carries salmon upstream at the Kessa Dam?"))


async def test_two_pages_that_never_mention_each_other_are_no_answer(small):
    small.script.evaluator = lambda body: {"answers": "yes"}
    result = await api.research("When was the Orla Tower completed at Selm Harbour?")
    assert result.status == "no_evidence"
