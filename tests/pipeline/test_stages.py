"""What single stages of the long report let through, and what they stop."""

from itertools import pairwise

import pytest

from dossier import api
from dossier.pipeline.lock import TopicLock
from tests.support.model_server import text_of
from tests.support.scripted import last
from tests.support.site import article
from tests.support.stages import PAGES, Staged, asked, headings, question_of, report, shown_findings, told

LOAN = "A public loan covered 60% of the construction cost."
PASSIVE = "Of the construction cost, 60% was covered by a public loan."


def texts(result):
    return [claim.text for claim in told(result)]


def in_costs(write):
    """A writer that is given the honest text of the section on costs."""
    return lambda body: {"text": write(Staged().section(body)["text"])} if "Section: Costs" in text_of(body) else None


@pytest.mark.parametrize("topic", ["multi-agent systems", "multi agent systems", "multiagent systems"])
@pytest.mark.parametrize("spelling", ["multi-agent", "multi agent", "multiagent"])
def test_the_lock_knows_a_compound_in_every_spelling(topic, spelling):
    lock = TopicLock([("en", topic, topic)])
    assert lock.standing("Notes", f"The design of {spelling} systems is hard.") != "off"
    assert lock.standing("Notes", "A travel agent uses booking systems for multi city trips.") == "off"


def test_the_lock_holds_a_source_to_the_term_of_its_own_language():
    lock = TopicLock([("tr", "gelgit enerjisi", "gelgit enerjisi"), ("en", "tidal power", "tidal power")])
    assert lock.standing("Gelgit enerjisi", "Gelgit enerjisinin payı bu yıl daha çok arttı.") == "sure"
    assert lock.standing("Kek", "Bu kek için bir limon ve tidal power gerekli değil.") == "off"


async def test_only_a_doubtful_page_is_put_to_the_model(staged):
    aside = "The hotel in the Selm estuary has a view of the tidal power station, and a room has a cost of 90 euros."
    world = staged(PAGES | {"/hotel": article("A hotel", aside)}, filter=lambda _: {"useful": "no"})
    result = await report(world)
    assert [last("Page", body) for body in asked(world.model, "filter")] == ["A hotel"]
    assert "hotel" not in api.answer_markdown(result)


async def test_a_mirror_is_cited_once(staged):
    world = staged(PAGES | {"/copy": PAGES["/costs"]})
    assert ("Sources cited", "4") in (await report(world)).figures


class TestChainOfVerification:
    QUESTION = "What share of the construction cost was covered?"
    OTHER = "A private grant covered 25% of the construction cost."

    def world(self, staged, answer, **own):
        def plan(body):
            return {"question": self.QUESTION} if "60%" in text_of(body) else None

        def reply(body):
            return {"answer": answer} if self.QUESTION in text_of(body) else None

        pages = {"/costs": article("The cost of tidal power in the Selm estuary", f"{LOAN} {self.OTHER}")}
        own = {"cove_judge": lambda _: {"verdict": "INCONSISTENT"}, **own}
        return staged(pages, cove_planner=plan, cove_answerer=reply, **own)

    async def test_an_answerer_sees_the_sources_and_never_the_finding(self, staged):
        world = self.world(staged, LOAN, analyst=lambda _: {"findings": [{"passages": ["p1"], "finding": PASSIVE}]})
        await report(world)
        [planner], [answerer] = asked(world.model, "cove_planner"), asked(world.model, "cove_answerer")
        assert PASSIVE in text_of(planner)
        assert [message["role"] for message in answerer["messages"]] == ["system", "user"]
        assert LOAN in text_of(answerer) and PASSIVE not in text_of(answerer)

    async def test_an_inconsistency_goes_to_the_fact_checker_and_lowers_the_score(self, staged):
        def grade(body):
            lines = question_of(body).splitlines()
            doubted = [before[1:3] for before, line in pairwise(lines) if "Doubt:" in line]
            return {"grades": [{"id": name, "grade": "SUSPICIOUS"} for name in doubted]} if doubted else None

        result = await report(self.world(staged, self.OTHER, fact_checker=grade))
        assert "60%" not in api.answer_markdown(result)
        assert [claim.reason.split(":")[0] for claim in result.rejected if claim.text == LOAN] == ["SUSPICIOUS"]
        assert ("Critic's score", "7.5 / 10") in result.figures

    async def test_an_answer_that_no_source_gives_casts_no_doubt(self, staged):
        world = self.world(staged, "A public loan covered 99% of the construction cost.")
        assert "60%" in api.answer_markdown(await report(world))
        assert not asked(world.model, "cove_judge")


async def test_the_fact_checker_cannot_raise_a_verdict(staged):
    false = LOAN.replace("60", "85")

    def analyst(body):
        return {"findings": [{"passages": ["p1"], "finding": false}]} if "Section: Costs" in text_of(body) else None

    world = staged(analyst=analyst)
    result = await report(world)
    assert not any(false in text_of(body) for body in world.model.requests)
    assert "85%" not in api.answer_markdown(result) and false in [claim.text for claim in result.rejected]


