"""A model's own conclusion: allowed where it adds no fact, and decided by code where code can."""

import re
from collections.abc import Sequence
from itertools import groupby, takewhile

from dossier.text.notation import any_of
from dossier.text.words import fold
from dossier.verify.checker import MAX_CLAIM, check
from dossier.verify.findings import Cited, Finding
from dossier.verify.reasoning.comparison import Outcome, choose, comparative, compare, unmeasured
from dossier.verify.reasoning.grounds import Grounds, adds, holds
from dossier.verify.reasoning.notes import has_verb
from dossier.verify.reasoning.sameness import alike, likeness, unshown
from dossier.verify.rules.syntax import is_verb, role
from dossier.verify.statement import ADDRESS, Statement, Token

_OWN_WORDS = 1 / 3  # the share of an analysis that may be words of its own
_ALL_THERE = 0.9  # the share of a question that is found, where only the way it is put together can fail


def infer(claim: str, premises: Sequence[str], goal: str) -> Finding:
    """The verdict on a sentence that cites nothing, given the sentences that passed."""
    if not premises:
        return Finding("uncited", "it cites nothing, and no checked sentence supports it")
    if len(claim) > MAX_CLAIM or ADDRESS.search(claim):
        return Finding("uncited", "it cites nothing, and is more than a conclusion")
    grounds = Grounds(claim, premises, goal)
    answer, rest = _split_answer(claim.replace("**", ""), grounds)
    statement = grounds.read(rest)
    findings = [] if answer is None else [_yes_or_no(answer, grounds)]
    if statement.content:
        findings.append(_conclusion(statement, grounds))
    if not findings:
        return Finding("uncited", "it cites nothing, and says nothing that could be checked")
    # A sentence is as good as its weakest half.
    return min(findings, key=lambda finding: ("conflict", "uncited", "inferred", "derived").index(finding.verdict))


def _split_answer(claim: str, grounds: Grounds) -> tuple[bool | None, str]:
    rules = grounds.lexicon.rules
    for answer, key in ((True, "yes"), (False, "no")):
        words = any_of(rules.words("reasoning", key))
        opening = rf"\s*(?:(?:so|the answer is|answer),?:? )?(?:{words})\s*(?:[,.;:!—–-]\s*|$)"
        if found := re.match(opening, fold(claim)):
            return answer, claim[found.end() :]
    return None, claim


def _decided(outcome: Outcome, *, expected: bool = True) -> Finding:
    if outcome.holds != expected:
        return Finding("conflict", outcome.reason, rests_on=outcome.rests_on)
    return Finding("derived", "compared by code", score=1.0, formula=outcome.formula, rests_on=outcome.rests_on)


def _inferred(grounds: Grounds, statement: Statement) -> Finding:
    reason = "the model's own conclusion from checked sentences"
    return Finding("inferred", reason, rests_on=grounds.behind(statement, grounds.goal))


def _against_premises(text: str, grounds: Grounds) -> Finding:
    """Each premise is a source of its own, unless it goes on from the one before."""
    sources: list[str] = []
    for premise in grounds.premises:
        goes_on = not premise.names() or premise.tokens[0].tagged("pronouns")
        sources.append(f"{sources.pop()}\n\n{premise.text}" if sources and goes_on else premise.text)
    return check(text, [Cited("", source) for source in sources])


def _conflict(finding: Finding) -> Finding:
    return Finding("conflict", finding.reason.replace("the source", "a checked sentence", 1))


def _yes_or_no(answer: bool, grounds: Grounds) -> Finding:
    goal = grounds.goal
    if outcome := alike(goal, grounds) or compare(goal, grounds):
        return _decided(outcome, expected=answer)
    word = likeness(goal)
    if word and word.tagged("same") and answer and unshown(goal, grounds):
        return Finding("uncited", "the checked sentences do not show this of both")
    if goal.content and not any(grounds.in_premises(token) for token in goal.content):
        return Finding("uncited", "no checked sentence bears on the question")
    if not word and not comparative(goal) and goal.tokens and goal.tokens[0].tagged("finite"):
        asked = _against_premises(_as_statement(goal), grounds)
        if asked.passed and asked.score == 1 and not answer:
            return Finding("conflict", "the checked sentences say that it is so")
        if asked.verdict == "conflict" and answer:
            return _conflict(asked)
        if answer and not asked.passed and asked.score >= _ALL_THERE:
            return Finding("uncited", "the checked sentences say this of something else")
    return _inferred(grounds, goal)


