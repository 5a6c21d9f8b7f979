from decimal import Decimal

import pytest

from dossier.verify.calculate import calculate
from dossier.verify.reasoning import derive, infer, is_phrase, states_fact

TOWNS = ["Porto has a population of 231,800.", "Braga has a population of 193,300."]
BIRTHS = ["Ada Kern was born on 3 May 1931.", "Rui Sol was born on 9 June 1931."]
AIRPORTS = ["Tolen Airport is in Alaska, United States.", "Marsh Field is an airport in Kansas, United States."]
DIRECTORS = ["Ada Kern is an American film director.", "Rui Sol is a French film director."]
DEAL = ["Halden Foods acquired Brisa Dairy in 2021.", "The drug did not reduce mortality.", "Corvo Mills makes flour."]
FILM = ["Night Ferry was directed by Ada Kern.", "Ada Kern was born in Graz.", "Rui Sol was born in Porto."]
OPENED = ["Kelda Airport is in Marion County, Ohio.", "It opened in 1951.", "Norvik Airport is in Travis County, Ohio."]
OPENED += ["Norvik Airport opened in 1962."]
BANDS = ["Varda Lights are a rock band.", "Pale Orchard was a folk band."]
PEAKS = ["Mount Selm is 5,920 metres high.", "Tarn Peak is 3,140 metres high."]
SAME_STATE = "Are Tolen Airport and Marsh Field in the same state?"


@pytest.mark.parametrize(
    ("expression", "value"),
    [("231,800 / 5,000", "46.36"), ("15% * 2 million", "300000"), ("2^10", "1024"), ("round(10 / 3, 2)", "3.33")],
)
def test_calculate(expression, value):
    assert calculate(expression).value == Decimal(value)


@pytest.mark.parametrize(
    "expression",
    ["", "1/0", "9**9**9", "open('x')", "a + 1", "(" * 240 + "1", "1+" * 400, "sqrt(-1)", "True", "0b10", "max(1,200)"],
)
def test_calculate_refuses_with_a_message(expression):
    with pytest.raises(ValueError, match=r"\w+ \w+"):
        calculate(expression)


def test_a_result_is_derived_with_its_formula_and_an_input_from_the_goal():
    goal = "How many times larger is Porto than a town of 5,000?"
    found = derive("Porto is about 46 times larger than a town of 5,000.", [calculate("231800/5000")], TOWNS, goal)
    assert (found.verdict, found.formula, found.rests_on) == ("derived", "231800/5000 = 46.36", (TOWNS[0],))


@pytest.mark.parametrize(
    ("claim", "expressions", "verdict"),
    [
        ("Porto has 38,500 more people than Braga.", ["231800 - 193300"], "derived"),
        ("Porto is 19.9% larger than Braga.", ["231800 - 193300", "38500 / 193300 * 100"], "derived"),
        ("Their average population is 212,550.", ["(231800 + 193300) / 2"], "derived"),
        ("Braga has 38,500 more people than Porto.", ["231800 - 193300"], "conflict"),
        ("Porto has 131,800 more people than Braga.", ["231800 - 100000"], "uncited"),
        ("Porto has a population of 231,812.", ["231800 + 12"], "uncited"),
        ("Together they have a population of 425,100.", ["231800 + 193300"], "derived"),
        ("Porto has a population of 425,100.", ["231800 + 193300"], "uncited"),
        ("Porto has 425,100 more people than Braga.", ["231800 + 193300"], "uncited"),
        ("Porto has 1.2 times the population of Braga.", ["231800 / 193300"], "derived"),
        ("Braga has 1.2 times the population of Porto.", ["231800 / 193300"], "uncited"),
        ("Porto has a population of 777.", ["777"], "uncited"),
        ("Porto has 38,500 more people than Lisbon.", ["231800 - 193300"], "uncited"),
        ("A flood killed 38,500 in Porto.", ["231800 - 193300"], "uncited"),
        ("Porto has 48,500 more people than Braga.", ["231800 - 193300"], None),
        ("Porto has $38,500 more than Braga.", ["231800 - 193300"], None),
        ("Braga has a population of 231,800.", ["231800 * 1"], None),
    ],
)
def test_derive(claim, expressions, verdict):
    found = derive(claim, [calculate(each) for each in expressions], TOWNS, "Compare Porto and Braga.")
    assert (found and found.verdict) == verdict


