import random

import pytest

from dossier.net.urls import authority, canonical, is_url, site


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("http://WWW.Example.org:80/a/#top", "https://example.org/a"),
        ("https://example.org", "https://example.org./"),
        ("https://en.m.wikipedia.org/wiki/%C4%B0zmir", "https://en.wikipedia.org/wiki/İzmir"),
        ("https://old.reddit.com/r/a/", "https://www.reddit.com/r/a"),
        ("https://mobile.bbc.co.uk/x", "https://bbc.co.uk/x"),
        ("https://www.gov.uk/tax", "https://gov.uk/tax"),
        ("https://example.org/?b=2&utm_source=x&a=1&fbclid=y", "https://example.org/?a=1&b=2"),
        ("https://example.org/a/../b/./%28c%29?q=x+y", "https://example.org/b/(c)?q=x%20y"),
        ("https://bücher.de/", "https://xn--bcher-kva.de"),
    ],
)
def test_spellings_of_one_page_are_equal(a, b):
    assert canonical(a) == canonical(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("https://example.org/?id=1", "https://example.org/?id=2"),
        ("https://example.org/?ref=main", "https://example.org/?ref=dev"),
        ("https://example.org/?q=%FD", "https://example.org/?q=%FE"),
        ("https://example.org/A", "https://example.org/a"),
        ("https://example.org/a%2Fb", "https://example.org/a/b"),
        ("https://example.org:8080/", "https://example.org/"),
        ("https://example.org/#/flats/1", "https://example.org/#/flats/2"),
        ("https://mobile.co.uk/", "https://old.co.uk/"),
        ("https://m.github.io/", "https://old.github.io/"),
        ("https://en.wikipedia.org/", "https://tr.wikipedia.org/"),
    ],
)
def test_different_pages_stay_different(a, b):
    assert canonical(a) != canonical(b)


def test_site_is_the_registered_domain():
    assert site("https://news.bbc.co.uk/a") == "bbc.co.uk"
    assert site("https://ada.github.io/a") == "ada.github.io"
    assert site("http://127.0.0.1:8000/a") == "127.0.0.1"


def test_authority_holds_no_password():
    assert authority("https://me:secret@example.org:8443/?key=secret") == "example.org:8443"


@pytest.mark.parametrize("text", ["notes.md", "file:///a", "http://", "http://a b/", "http://[x/", "http://a:99999/"])
def test_what_is_no_web_address(text):
    assert not is_url(text)
    assert canonical(text) == text


def test_canonical_is_stable_on_any_text():
    chance = random.Random(1)
    pieces = [*"/?#&=%:@[]. +İ", "www.", "m.", "example.org", "..", "%2e", "%ff", "utm_a=1", "80", "a", "#/"]
    for _ in range(3000):
        url = chance.choice(["http://", "https://example.org/"]) + "".join(chance.choices(pieces, k=6))
        assert isinstance(site(url), str)
        key = canonical(url)
        if url.startswith("https://example.org/"):
            assert canonical(key) == key, url
