"""What one source says of its subject may not be moved to another, and what is said of two must be said of each."""

from collections.abc import Callable, Iterator

from dossier.verify.findings import Problem, quoted
from dossier.verify.located import Sentence, Text
from dossier.verify.matching import Match, own_keys, same_word
from dossier.verify.rules.predicates import Predicate, name_of, predicates
from dossier.verify.rules.segments import is_article
from dossier.verify.rules.syntax import Run, is_verb, phrase_start, role
from dossier.verify.statement import Token

About = Callable[[Sentence], bool]


def check_subjects(match: Match) -> Iterator[Problem]:
    several = len({text.page for text in match.texts}) > 1
    for predicate in predicates(match.claim):
        if len(predicate.subjects) > 1:
            yield from _of_each(match, predicate) if predicate.main else ()
            continue
        yield from _of_both(match, predicate)
        if several:
            yield from _of_one(match, predicate)
            yield from _verb_apart(match, predicate)


def _said(match: Match, words: Run) -> Run:
    """The words that tell something, and that some source has."""
    words = [t for t in words if not (t.light or t.tagged("same") or t.tagged("titles") or is_article(t))]
    measured = {t.place + 1 for t in words if t.figure and t.figure.unit not in (None, "%")}  # "90 metres high"
    words = [t for t in words if t.kind != "word" or t.before or t.place not in measured]
    return [t for t in words if match.counterparts(t) and not (t.kind == "word" and t.tagged("generic"))]


def _has(words: Run, token: Token) -> bool:
    return any(same_word(token, other) for other in words)


def _distinctive(match: Match, name: Run) -> Run:
    """Kelda, of Kelda Airport beside Norvik Airport."""
    others = [*match.claim.names(), *(text.topic for text in match.texts)]
    others = [o for o in others if not all(_has(o, t) for t in name) and not all(_has(name, t) for t in o)]
    own = [t for t in name if not (t.tagged("kinds_of_name") or t.tagged("titles") or any(_has(o, t) for o in others))]
    common = [t for t in own if any(f" {t.form} " in text.page.text for text in match.texts)]  # Peak, of Tarn Peak
    return [token for token in own if token not in common] or own or name


def _named(match: Match, name: Run, *, closely: bool = False) -> About:
    """A sentence is about a name that it has, or that its page has without being about something else."""
    own = _distinctive(match, name)

    def about(sentence: Sentence) -> bool:
        text = sentence.text
        if any(t in sentence.links or match.around(t, sentence) or _has(text.topic, t) for t in own):
            return True
        return not (closely or text.topic) and _mentions(text, own)

    return about


def _mentions(text: Text, name: Run) -> bool:
    return any(text.page.holding(own_keys(token)) for token in name)


def _described(match: Match, words: Run) -> About:
    """ "The director of Night Ferry" is someone in the sentence that has most of those words."""
    held = {s: sum(t in s.links or match.around(t, s) for t in words if not t.light) for s in match.pool}
    best = [sentence for sentence in held if held[sentence] == max(held.values())]
    names = [token for token in words if token.kind == "name"]

    def about(sentence: Sentence) -> bool:
        text = sentence.text
        if not (names and text.topic) or any(token in sentence.links for token in names):
            return True
        return any(s.text.page is text.page or _has(s.statement.content, t) for s in best for t in _ends(text.topic))

    return about


def _ends(topic: Run) -> Run:
    return [token for token in (topic[0], topic[-1]) if not token.tagged("kinds_of_name")] or topic


def _about(match: Match, subject: Run) -> About:
    name = name_of(match.claim, subject)
    if not any(_mentions(text, name) for text in match.texts):
        return _described(match, subject)
    named = _named(match, name)
    if name[0] is subject[0]:
        return named
    described = _described(match, subject)  # "the writer behind Salt Road" only looks like "the writer Ada Kern"
    return lambda sentence: named(sentence) or (bool(sentence.text.topic) and described(sentence))


def _lacking(match: Match, said: Run, about: About) -> Run:
    def holds(word: Token) -> bool:
        framed = (s for s in match.pool if any(_has(line.content, word) for line in s.frame))
        return any(map(about, match.holders(word))) or any(map(about, framed))

    lacking = [word for word in said if not holds(word)]
    # One word of a paraphrase may be in another source by chance.
    most = len(lacking) * 2 >= sum(word.kind == "word" for word in said)
    return [word for word in lacking if word.kind != "word"] or (lacking if most else [])


def _moved(match: Match, lacking: Run, subject: Run) -> Problem:
    words, name = match.claim.words(lacking[0]), match.claim.words(subject[0], subject[-1])
    return Problem("partial", f"no source says {quoted(words)} of {quoted(name)}", wording=lacking[0].kind == "word")


