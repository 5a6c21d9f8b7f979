"""The plain command: `dossier GOAL`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from dossier.cli import options
from dossier.cli.output import complain, follow, research_status
from dossier.core.errors import UsageError


def research(
    goal: Annotated[list[str] | None, typer.Argument(metavar="[GOAL]", help="The question or topic.")] = None,
    workflow: options.Workflow = "research",
    given: options.Given = None,
    no_web: options.NoWeb = False,
    lang: options.Lang = None,
    model: options.Model = None,
    depth: options.Depth = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="Stop there and write what was found.")] = None,
    max_minutes: Annotated[float | None, typer.Option(metavar="N", help="The same, by the clock.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Leave out pages published before this.")] = None,
    allow_domain: Annotated[list[str] | None, typer.Option(metavar="DOMAIN", help="Read only these sites.")] = None,
    deny_domain: Annotated[list[str] | None, typer.Option(metavar="DOMAIN", help="Never read these sites.")] = None,
    review_plan: Annotated[bool, typer.Option("--review-plan", help="Edit the plan before it is searched.")] = False,
    judge: options.Judge = False,
    share_files: options.ShareFiles = False,
    as_json: options.Json = False,
    verbose: options.Verbose = False,
    no_save: options.NoSave = False,
    report_dir: options.ReportDir = None,
    replay: Annotated[Path | None, typer.Option(metavar="RUN", help="Show a saved run or bundle again.")] = None,
    reaudit: Annotated[bool, typer.Option("--reaudit", help="With --replay, check its claims again.")] = False,
    list_workflows: Annotated[bool, typer.Option("--list-workflows", help="List the workflows and exit.")] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Research a question with local models. Each sentence of the answer is checked against a saved source."""
    from dossier.core.settings import Settings

    if version:
        from importlib import metadata

        print(f"dossier {metadata.version('dossier-research')}")
        return
    settings = Settings.load(
        model=model,
        depth=depth,
        max_tokens=max_tokens,
        max_minutes=max_minutes,
        since=since,
        allow_domains=",".join(allow_domain or ()) or None,
        deny_domains=",".join(deny_domain or ()) or None,
        judge=judge or None,
        share_files=share_files or None,
        verbose=verbose or None,
        report_dir=report_dir,
    )
    if list_workflows:
        from dossier.recipes import list_recipes

        for recipe in list_recipes(settings.config_dir, complain):
            print(f"{recipe.name:<12} {recipe.description}")
        return
    if replay:
        from dossier.cli.saved import show_again

        raise typer.Exit(show_again(replay, settings, reaudit=reaudit, as_json=as_json))
    if reaudit:
        raise UsageError("--reaudit goes with --replay RUN.")

    from dossier import api
    from dossier.recipes import load_recipe

    asked = " ".join(goal or ()) or load_recipe(workflow, settings.config_dir).default_goal or _ask_for_goal()
    if review_plan and not sys.stdin.isatty():
        complain("--review-plan needs a terminal, so the plan goes ahead as it is.")
    job = api.make_job(
        asked, settings, workflow=workflow, sources=given or (), web=not no_web, lang=lang, review_plan=review_plan
    )
    result = follow(lambda session: api.run_job(job, settings, session), settings, as_json=as_json, save=not no_save)
    raise typer.Exit(research_status(result, strict=settings.citation_strict))


def _ask_for_goal() -> str:
    if sys.stdin.isatty():
        print("What should Dossier research? ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline()
