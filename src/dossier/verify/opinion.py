"""What an entailment model may change: it settles wording, and never a figure, a name or a quotation."""

from dossier.verify.findings import Judge, Problem
from dossier.verify.matching import Match
from dossier.verify.rules.coverage import coverage

_PREMISE = 1100  # characters, which fit a small model's window beside the claim
_SURE = 0.85  # the share of a claim that must be found for the rules to pass it alone
_ENTAILED, _DENIED = 0.5, 0.03
_TITLE = 160  # a first line this short stands in for a title


def premise(match: Match) -> str:
    """The sentences that bear on the claim, in the source's order, after what they need to be understood."""
    main = match.chosen[0]
    page = main.text.page
    places = [(main.text.number, main.at), *((s.text.number, s.at) for s in (*match.chosen, *match.pool[:2]))]
    places += [(main.text.number, at) for at in (*main.antecedents[-1:], *main.above[:3])]
    if not main.text.title.text and len(page.sentence(0)) < _TITLE:
        places.insert(1, (main.text.number, 0))
    lines: dict[tuple[int, int], str] = {}
    for number, at in places:
        line = match.texts[number].page.sentence(at).lstrip("# ")[:_PREMISE]
        if not lines or sum(map(len, lines.values())) + len(line) <= _PREMISE:
            lines[number, at] = line
    return " ".join(filter(None, [main.text.title.text, *(lines[place] for place in sorted(lines))]))


def second_opinion(match: Match, problems: list[Problem], judge: Judge) -> list[Problem]:
    """A small model doubts much that is true, so it is asked only where the rules are unsure."""
    if match.claim.lexicon.rules.code != "en" or not all(problem.wording for problem in problems):
        return problems
    if not problems and coverage(match) >= _SURE:
        return []
    [entailed] = judge([(premise(match), match.claim.text)])
    if problems:
        return [] if entailed >= _ENTAILED else problems
    return [Problem("partial", "the judge does not find that the passage says this")] if entailed < _DENIED else []
