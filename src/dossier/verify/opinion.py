"""What an entailment model may change: it settles wording, and never a figure, a name or a quotation."""

from dossier.verify.findings import Judge, Problem
from dossier.verify.matching import Match
from dossier.verify.rules.coverage import coverage

_PREMISE = 1500  # characters, which fit a small model's window beside the claim


def premise(match: Match) -> str:
    """The chosen sentences in the source's order, after what they need to be understood."""
    main = match.chosen[0]
    lines = [statement.text for statement in main.frame if statement.text]
    ordered = sorted(match.chosen, key=lambda sentence: (sentence.text.number, sentence.at))
    lines += map(ordered[0].text.page.sentence, ordered[0].antecedents[-1:])
    lines += [sentence.statement.text for sentence in ordered]
    while len(lines) > 1 and sum(map(len, lines)) > _PREMISE:
        lines.remove(max((line for line in lines if line != main.statement.text), key=len, default=lines[0]))
    return " ".join(dict.fromkeys(line.lstrip("# ") for line in lines))


def second_opinion(match: Match, problems: list[Problem], judge: Judge) -> list[Problem]:
    if match.claim.lexicon.rules.code != "en" or not all(problem.wording for problem in problems):
        return problems
    [entailed] = judge([(premise(match), match.claim.text)])
    if problems:
        return [] if entailed >= 0.5 else problems
    if entailed < 0.01 and coverage(match) < 0.8:
        return [Problem("partial", "the judge does not find that the passage says this")]
    return []
