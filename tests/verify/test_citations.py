import random

import pytest

from dossier.verify.citations import Sheet, Title, parse_report
from dossier.verify.citations.locate import find_fragment, find_quote

A, B, C = "https://a.example/one", "https://b.example/two", "https://c.example/three"
LIST = f"\n\n## Sources\n\n[1] First: {A}\n[2] Second: {B}\n[3] Third: {C}\n"
CITED = f"\n\n#### **Works cited**\n\n3. One \\- Site, accessed May 3, 2026, [{A}]({A})\n"
CITED += f"12. Two, [{B}]({B})\n33. Three, {C}"


def tied(text, numbered=None):
    return [(s.text, [c.address for c in s.citations]) for s in parse_report(text, numbered).statements()]


@pytest.mark.parametrize(
    "text",
    [
        f"Sales rose <{A}>.",
        f"Sales rose {A}.",
        f"Sales rose. {A}",
        f"Sales rose ({A}).",
        f"Sales rose (source: {A}).",
        f"Sales rose. Source: [Acme]({A})",
        f"Sales rose.\n\nSource: {A}",
        "Sales rose (a.example/one).",
        f"Sales rose ([Acme, 2025]({A})).",
        f"Sales rose. ([Acme]({A}?utm_source=chatgpt.com))",
        f"Sales rose. [Acme]({A})",
        f"Sales rose [source]({A}).",
        f"Sales rose [Acme - Annual report]({A}).",
        f"Sales rose ([Title]({A}#:~:text=Sales%20rose,last%20year)).",
        f"Sales rose ([Title]({A}#:~:text=Sales rose [a lot] (again),last year)).",
        f"Sales rose ([Title]({A}#:~:text=Sales%20(rose,last%20year)).",
        f"Sales rose ([Title]({A}#:~:text=Sales)%20rose,last%20year)).",
        f"Sales rose [[7]]({A}).",
        f"Sales rose[\\[7\\]]({A}).",
        f"Sales rose.[7]({A})",
        f'Sales rose ([Acme][1]).\n\n[1]: {A} "Title"',
        f"Sales rose ([Acme][key]).\n\n[KEY]: <{A}>",
        f"Sales rose.[^13]\n\n[^13]: {A}",
        f'Sales rose.[^1_2]\n<span style="display:none">[^1_5]</span>\n\n'
        f'<div align="center">⁂</div>\n\n[^1_2]: {A}\n[^1_5]: {B}',
        f"Sales rose [cite: 12].\n\nSources\n12. {A}",
        f"[cite_start]Sales rose [cite: 12].\n\nSources\n12. {A}",
        f"Sales rose (Acme, 2025).\n\n## References\n\nAcme Ltd. (2025). Results. {A}\n\nOther. (2024). Unused. {B}",
        f"Sales rose [1].\n\nKaynakça\n\n1. Başlık. {A}",
        f"Sales rose [1].\n\n## Heimildir\n\n1. Titill: {A}",
        f"Sales rose [1].\n\n[1] A title on its own line:\n{A}",
        f"Sales rose [1].\n\n**References:**\n- [1] {A} - Title [2011.03044]",
        f"Sales rose [1].\n\n**Sources:** [1] {A} [2] {B}",
        f"Sales rose [2].\n\n## References\n1. {B}\n1. {A}",
        f"Sales rose [1].\n\n## Sources\n\n| # | Title | URL |\n|---|---|---|\n| 1 | Acme | {A} |",
        f'Sales rose <a href="{A}">[1]</a>.',
        f"```markdown\nSales rose [1].{LIST}```",
        f"\ufeff---\ntitle: Report\n---\r\nSales rose [1].{LIST}".replace("\n## ", "\r\n## "),
        *(f"Sales rose{marker}{LIST}" for marker in ("[1].", " [1].", ".[1]", ". [1]", "【1】.", " \\[1\\].", ".¹")),
        *(f"Sales rose{marker}{LIST}" for marker in (".<sup>1</sup>", "<sup>[1]</sup>.", " [1, p. 12].", " [[1]].")),
        f"**Sales** *rose*.[1]\n---{LIST}",
    ],
)
def test_each_form_ties_the_sentence_to_its_address(text):
    assert tied(text) == [("Sales rose.", [A])]


@pytest.mark.parametrize("marker", ["[1][2][3]", "[1, 2, 3]", "[1-3]", "[1–2], [3]", "[cite: 1, 2,3]"])
def test_several_sources_at_once(marker):
    assert tied(f"Sales rose {marker}.{LIST}") == [("Sales rose.", [A, B, C])]


def test_a_links_words_stay_when_they_are_part_of_the_sentence():
    assert tied(f"According to [Acme]({A}), sales rose to [5 million]({B}). It bought [Beta]({C}).") == [
        ("According to Acme, sales rose to 5 million.", [A, B]),
        ("It bought Beta.", [C]),
    ]


