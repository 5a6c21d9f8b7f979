"""The source's own words, as checked claims."""

from collections.abc import Iterable, Sequence

from dossier.core.records import Passage
from dossier.core.results import Claim
from dossier.runtime.answering import Candidate, best_answer, with_subject
from dossier.runtime.cells import wordings
from dossier.runtime.citing import check_against, passages_behind
from dossier.runtime.relevance import Question
from dossier.runtime.run import Run
from dossier.text.figures import scan
from dossier.text.sentences import sentences
from dossier.text.words import terms
from dossier.verify.calculate import Calculation, operands


def quote(run: Run, words: Candidate, question: Question | None = None) -> Claim | None:
    """Given the question, a table row is put as the one cell that answers it, where there is one."""

    def first_passing(texts: Iterable[str]) -> Claim | None:
        claims = (check_against(run, text, [words.passage]) for text in dict.fromkeys(texts))
        return next((claim.model_copy(update={"repair": "source_words"}) for claim in claims if claim.passed), None)

    for columns in wordings(question, words) if question else ():
        if len(found := list(filter(None, map(first_passing, columns)))) == 1:
            return found[0]
    return first_passing([with_subject(words), words.text])


def quote_answer(run: Run, question: str, passages: Sequence[Passage], hint: str = "") -> Claim | None:
    """Only where they answer the question."""
    asked = Question(question)
    best = best_answer(asked, passages, hint)
    return quote(run, best, asked) if best else None


def quote_in_full(run: Run, question: str, fragment: Claim, pool: Sequence[Passage]) -> Claim:
    """The sentence that holds a bare name or figure."""
    words = set(terms(fragment.text))
    found = [quote_answer(run, question, [p for p in pool if words <= set(terms(p.text))], fragment.text)]
    found += (
        quote(run, each) for each in _sentences(passages_behind(fragment, pool)) if words <= set(terms(each.text))
    )
    whole = next((claim for claim in found if claim and words <= set(terms(claim.text))), None)
    return whole.model_copy(update={"draft": fragment.text}) if whole else fragment


def quote_operands(
    run: Run, calculations: Sequence[Calculation], stated: Sequence[str], pool: Sequence[Passage]
) -> list[Claim]:
    """For each figure that a calculation took from a passage, and that none of `stated` has."""
    used = {operand.value for done in calculations for operand in operands(done)}
    if not (lacking := used and used - {figure.value for text in stated for figure in scan(text)}):
        return []
    scanned = [(each, {figure.value for figure in scan(each.text)}) for each in _sentences(pool)]
    holding = ([each for each, values in scanned if value in values] for value in sorted(lacking))
    # A figure that several sentences hold could be any of them.
    return list(filter(None, (quote(run, found[0]) for found in holding if len(found) == 1)))


def _sentences(passages: Sequence[Passage]) -> list[Candidate]:
    return [Candidate(" ".join(text.split()), passage) for passage in passages for text in sentences(passage.text)]
