"""Reads an earlier run's cited sources again, and says what still holds. No model."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from dossier.core.errors import SourceError
from dossier.core.events import Checked, Fetched
from dossier.core.records import Source, Unread, page_at, text_hash
from dossier.core.results import Claim, Evidence, Outcome
from dossier.journal.saved import SavedRun
from dossier.runtime.recheck import Copy, Lookup, NoCopy, recheck, saved_copies
from dossier.runtime.run import Run
from dossier.runtime.scope import Scope
from dossier.runtime.tasks import together
from dossier.text.phrases import say

_REFUSED = ("partial", "conflict", "not_found", "uncited")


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


def compare(run: Run, parent: SavedRun, fresh: dict[str, Source | Unread]) -> Outcome:
    def lookup(found: Evidence) -> Copy | NoCopy:
        source = fresh.get(found.source)
        if isinstance(source, Source):
            return Copy(source, run.pool.document(source).text)
        return NoCopy(f"it cannot be read now ({source.failure}): {source.reason}" if source else "it was never read")

    earlier = parent.result
    placed = set(earlier.placed())
    on_saved = cache(lambda: recheck(earlier, saved_copies(earlier, parent.text), run.judge))
    claims = [claim.model_copy(update={"evidence": ()}) for claim in earlier.claims]
    for index, new in enumerate(recheck(earlier, lookup, run.judge)):
        if index not in placed:
            continue
        old = earlier.claims[index]
        if new.failed and (old.failed or on_saved()[index].verdict in _REFUSED):
            # The checker refuses the saved copy too, so its refusal is no news of the page.
            if old.failed or old.verdict == "unchecked":
                claims[index] = new
                continue
            new = _where_it_stood(old, lookup) or new
        claims[index] = with_change(old, new, fresh)
    return Outcome(status="complete", body=earlier.body, claims=tuple(claims))


def _where_it_stood(claim: Claim, lookup: Lookup) -> Claim | None:
    """The claim on the fresh copies, if each of its passages is still there, word for word."""
    evidence = []
    for found in claim.evidence:
        copy = lookup(found)
        if isinstance(copy, NoCopy) or not found.quote or (start := copy.text.find(found.quote)) < 0:
            return None
        source = copy.source
        place = {"start": start, "end": start + len(found.quote), "page": page_at(source.page_starts, start)}
        evidence.append(found.model_copy(update={"source": source.source, "sha256": source.sha256, **place}))
    return claim.model_copy(update={"evidence": tuple(evidence)})


def summarise(run: Run, outcome: Outcome) -> Outcome:
    scope = run.root.child("checker", private=any(source.private for source in run.pool.sources()))
    for claim in outcome.claims:
        if claim.change:
            scope.record(Checked(claim=claim))
    holds = any(claim.change == "holds" for claim in outcome.claims)
    status = "partial" if any(claim.lapsed for claim in outcome.claims) else "complete" if holds else "no_evidence"
    return outcome.model_copy(update={"status": status})


def with_change(old: Claim, new: Claim, fresh: dict[str, Source | Unread]) -> Claim:
    """A page that is down or says no may be back tomorrow, so only one that is missing is gone."""
    if not new.failed:
        return new.model_copy(update={"change": "holds"})
    update: dict[str, object] = {"previous": old.evidence}
    if new.verdict == "unreadable":
        failures = {item.failure for found in old.evidence if isinstance(item := fresh.get(found.source), Unread)}
        update["change"] = "gone" if failures <= {"missing", "empty"} else "unreached"
        update["evidence"] = tuple(dict.fromkeys(Evidence(source=found.source) for found in new.evidence))
    else:
        update["change"] = "gone" if new.verdict == "not_found" else "changed"
    return new.model_copy(update=update)
