"""A name or date is not only in the source: it goes there with what the claim says of it."""

from collections.abc import Iterator

from dossier.verify.findings import Problem, quoted
from dossier.verify.located import Sentence
from dossier.verify.matching import Match, same_word
from dossier.verify.rules.segments import dates_in, excludes, figure_of
from dossier.verify.rules.syntax import Run, is_verb, phrase_start, role
from dossier.verify.statement import Statement, Token

_MOST = 0.66  # of what is said of a name, for a sentence to be the one that says it
_NEARLY_ALL = 0.8  # in a long claim, which is likelier to join several sentences
SHORT = 8  # content words, up to which a claim is taken to state one fact
_BESIDE = 2
_OFTEN = 3  # sentences that name a page's subject


def mentions(match: Match, run: Run, sentence: Sentence) -> list[Run]:
    """Where a sentence has a name of the claim, in full or in part: Kern for Ada Kern, but not Rui Kern."""
    linked = {other for token in run for other in sentence.links.get(token, ())}
    names = [name for name in sentence.statement.names() if not linked.isdisjoint(name)]
    loose = [[token] for token in linked if token.kind != "name"]
    whole = all(token in sentence.links or token.tagged("titles") for token in run)

    def fits(name: Run) -> bool:
        extra = [token for token in name if not (match.claimed(sentence, token) or token.tagged("titles"))]
        office = all(token.entry.listed or match.claim.lexicon.ordinary.search(token.form) for token in extra)
        return not extra or (office and name[-1] in sentence.links.get(run[-1], ()))

    if whole:
        return list(filter(fits, names)) or names + loose
    # A bare "Sky" beside "Sky Movies" is not "Sky News".
    return [name for name in names if fits(name) and (run[-1] in sentence.links or all(map(fits, names)))] + [
        name for name in loose if name[0] in sentence.links.get(run[-1], ()) and name[0].opens
    ]


def same_bearer(run: Run, other: Run, sentence: Sentence) -> bool:
    """Whether the source anywhere writes both names as one, or gives one in brackets after the other."""
    page, ends = sentence.text.page, {run[-1].entry.stem, other[-1].entry.stem}
    both = page.holding({run[-1].entry.stem}) & page.holding({other[-1].entry.stem})
    for statement in [sentence.text.title, *map(page.statement, sorted(both)[:3])]:
        joined: Run = []
        for name in statement.names():
            gap = statement.text[joined[-1].end : name[0].start].lower() if joined else ""
            renames = gap.strip(' "“') == "(" or (len(gap) < 40 and statement.lexicon.also_called.search(gap))
            joined = joined + name if renames else name
            if ends <= {token.entry.stem for token in joined}:
                return True
    return False


def is_label(statement: Statement, name: Run) -> bool:
    """As in "Note:", or the adjective in "an Indian film"."""
    following = statement.beside(name[-1], 1)
    modifies = following and following.kind == "word" and not following.before and following.part == name[-1].part
    start = phrase_start(statement, name[0])
    described = start is not name[0] or any(word.form in ("a", "an") for word in start.before)
    return bool(
        following and modifies and described and not is_verb(statement, following)
    ) or statement.text.startswith(":", name[-1].end)


def strangers(match: Match, run: Run, sentence: Sentence, used: Run | None = None) -> list[Run]:
    """The names of a sentence that are no other name for this one, nor among those `used` in the claim."""
    linked = {other for token in used or match.claim.content for other in sentence.links.get(token, ())}
    return [
        name
        for name in sentence.statement.names()
        if not all(token in linked or token.tagged("titles") for token in name)
        and not is_label(sentence.statement, name)
        and (len(name) > 1 or not (name[0].form[0].isdigit() or (name[0].opens and name[0].form.endswith("ly"))))
        and not same_bearer(run, name, sentence)
    ]


def _in_title(match: Match, token: Token) -> bool:
    return any(same_word(token, other) for text in match.texts for other in text.title.content)


def _weight(tokens: Run) -> int:
    return sum(2 if token.figure and token.figure.kind == "number" else 1 for token in tokens)


def _held(said: Run, sentence: Sentence, clause: int | None = None) -> Run:
    held = [word for word in said if word in sentence.links]
    return held if clause is None else [w for w in held if any(t.clause == clause for t in sentence.links[w])]


def _conflict(match: Match, run: Run, sentence: Sentence, rival: Run) -> Problem:
    match.keep(sentence)
    theirs, ours = sentence.statement.words(rival[0], rival[-1]), match.claim.words(run[0], run[-1])
    return Problem("conflict", f"the source says this of {quoted(theirs)}; the claim says it of {quoted(ours)}")


