"""Exit statuses: 0 done, 1 failed or nothing confirmed, 3 a claim failed. A mistake in usage raises, and gives 2."""

from dossier.api.saved import damaged_sources
from dossier.cli.output import complain
from dossier.core.results import Result
from dossier.journal.saved import SavedRun


def exit_status(result: Result, *, strict: bool = False) -> int:
    if result.job.kind == "audit":
        from dossier.api.audits import audit_status  # which loads all that a run needs, and a re-audit does not

        return audit_status(result)
    return _refresh_status(result) if result.job.kind == "refresh" else _research_status(result, strict=strict)


def reaudit_status(saved: SavedRun, result: Result) -> int:
    """3 if the answer holds a failed claim or a file was changed, 1 if nothing in it was confirmed, else 0."""
    answer = [result.claims[index] for index in result.placed()]
    if any(claim.failed for claim in answer) or damaged_sources(saved) or saved.altered:
        return 3
    return 0 if any(claim.passed for claim in answer) else 1


def _research_status(result: Result, *, strict: bool) -> int:
    claims = (*result.claims, *result.rejected)
    failed = [claim.draft or claim.text for claim in claims if claim.failed or claim.repair == "rewritten"]
    if strict and failed:
        complain(f"CITATION_STRICT: {len(failed)} failed the check, the first being: {failed[0]}")
        return 3
    return 1 if result.status == "no_evidence" or result.interrupted else 0


def _refresh_status(result: Result) -> int:
    if result.interrupted:
        return 1
    if any(result.claims[index].failed or result.claims[index].lapsed for index in result.placed()):
        return 3
    return 1 if result.status == "no_evidence" else 0