@pytest.mark.parametrize(
    ("claim", "premises", "goal", "verdict"),
    [
        ("Yes.", TOWNS, "Is Porto larger than Braga?", "derived"),
        ("No.", TOWNS, "Is Porto larger than Braga?", "conflict"),
        ("No.", TOWNS, "Does Braga have a population of more than 200,000?", "derived"),
        ("Braga is larger than Porto.", TOWNS, "Compare them.", "conflict"),
        ("Therefore, Braga is smaller than Porto.", TOWNS, "Compare them.", "derived"),
        ("Porto is the larger of the two.", TOWNS, "Which is larger, Porto or Braga?", "derived"),
        ("Ada Kern", BIRTHS, "Who was born first, Rui Sol or Ada Kern?", "derived"),
        ("Rui Sol.", BIRTHS, "Who is older, Rui Sol or Ada Kern?", "conflict"),
        ("Rui Sol is younger.", BIRTHS, "Who is older, Rui Sol or Ada Kern?", "derived"),
        ("Ada Kern died before Rui Sol.", BIRTHS, "Who is older?", "uncited"),
        ("No, they are in different states.", AIRPORTS, SAME_STATE, "derived"),
        ("No, they are not in the same state.", AIRPORTS, SAME_STATE, "derived"),
        ("Yes.", AIRPORTS, SAME_STATE, "conflict"),
        ("Yes, both are in Alaska.", AIRPORTS, SAME_STATE, "conflict"),
        ("No, Marsh Field is in Brazil.", AIRPORTS, SAME_STATE, "uncited"),
        ("No, Marsh Field is in Alaska.", AIRPORTS, SAME_STATE, "conflict"),
        ("Yes.", AIRPORTS, "Are Tolen Airport and Marsh Field in the same country?", "derived"),
        ("Yes, both are film directors.", DIRECTORS, "Are Ada Kern and Rui Sol both film directors?", "derived"),
        ("Yes.", DIRECTORS, "Are Ada Kern and Rui Sol both American?", "conflict"),
        ("Yes.", DIRECTORS, "Are Ada Kern and Rui Sol both painters?", "uncited"),
        ("No.", DEAL, "Did the drug reduce mortality?", "inferred"),
        ("Yes.", DEAL, "Did the drug reduce mortality?", "conflict"),
        ("No.", DEAL, "Did Halden Foods acquire Brisa Dairy?", "conflict"),
        ("Brisa Dairy.", DEAL, "What did Halden Foods buy?", "inferred"),
        ("Therefore, Brisa Dairy acquired Halden Foods.", DEAL, "Who owns what?", "conflict"),
        ("This suggests that the drug reduced mortality.", DEAL, "Does it work?", "conflict"),
        ("Therefore the drug is dangerous.", DEAL, "Does it work?", "uncited"),
        ("Overall, the drug causes blindness.", DEAL, "Does it work?", "uncited"),
        ("This suggests that Halden Foods went bankrupt.", DEAL, "Did Halden Foods go bankrupt?", "uncited"),
        ("Overall, Corvo Mills makes the drug.", DEAL, "Who makes it?", "uncited"),
        ("The evidence is mixed, and the drug was banned.", DEAL, "Does it work?", "uncited"),
        ("Porto is the capital.", TOWNS, "Is Porto the capital?", "uncited"),
        ("Taken together, the evidence for the drug is weak.", DEAL, "Does it work?", "inferred"),
        ("The gap between the two populations is modest.", TOWNS, "Compare them.", "inferred"),
        ("The director of Night Ferry was born in Graz.", FILM, "Where?", "inferred"),
        ("The director of Night Ferry was born in Porto.", FILM, "Where?", "uncited"),
        ("This suggests that Night Ferry is a weak film made in Porto.", FILM, "Where?", "uncited"),
        ("Overall, both were born in Graz.", FILM, "Where?", "uncited"),
        ("Thus, Ada Kern was born in Graz because of Night Ferry.", FILM, "Why?", "uncited"),
        ("Yes.", AIRPORTS, "Is Marsh Field in Alaska?", "conflict"),
        ("No.", AIRPORTS, "Is Marsh Field in Alaska?", "inferred"),
        ("Yes.", AIRPORTS, "Are Tolen Airport and Marsh Field located in Kansas?", "uncited"),
        ("They are in Kansas.", AIRPORTS, SAME_STATE, "uncited"),
        ("No, Tolen Airport is in Alaska and Marsh Field is in Kansas.", AIRPORTS, SAME_STATE, "inferred"),
        ("Yes.", OPENED, "Are Kelda Airport and Norvik Airport in the same county?", "conflict"),
        ("Kelda Airport opened before Norvik Airport.", OPENED, "Compare them.", "derived"),
        ("Kelda Airport opened after Norvik Airport.", OPENED, "Compare them.", "conflict"),
        ("Norvik Airport is the older airport.", OPENED, "Is Kelda Airport or Norvik Airport older?", "conflict"),
        ("Kelda Airport is larger than Norvik Airport.", OPENED, "Compare them.", "uncited"),
        ("Porto has higher rainfall than Braga.", TOWNS, "Compare them.", "uncited"),
        ("Yes.", BANDS, "Are Varda Lights and Pale Orchard both rock bands?", "uncited"),
        ("They are the same height.", PEAKS, "Compare Mount Selm and Tarn Peak.", "uncited"),
        ("Graz", FILM, "Where was the director of Night Ferry born?", "inferred"),
        ("Porto", FILM, "Where was the director of Night Ferry born?", "uncited"),
        ("Porto", FILM, "Where was Ada Kern born?", "uncited"),
        ("Yes.", [], "Is it?", "uncited"),
        (
            "Evet.",
            ["Porto'nun nüfusu 231.800 kişidir.", "Braga'nın nüfusu 193.300 kişidir."],
            "Porto, Braga'dan daha büyük mü?",
            "derived",
        ),
    ],
)
def test_infer(claim, premises, goal, verdict):
    found = infer(claim, premises, goal)
    assert found.verdict == verdict, found.reason
    assert found.rests_on or verdict in ("conflict", "uncited")


