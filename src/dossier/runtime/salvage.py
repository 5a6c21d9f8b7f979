"""What a run can still say when it has no answer from its writer. No model call."""

from collections.abc import Sequence

from dossier.core.results import Claim, Note, Outcome, Paragraph
from dossier.journal import totals
from dossier.runtime.quoting import quote_answer
from dossier.runtime.run import Run
from dossier.sources.rank import rank
from dossier.text.phrases import say

_MOST_FINDINGS = 12


def salvage(run: Run, why: str, *, interrupted: bool = False) -> Outcome:
    """The findings that had passed, or else the best words of what had been read."""
    claims = list({claim.text: claim for claim in run.ledger.findings}.values())[:_MOST_FINDINGS]
    if not claims and interrupted:
        passages = rank(run.job.goal, run.pool.passages(*run.pool.sources()), 4)
        claims = list(filter(None, [quote_answer(run, run.job.goal, passages)]))
    if not claims:
        return no_evidence(run, why).model_copy(update={"interrupted": interrupted})
    note = Note(text=say(run.job.lang, "This is what had been confirmed when the run stopped early. {why}", why=why))
    body = (Paragraph(claims=tuple(range(len(claims)))), note)
    return Outcome(status="partial", body=body, claims=tuple(claims), interrupted=interrupted)


def no_evidence(run: Run, why: str = "", failed: Sequence[Claim] = ()) -> Outcome:
    """No answer is written: the body says what was tried and why it failed."""
    lang, events = run.job.lang, run.journal.events
    usage = totals.usage(events)
    tried = [say(lang, "Searched for: {query}", query=query) for query in totals.queries(events)]
    if usage.pages_read:
        tried.append(say(lang, "Pages read: {count}", count=usage.pages_read))
    if run.pool.library:
        tried.append(say(lang, "Files searched: {count}", count=len(run.pool.library.sources)))
    failures = {(item.failure, item.reason): item for item in totals.unread(events)}
    tried += [f"{item.source} ({item.failure}): {item.reason}" for item in list(failures.values())[:6]]
    opening = " ".join(filter(None, [say(lang, "No answer: nothing that was read confirms one."), why]))
    notes = (Note(text=opening), *(Note(text=line, bullet=True) for line in tried))
    return Outcome(status="no_evidence", body=notes, claims=tuple(failed))
