"""The plain command: `dossier GOAL`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from dossier.cli import options
from dossier.cli.output import complain, print_json
from dossier.core.errors import UsageError

_MOST_PIPED = 100_000  # characters; far more than a goal may have


def research(
    context: typer.Context,
    goal: Annotated[list[str] | None, typer.Argument(metavar="GOAL", help="The question or topic.")] = None,
    workflow: options.Workflow = "research",
    given: options.Given = None,
    no_web: options.NoWeb = False,
    lang: options.Lang = None,
    model: options.Model = None,
    depth: options.Depth = None,
    max_tokens: options.MaxTokens = None,
    max_minutes: options.MaxMinutes = None,
    since: options.Since = None,
    allow_domains: options.AllowDomains = None,
    deny_domains: options.DenyDomains = None,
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
    """Research a question with local models. Each sentence of the answer is checked against a saved source.

    \b
    Examples:
      dossier "Who designed the Sydney Opera House?"
      dossier "What is the notice period?" --from lease.pdf --no-web
    """
    if version:
        from importlib import metadata

        print(f"dossier {metadata.version('dossier-research')}")
        return
    settings = options.settings(**context.params)
    if list_workflows:
        from dossier.recipes import list_recipes

        recipes = list_recipes(settings.config_dir, complain)
        if as_json:
            print_json([recipe.model_dump(include={"name", "description"}) for recipe in recipes])
        else:
            print(*(f"{recipe.name:<12} {recipe.description}" for recipe in recipes), sep="\n")
        return
    if replay and goal:
        raise UsageError(f'--replay takes no goal. For a follow-up: dossier ask {replay} "QUESTION"')
    if replay:
        from dossier.cli.saved import show_again

        raise typer.Exit(show_again(replay, settings, reaudit=reaudit, as_json=as_json))
    if reaudit:
        raise UsageError("--reaudit goes with --replay RUN.")

    from dossier import api
    from dossier.cli.running import follow
    from dossier.recipes import load_recipe

    asked = " ".join(goal or ()) or load_recipe(workflow, settings.config_dir).default_goal or _ask_for_goal()
    if review_plan and not sys.stdin.isatty():
        complain("--review-plan needs a terminal, so the plan goes ahead as it is.")
    job = api.make_job(
        asked, settings, workflow=workflow, sources=given or (), web=not no_web, lang=lang, review_plan=review_plan
    )
    raise typer.Exit(follow(partial(api.run_job, job, settings), settings, as_json=as_json, save=not no_save))


def _ask_for_goal() -> str:
    """One line from a person, and all of a pipe or file."""
    try:
        if not sys.stdin.isatty():
            return sys.stdin.read(_MOST_PIPED).removeprefix("\ufeff")
        print("What should Dossier research? ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline()
    except UnicodeDecodeError:
        raise UsageError("The goal on standard input is not UTF-8 text.") from None