@pytest.mark.parametrize(
    "text",
    [
        "Key findings",
        "2. Risk factors for severe disease",
        "How the virus spreads",
        "Causes and Effects of Rising Rents",
        "Vaccine-induced immunity",
        "COVID-19 in 2020",
        "This section compares the two towns.",
        "Here is a summary of the findings:",
        "The sources do not say when the bridge was built.",
        "I could not find the rent for Maple Court.",
        "The date of the merger could not be confirmed.",
        "It is unclear whether pets are allowed.",
        "No information was found on parking.",
        "Kaynaklarda kira bilgisi bulunamadı.",
        "Temel bulgular",
    ],
)
def test_words_that_claim_nothing(text):
    assert not states_fact(text)


@pytest.mark.parametrize(
    "text",
    [
        "Vaccines cause autism",
        "Halden Buys Brisa",
        "Why the drug failed",
        "Rents up 40%",
        "The mayor resigned",
        "The drug is safe",
        "The study did not find an effect.",
        "The company did not report a profit.",
        "No source gives the date, but the mayor was arrested.",
        "No source doubts that the mayor stole the money.",
        "The sources do not mention the $4 million fine.",
        "This section shows that the drug works.",
        "Pets are not allowed.",
        "I could not find why the bridge collapsed in 1999.",
        "The sources do not say when the mayor was arrested.",
        "İhracat arttı",
    ],
)
def test_smuggled_facts(text):
    assert states_fact(text)


def test_a_note_on_a_gap_may_repeat_the_goal_and_add_no_name():
    goal = "Why did the Varda Bridge collapse in 1999?"
    assert not states_fact("I could not find why the Varda Bridge collapsed in 1999.", goal)
    assert states_fact("I could not find the role of Ilse Quarrel.", goal)


def test_a_phrase_has_no_verb():
    assert is_phrase("308 points") and not is_phrase("It has no toll.")
