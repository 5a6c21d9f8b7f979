"""However much of a claim is in the source, the point that it makes must be there too."""

from collections.abc import Iterator

from dossier.verify.findings import Problem, quoted
from dossier.verify.located import Link
from dossier.verify.matching import Match
from dossier.verify.rules.binding import SHORT
from dossier.verify.rules.predicates import Predicate, predicates
from dossier.verify.rules.syntax import Run, is_verb, phrase_start
from dossier.verify.statement import Token


def _is_absent(match: Match, token: Token) -> bool:
    known = token in match.found or token in match.elsewhere or token in match.restated
    following = match.claim.beside(token, 1)
    makes = token.tagged("origins") and following is not None and following.kind == "name" and not following.before
    return token.kind == "word" and not known and (makes or not token.light)  # "wrote that", but "wrote Salt Road"


def check_inventions(match: Match) -> Iterator[Problem]:
    claim = match.claim
    absent = [token for token in claim.content if _is_absent(match, token)]
    for predicate in predicates(claim):
        if not predicate.main:
            continue
        words = predicate.words
        new = [t for t in words if t in absent and not (t.tagged("generic") or t.form.endswith("ly"))]
        if _compares(match, predicate) or (new and _is_all_new(match, predicate, new)):
            yield Problem("partial", f"the source does not say {quoted(claim.words(words[0], words[-1]))}", True)
        elif new and len(absent) == 1 and (other := _in_place_of(match, new[0], words[0])):
            reason = f"the source says {quoted(other.words)}; the claim says {quoted(claim.words(new[0]))}"
            yield Problem("partial", reason, wording=True)
        elif problem := _other_verb(match, words) or _other_deed(match, words[0]):
            yield problem


def _is_all_new(match: Match, predicate: Predicate, new: Run) -> bool:
    words, following = predicate.words, match.claim.content[predicate.words[-1].place + 1 :]
    if any(not (token.light or token in new or token.tagged("generic")) for token in words):
        return False
    if len(words) > 1 or not is_verb(match.claim, words[0]):
        return len(new) > 1 or not new[0].tagged("analysis")
    return not following and not any(word.tagged("pronouns") for word in words[0].before)  # else it only leads on


def _compares(match: Match, predicate: Predicate) -> bool:
    """Whether it sets named things against each other as no source does. That is for code to work out."""
    for word in predicate.words:
        after = match.claim.beside(word, 1)
        likens = len(predicate.subjects) > 1 and (word.tagged("same") or word.tagged("different"))
        ranks = after is not None and after.kind == "name" and any(t.tagged("than") for t in after.before)
        if word.kind == "word" and word not in match.found and (likens or (ranks and _is_absent(match, word))):
            return True
    return False


def _beside(match: Match, word: Token, side: int) -> list[Link]:
    """What the source has where the claim has a word, going by its neighbour on one side."""
    neighbour = match.claim.beside(word, side)
    if neighbour is None or neighbour.part != word.part:
        return []
    found = []
    for link in match.counterparts(neighbour):
        other = link.sentence.statement.beside(link.token, -side)
        if other and other.part == link.token.part and not link.sentence.row:
            ours, theirs = (neighbour, link.token) if side > 0 else (word, other)
            if ours.preposition == theirs.preposition:
                found.append(Link(link.sentence, other, link.fit))
    return found


def _in_place_of(match: Match, word: Token, verb: Token) -> Link | None:
    """The source's own verb or object, where the claim has one that the source lacks."""
    claim, following = match.claim, match.claim.beside(word, 1)
    if word is verb and claim.lexicon.is_past(word.form):
        before = claim.beside(word, -1)
        doers = match.counterparts(phrase_start(claim, before)) if before and before.kind == "name" else []
        agents = (link for link in doers if link.token.before and link.token.before[-1].tagged("agent"))
        links = [*_beside(match, word, 1), *filter(None, map(_left_of, agents))]
        links = [link for link in links if claim.lexicon.is_past(link.token.form)]
    elif (
        (is_verb(claim, verb) or word.preposition == ("as",))
        and word.place == verb.place + 1
        and (following is None or following.before or following.kind == "name")
    ):
        links = [link for link in _beside(match, word, -1) if not is_verb(link.sentence.statement, link.token)]
    else:
        return None
    for link in links:
        other = link.token
        plain = other.kind == "word" and not (other.light or other.tagged("weighty"))
        alike = other.tagged("association") and word.tagged("association")
        if plain and not (alike or match.claimed(link.sentence, other)):
            return link
    return None


def _left_of(link: Link) -> Link | None:
    token = link.sentence.statement.beside(link.token, -1)
    return Link(link.sentence, token, link.fit) if token else None


def _other_deed(match: Match, verb: Token) -> Problem | None:
    """ "Lived in hotels" does not say "owned hotels", however much else of a short claim it has."""
    signs = match.claim.lexicon.deeds.get(verb.entry.stem)
    if signs is None or verb in match.restated or len(match.claim.content) > SHORT:
        return None
    if any(not signs.isdisjoint(sentence.keys) for sentence in match.chosen):
        return None
    following = match.claim.beside(verb, 1)
    names_it = following is not None and following.preposition == ("as",)  # "sold as Tolvax"
    if names_it or any(verb in sentence.links or match.above(verb, sentence) for sentence in match.chosen):
        return None
    # "A film by Ada" and "Ada's film" leave the verb to the reader.
    names = [t for s in match.chosen for t in s.claimed if t.kind == "name"]
    if any(name.form.endswith("'s") or any(word.tagged("agent") for word in name.before) for name in names):
        return None
    return Problem("partial", f"the source does not say {quoted(match.claim.words(verb))}", wording=True)


def _other_verb(match: Match, words: Run) -> Problem | None:
    """ "Born in Graz and died in Vienna" does not say "died in Graz"."""
    if len(words) < 2 or not is_verb(match.claim, words[0]) or words[0].light:
        return None
    verb, name = words[:2]
    if name.kind != "name" or not name.preposition:
        return None
    verbs, names = _beside(match, verb, 1), _beside(match, name, -1)
    if not (names and verbs) or len(verbs) < len(match.counterparts(name)):
        return None
    if any(match.claimed(link.sentence, link.token) for link in verbs + names):
        return None
    if not all(is_verb(link.sentence.statement, link.token) for link in verbs):
        return None
    said = quoted(names[0].sentence.statement.phrase(names[0].token))
    return Problem("partial", f"the source says {said}; the claim says {quoted(match.claim.phrase(name))}", True)