def _as_statement(question: Statement) -> str:
    """ "Is Kelda in Ohio?" as "Kelda is in Ohio"."""
    verb, text = question.tokens[0], question.text.rstrip("? ")
    subject = list(takewhile(lambda token: token.kind == "name" and not _is_placed(token), question.content))
    if not (subject and verb.tagged("being")):
        return text[verb.end :]
    return f"{text[verb.end : subject[-1].end]} {verb.form}{text[subject[-1].end :]}"


def _is_placed(token: Token) -> bool:
    return any(word.tagged("prepositions") or word.form in ("a", "an") for word in token.before)


def _body(statement: Statement) -> list[Token]:
    """What is left without an opening such as "Overall," or "This suggests that"."""
    content = statement.content
    for at, token in enumerate(content[1:6], 1):
        opening = all(word.light or word.tagged("analysis") for word in content[:at])
        if opening and (token.part != content[0].part or any(word.tagged("that") for word in token.before)):
            return _body(Statement(statement.text, statement.lexicon, statement.tokens, content[at:]))
    return content


def _conclusion(statement: Statement, grounds: Grounds) -> Finding:
    own = grounds.new_words(statement)
    events = [t for t in own if t.kind == "name" or t.tagged("weighty") or statement.lexicon.is_past(t.form)]
    if added := grounds.new_figures(statement) + events:
        return Finding("uncited", adds(statement, added))
    if _adds_a_cause(statement, grounds):
        return Finding("uncited", "it gives a cause that the checked sentences do not, and cites nothing")
    clauses = _clauses(statement)
    findings = [_clause(grounds.read(_text_of(statement, clause)), grounds, len(clauses) == 1) for clause in clauses]
    if failed := next((finding for finding in findings if finding.verdict in ("conflict", "uncited")), None):
        return failed
    return findings[0] if len(findings) == 1 else _inferred(grounds, statement)


def _clauses(statement: Statement) -> list[list[Token]]:
    clauses: list[list[Token]] = []
    for _, tokens in groupby(_body(statement), lambda token: token.clause):
        clause = list(tokens)
        orders = any(word.tagged("earlier") or word.tagged("later") for word in clause[0].before)
        # "A opened before B" is one comparison.
        clauses.append(clauses.pop() + clause if clauses and orders and clause[0].kind == "name" else clause)
    return clauses


def _text_of(statement: Statement, clause: list[Token]) -> str:
    lead = [word for word in clause[0].before if word.part == clause[0].part]
    while lead and not lead[0].entry.tags.isdisjoint({"that", "clauses", "joins"}) and not lead[0].tagged("earlier"):
        lead.pop(0)
    last = statement.clause_of(clause[-1])[-1]
    return statement.words((lead or clause)[0], last) + '"' * statement.text[last.end :].startswith(('"', "”"))


def _clause(statement: Statement, grounds: Grounds, alone: bool) -> Finding:
    own = grounds.new_words(statement)
    if (outcome := alike(statement, grounds) or compare(statement, grounds)) and not (outcome.holds and own):
        return _decided(outcome) if not outcome.holds or _figures_hold(statement, grounds) else _unsupported()
    if alone and not has_verb(statement) and _is_phrase_of(statement, grounds):
        outcome = choose(statement, grounds)
        if not outcome and _answers_for_another(statement, grounds):
            return Finding("uncited", "the checked sentences say this of something that the goal does not ask about")
        return _decided(outcome) if outcome else _inferred(grounds, statement)
    checked = _against_premises(statement.text, grounds)
    misplaced = _misplaces(statement, grounds)
    word = likeness(statement)
    denied = any(token.negates for token in statement.tokens)
    if checked.verdict == "conflict" and not word:
        return _conflict(checked)
    if (not word or word.tagged("same")) and not denied and unshown(statement, grounds):
        return Finding("uncited", "the checked sentences do not show this of both")
    if checked.passed and not (own or misplaced) and _is_chained(statement.content, grounds):
        return _inferred(grounds, statement)
    if unmeasured(statement, grounds):
        return Finding("uncited", "the checked sentences give no figures for this comparison")
    if not _is_analysis(statement, grounds) or misplaced:
        return Finding("uncited", adds(statement, own)) if own else _unsupported()
    if len(own) > _OWN_WORDS * len(statement.content) or (own and len(statement.content) < 4):
        return Finding("uncited", adds(statement, own))
    return _inferred(grounds, statement) if _figures_hold(statement, grounds) else _unsupported()


