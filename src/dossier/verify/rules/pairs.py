"""What a claim says of "A and B" must be said of each."""

from collections.abc import Iterator

from dossier.verify.findings import Problem, quoted
from dossier.verify.matching import Match
from dossier.verify.rules.syntax import is_verb
from dossier.verify.statement import Token


def check_pairs(match: Match) -> Iterator[Problem]:
    claim = match.claim
    verb = next((token for token in claim.tokens if token.tagged("finite") or is_verb(claim, token)), None)
    if verb is None or claim.lexicon.verb_last:
        return
    subject = [token for token in claim.content if token.end <= verb.start]
    joint = next((token for token in subject if any(word.form == "and" for word in token.before)), None)
    if joint is None or joint.kind != "name" or (left := claim.beside(joint, -1)) is None or left.kind != "name":
        return
    sides = [[t for t in subject if t.kind == "name" and t.part == end.part] for end in (left, joint)]
    rest = [token for token in claim.content[len(subject) :] if token.clause == joint.clause]
    said = [t for t in rest if t in match.found and not (t.light or t.tagged("same") or t.tagged("generic"))]
    # "Respectively" gives each of them half.
    allowed = len(said) // 2 + 1 if any(t.form == "respectively" for t in claim.tokens) else len(said) // 4
    for side, other in (sides, sides[::-1]):
        own = [token for token in side if all(token.form != shared.form for shared in other)] or side
        lacking = [token for token in said if not _is_said_of(match, token, own)]
        telling = [token for token in lacking if token.kind != "word"] if allowed == len(said) // 4 else []
        if (telling or len(lacking) > allowed) and all(_is_said_of(match, token, other) for token in lacking):
            words, name = quoted(claim.words((telling or lacking)[0])), quoted(claim.words(side[0], side[-1]))
            yield Problem("partial", f"the source does not say {words} of {name}", wording=not telling)
            return


def _is_said_of(match: Match, word: Token, name: list[Token]) -> bool:
    return any(
        (word in sentence.links or match.around(word, sentence))
        and any(token in sentence.links or match.around(token, sentence) for token in name)
        for sentence in match.pool
    )