async def test_a_section_with_nothing_to_say_is_not_padded(staged):
    result = await report(
        staged(analyst=lambda body: {"findings": []} if "wildlife" in last("Section", body) else None)
    )
    assert "Effects on wildlife" not in headings(result)
    assert result.body[-1].text == "Nothing was confirmed on: Effects on wildlife"


@pytest.mark.parametrize(("restated", "kept"), [(PASSIVE, PASSIVE), ("A public loan covered the cost.", LOAN)])
async def test_a_small_models_wording_is_kept_unless_it_loses_something(staged, restated, kept):
    world = staged(size="1.7B", restater=lambda body: {"finding": restated} if LOAN in question_of(body) else None)
    assert {text for text in texts(await report(world)) if "loan" in text} == {kept}


@pytest.mark.parametrize(
    ("original", "restated"),
    [
        ("Tidal power supplies about 14% of Selm.", "14% of Selm is supplied by tidal power."),
        ("Tidal power is cheap to run.", "In Selm, tidal power is cheap to run."),
        ("Tidal power needs an OTEC permit (EU).", "Tidal power needs an (OTEC) permit."),
    ],
    ids=["a lost bound", "a place from the title", "a gloss of its own"],
)
async def test_a_small_model_may_not_shift_the_meaning_in_ways_that_pass_the_checker(staged, original, restated):
    pages = {"/a": article("Tidal power in Selm", original)}
    world = staged(pages, size="1.7B", restater=lambda _: {"finding": restated})
    assert set(texts(await report(world))) == {original}


async def test_a_small_models_report_says_each_thing_once(staged):
    result = await report(staged(size="1.7B"))
    assert headings(result)[:3] == ["Summary", "Overview", "Costs"]
    assert sum("cost" in text for text in texts(result)) == 3


async def test_the_scout_widens_a_search_that_runs_short(staged):
    pages = {f"/{n}": article(f"Tidal power barrage {n}", f"Barrage {n} gives tidal power to Selm.") for n in "abc"}
    world = staged(pages)
    await report(world)
    assert world.site.queries[-2:] == ["tidal power barrage", "Costs barrage"]


async def test_the_outline_orders_and_names_the_sections(staged):
    plan = [("s4", "Output of the turbines"), ("s2", "Costs fell by 18%"), ("s3", "Salmon, seals and birds")]
    result = await report(staged(outline=lambda _: {"outline": [{"id": n, "heading": h} for n, h in plan]}))
    assert headings(result) == ["Summary", "Overview", "Output of the turbines", "Costs", "Salmon, seals and birds"]


async def test_a_sentence_that_the_writer_spoils_is_not_confirmed_and_its_finding_stands(staged):
    result = await report(staged(section=in_costs(lambda text: text.replace("60%", "85%"))))
    assert [claim.verdict for claim in result.not_confirmed()] == ["conflict"]
    assert LOAN in texts(result) and "85%" not in api.answer_markdown(result)


async def test_a_writer_may_leave_a_finding_out(staged):
    result = await report(staged(section=in_costs(lambda text: text.partition("Because robots")[0])))
    assert PASSIVE in texts(result) and "robots" not in api.answer_markdown(result)


@pytest.mark.parametrize(
    ("edit", "kept"), [("A public loan paid for 60%", True), ("A public loan paid for 85%", False)]
)
async def test_a_polish_stands_only_if_it_keeps_to_the_findings(staged, edit, kept):
    polished = f"{edit.replace('paid for', 'has covered')} of the cost of construction"

    def publisher(body):
        return {"text": Staged().publisher(body)["text"].replace(PASSIVE[:-1], polished)}

    result = await report(staged(publisher=publisher))
    assert (f"{polished}." if kept else PASSIVE) in texts(result) and not result.not_confirmed()


async def test_sentences_that_lost_their_marks_are_tied_to_their_passages(staged):
    def unmarked(text):
        return text.replace(" [p1]", "").replace(" [p2]", "").replace(" [p3]", "")

    result = await report(staged(section=in_costs(unmarked)))
    assert [claim.evidence[0].quote for claim in told(result) if claim.text == PASSIVE] == [LOAN]


@pytest.mark.parametrize(("typed", "mended"), [("cots", True), ("elsewhere", False), ("cost", False)])
async def test_a_mistyped_address_is_mended_only_if_one_source_fits(staged, typed, mended):
    pages = PAGES | ({"/cost2": article("Tidal power in the Selm estuary", "Tides turn.")} if typed == "cost" else {})
    world = staged(pages)
    world.script.own["section"] = in_costs(lambda _: f"{PASSIVE} ({world.site.url(typed)})")
    result = await report(world)
    assert (PASSIVE in texts(result)) == mended
    assert [claim.verdict for claim in result.not_confirmed()] == ([] if mended else ["unresolved"])


async def test_a_section_in_the_wrong_language_is_asked_for_again(staged):
    def section(body):
        if "another language" in text_of(body):
            return None
        return {"text": f"Bu bölüm için bir kaynak var ve maliyet çok yüksek {shown_findings(body)[0][1]}."}

    result = await report(staged(section=section))
    assert PASSIVE in texts(result) and not result.not_confirmed()
