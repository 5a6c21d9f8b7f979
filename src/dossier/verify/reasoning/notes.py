"""Telling words that claim nothing, such as a heading or a note on a gap, from a statement of fact."""

from itertools import groupby

from dossier.text.languages import detect_language
from dossier.verify.checker import MAX_CLAIM
from dossier.verify.lexicon import lexicon
from dossier.verify.reasoning.grounds import holds
from dossier.verify.rules.segments import figure_of, is_article
from dossier.verify.statement import ADDRESS, Statement, Token, parse

_HEADING = 12  # content words


def _is_verb(statement: Statement, token: Token) -> bool:
    if token.tagged("finite"):
        return True
    if token.kind in ("function", "figure"):
        return False
    if statement.lexicon.verb_last:
        last = token is statement.content[-1]
        return last and token.kind == "word" and (statement.lexicon.is_past(token.form) or token.negates)
    before, after = statement.beside(token, -1), statement.beside(token, 1)
    subject = any(word.tagged("pronouns") and not word.tagged("articles") for word in token.before)
    if not subject and (before is None or before.part != token.part or token.preposition):
        return False
    if any(word.tagged("articles") for word in token.before):
        return False
    direct = after is not None and after.part == token.part and not after.preposition
    if statement.lexicon.is_past(token.form):
        hyphened = statement.text[token.start - 1 : token.start] == "-"
        return not hyphened and (token.kind == "word" or token.tagged("verbs"))
    if token.kind == "name" and any(word.kind == "word" and not word.opens for word in statement.content):
        return False  # a capital marks a name, except in a title that has them throughout
    agrees = before is None or token.form.endswith("s") != before.form.endswith("s")
    moves = token.entry.direction and token.form.endswith("s")
    return token.tagged("verbs") and agrees and not token.form.endswith("ing") and bool(direct or moves)


def has_verb(statement: Statement, tokens: list[Token] | None = None) -> bool:
    return any(_is_verb(statement, token) for token in (statement.tokens if tokens is None else tokens))


def is_phrase(text: str) -> bool:
    """Whether a text has no verb, as "308 points" has none."""
    return not has_verb(parse(text[:MAX_CLAIM], lexicon(detect_language(text))))


def _is_gap(clause: list[Token]) -> bool:
    """Whether a clause says that something was not found, and not that something is not so."""
    lead = clause[: next((at for at, token in enumerate(clause) if at and token.tagged("that")), len(clause))]
    lacking = any(token.tagged("lacking") or token.negates for token in lead)
    passive = any(
        t.tagged("looking") and any(word.tagged("finite") for word in t.before) and t.form not in t.entry.keys
        for t in lead
    )
    if len(lead) < len(clause) and not (lead[-1].tagged("looking") or lead[-1].light):
        return False  # "no source doubts that ..."
    return lacking and (passive or any(token.tagged("search") for token in lead))


def _presupposes(statement: Statement, goal: Statement) -> bool:
    """Whether a note on a gap brings a date, a name or an event of its own: "why the bridge collapsed in 1999"."""
    new = [token for token in statement.content if not holds(goal, token)]
    if any(t.figure.kind == "date" if t.figure else t.kind == "name" and goal.content and not t.opens for t in new):
        return True
    why = next((token.start for token in statement.tokens if token.form == "why"), len(statement.text))
    if any(token.start > why and not token.light for token in new):  # "why it is unsafe" takes that for granted
        return True
    doubt = next((token.start for token in statement.tokens if token.tagged("doubting")), len(statement.text))
    harmless = {"light", "looking", "lacking", "search", "origins"}
    return any(
        token.tagged("weighty") or (_is_verb(statement, token) and token.entry.tags.isdisjoint(harmless))
        for token in new
        if token.kind == "word" and token.start < doubt and not statement.lexicon.verb_last
    )


def _is_signpost(statement: Statement, clause: list[Token], goal: Statement) -> bool:
    words = [token for token in clause if token.kind != "function"]
    if any(token.tagged("that") for token in clause[1:]) or not any(token.tagged("signposts") for token in words):
        return False
    own = [t for t in words if not (t.light or t.tagged("signposts") or t.tagged("analysis") or t.tagged("search"))]
    announces = len(words) > 1 and all(token.tagged("signposts") for token in words[:2])
    return not own or (not has_verb(statement, own) and (announces or all(holds(goal, token) for token in own)))


def states_fact(text: str, goal: str = "") -> bool:
    """False for a heading, a transition or a note on a gap that claims nothing about the world."""
    text = text.replace("**", "").strip("# \t\n")
    if len(text) > MAX_CLAIM or ADDRESS.search(text):
        return True
    words = lexicon(detect_language(text, detect_language(goal)))
    statement, asked = parse(text, words), parse(goal[:MAX_CLAIM], words)
    if not statement.content:
        return False
    for token in statement.figures:
        figure = figure_of(token)
        counts = figure.spelled and not (figure.unit or figure.currency or figure.scale > 1)
        numbers = token is statement.tokens[0] and text[token.end : token.end + 2] in (". ", ") ")
        if not (figure.kind != "number" or counts or numbers or is_article(token) or holds(asked, token)):
            return True
    sentence = text.endswith((".", "!", "。")) or len(statement.content) > _HEADING
    if words.notation.unspaced or not words.rules.checked:  # nothing shows their verbs
        return sentence and not _is_gap(statement.tokens)
    open_question = False
    for _, tokens in groupby(statement.tokens, lambda token: token.clause):
        clause = list(tokens)
        asks = clause[0].tagged("asking") and (open_question or not sentence) and clause[0].form != "why"
        asks = asks or (text.endswith("?") and clause[0].tagged("finite"))
        if _is_gap(clause) and _presupposes(statement, asked):
            return True
        if _is_gap(clause) or _is_signpost(statement, clause, asked):
            open_question = True
        elif (
            open_question and clause[0].start and text[clause[0].start - 2] == "," and has_verb(statement, clause)
        ) or (not asks and (has_verb(statement, clause) or (sentence and not open_question))):
            return True
    return False
