"""As much syntax as word order and function words show: noun phrases, voice, and who does what."""

from itertools import takewhile

from dossier.verify.statement import Statement, Token

Run = list[Token]

_BY_WITHIN = 3  # "written and directed mainly by"


def is_verb(statement: Statement, token: Token) -> bool:
    if token.kind != "word" or any(word.tagged("articles") and word.form != "that" for word in token.before):
        return False
    return statement.lexicon.is_past(token.form.partition(" ")[0]) or (token.tagged("verbs") and not token.preposition)


def phrase_start(statement: Statement, token: Token) -> Token:
    """The first word of the noun phrase that a token is in."""
    while not token.before and (left := statement.beside(token, -1)):
        if left.part != token.part or is_verb(statement, left) or (left.figure and not token.figure):
            break
        token = left
    return token


def preposition(statement: Statement, token: Token) -> Token | None:
    start = phrase_start(statement, token)
    own = takewhile(lambda word: not word.tagged("clauses"), reversed(start.before))  # "in which Ada"
    return next((word for word in own if word.tagged("prepositions")), None)


def role(statement: Statement, run: Run) -> str:
    """What a name is in its sentence: an `actor`, a `place`, an `owner`, or else what its preposition says."""
    if statement.lexicon.verb_last:
        return run[-1].form.partition("'")[2].replace("t", "d").replace("e", "a")[-2:] or "actor"
    if run[-1].form.endswith("'s"):
        return "owner"
    word = preposition(statement, run[0])
    return "actor" if word is None or word.tagged("agent") else "place" if word.tagged("places") else word.form


def _agent(statement: Statement, verb: Token) -> Token | None:
    for token in statement.content[verb.place + 1 : verb.place + 1 + _BY_WITHIN]:
        noun = statement.beside(token, 1)
        counts = token.figure and token.figure.spelled and not token.figure.unit and noun and not noun.before
        if (counts or not token.figure) and any(word.tagged("agent") for word in token.before):
            return token
        if any(word.tagged("being") for word in token.before):
            break
        if not (is_verb(statement, token) or token.form.endswith("ly") or token.figure):
            break
    return None


def is_passive(statement: Statement, verb: Token) -> bool:
    being = any(word.tagged("being") for word in verb.before) and statement.lexicon.is_past(verb.form)
    return being or _agent(statement, verb) is not None


def _until_a_verb(statement: Statement, tokens: Run) -> Run:
    return list(takewhile(lambda token: not is_verb(statement, token), tokens))


def _subject(statement: Statement, verb: Token) -> Run:
    if any(word.tagged("pronouns") or word.tagged("joins") for word in verb.before):
        return []
    if any(word.tagged("end") for word in verb.before):  # "Ada decided to sell"
        leading = statement.beside(verb, -1)
        return _subject(statement, leading) if leading and is_verb(statement, leading) else []
    words = _until_a_verb(statement, statement.content[: verb.place][::-1])[::-1]
    return [word for word in words if word.kind != "word" or not word.form.endswith("ly")]


def doer(statement: Statement, verb: Token) -> Run:
    """The words among which the one who does it is named; none where the sentence does not show."""
    if agent := _agent(statement, verb):
        return _until_a_verb(statement, statement.content[agent.place :])
    return [] if is_passive(statement, verb) else _subject(statement, verb)


def done_to(statement: Statement, verb: Token) -> Run:
    """The noun phrase that an active verb takes as its object, or a passive one as its subject."""
    if is_passive(statement, verb):
        subject = _subject(statement, verb)
        return [token for token in subject if token.part == subject[-1].part]
    first = statement.beside(verb, 1)
    if first is None or first.preposition or first.part != verb.part:
        return []
    rest = statement.content[first.place + 1 :]
    return [first, *takewhile(lambda t: t.part == first.part and not (t.before or is_verb(statement, t)), rest)]


def shares_verb(statement: Statement, name: Run, verb: Token) -> bool:
    """Whether a name opens a part that leaves the verb out: "Ada scored 3, and Rui 2"."""
    part = [token for token in statement.content if token.part == name[0].part]
    verbless = not any(is_verb(statement, t) or any(word.tagged("auxiliaries") for word in t.before) for t in part)
    opens = part[0] is name[0] and preposition(statement, name[0]) is None
    return opens and verbless and name[0].place > verb.place and len(part) > len(name)


def abbreviates(short: Run, long: Run) -> bool:
    """WHO for World Health Organization, and R&D for research and development."""
    return len(long) > 1 and "".join(token.form for token in short) == "".join(token.form[0] for token in long)
