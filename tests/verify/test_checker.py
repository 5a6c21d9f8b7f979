import json
import random
from pathlib import Path

import pytest

from dossier.verify.checker import MAX_CLAIM, Cited, check

TRAPS = Path(__file__).parents[2] / "benchmarks/data/traps-tuning.jsonl"
JOINED = TRAPS.with_name("joined-tuning.jsonl")
KNOWN_MISSES = {
    "The Kelda Dam was completed in 1966.",
    "Rui Sol stars as a detective in Night Ferry.",
    "The first person to climb Tarn Peak was a Canadian botanist.",
    "The Pale Orchard split up in 2012 after releasing four albums.",
    "Brisa Pharma's vaccine cut severe malaria by 68%.",
}
MARKET = "The market was valued at USD 6.96 billion in 2025. Europe had 23% of sales, and Asia 31%."
TEAM = (
    "The defense gave up just 308 points. Kai Short led the team in sacks with 11. Rui Sol made 118 tackles. "
    "He was born in Porto. He later moved. He retired in 2019. The coach, Ada Kern, left for Lyon."
)
ACCOUNTS = """Balance (in millions of dollars)
| | 2023 | 2022 |
|---|---|---|
| Other current assets | 13,640 | 21,223 |
| Total current assets | 122,659 | 135,405 |
| Services net sales | 21,213 | 19,604 |

By region (in millions of dollars)
| | 2023 | 2022 |
|---|---|---|
| Europe | 20,205 | 19,287 |
| Total net sales | 81,797 | 82,959 |"""


def finding(claim, text, **given):
    return check(claim, [Cited("source", text, **given)])


def test_near_misses_are_refused_and_fair_rewordings_pass():
    traps = map(json.loads, TRAPS.read_text(encoding="utf-8").splitlines())
    wrong = {trap["claim"] for trap in traps if finding(trap["claim"], trap["source"]).passed != trap["supported"]}
    assert wrong <= KNOWN_MISSES


@pytest.mark.parametrize(
    ("claim", "verdict", "reason"),
    [
        ("The market was valued at USD 6.96 billion in 2025.", "quoted", "own words"),
        ("In 2025 the market was worth about $7B.", "supported", "match"),
        ("The market was valued at USD 9.96 billion.", "conflict", "says USD 6.96 billion; the claim says USD 9.96"),
        ("Europe had 23% of sales and banned imports.", "partial", "banned imports"),
        ("Europe had 23% of sales because of the market.", "partial", "no cause"),
        ("Europe had 23% of sales (https://invented.example/a).", "partial", "address"),
        ("Penguins dive deeply.", "not_found", "nothing like"),
        ("word " * MAX_CLAIM, "partial", "longer than"),
    ],
    ids=lambda value: value[:40],
)
def test_each_verdict_has_a_reason_to_act_on(claim, verdict, reason):
    found = finding(claim, MARKET)
    assert found.verdict == verdict and reason in found.reason


def test_no_source_and_an_empty_source():
    assert (check("It is so.", []).verdict, finding("It is so.", " ").verdict) == ("uncited", "unreadable")


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("The Panthers defense gave up 308 points.", True),
        ("The Panthers defense gave up 118 points.", False),
        ("Rui Sol had 118 tackles.", True),
        ("Kai Short had 118 tackles.", False),
        ("Rui Sol led the team in sacks.", False),
        ("Rui Sol was born in Porto.", True),
        ("Rui Sol was born in Lyon.", False),
        ("Rui Sol retired in 2019.", True),
        ("The coach was Ada Kern.", True),
        ("The coach was Kai Short.", False),
    ],
)
def test_a_short_answer_takes_its_subject_from_the_title_or_an_earlier_sentence(claim, passes):
    assert finding(claim, TEAM, title="Panthers").passed == passes


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("Other current assets were $13,640 million in 2023.", True),
        ("Other current assets were $122,659 million in 2023.", False),
        ("Total net sales were $81,797 million in 2023.", True),
        ("Services net sales were $81,797 million in 2023.", False),
        ("Other regions net sales were $81,797 million in 2023.", False),
    ],
)
def test_a_row_is_told_from_rows_like_it_in_any_table(claim, passes):
    assert finding(claim, ACCOUNTS).passed == passes


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("It is the largest port in Spain.", "It is the second largest port in Spain."),
        ("Ada Kern is the mayor of Lyon.", "Ada Kern is the deputy mayor of Lyon."),
        ("The mill opened in 1890.", "The mill was planned in 1890 and opened in 1902."),
        ("Rui wrote it.", "Ada wrote it. Rui sold it."),
        ("The floods led to heavy rain.", "Heavy rain led to the floods."),
    ],
)
def test_the_sources_own_words_can_still_mislead(claim, source):
    assert finding(claim, source).verdict == "conflict"