def check_binding(match: Match) -> Iterator[Problem]:
    claim = match.claim
    for run in [*claim.names(), *([date] for date in dates_in(claim.figures))]:
        said = [token for token in claim.content if token.clause == run[0].clause and token not in run]
        said = [token for token in said if not token.light] or [token for token in said if is_verb(claim, token)]
        said = [token for token in said if not _in_title(match, token)]
        if not said or not any(token in match.elsewhere or _in_title(match, token) for token in run):
            continue
        best = max(match.pool, key=lambda s: (_weight(_held(said, s)), bool(mentions(match, run, s))), default=None)
        enough = _MOST if len(claim.content) <= SHORT else _NEARLY_ALL
        if best is None or best.row or _weight(_held(said, best)) < enough * _weight(said):
            continue
        if all(token.kind == "name" for token in _held(said, best)) and len(claim.content) > SHORT:
            continue
        if _is_bound(match, run, said, best):
            continue
        if run[0].figure:
            problem = _other_date(match, run[0], said, best)
        elif named := mentions(match, run, best):
            problem = _other_clause(match, run, said, best, named)
        else:
            problem = _other_sentence(match, run, said, best)
        if problem:
            yield problem


def _is_bound(match: Match, run: Run, said: Run, best: Sentence) -> bool:
    """Whether another sentence has the name with its neighbour in the claim, which the best one lacks."""
    beside = [word for word in said if word.place in (run[0].place - 1, run[-1].place + 1)]
    homes = [sentence for sentence in match.pool if sentence is not best and mentions(match, run, sentence)]
    if homes and all(home.text.page is not best.text.page for home in homes):
        return True  # whose fact it is across sources is for `check_subjects`
    modifies = run[0].figure is not None and any(word.place > run[0].place and not word.before for word in beside)
    return any(word in home.links and (modifies or word not in best.links) for home in homes for word in beside)


def _other_date(match: Match, date: Token, said: Run, best: Sentence) -> Problem | None:
    if date in best.links or match.around(date, best) or any(link.is_dateline for link in match.counterparts(date)):
        return None
    home = max((len(_held(said, link.sentence)) for link in match.counterparts(date)), default=0)
    rivals = [other for other in dates_in(best.statement.figures) if not match.claimed(best, other)]
    if rivals and home * 2 <= len(_held(said, best)) and all(excludes(figure_of(date), figure_of(r)) for r in rivals):
        return _conflict(match, [date], best, rivals[:1])
    return None


def _other_sentence(match: Match, run: Run, said: Run, best: Sentence) -> Problem | None:
    """All the rest is said in a sentence that does not have the name."""
    source, ours = best.statement, role(match.claim, run)
    if all(_in_title(match, token) or match.above(token, best) for token in run):
        return None
    like = (ours, "actor") if ours == "owner" else (ours,)
    rivals = [name for name in strangers(match, run, best) if role(source, name) in like]
    if ours in ("actor", "owner") and best.refers_back and all(match.around(token, best) for token in run[-1:]):
        rivals = [name for name in rivals if name[0].start < best.refers_back.start or role(source, name) == "owner"]
        if not rivals:
            return None
    places = [token.place for word in _held(said, best) for token in best.links[word]]
    rest = [token for token in match.claim.content if not (token.light or token in run or _in_title(match, token))]
    if rivals:
        distance, _, rival = min((min(abs(t.place - at) for t in r for at in places), r[0].place, r) for r in rivals)
        if distance <= _BESIDE or (ours != "owner" and len(_held(rest, best)) >= max(2, _MOST * len(rest))):
            return _conflict(match, run, best, rival)
    homes = [sentence for sentence in match.pool if mentions(match, run, sentence)]
    if not homes or any(_held(said, home) or abs(best.at - home.at) <= 1 for home in homes) or _is_subject(run, best):
        return None
    if len(match.claim.content) > SHORT or ours not in ("actor", "place"):
        return None
    name = quoted(match.claim.words(run[0], run[-1]))
    return Problem("partial", f"the source has {name} only in a sentence about something else", wording=True)


def _is_subject(run: Run, sentence: Sentence) -> bool:
    """Whether a page is about the name, so that its sentences need not repeat it."""
    places = sentence.text.page.holding({run[-1].entry.stem})
    return 0 in places or len(places) >= _OFTEN


def _other_clause(match: Match, run: Run, said: Run, best: Sentence, named: list[Run]) -> Problem | None:
    """In "Ada wrote it, while Rui sold it", each clause has a name of its own."""
    source, ours = best.statement, role(match.claim, run)
    held = {clause: _weight(_held(said, best, clause)) for clause in {token.clause for token in source.content}}
    clause = max(held, key=held.__getitem__)
    if held[clause] < _MOST * _weight(said) or any(held.get(name[0].clause) == held[clause] for name in named):
        return None
    words = [token for token in source.content if token.clause == clause]
    relative = any(word.tagged("asking") for word in words[0].before)
    for name in strangers(match, run, best):
        if name[0].clause == clause and role(source, name) == ours:
            opens = phrase_start(source, name[0]) is words[0] and not relative
            if opens if ours == "actor" else all(role(source, mention) in (ours, "actor") for mention in named):
                return _conflict(match, run, best, name)
    return None
