"""Reads an earlier run's cited sources again, and says what still holds. No model."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from dossier.core.errors import SourceError
from dossier.core.events import Checked, Fetched
from dossier.core.records import Source, Unread, text_hash
from dossier.core.results import Claim, Evidence, Outcome, Result
from dossier.runtime.recheck import Copy, NoCopy, recheck
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.tasks import together
from dossier.text.phrases import say


async def read_again(run: Run, sources: list[Source], raw: set[str]) -> dict[str, Source | Unread]:
    """By address. `raw` holds those that were read as data and not as a page."""
    scope = run.root.child("reader", say(run.job.lang, "Read the cited sources again"))
    addresses = {source.source: source.private for source in sources}
    fresh = await together(
        _read_file(run, scope, address) if private else run.pool.fetch(scope, address, raw=address in raw, given=True)
        for address, private in addresses.items()
    )
    scope.end("done")
    return dict(zip(addresses, fresh, strict=True))


async def _read_file(run: Run, scope: Scope, path: str) -> Source | Unread:
    try:
        document = await run.reader.read_file(Path(path))
    except SourceError as error:
        unread = Unread(source=path, failure=error.failure, reason=str(error))
        run.journal.append(Fetched(agent=scope.path, address=path, unread=unread, private=True))
        return unread
    source = Source(
        source=path,
        title=document.title,
        sha256=text_hash(document.text),
        retrieved_at=datetime.now(UTC).isoformat(timespec="seconds"),
        kind="file",
        page_starts=document.page_starts,
    )
    return run.pool.keep(source, document)


def compare(run: Run, earlier: Result, fresh: dict[str, Source | Unread]) -> Outcome:
    def lookup(found: Evidence) -> Copy | NoCopy:
        source = fresh.get(found.source)
        if isinstance(source, Source):
            return Copy(source, run.pool.document(source).text)
        return NoCopy(f"it cannot be read now ({source.failure}): {source.reason}" if source else "it was never read")

    placed = set(earlier.placed())
    claims = [
        _with_change(old, new) if index in placed else old.model_copy(update={"evidence": ()})
        for index, (old, new) in enumerate(zip(earlier.claims, recheck(earlier, lookup, run.judge), strict=True))
    ]
    return summarise(run, Outcome(status="complete", body=earlier.body, claims=tuple(claims)))


def summarise(run: Run, outcome: Outcome) -> Outcome:
    scope = run.root.child("checker", private=any(source.private for source in run.pool.sources()))
    for claim in outcome.claims:
        scope.record(Checked(claim=claim))
    counts = Counter(claim.change for claim in outcome.claims)
    status = "partial" if counts["changed"] or counts["gone"] else "complete" if counts["holds"] else "no_evidence"
    return outcome.model_copy(update={"status": status})


def _with_change(old: Claim, new: Claim) -> Claim:
    if old.failed and new.failed:  # an audit's claim that never held
        return new
    change = "holds" if not new.failed else "changed" if new.verdict in ("conflict", "partial") else "gone"
    evidence = tuple(Evidence(source=found.source) for found in new.evidence) if new.verdict == "unreadable" else None
    previous = () if change == "holds" else old.evidence
    return new.model_copy(update={"change": change, "previous": previous, "evidence": evidence or new.evidence})
