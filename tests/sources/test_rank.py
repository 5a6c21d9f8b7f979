from dossier.sources.passages import Boilerplate
from dossier.sources.rank import rank
from tests.support.documents import passages_of


def best(query, *texts):
    passages = [passage for n, text in enumerate(texts) for passage in passages_of(text, f"{n}.md")]
    return [passage.text for passage in rank(query, passages, 5)]


def test_stems_match_and_unrelated_passages_are_left_out():
    assert best("Who dredges channels?", "The quay is old.", "Lee dredged the channel.") == ["Lee dredged the channel."]
    assert best("the of", "The quay is old.") == []
    assert rank("quay", [], 5) == []


def test_turkish_case_and_endings():
    wanted = "Iğdır'daki evlerin kirası bu yıl çok arttı ve daha da artacak."
    assert best("IĞDIR kiralar", "İzmir için bir liman ve bir yol yapıldı.", wanted) == [wanted]


def test_unspaced_text():
    assert best("港口在哪里", "铁路很长。", "港口位于城市南部。") == ["港口位于城市南部。"]


def test_the_title_tells_like_passages_of_two_pages_apart():
    pages = [f"# {name}\n\n## History\n\nIt was founded in {year}." for name, year in (("Bari", 181), ("Izmir", 688))]
    assert best("When was Izmir founded?", *pages)[0] == "It was founded in 688."


def test_words_that_stand_together_win():
    apart, together = "The net was torn. Sales of rope fell.", "The rope was torn. Net sales fell."
    assert best("net sales", apart, together)[0] == together


def test_boilerplate_comes_second():
    [passage] = passages_of("Ferry times")
    menu = Boilerplate(**dict(passage) | {"text": "Ferry times.", "start": 50})
    assert rank("ferry times", [menu, passage], 2) == [passage, menu]
