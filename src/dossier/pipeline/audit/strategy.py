"""Read what the report cites, give each claim its verdict, and lay the report out again around them."""

import asyncio
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from dossier.core.events import Checked
from dossier.core.records import Record
from dossier.core.results import Block, Cell, Claim, Grid, Heading, Note, Outcome, Paragraph, Status
from dossier.pipeline.audit.earlier import EarlierRun, wording
from dossier.pipeline.audit.reading import CitedSources, Reading, target
from dossier.pipeline.audit.verdicts import Assessor
from dossier.runtime.run import Run
from dossier.text.phrases import say
from dossier.verify.citations import Prose, Report, Sheet, Statement, parse_report
from dossier.verify.citations.storm import StormSources

_PREMISES = 40  # a conclusion may rest on this many passing sentences on either side of it


class Submission(Record):
    """A report as Markdown, with the source list that STORM keeps beside one."""

    text: str
    storm: StormSources | None = None


async def run_audit(run: Run, submission: Submission, earlier: EarlierRun | None = None) -> Outcome:
    storm = submission.storm
    report = await asyncio.to_thread(parse_report, submission.text, storm.numbered() if storm else None)
    if earlier:
        report = replace(report, parts=tuple(earlier.restore(p) if isinstance(p, Sheet) else p for p in report.parts))
    statements = report.statements()
    scope = run.root.child("audit", f"{len(statements)} sentences citing {len(report.addresses())} addresses")
    readings = await CitedSources(run, storm, earlier).read([c for s in statements for c in s.citations])
    assessor = Assessor(readings, run.judge, earlier)
    verdicts = await _verdicts(assessor, statements)
    claims = [claim for claim in verdicts if claim]
    for claim in claims:
        scope.record(Checked(claim=claim, private=run.has_files or bool(earlier and earlier.files())))
    checked = [claim for claim in claims if _was_checked(claim)]
    status: Status = "complete"
    if not checked:
        status = "no_evidence"
        scope.notice(say(run.job.lang, "No claim was checked against a source."), warning=True)
    elif any(claim.verdict in ("unreadable", "unresolved") for claim in claims):
        status = "partial"
    scope.end("done")
    cited = sum(
        bool(claim and s.citations and claim.verdict != "uncited")
        for s, claim in zip(statements, verdicts, strict=True)
    )
    return Outcome(
        status=status,
        body=tuple(_body(report, verdicts)),
        claims=tuple(claims),
        figures=_figures(run.job.lang, report, readings, claims, cited),
    )


async def _verdicts(assessor: Assessor, statements: Sequence[Statement]) -> list[Claim | None]:
    """None for a sentence that claims nothing. Each check leaves the event loop, so Ctrl-C is heard in between."""
    claims = [
        await asyncio.to_thread(assessor.against_sources, s) if assessor.is_claim(s) else None for s in statements
    ]
    places = [index for index, claim in enumerate(claims) if claim and claim.passed]
    passed = {wording(statements[index].text) for index in places}
    known = None
    while known != len(passed):  # a conclusion may rest on one that comes after it
        known = len(passed)
        for index, claim in enumerate(claims):
            if claim and claim.failed and (kept := assessor.as_before(statements[index], passed)):
                claims[index] = kept
                passed |= {wording(kept.text)} if kept.passed else set()
    for index, claim in enumerate(claims):
        if claim and claim.failed:
            middle = bisect_left(places, index)
            near = [statements[place].text for place in places[max(0, middle - _PREMISES) : middle + _PREMISES]]
            claims[index] = await asyncio.to_thread(assessor.from_premises, statements[index], claim, near)
    return claims


def _was_checked(claim: Claim) -> bool:
    return claim.passed or claim.verdict in ("partial", "conflict", "not_found")


def _body(report: Report, verdicts: Sequence[Claim | None]) -> Iterator[Block]:
    counter = iter(range(len(verdicts)))
    numbers = iter([None if claim is None else next(counter) for claim in verdicts])
    for part in report.parts:
        if isinstance(part, Prose):
            numbered = [(next(numbers), statement.text) for statement in part.statements]
            for is_note, run in groupby(numbered, lambda pair: pair[0] is None):
                pairs = list(run)
                if is_note:
                    yield Note(text=" ".join(text for _, text in pairs), bullet=part.bullet)
                else:
                    yield Paragraph(claims=tuple(n for n, _ in pairs if n is not None), bullet=part.bullet)
        elif isinstance(part, Sheet):
            rows = (
                tuple(
                    Cell(
                        text=f.text,
                        value=f.text,
                        claims=tuple(n for _ in f.statements if (n := next(numbers)) is not None),
                    )
                    for f in row
                )
                for row in part.rows
            )
            yield Grid(header=part.header, rows=tuple(rows))
        else:
            yield Heading(text=part.text, level=part.level)


def _figures(
    lang: str, report: Report, readings: Mapping[tuple[str, str], Reading], claims: Sequence[Claim], cited: int
) -> tuple[tuple[str, str], ...]:
    """Coverage stands beside the pass rate, so that "no errors" cannot mean "nothing was checked"."""

    def share(part: int, whole: int) -> str:
        # Rounded down, since 100% must mean all.
        counts = say(lang, "{part} of {whole}", part=part, whole=whole)
        return f"{counts} ({100 * part // whole}%)" if whole else counts

    checked = [claim for claim in claims if _was_checked(claim)]
    addresses = report.addresses()
    read = {c.address for s in report.statements() for c in s.citations if c.address and readings[target(c)].source}
    figures = [
        (say(lang, "Coverage (claims checked against a source)"), share(len(checked), len(claims))),
        (say(lang, "Pass rate (of those checked)"), share(sum(claim.passed for claim in checked), len(checked))),
        (say(lang, "Claims with a citation"), share(cited, len(claims))),
        (say(lang, "Cited sources that were read"), share(len(read), len(addresses))),
    ]
    if unused := set(report.listed) - set(addresses):
        figures.append((say(lang, "Sources listed but never cited"), str(len(unused))))
    return tuple(figures)
