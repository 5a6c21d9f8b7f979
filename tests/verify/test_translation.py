import pytest

from dossier.verify.translation import check_translation

SALES = "Sales at Halden Foods in Germany rose by 11.6% to $1,250 million in March 2021."
SATIS = "Halden Foods'un Almanya'daki satışları Mart 2021'de %11,6 artarak 1.250 milyon dolara yükseldi."
DRUG = "The drug did not reduce mortality."


@pytest.mark.parametrize(
    ("original", "translated", "verdict"),
    [
        (SALES, SATIS, "translated"),
        ("Selm Harbour handled 300 ships.", "Selm Limanı 300 gemi ağırladı.", "translated"),
        (DRUG, "İlaç ölüm oranını azaltmadı.", "translated"),
        ("The drug may help older patients.", "İlaç yaşlı hastalara yardımcı olabilir.", "translated"),
        ("The World Health Organization counted 40 cases.", "Dünya Sağlık Örgütü 40 vaka saydı.", "translated"),
        ("Rents are $2,740 per month.", "Kiralar ayda 2.740 dolardır.", "translated"),
        (SALES, SATIS.replace("milyon", "milyar"), "conflict"),
        (SALES, SATIS.replace("1.250", "1,250"), "conflict"),
        (SALES, SATIS.replace("dolara", "avroya"), "conflict"),
        (SALES, SATIS.replace("Mart", "Mayıs"), "conflict"),
        (SALES, SATIS.replace("artarak", "azalarak").replace("yükseldi", "düştü"), "conflict"),
        (SALES, SATIS.replace("Halden", "Corvo"), "partial"),
        (SALES, SATIS.replace("Almanya", "Fransa"), "partial"),
        (SALES, SALES, "partial"),
        (DRUG, "İlaç ölüm oranını azalttı.", "conflict"),
        (DRUG, "İlaç Ankara'da ölüm oranını azaltmadı.", "partial"),
        (
            DRUG,
            "İlaç ölüm oranını azaltmadı ve bu yüzden doktorlar onu bir daha kullanmak istemedi, hastalar da üzüldü.",
            "partial",
        ),
        ("The drug may help older patients.", "İlaç yaşlı hastalara yardımcı olur.", "conflict"),
        (DRUG, "", "partial"),
    ],
)
def test_english_into_turkish(original, translated, verdict):
    found = check_translation(original, translated, "en", "tr")
    assert found.verdict == verdict, found.reason


def test_turkish_into_english():
    assert check_translation(SATIS, SALES, "tr", "en").verdict == "translated"


def test_a_language_without_rules_is_named_and_not_passed():
    found = check_translation(DRUG, "Das Mittel senkte die Sterblichkeit nicht.", "en", "de")
    assert not found.passed
    assert "German" in found.reason