def _of_its_object(match: Match, predicate: Predicate, said: Run) -> Run:
    """The words that rightly describe someone or something in the predicate, rather than its subject."""
    claim, words = match.claim, predicate.words
    theirs: Run = []
    for name in claim.names():
        if name[-1] in words and any(_has(text.topic, name[-1]) for text in match.texts):
            # "The Austrian director Ada Kern", and "Alder College in Dayton".
            lead = [word for word in said if phrase_start(claim, name[0]).place <= word.place < name[0].place]
            place = [run for run in claim.names() if run[0].place == name[-1].place + 1 and role(claim, run) == "place"]
            theirs += (t for run in (lead, *place) if not _lacking(match, run, _named(match, name)) for t in run)
    verb = next((word for word in words[:2] if is_verb(claim, word)), None)
    someone = next((word for word in words[1:] if any(t.form in ("a", "an") for t in word.before)), None)
    if verb and someone and someone.place > verb.place:  # "was directed by an Austrian"
        rest = [word for word in said if word.place >= someone.place]
        theirs += [] if _lacking(match, rest, _described(match, [*predicate.subjects[0], verb])) else rest
    return theirs


def _of_what_it_follows(match: Match, predicate: Predicate, said: Run) -> bool:
    """Whether an addition such as ", who was born in Graz" holds of a name just before it or within it."""
    claim, verb = match.claim, is_verb(match.claim, predicate.words[0])
    if not predicate.after:
        return False
    head = predicate.after[0]
    before = [run for run in claim.names() if run[-1] is predicate.after[-1]]
    defines = any(word.tagged("being") for word in head.before) and not is_verb(claim, head)  # "is a dog that"
    if verb and not (before or defines):
        return True  # it is about someone with no name, who cannot be followed
    own = [run for run in claim.names() if not verb and run[-1] in predicate.words and len(run) < len(predicate.words)]
    return any(not _lacking(match, said, _named(match, name)) for name in before + own)


def _of_one(match: Match, predicate: Predicate) -> Iterator[Problem]:
    for subject in predicate.subjects:
        said, about = _said(match, predicate.words), _about(match, subject)
        if _lacking(match, said, about):
            theirs = _of_its_object(match, predicate, said)
            said = [word for word in said if word not in theirs]
            if (lacking := _lacking(match, said, about)) and not _of_what_it_follows(match, predicate, said):
                yield _moved(match, lacking, subject)


def _verb_apart(match: Match, predicate: Predicate) -> Iterator[Problem]:
    """ "Died" from one source and "in Trieste" from another."""
    said = _said(match, predicate.words)
    if len(said) < 2 or said[0] is not predicate.words[0] or not is_verb(match.claim, said[0]):
        return
    verb, end = said[:2]
    if end.kind != "word" and end.place == verb.place + 1 and end.preposition:
        pages = {sentence.text.page for sentence in match.holders(verb)}
        if not any(sentence.text.page in pages for sentence in match.holders(end)):
            words = quoted(match.claim.words(verb, end))
            yield Problem("partial", f"{words} joins words from different sources", wording=True)


def _of_both(match: Match, predicate: Predicate) -> Iterator[Problem]:
    """ "Both opened in 1951" needs to be said twice, or once of the two together."""
    verb = predicate.words[0]
    both = next((t for t in match.claim.clause_of(verb) if t.form == "both" and t.start < verb.start), None)
    if both is None or not predicate.main or any(t.kind == "name" for run in predicate.subjects for t in run):
        return
    apart = len({text.page for text in match.texts}) > 1 and all(text.topic for text in match.texts)
    for word in _said(match, predicate.words):
        homes = list(match.holders(word))
        jointly = any(token.form == both.form for home in homes for token in home.statement.tokens)
        if apart:
            twice = len({home.text.page for home in homes}) > 1
        else:
            places = {(home.text.page, home.at, token.start) for home in homes for token in home.links[word]}
            twice = len(places) > 1 or any(_is_of_several(home, word, predicate) for home in homes)
        if not (twice or jointly or is_verb(match.claim, word)):
            reason = f"the source says {quoted(match.claim.words(word))} only once; the claim says it of both"
            yield Problem("partial", reason, wording=word.kind == "word")


def _is_of_several(home: Sentence, word: Token, predicate: Predicate) -> bool:
    """Whether a sentence may speak of more than one: "they", "the firms", "Ada and Rui", "so does Rui"."""
    source, said = home.statement, home.links[word][0]
    plurals = {token.form for run in predicate.subjects for token in run}
    if home.row or any(token.tagged("several") or token.form in plurals for token in source.tokens):
        return True
    pairs = ((source.beside(token, -1), token) for token in source.content[1 : said.place])
    return any(left and left.kind == right.kind and any(t.form == "and" for t in right.before) for left, right in pairs)


def _of_each(match: Match, predicate: Predicate) -> Iterator[Problem]:
    claim, said = match.claim, _said(match, predicate.words)
    names = [name_of(claim, subject) for subject in predicate.subjects]
    abouts = [_named(match, name, closely=True) for name in names]
    # "A and B are in Ohio and Texas" gives them one each, in order.
    shares = [_said(match, p.words) for p in predicates(claim) if p.after and p.subjects is predicate.subjects]
    shares = [share for share in shares if any(word.kind != "word" for word in share)]
    lacking = [_lacking(match, said, about) for about in abouts]
    if len(shares) == len(names) - 1 and any(lacking) and all(token.form != "both" for token in claim.tokens):
        lacking = [_lacking(match, share, about) for share, about in zip([said, *shares], abouts, strict=True)]
    for name, words in zip(names, lacking, strict=True):
        if words and any(not _lacking(match, words, about) for about in abouts):
            yield _moved(match, words, name)
