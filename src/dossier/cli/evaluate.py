"""`dossier eval`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dossier.cli import options
from dossier.cli.output import complain, print_json

if TYPE_CHECKING:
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
    again: options.Again = False,
    parallel: options.Parallel = None,
    encoding: options.Encoding = None,
    given: options.Given = None,
    no_web: options.NoWeb = False,
    model: options.Model = None,
    depth: options.Depth = None,
    judge: options.Judge = False,
    as_json: options.Json = False,
    report_dir: options.ReportDir = None,
) -> None:
    """Score your model and settings on topics or questions.

    With no file it writes a report on each of five golden topics. Exits 1 if a case cannot be run, or a report's
    score falls or is under its minimum.
    """
    from dossier.api.batch_lists import SUFFIXES
    from dossier.api.batching import open_round
    from dossier.cli.rounds import run_round
    from dossier.evals import baseline, sets
    from dossier.evals.evaluation import Evaluation

    if case and not own_set and Path(case).suffix.lower() in SUFFIXES:
        own_set, case = Path(case), None
    path = own_set or sets.GOLDEN
    cases = sets.chosen(sets.read_set(path, encoding), case)[::every]
    if list_cases:
        _print_cases(cases, as_json=as_json)
        return
    settings = options.settings(model=model, depth=depth, judge=judge, report_dir=report_dir)
    evaluation = Evaluation(cases, settings, workflow=workflow, sources=given or (), web=not no_web)
    with open_round(f"eval {path.resolve()} {case} {every}", settings, again=again) as round_:
        if not run_round(round_, evaluation.jobs, evaluation.score, parallel):
            raise typer.Exit(1)
        if evaluation.all_ran:
            round_.close()  # or the next evaluation would score these runs again, and see no change
    passed = evaluation.conclude()
    (_print_document if as_json else _print_lines)(evaluation.topics, evaluation.answered)
    if evaluation.topics and not passed:
        complain(f"The evaluation failed, so its scores are not saved in {settings.report_dir / baseline.FILE_NAME}.")
    raise typer.Exit(0 if passed else 1)


def _print_cases(cases: Sequence[Topic | Question], *, as_json: bool) -> None:
    from dossier.evals.sets import Topic
    from dossier.render.safe import one_line

    if as_json:
        print_json([asdict(case) for case in cases])
        return
    for case in cases:
        wanted = case.must_cover if isinstance(case, Topic) else case.answers
        least = f" (at least {case.expected_min_score:g})" if isinstance(case, Topic) else ""
        print(one_line(f"{case.id}: {case.goal} [{' | '.join(wanted)}]{least}"))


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