def _is_chained(words: list[Token], grounds: Grounds) -> bool:
    """Whether the fewest premises that hold these words are joined by names, as the steps of a multi-hop answer are."""
    lacking = [word for word in words if not word.light and grounds.in_premises(word)]
    chain: list[Statement] = []
    while lacking:
        joined = [p for p in grounds.premises if not chain or any(_joins(link, p, grounds) for link in chain)]
        best = max(joined, key=lambda premise: sum(holds(premise, word) for word in lacking), default=None)
        if best is None or not any(holds(best, word) for word in lacking):
            return False
        chain.append(best)
        lacking = [word for word in lacking if not holds(best, word)]
    return True


def _answers_for_another(answer: Statement, grounds: Grounds) -> bool:
    """Whether a short answer is from a premise apart from the goal's subject, while one tied to it tells the same."""
    asked = [token for token in grounds.goal.content if not token.light]
    held = {premise: {token for token in asked if holds(premise, token)} for premise in grounds.premises}
    most = max(map(len, held.values()))
    starts = [premise for premise in held if len(held[premise]) == most]
    tied = [p for p in held if any(p is start or _joins(start, p, grounds) for start in starts)]
    homes = [premise for premise in held if all(holds(premise, token) for token in answer.content)]
    return bool(homes) and all(
        home not in tied
        and not home.tokens[0].tagged("pronouns")
        and any(held[home] and held[home] <= held[premise] for premise in tied)
        for home in homes
    )


def _joins(first: Statement, second: Statement, grounds: Grounds) -> bool:
    earlier, later = sorted(map(grounds.premises.index, (first, second)))
    goes_on = later == earlier + 1 and any(token.tagged("pronouns") for token in grounds.premises[later].tokens[:1])
    return goes_on or any(holds(second, token) for token in first.content if token.kind == "name")


def _misplaces(statement: Statement, grounds: Grounds) -> bool:
    """Whether an analysis puts something in a place that the premises give for something else."""
    names = statement.names()
    places = [run for run in names if role(statement, run) == "place"]
    if len(places) != 1 or comparative(statement):
        return False
    if len(names) == 1 and any(token.tagged("same") for token in statement.tokens):  # "both are in Graz"
        return sum(holds(premise, places[0][-1]) for premise in grounds.premises) < 2
    return not _is_chained([token for token in statement.content if token.kind == "name"], grounds)


def _adds_a_cause(statement: Statement, grounds: Grounds) -> bool:
    """A judgement may have a reason; an event may not be given one."""
    mark = next((token for token in statement.tokens if token.tagged("because")), None)
    event = mark is not None and any(is_verb(statement, token) for token in statement.content[: mark.place])
    return event and not comparative(statement) and not _against_premises(statement.text, grounds).passed


def _unsupported() -> Finding:
    return Finding("uncited", "it states a fact that the checked sentences do not, and cites nothing")


def _figures_hold(statement: Statement, grounds: Grounds) -> bool:
    """A figure keeps the name that it has in the premises."""
    for part in statement.parts():
        names = [token for token in part if token.kind == "name"]
        for figure in (token for token in part if token.figure and grounds.in_premises(token)):
            homes = [premise for premise in grounds.premises if holds(premise, figure)]
            named = [premise for premise in homes if premise.names()]
            if names and named == homes and not any(holds(home, name) for home in homes for name in names):
                return False
    return True


def _is_phrase_of(statement: Statement, grounds: Grounds) -> bool:
    """Whether each item of a short answer is a run of words in one premise."""

    def within(part: list[Token], premise: Statement) -> bool:
        keys = [{t.place for t in premise.content if holds(Statement("", premise.lexicon, [t], [t]), w)} for w in part]
        starts = (start for start in keys[0] if not premise.content[start].negation)
        return any(all(places & {start + at, start + at + 1} for at, places in enumerate(keys)) for start in starts)

    if any(token.negates for token in statement.tokens):
        return False
    return all(any(within(part, premise) for premise in grounds.premises) for part in statement.parts())


def _is_analysis(statement: Statement, grounds: Grounds) -> bool:
    """Whether it weighs or compares what is known, rather than reporting an event."""
    if likeness(statement):
        return True
    weighing = [t for t in statement.content if t.kind == "word" and (t.tagged("analysis") or t.tagged("concluding"))]
    weighing = [token for token in weighing if not token.light or token.tagged("concluding")]
    events = [t for t in statement.content if t.kind == "word" and t not in weighing and not t.light]
    if any(t.tagged("weighty") or (statement.lexicon.is_past(t.form) and not comparative(statement)) for t in events):
        return False
    if comparative(statement) and sum(bool(premise.figures) for premise in grounds.premises) > 1:
        return True
    return bool(weighing) or (not events and not statement.names())