def test_a_claim_that_joins_sources_gets_a_span_in_each():
    texts = ["Rain fell. Ada Kern directed Night Ferry.", "Ada Kern was born in Graz. Snow fell."]
    found = check("Ada Kern, who directed Night Ferry, was born in Graz.", [Cited("", text) for text in texts])
    quotes = {texts[span.cited][span.start : span.end] for span in found.spans}
    assert found.passed and quotes == {"Ada Kern directed Night Ferry.", "Ada Kern was born in Graz."}


def test_only_the_cited_passage_is_evidence():
    assert not finding("Europe had 23% of sales.", MARKET, spans=((0, 20),)).passed


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Die Brücke ist nicht sehr lang und sie ist alt.", "German is beyond the checker"),
        ("The Brücke is long.", "the source is in German"),
    ],
)
def test_a_language_beyond_the_checker_is_named_and_never_passes(claim, reason):
    found = finding(claim, "Die Brücke ist sehr lang und sie ist alt, aber sie wurde nicht von der Stadt gebaut.")
    assert not found.passed and reason in found.reason


def test_any_changed_amount_is_refused_wherever_else_the_page_has_it():
    chance = random.Random(4)
    for _ in range(60):
        towns, amounts = chance.sample(["Porto", "Braga", "Faro", "Viseu"], 3), chance.sample(range(2200, 99999), 3)
        page = " ".join(f"{town} exported {amount:,} tonnes." for town, amount in zip(towns, amounts, strict=True))
        verdicts = [finding(f"{towns[0]} exported {amount} tonnes.", page).passed for amount in amounts]
        assert verdicts == [True, False, False], page


def test_any_text_gets_a_verdict_with_spans_inside_the_source():
    chance = random.Random(5)
    marks = '| | \n \n --- # " ( ) not if by because 第 不 İ ~~ 0 is than'
    words = f"{MARKET} {TEAM} {marks}".split(" ")
    for _ in range(300):
        text = " ".join(chance.choices(words, k=chance.randrange(1, 40)))
        parts = text.split(" ")
        found = finding(" ".join(chance.sample(parts, chance.randrange(min(9, len(parts))))), text)
        assert found.reason and all(0 <= span.start < span.end <= len(text) for span in found.spans)


def test_a_quarter_is_three_months_in_a_rows_label():
    table = "(In millions)\n| | Chips | All |\n|---|---|---|\n| Three Months Ended May 1, 2023: Revenue | $5 | $8 |"
    assert finding("Revenue was $8 million in the quarter ended May 1, 2023.", table).passed


@pytest.mark.parametrize("kind", ["true", "false"])
def test_what_one_source_says_of_its_subject_is_not_moved_to_another(kind):
    wrong = {
        claim
        for row in map(json.loads, JOINED.read_text(encoding="utf-8").splitlines())
        for claim in row[kind]
        if check(claim, [Cited(title, text, title) for title, text in row["pages"].items()]).passed != (kind == "true")
    }
    assert wrong <= KNOWN_MISSES


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("Income before income tax was $793 million in 2023.", False),
        ("Income tax was $793 million in 2023.", True),
        ("Net income was $2,464 million in 2023.", False),
        ("Net income was $2,464 million in 2022.", True),
    ],
)
def test_a_figure_that_recurs_is_what_its_most_exact_place_says(claim, passes):
    filing = """Income (in millions of dollars)
| | 2023 | 2022 |
|---|---|---|
| Income before income tax | 6,981 | 2,638 |
| Income tax expense | 793 | 174 |
| Net income | 6,188 | 2,464 |

Income tax was an expense of $793 million in 2023.

Equity in 2023 and 2022 (in millions of dollars)
| | Retained | Total |
|---|---|---|
| Net income | 2,464 | 2,464 |"""
    assert finding(claim, filing).passed == passes