@pytest.mark.parametrize("form", ["Sales rose {}.", "Sales rose ({}).", "Sales rose ([x]({})).", "Sales rose <{}>."])
def test_brackets_in_an_address_stay(form):
    url = "https://a.example/wiki/Acme_(company)?a[0]=1&copy=2"
    assert tied(form.format(url)) == [("Sales rose.", [url])]


def test_what_only_looks_like_a_citation():
    text = (
        f"Run `curl {A}` or read `x[1]`. It lies in [0, 1] for Node.js (Node.js) in [2019]. ![chart]({B}.png)\n\n"
        f"```\nSee {A} [1]\n```\n\n<!-- {B} -->It covers 5 m² and 10<sup>3</sup> homes, see [above](#top).{LIST}"
    )
    assert not parse_report(text).addresses()
    assert tied(text)[-1] == ("It covers 5 m² and 10³ homes, see above.", [])


def test_a_fence_that_never_closes_hides_nothing():
    assert tied(f"```\nSales rose [1].{LIST}") == [("Sales rose.", [A])]


def test_a_marker_covers_the_sentences_since_the_last_one():
    report = parse_report(f"One is so. Two is so. [1]\n\nSix is so [1]. Ten is so. Nine is so.[2] None is so.{LIST}")
    assert [(s.cover, [c.address for c in s.citations]) for s in report.statements()] == [
        ("shared", [A]),
        ("own", [A]),
        ("own", [A]),
        ("nearby", [B]),
        ("own", [B]),
        ("own", []),
    ]


def test_a_marker_inside_a_sentence_reaches_no_further():
    assert tied(f"Costs fell. Acme [1] says that sales rose.{LIST}")[0] == ("Costs fell.", [])


def test_wrapped_lines_are_one_sentence_and_long_lines_are_paragraphs():
    assert tied(f"The ferry that runs between the north quay and\nLisbon is new [1].{LIST}") == [
        ("The ferry that runs between the north quay and Lisbon is new.", [A])
    ]
    assert [cited for _, cited in tied(f"It is {'very ' * 40}long.\nSales rose[2].", {2: B})] == [[], [B]]


def test_a_list_takes_the_citation_of_its_lead_or_of_a_credit_line():
    text = "Acme reports [1]:\n\n- Sales rose\n- Costs fell [2]\n\n"
    text += f"Others:\n\n- Rents rose\n- Fares fell\n\nSource: [3]{LIST}"
    assert [cited for _, cited in tied(text)] == [[A], [A], [B], [], [C], [C]]


def test_chinese():
    assert tied(f"销售额增长了5%[1]。利润下降。 [2]成本见{C}，较高。\n\n参考文献：\n[1] {A} - 标题\n[2] 标题：{B}") == [
        ("销售额增长了5%。", [A]),
        ("利润下降。", [B]),
        ("成本见，较高。", [C]),
    ]


def test_lists_that_restart_per_section():
    text = f"# A\nSales rose [1][2].\n\n### Sources\n1. {A}\n\n# B\nCosts fell [1][2].\n\n### Sources\n1. {B}\n2. {C}"
    assert tied(text) == [("Sales rose.", [A, None]), ("Costs fell.", [B, C])]


def test_a_section_that_is_only_named_like_a_list_is_audited():
    assert tied(f"## Sources\n\nCoal gives 40% of power [1].\n\n## Notes\n\n1. Gas gives 20% [2].{LIST}") == [
        ("Coal gives 40% of power.", [A]),
        ("Gas gives 20%.", [B]),
    ]


def test_listed_pages_that_are_never_cited_are_not_claims():
    report = parse_report(f"Sales rose ([Acme, 2025]({A})).\n\n## References\n\n- [Acme]({A})\n- Other (2024). {B}")
    assert (report.addresses(), report.listed, len(report.statements())) == ([A], (A, B), 1)


def test_glued_digits_are_told_from_figures():
    text = "Sales rose.12 Next they grew in Europe33, while CO2 fell 3.12 percent in Q3. It was 4.5 in 2023.3 Web3 won."
    assert tied(text + CITED) == [
        ("Sales rose.", [B]),
        ("Next they grew in Europe, while CO2 fell 3.12 percent in Q3.", [C]),
        ("It was 4.5 in 2023.", [A]),
        ("Web3 won.", []),
    ]


def test_several_glued_markers_and_one_after_an_abbreviation():
    assert tied(f"It sold in the U.S.3 Sales fell.12,33{CITED}") == [
        ("It sold in the U.S.", [A]),
        ("Sales fell.", [B, C]),
    ]


def test_digits_are_figures_where_markers_have_brackets():
    assert tied(f"It runs on Falcon3, they say [1].{LIST}") == [("It runs on Falcon3, they say.", [A])]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Sales rose. \ue200cite\ue202turn3search0\ue201", "export the report with links"),
        ("Sales rose【12†L40-L44】.", "export the report with links"),
        (f"Sales rose [9].{LIST}", "[9] is not in the report's source list"),
        ("Sales rose[3].", "url_to_info.json"),
        ("Sales rose [1].\n\nReferences\n[1] Smith, A book, 1990", "add its URL"),
    ],
)
def test_an_unresolved_marker_says_what_to_do(text, advice):
    [statement] = parse_report(text).statements()
    [citation] = statement.citations
    assert (statement.text, citation.address) == ("Sales rose.", None)
    assert advice in citation.problem


