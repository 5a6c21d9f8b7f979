"""The rules by which reports and answers are scored."""

import pytest

from dossier.core.results import Claim, Evidence, Job, Paragraph, Result
from dossier.evals.answers import is_right
from dossier.evals.baseline import fault
from dossier.evals.reports import Scored, score_report
from dossier.evals.sets import Topic


def score(*claims, cover=("pump",), unplaced=(), lang="en"):
    claims = [Claim(text=claim, verdict="supported") if isinstance(claim, str) else claim for claim in claims]
    body = (Paragraph(claims=tuple(range(len(claims)))),)
    result = Result(job=Job(goal="Heat pumps", lang=lang), status="complete", body=body, claims=(*claims, *unplaced))
    return score_report(Topic("a", "Heat pumps", cover, 5), result)


def test_each_part_has_its_weight():
    good = "Heat pumps are quiet."
    assert score(good).score == 10
    assert score(good, unplaced=[Claim(text="Pumps fly.", verdict="conflict")]).score == 10 - 3.5 / 2
    assert score(good, "Cats sleep.").score == 10 - 2.5 / 2
    assert score(good, cover=("pump", "cost")).score == 10 - 2.5 / 2
    assert score(good, "Experts agree on pumps.", "See https://pumps.example/a on pumps.").score == 10 - 1.5 / 2
    assert score(Claim(text=good, verdict="unchecked")).score == 10 - 3.5
    assert score().score == 0


def test_a_concept_in_a_claim_that_failed_is_not_covered():
    failed = Claim(text="They cost little.", verdict="not_found")
    assert score("Pumps hum.", cover=("cost",), unplaced=[failed]).missing == ("cost",)


def test_a_phrase_of_the_source_is_no_hallucination():
    said = "Studies show that pumps hum."
    claim = Claim(text=said, verdict="quoted", evidence=(Evidence(source="https://a.example", quote=said),))
    assert score(claim).patterns == ("an address that was not read: https://a.example",)


@pytest.mark.parametrize(
    ("concept", "text", "lang", "covered"),
    [
        ("multi-agent system", "Multiagent systems plan.", "en", True),
        ("multiagent", "A multi agent design.", "en", True),
        ("droplet / aerosol", "Aerosols linger.", "en", True),
        ("rat", "The rate rose.", "en", False),
        ("air source", "The source is air.", "en", False),
        ("Kuzey Anadolu Fayı", "KUZEY ANADOLU FAYI'nın kolu.", "tr", True),
        ("erken uyarı", "Erken uyarıları vardır.", "tr", True),
    ],
)
def test_coverage(concept, text, lang, covered):
    assert (not score(text, cover=(concept,), lang=lang).missing) == covered


@pytest.mark.parametrize(("before", "now", "fails"), [(8.2, 7.7, True), (8.2, 7.71, False), (5.1, 5, False)])
def test_a_fall_of_half_a_point_fails(before, now, fails):
    now, before = (Scored(id="a", topic="a", expected_min_score=5, score=value) for value in (now, before))
    assert bool(fault(now, before)) == fails


@pytest.mark.parametrize(
    ("answer", "gold", "right"),
    [
        ("It is 1,240 m long. [1]", "1240 m", True),
        ("The Anglican Communion.", "an anglican communion", True),
        ("İZMİR'de.", "İzmir", True),
        ("首都是北京。", "北京", True),
        ("It is long. [3]", "3", False),
        ("It has 3.2 million.", "2", False),
        ("Nothing is known.", "no", False),
        ("word " * 40 + "Latin", "Latin", False),
        ("", "?", False),
    ],
)
def test_the_gold_answer_must_be_among_the_first_words(answer, gold, right):
    assert is_right(answer, [gold]) == right
