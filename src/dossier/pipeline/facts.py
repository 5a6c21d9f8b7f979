"""The fact-checker. It sees only findings that passed, so it can lower a verdict and never raise one."""

from collections.abc import Mapping, Sequence

from dossier.core.events import Checked
from dossier.core.results import Claim
from dossier.pipeline.analyst import Finding
from dossier.runtime import shapes
from dossier.runtime.cove import Doubt
from dossier.runtime.scope import Scope
from dossier.runtime.stages import Stages

_GRADES = {
    "VERIFIED": "",
    "SUSPICIOUS": "it seems to distort its passage",
    "UNVERIFIED": "its passage does not establish it",
    "OFF_TOPIC": "it is not about the topic",
}


async def fact_check(
    stages: Stages, scope: Scope, findings: Sequence[Finding], doubts: Mapping[Claim, Doubt]
) -> list[Finding]:
    """Those that stand. A small model's grades are close to chance, so it is asked only of what CoVe doubted."""
    asked = list(findings)
    if not await stages.is_roomy("fact_checker", scope):
        asked = [finding for finding in findings if finding.claim in doubts]
    grades = await _grade(stages, scope, asked, doubts) if asked else {}
    kept = []
    for finding in findings:
        doubt = doubts.get(finding.claim)
        grade = grades.get(finding, "SUSPICIOUS" if doubt else "VERIFIED")
        if grade == "VERIFIED":
            kept.append(finding)
            continue
        reason = f"{grade}: {doubt.reason if doubt and grade != 'OFF_TOPIC' else _GRADES[grade]}"
        lowered = finding.claim.model_copy(update={"verdict": "partial", "reason": reason})
        scope.record(Checked(claim=lowered))
        stages.run.ledger.rejected.append(lowered)
    return kept


async def _grade(
    stages: Stages, scope: Scope, findings: Sequence[Finding], doubts: Mapping[Claim, Doubt]
) -> dict[Finding, str]:
    named = {f"f{number}": finding for number, finding in enumerate(findings, 1)}
    grade = shapes.record(id=shapes.choice(named), grade=shapes.choice(_GRADES))
    reply = await stages.ask(
        scope,
        "fact_checker",
        shapes.record(grades=shapes.many(grade, 1, len(named))),
        system=stages.prompts["fact_checker"],
        material=[_case(name, finding, doubts.get(finding.claim)) for name, finding in named.items()],
        question=f"Topic: {stages.run.job.goal}\nGrade each finding.",
        max_tokens=60 + 30 * len(named),
    )
    return {named[item["id"]]: item["grade"] for item in reply["grades"]} if reply else {}


def _case(name: str, finding: Finding, doubt: Doubt | None) -> str:
    lines = [f"[{name}] {finding.text}"]
    if finding.claim.verdict != "quoted":
        lines += [f"  Passage: {passage.text}" for passage in finding.passages]
    return "\n".join([*lines, f"  Doubt: {doubt.reason}"] if doubt else lines)
