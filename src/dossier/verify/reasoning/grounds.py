"""What a conclusion may draw on: the sentences that passed, and the goal."""

from collections.abc import Sequence

from dossier.text.languages import detect_language
from dossier.verify.checker import MAX_CLAIM
from dossier.verify.findings import quoted
from dossier.verify.lexicon import lexicon
from dossier.verify.matching import same_word
from dossier.verify.rules.segments import is_article
from dossier.verify.statement import Statement, Token, parse

_RESTS_ON = 4


def holds(statement: Statement, token: Token) -> bool:
    return any(same_word(token, other) for other in statement.content)


class Grounds:
    def __init__(self, claim: str, premises: Sequence[str], goal: str) -> None:
        self.lexicon = lexicon(detect_language(claim, detect_language(" ".join([goal, *premises[:3]]))))
        self.goal = self.read(goal)
        self.premises = [self.read(premise) for premise in dict.fromkeys(premises)]

    def read(self, text: str) -> Statement:
        return parse(text[:MAX_CLAIM], self.lexicon, detect_language(text, self.lexicon.rules.code))

    def in_premises(self, token: Token) -> bool:
        return any(holds(premise, token) for premise in self.premises)

    def has(self, token: Token) -> bool:
        return holds(self.goal, token) or self.in_premises(token)

    def new_figures(self, claim: Statement) -> list[Token]:
        """Those that the grounds lack. "The two towns" only counts what is compared."""

        def counts(token: Token) -> bool:
            after_article = any(word.tagged("articles") for word in token.before)
            return token.tagged("earlier") or is_article(token) or (token.tagged("analysis") and after_article)

        return [token for token in claim.figures if not counts(token) and not self.has(token)]

    def new_words(self, claim: Statement) -> list[Token]:
        """The words and names that are neither the grounds' nor words of reasoning."""
        reasoning = {"analysis", "concluding", "arithmetic", "earlier", "later", "older", "younger", "more", "less"}
        return [
            token
            for token in claim.content
            if not token.figure
            and not (token.kind == "word" and (token.light or token.entry.tags & reasoning))
            and not self.has(token)
        ]

    def behind(self, *statements: Statement) -> tuple[str, ...]:
        """The premises that share most with these statements, in their own order."""
        words = [token for statement in statements for token in statement.content if not token.light]
        shared = {premise: sum(holds(premise, word) for word in words) for premise in self.premises}
        best = sorted(self.premises, key=lambda premise: -shared[premise])[:_RESTS_ON]
        best = [premise for premise in best if shared[premise]] or best
        return tuple(premise.text for premise in self.premises if premise in best)


def adds(claim: Statement, tokens: list[Token]) -> str:
    return f"it cites nothing, and adds {', '.join(quoted(claim.words(token)) for token in tokens[:4])}"