PORT = (
    "Kelda lies on the coast, about 25 miles (40 km) south of the Ohio border and 340 miles (550 km) north of Norvik."
)
CAST = "Night Ferry is a film starring Rui Sol as the smuggler Ben Farrow and Ada Kern as his first wife."
STAFF = "The state has 1.4 million primary school teachers, 674,000 middle school teachers, and 90,000 tutors."
LIFE = "Rui Sol (25 June 1906 – 4 February 1976) was a stage and film actor. He lived in three Lisbon hotels."
FIRMS = "Halden is a company in Bergen. It exports cheese to Japan. Corvo is a flour company in Bergen."
EXCHANGE = "The exchange was reopened in April 1991. From 2000, the exchange had a building in Graz."
CAMP = "In May, students erected a camp on the lawn. The Alder Trust refused to sell."
CLANS = "Ada married Rui of the Halden clan. Later a ship was sent by Nils Aker of the Corvo clan."
TOWN = "The permanent population is 6,783, but the population jumps to 50,000 in summer."
TOTALS = """Paper (in millions of dollars)
| | 2023 | 2022 |
|---|---|---|
| Proceeds from paper | 587 | 277 |
| Total proceeds from paper | 4,970 | 3,022 |

Equity (in millions of dollars)
| | Retained earnings | Total owners' equity |
|---|---|---|
| Balance | 9,905 | 21,349 |"""


@pytest.mark.parametrize(
    ("source", "claim", "right", "wrong"),
    [
        (PORT, "The distance between Kelda and Norvik is {} miles.", "340", "25"),
        (PORT, "Norvik is {} km from Kelda.", "550", "40"),
        (CAST, "{} plays Ben Farrow.", "Rui Sol", "Ada Kern"),
        (STAFF, "The number of middle school teachers is {}.", "674,000", "1.4 million"),
        (TOWN, "The permanent population is {}.", "6,783", "50,000"),
        (LIFE + " He died in Graz.", "Rui Sol died in {}.", "1976", "1906"),
        (LIFE, "Rui Sol was a stage and film {}.", "actor", "director"),
        (LIFE, "Rui Sol {} three hotels in Lisbon.", "lived in", "owned"),
        ("Rui Sol stars as a smuggler in Night Ferry.", "In Night Ferry, Rui Sol stars as a {}.", "smuggler", "pilot"),
        ("The dam was built between 1961 and 1966.", "The dam was built {}.", "from 1961 to 1966", "in 1961"),
        (EXCHANGE, "The exchange reopened in {}.", "1991", "2000"),
        (FIRMS, "Both companies {}.", "are in Bergen", "export to Japan"),
        ("Halden and Corvo export to Japan. Corvo is in Peru.", "Both firms export to {}.", "Japan", "Peru"),
        (FIRMS, "Both {}.", "are in Bergen", "export to Japan"),
        (CAMP, "{} erected a camp on the lawn.", "Students", "The Alder Trust"),
        (CLANS, "Nils Aker was of the {} clan.", "Corvo", "Halden"),
        (TOTALS, "Proceeds from paper were ${} million in 2023.", "587", "4,970"),
        (TOTALS, "The balance of retained earnings in owners' equity was ${} million.", "9,905", "21,349"),
        ("The mill closed in 2004.", "The mill closed in the {}.", "2000s", "1900s"),
        ("The mill closed in 2014.", "The mill closed in the {}.", "2010s", "2000s"),
    ],
    ids=lambda value: value[:30],
)
def test_one_swapped_name_figure_or_word_is_refused(source, claim, right, wrong):
    assert finding(claim.format(right), source).passed
    assert not finding(claim.format(wrong), source).passed


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (
            "The vaccine cut infections by 60% in adults and infections by 80% in children.",
            "The vaccine cut infections by 80%.",
        ),
        (
            "Cloud revenue was $5 million in 2020, and revenue reached $6 million later.",
            "Cloud revenue reached $6 million.",
        ),
        (
            "The fair, known as the Kelda Games, and also known as Graz 2022, opens in May.",
            "The Games in Graz open in May.",
        ),
        ("Kelda is a division of Brisa Group.", "Kelda is owned by Brisa Group."),
        ("Rui Sol is an American singer.", "Rui Sol is an American musician."),
        (
            "Halden opened a plant in Bergen in 1990, and Corvo bought it in 1995.",
            "Corvo bought the Bergen plant in 1995.",
        ),
        ("The trial tested two drugs. Each drug lowered blood pressure.", "Both drugs lowered blood pressure."),
        ("The vaccine is for people over the age of 65.", "The vaccine is for people older than 65."),
    ],
    ids=lambda value: value[:30],
)
def test_what_a_passage_leaves_understood_is_no_swap(source, claim):
    assert finding(claim, source).passed


def test_a_short_sentence_about_an_event_does_not_date_the_page():
    opening = "The Kelda bridge opened to traffic in 1990."
    assert not finding("The Kelda bridge opened to traffic on 4 May 2001.", f"Ada died on 4 May 2001. {opening}").passed


def test_a_price_that_looks_like_a_year_is_a_price():
    assert finding("Rent: $1,820", "rent: 1820").passed
    assert not finding("Built: $1,820", "built: 1820").passed
