"""Reports in another language than their sources. The translator is a script, so these test the mechanics."""

import ast
from pathlib import Path
from string import Formatter

import pytest

import dossier
from dossier import api
from dossier.text.output import style
from tests.support.model_server import Answer, text_of
from tests.support.scripted import last
from tests.support.site import article
from tests.support.stages import asked, headings, report, told
from tests.support.world import ASK_HARBOUR, HARBOUR

PACKAGE = Path(dossier.__file__).parent
LANGUAGES = sorted({path.stem for path in (PACKAGE / "text" / "output").glob("*.toml")} - {"en"})
KONU = "Selm halicinde gelgit enerjisi ve maliyeti"
SHARE = "Tidal power supplies 14.5% of the electricity in Selm."
COST = "The Varda station did not cost more than 1,250 million euros."
YERLI = "İzmir için gelgit enerjisi maliyeti 2022 yılında %18 azaldı."
PAGES = {
    "/en": article("Tidal power in Selm", SHARE, COST),
    "/tr": article("Gelgit enerjisi maliyeti", YERLI),
}
# As a model leaves them: an English term, English number formats and no capital.
TURKISH = {
    SHARE: "tidal power, Selm'de elektriğin 14.5% kadarını sağlıyor.",
    COST: "Varda istasyonu 1,250 milyon avrodan fazlaya mal olmadı.",
    "Cost": "Maliyet",
}


def plan(body):
    section = {"heading": "Maliyet", "query": "gelgit maliyeti", "english_heading": "Cost"}
    section |= {"english_query": "Varda station cost"}
    return {"subject": "gelgit enerjisi", "english_subject": "tidal power", "sections": [section]}


def translating(book):
    return lambda body: {"translation": book.get(last("Text", body), last("Text", body))}


async def test_a_turkish_report_from_turkish_and_english_sources(staged):
    world = staged(PAGES, orchestrator=plan, translator=translating(TURKISH))
    result = await report(world, KONU)
    assert {KONU, "tidal power", "gelgit maliyeti", "Varda station cost"} == set(world.site.queries)
    assert headings(result)[0] == "Özet" and "Maliyet" in headings(result)
    claims = {claim.text: claim for claim in told(result)}
    assert {text: claim.verdict for text, claim in claims.items()} == {
        "Gelgit enerjisi, Selm'de elektriğin %14,5 kadarını sağlıyor.": "translated",
        "Varda istasyonu 1.250 milyon avrodan fazlaya mal olmadı.": "translated",
        YERLI: "quoted",
    }
    assert {claim.evidence[0].quote for claim in claims.values()} == {SHARE, COST, YERLI}
    assert any("tidal power = gelgit enerjisi" in text_of(body) for body in asked(world.model, "translator"))
    saved = Path(result.report).read_text(encoding="utf-8")
    assert "## Kaynaklar" in saved and "Eleştirmen puanı: 8,0 / 10" in saved and "## Sources" not in saved


@pytest.mark.parametrize(
    "wrong",
    [
        "Varda istasyonu 1.350 milyon avrodan fazlaya mal olmadı.",
        "Varda istasyonu 1.250 milyon avrodan fazlaya mal oldu.",
        "Orla istasyonu 1.250 milyon avrodan fazlaya mal olmadı.",
        "The Varda station has not cost more than 1,250 million euros.",
    ],
    ids=["figure", "polarity", "name", "language"],
)
async def test_a_sentence_whose_translation_fails_twice_stays_as_it_was_checked(staged, wrong):
    world = staged(PAGES, orchestrator=plan, translator=translating(TURKISH | {COST: wrong}))
    result = await report(world, KONU)
    assert {claim.text for claim in told(result) if "milyon" in claim.text or "million" in claim.text} == {COST}
    first, second = (body for body in asked(world.model, "translator") if COST in text_of(body))
    assert "failed" in text_of(second) and "failed" not in text_of(first)
    assert any(notice.endswith("bırakılan cümle sayısı: 1") for notice in result.notices)


async def test_headings_and_tables_follow_the_output_language(staged):
    book = {"Costs": "Maliyetler", "Output in 2023": "2023 üretimi", "61 gigawatt hours": "61 gigawatt saat"}
    book |= {"Effects on wildlife": "Zorblax 500 kuşu öldürdü"}
    result = await report(staged(translator=translating(book)), options={"lang": "tr"})
    assert headings(result)[:4] == ["Özet", "Genel bakış", "Maliyetler", "Effects on wildlife"]
    assert "| 2023 üretimi |" in api.answer_markdown(result) and "| 61 gigawatt saat" in api.answer_markdown(result)


async def test_an_agents_answer_is_translated_too(world):
    world.script.other = lambda _: {"translation": "Selm Limanı 2024 yılında 3.2 milyon yolcu ağırladı."}
    result = await api.research(ASK_HARBOUR, lang="tr")
    [claim] = told(result)
    assert claim.text == "Selm Limanı 2024 yılında 3,2 milyon yolcu ağırladı."
    assert (claim.verdict, claim.original, claim.evidence[0].quote) == ("translated", HARBOUR, HARBOUR)


async def test_an_outage_of_the_translator_keeps_the_checked_answer(world):
    world.script.other = lambda _: Answer(error="Gone", status=404)
    result = await api.research(ASK_HARBOUR, lang="tr")
    assert result.interrupted and [claim.text for claim in told(result)] == [HARBOUR]


async def test_a_language_that_cannot_be_checked_gets_no_translation(world):
    result = await api.research(ASK_HARBOUR, lang="de")
    assert [claim.text for claim in told(result)] == [HARBOUR] and not world.asked("other")
    assert any("left in their source's language" in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("original", "left", "mended"),
    [
        ("Exports rose.", "ihracat arttı.", "İhracat arttı."),
        ("Heat rose.", "ısı arttı.", "Isı arttı."),
        ("It cost 1,234.5 euros.", "Bedeli 1,234.5 avro.", "Bedeli 1.234,5 avro."),
        ("It cost 1,234.5 euros.", "Bedeli 1.234,5 avro.", "Bedeli 1.234,5 avro."),
        ("It needs Python 3.11.", "Python 3.11 gerekir.", "Python 3.11 gerekir."),
        ("It rose 10-15%.", "Artış 10-15% oldu.", "Artış %10-15 oldu."),
        ("mRNA decays.", "mRNA bozunur.", "mRNA bozunur."),
    ],
)
def test_turkish_capitals_and_numbers(original, left, mended):
    assert style("tr").mend(left, original, "en") == mended


def phrases_in_use():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "say":
                assert isinstance(node.args[1], ast.Constant), f"{path}:{node.lineno} must give say() a literal"
                yield node.args[1].value


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_language_has_every_phrase_with_the_same_blanks(lang):
    def blanks(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    phrases = style(lang).data["phrases"]
    assert set(phrases) == set(phrases_in_use())
    assert [english for english, ours in phrases.items() if blanks(english) != blanks(ours)] == []
