"""Fixed words that several views share, in the report's language."""

from functools import cache
from pathlib import PureWindowsPath

from dossier.core.results import Claim, Result
from dossier.text.phrases import say


@cache
def labels(lang: str) -> dict[str, str]:
    """What a reader is shown for each verdict, and for each outcome of a refresh."""
    return {
        "quoted": say(lang, "quoted"),
        "supported": say(lang, "supported"),
        "derived": say(lang, "derived"),
        "translated": say(lang, "translated"),
        "inferred": say(lang, "inferred"),
        "partial": say(lang, "partial"),
        "conflict": say(lang, "conflict"),
        "not_found": say(lang, "not found"),
        "unreadable": say(lang, "unreadable"),
        "unresolved": say(lang, "unresolved"),
        "uncited": say(lang, "uncited"),
        "unchecked": say(lang, "unchecked"),
        "holds": say(lang, "unchanged"),
        "changed": say(lang, "changed"),
        "gone": say(lang, "gone"),
        "unreached": say(lang, "not reached"),
    }


@cache
def meanings(lang: str) -> dict[str, str]:
    return {
        "quoted": say(lang, "The source's own words."),
        "supported": say(lang, "Wording, figures and names match the passage."),
        "derived": say(lang, "Computed by code from checked figures."),
        "translated": say(lang, "A checked sentence, translated with its figures and names intact."),
        "inferred": say(lang, "A conclusion drawn from checked sentences. It is not itself checked."),
        "partial": say(lang, "The passage is related, but lacks part of the claim."),
        "conflict": say(lang, "The passage says otherwise."),
        "not_found": say(lang, "The cited source has nothing like it."),
        "unreadable": say(lang, "The cited source could not be read."),
        "unresolved": say(lang, "The citation points to no source."),
        "uncited": say(lang, "A statement of fact with no citation."),
        "unchecked": say(lang, "The citation check was off."),
    }


def caveat(lang: str) -> str:
    return say(lang, "A passing verdict means that the source says so, not that it is true.")


def audited_name(goal: str) -> str:
    """An audit's goal is a label or the report's path, whose folders are no part of a title."""
    path = PureWindowsPath(goal)  # which knows both kinds of slash
    return path.name if path.suffix else goal


def title(result: Result) -> str:
    lang, goal = result.job.lang, result.job.goal
    if result.job.kind == "audit":
        return say(lang, "Audit of {goal}", goal=audited_name(goal))
    return say(lang, "Refresh: {goal}", goal=goal) if result.job.kind == "refresh" else goal


def outcome(claim: Claim, lang: str) -> str:
    """What a refresh found or, in any other run, the verdict."""
    return labels(lang)[claim.change or claim.verdict]


def reason(claim: Claim, lang: str) -> str:
    return claim.reason or meanings(lang)[claim.verdict]


def mark(claim: Claim, lang: str, *, cell: bool = False) -> str:
    """The few words beside a sentence that its citation alone would misrepresent. A cell has no room for a formula."""
    if claim.change and claim.lapsed:
        return labels(lang)[claim.change]
    if claim.verdict == "derived" and claim.formula and not cell:
        return f"{labels(lang)['derived']}: {claim.formula}"
    return "" if claim.passed and claim.verdict != "derived" else labels(lang)[claim.verdict]


def details(claim: Claim, lang: str) -> list[tuple[str, str]]:
    """How a sentence came to be, as labelled lines."""
    found = [(say(lang, "Formula"), claim.formula), (say(lang, "Translated from"), claim.original)]
    found += [(say(lang, "Rests on"), premise) for premise in claim.rests_on]
    if claim.repair:
        repairs = {
            "recited": say(lang, "tied to a better passage"),
            "rewritten": say(lang, "rewritten to match the source"),
            "source_words": say(lang, "replaced by the source's own words"),
        }
        found.append((say(lang, "Repair"), repairs[claim.repair]))
    return [(label, text) for label, text in found if text]


def warnings(result: Result) -> list[str]:
    """What a reader must know before relying on the answer."""
    lang, found = result.job.lang, []
    if result.interrupted:
        found.append(say(lang, "This run was interrupted. Continue it with: dossier resume RUN"))
    elif result.status == "partial" and result.job.kind in ("research", "ask"):
        found.append(say(lang, "This answer is partial."))
    count = sum(claim.verdict == "unchecked" for claim in result.claims)
    if count and result.reaudited:
        found.append(say(lang, "Claims that cannot be checked with what the bundle holds: {count}.", count=count))
    elif count:
        found.append(say(lang, "The citation check was off, so this report is unchecked."))
    return list(dict.fromkeys([*found, *result.notices]))


def summary(result: Result) -> str:
    """The verdicts in one line. Inferred and unchecked sentences never count as passed."""
    lang, claims = result.job.lang, result.claims
    if not claims:
        return say(lang, "No claims were checked.")
    if any(claim.change for claim in claims):
        changes = [claim.change for claim in claims]
        counts = {change: changes.count(change) for change in ("holds", "changed", "gone")}
        line = say(lang, "Claims that still hold: {holds}; changed: {changed}; gone: {gone}.", **counts)
        unreached = changes.count("unreached")
        return f"{line[:-1]}; {labels(lang)['unreached']}: {unreached}." if unreached else line
    verdicts = [claim.verdict for claim in claims]
    passed, failed = sum(claim.passed for claim in claims), sum(claim.failed for claim in claims)
    parts = [say(lang, "Claims: {passed} passed, {failed} failed", passed=passed, failed=failed)]
    parts += [
        f"{verdicts.count(other)} {labels(lang)[other]}" for other in ("inferred", "unchecked") if other in verdicts
    ]
    return ", ".join(parts) + "."


def duration(seconds: float, lang: str = "en") -> str:
    if round(seconds) < 60:
        return say(lang, "{seconds} s", seconds=round(seconds) if seconds >= 10 else f"{seconds:.1f}")
    minutes, rest = divmod(round(seconds), 60)
    return say(lang, "{minutes} min {seconds} s", minutes=minutes, seconds=rest)


def usage(result: Result) -> list[tuple[str, str]]:
    lang, used = result.job.lang, result.usage
    rows = [
        (say(lang, "Started"), result.started_at),
        (say(lang, "Workflow"), result.job.workflow if result.job.kind != "audit" else ""),
        (say(lang, "Earlier run"), result.job.parent),
        (say(lang, "Models"), ", ".join(result.models)),
        (say(lang, "Model calls"), str(used.model_calls)),
        (say(lang, "Prompt tokens"), used.prompt_tokens),
        (say(lang, "Completion tokens"), used.completion_tokens),
        (say(lang, "Largest prompt"), used.largest_prompt_tokens),
        (say(lang, "Searches"), str(used.searches)),
        (say(lang, "Pages read"), str(used.pages_read)),
        (say(lang, "Files read"), used.files_read),
        (say(lang, "Time"), duration(used.seconds, lang)),
    ]
    return [(label, str(value)) for label, value in rows if value]
