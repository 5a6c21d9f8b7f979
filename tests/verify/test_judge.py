import pytest

from dossier.api.checks import check_claim, second_opinion

SOURCE = "The council scrapped the tram scheme in 2019. The scheme had cost 4 million euros."
PARAPHRASE = "The council abandoned the tram scheme in 2019."


def always(score):
    return lambda pairs: [score] * len(pairs)


def test_a_judge_settles_a_paraphrase_from_the_passage():
    asked = []

    def judge(pairs):
        asked.extend(pairs)
        return [0.99]

    assert not check_claim(PARAPHRASE, SOURCE).passed
    assert not check_claim(PARAPHRASE, SOURCE, judge=always(0.0)).passed
    assert check_claim(PARAPHRASE, SOURCE, judge=judge).verdict == "supported"
    ((premise, claim),) = asked
    assert "scrapped the tram scheme" in premise and claim == PARAPHRASE


@pytest.mark.parametrize(
    "claim",
    [
        "The scheme had cost 5 million euros.",
        "The council scrapped the tram scheme in 2018.",
        "Lyon council scrapped the Orla tram scheme.",
        'The council called the scheme "a folly".',
    ],
)
def test_a_judge_never_overrules_a_figure_a_name_or_a_quotation(claim):
    assert check_claim(claim, SOURCE, judge=always(1.0)).failed


def test_a_judge_can_refuse_what_the_rules_pass():
    claim = "In 2019 the unloved tram scheme was scrapped by the council."
    assert check_claim(claim, SOURCE).passed
    assert "judge" in check_claim(claim, SOURCE, judge=always(0.0)).reason


def test_no_model_is_loaded_unless_asked_for():
    assert second_opinion(False) is None


@pytest.mark.live
def test_the_real_judge_tells_a_paraphrase_from_another_event():
    pytest.importorskip("torch")
    judge = second_opinion(True)
    assert check_claim(PARAPHRASE, SOURCE, judge=judge).passed
    assert not check_claim("The council photographed the tram scheme in 2019.", SOURCE, judge=judge).passed
