"""`dossier eval`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dossier.cli import options
from dossier.cli.batch import Again, Encoding, Parallel, run_round
from dossier.cli.output import complain, print_json
from dossier.core.errors import UsageError

if TYPE_CHECKING:
    from dossier.api.batching import Ending
    from dossier.evals.answers import Answered
    from dossier.evals.reports import Scored
    from dossier.evals.sets import Question, Topic


def evaluate(
    case: Annotated[str | None, typer.Argument(metavar="CASE", help="One case's id, or a set's file.")] = None,
    own_set: Annotated[
        Path | None, typer.Option("--set", metavar="FILE", help="Topics or questions, as CSV or JSON lines.")
    ] = None,
    list_cases: Annotated[bool, typer.Option("--list", help="Print the cases and run nothing.")] = False,
    every: Annotated[int, typer.Option(metavar="N", min=1, help="Take every Nth case.")] = 1,
    workflow: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="By default, report for topics and research for questions.")
    ] = None,
    again: Again = False,
    parallel: Parallel = None,
    encoding: Encoding = None,
    given: options.Given = None,
    no_web: options.NoWeb = False,
    model: options.Model = None,
    depth: options.Depth = None,
    judge: options.Judge = False,
    as_json: options.Json = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Score reports on golden topics, or answers to questions. Exits 1 if a score fell."""
    from dossier import api
    from dossier.api.batching import open_round
    from dossier.evals import answers, baseline, reports, sets
    from dossier.render.safe import one_line

    if case and not own_set and Path(case).suffix.lower() in (".jsonl", ".json", ".ndjson", ".csv", ".tsv", ".txt"):
        own_set, case = Path(case), None
    path = own_set or sets.GOLDEN
    cases = _chosen(sets.read_set(path, encoding), case)[::every]
    if list_cases:
        for one in cases:
            wanted = one.answers if isinstance(one, sets.Question) else one.must_cover
            least = f" (at least {one.expected_min_score:g})" if isinstance(one, sets.Topic) else ""
            print(one_line(f"{one.id}: {one.goal} [{' | '.join(wanted)}]{least}"))
        return
    settings = options.settings(model=model, depth=depth, judge=judge, report_dir=report_dir)
    flows = [workflow or ("report" if isinstance(one, sets.Topic) else "research") for one in cases]
    jobs = [
        api.make_job(one.goal, settings, workflow=flow, sources=given or (), web=not no_web)
        for one, flow in zip(cases, flows, strict=True)
    ]
    keys = {n: baseline.case_key(one, flows[n]) for n, one in enumerate(cases) if isinstance(one, sets.Topic)}
    before = baseline.read_baseline(settings.report_dir) if keys else {}
    scores: dict[int, Scored] = {}
    answered: dict[int, Answered] = {}

    def on_end(index: int, ending: Ending) -> None:
        one, result = cases[index], ending.run.result if ending.run else None
        if isinstance(one, sets.Topic):
            scores[index] = reports.score_report(one, result, ending.error)
        else:
            answered[index] = answers.score_answer(one, result, ending.error)

    with open_round(f"eval {path.resolve()} {case} {every}", settings, again=again) as round_:
        if not run_round(round_, jobs, on_end, parallel):
            raise typer.Exit(1)
        all_ran = not any(one.error for one in scores.values()) and not any(one.error for one in answered.values())
        if all_ran:
            round_.close()  # or the next evaluation would score these runs again, and see no change
    topics = [(scores[index], before.get(key)) for index, key in keys.items()]
    passed = all_ran and not any(baseline.fault(*pair) for pair in topics)
    if passed and topics:
        baseline.update_baseline(settings.report_dir, {key: scores[index] for index, key in keys.items()})
    (_print_document if as_json else _print_lines)(topics, [answered[index] for index in sorted(answered)])
    if topics and not passed:
        complain(f"The evaluation failed, so {settings.report_dir / baseline.FILE_NAME} is left as it was.")
    raise typer.Exit(0 if passed else 1)


def _chosen(cases: list[Topic | Question], name: str | None) -> list[Topic | Question]:
    if chosen := [case for case in cases if name in (None, case.id)]:
        return chosen
    raise UsageError(f"There is no case {name!r}. The set begins: {', '.join(case.id for case in cases[:8])}.")


def _print_document(topics: Sequence[tuple[Scored, Scored | None]], answered: Sequence[Answered]) -> None:
    from dossier.evals.answers import totals
    from dossier.evals.baseline import fault

    cases = [now.model_dump() | {"previous": old and old.score, "fault": fault(now, old)} for now, old in topics]
    questions = [answer.model_dump() for answer in answered]
    print_json({"topics": cases, "questions": questions, "totals": totals(answered) if answered else None})


def _print_lines(topics: Sequence[tuple[Scored, Scored | None]], answered: Sequence[Answered]) -> None:
    from dossier.evals.answers import totals
    from dossier.evals.baseline import fault
    from dossier.render.safe import one_line

    for now, old in topics:
        why = fault(now, old)
        remark = why or (f"was {old.score:g}" if old else "no earlier score")
        print(one_line(f"{'FAIL' if why else 'pass'} {now.score:.2f} {now.id} ({remark})"))
        parts = ", ".join(f"{name.replace('_', ' ')} {part:.0%}" for name, part in now.parts.items())
        lines = [now.error or parts, *(f"not covered: {concept}" for concept in now.missing), *now.patterns, now.report]
        print(*(f"  {one_line(line, 300)}" for line in lines if line), sep="\n")
    for answer in answered:
        outcome = "right" if answer.right else "error" if answer.error else "wrong"
        print(outcome, one_line(f"{answer.question} [{' | '.join(answer.gold)}]", 200))
    if answered:
        line = "Accuracy {accuracy:.1%} ({right} of {questions}). Mean: {mean_tokens:,} tokens, {mean_seconds} s."
        print(line.format(**totals(answered)))