def test_definitions_may_be_files_escapes_or_dois():
    text = "Up.[^1] Down.[^2] Out.[^3] In.[^4]\n\n"
    text += f"[^1]: Q3 notes.pdf\n[^2]: {A}?a=1\\&b=2\n[^3]: doi:10.1000/x1.\n[^4]: Ibid."
    doi = "https://doi.org/10.1000/x1"
    assert [cited for _, cited in tied(text)] == [["Q3 notes.pdf"], [f"{A}?a=1&b=2"], [doi], [doi]]


def test_a_cell_names_its_row_and_column_and_takes_the_rows_source():
    table = "| Firm | Sales | Staff | Source |\n|-|-|-|-|\n"
    table += f"| Acme | $5m | 40 ([Beta, 2025]({B})) | [1] |\n| Beta | n/a | 7 | |"
    assert isinstance(parse_report(table).parts[0], Sheet)
    assert tied(table + LIST) == [("Acme, Sales: $5m", [A]), ("Acme, Staff: 40", [B, A]), ("Beta, Staff: 7", [])]


def test_claim_blocks_and_fragments_carry_their_passage():
    text = f'[CLAIM 2] Sales rose.\n[QUOTE 2] "Sales rose by 5%"\n[SRC 2] {A}\n\n'
    text += f"Costs fell [[1]]({B}#:~:text=so-,Costs%20fell,May)."
    first, second = (statement.citations[0] for statement in parse_report(text).statements())
    assert (first.address, first.quote) == (A, "Sales rose by 5%")
    assert (second.address, second.fragments) == (B, (("Costs fell", "May"),))


def test_a_quotation_is_found_only_letter_for_letter():
    text = "It’s said that sales\nrose to 2.5 million, and then costs fell."
    assert find_quote("it's said … rose to 2.5 million.", text) == (0, 40)
    assert [find_quote(q, text) for q in ("rose to 2.5 billion", "5 million", "rose to 2", "costs fell ... sales")] == [
        None
    ] * 4
    assert text[slice(*find_fragment("sales rose", "million", text))] == "sales\nrose to 2.5 million"


@pytest.mark.parametrize("seed", range(30))
def test_any_mix_of_forms_keeps_each_sentence_with_its_own_address(seed):
    dice = random.Random(seed)
    forms = [
        " [{n}].",
        ".[{n}]",
        ".[^{n}]",
        " ([Site, 2025]({u})).",
        " [[{n}]]({u}).",
        " <{u}>.",
        "【{n}】.",
        " ({u}).",
    ]
    text, expected = "# Title\n\n", []
    for n in range(1, dice.randint(2, 25)):
        words = (
            f"{dice.choice(['Sales', 'İzmir', 'The ferry'])} reached {dice.randint(1, 999)}.{dice.randint(0, 9)} units"
        )
        url = f"https://site.example/{n}{dice.choice(['', '_(x)', '?a=1&b=2', '/ç'])}"
        text += words + dice.choice(forms).format(n=n, u=url) + dice.choice([" ", "\n", "\n\n", "\n\n- "])
        expected.append((f"{words}.", [url]))
    text += "\n\n## References\n\n" + "\n".join(f"{n}. Title: {cited[0]}" for n, (_, cited) in enumerate(expected, 1))
    assert tied(text) == expected
    assert parse_report(text).parts[0] == Title("Title", 1)


def test_noise_never_crashes_or_leaks_a_placeholder():
    dice = random.Random(7)
    bits = [*"[]()<>|*_`\\^#!.:-\n 1\ue000\ue200\ue201【】†²。", "\n\n", "[1]", "[^1]: ", A, "word ", "## Sources\n"]
    bits += [
        "&#57344;",
        "<sup>",
        "</sup>",
        "<b x=",
        "|-|-|\n",
        "[CLAIM 1]",
        "[SRC 1]",
        "<!--",
        "<!-- answer -->\n",
        "1. ",
    ]
    for _ in range(1500):
        for statement in parse_report("".join(dice.choices(bits, k=dice.randint(1, 50)))).statements():
            assert statement.text.strip() and "\ue000" not in statement.text
            assert all(citation.address or citation.problem for citation in statement.citations)


def test_a_quotation_does_not_start_inside_a_word():
    assert find_quote("legal in Ohio", "It is illegal in Ohio.") is None
    assert find_quote("legal in Ohio", "It is legal in Ohio.") == (6, 19)


@pytest.mark.parametrize(
    ("quote", "text"), [("It can", "It cannot."), ("It is", "It isn’t."), ("It can", "It can't."), ("use", "useless")]
)
def test_a_quotation_may_not_stop_inside_a_word_that_denies_it(quote, text):
    assert find_quote(quote, text) is None
    assert find_quote(quote, f"{quote} now.") == (0, len(quote))
