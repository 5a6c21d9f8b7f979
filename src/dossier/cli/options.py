"""Flags that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from dossier.core.settings import Settings

Given = Annotated[
    list[str] | None, typer.Option("--from", metavar="FILE|FOLDER|URL", help="Also read this. May be repeated.")
]
NoWeb = Annotated[bool, typer.Option("--no-web", help="Use only what --from gives.")]
Workflow = Annotated[str, typer.Option(metavar="NAME|FILE", help="A workflow from --list-workflows, or a recipe file.")]
Lang = Annotated[str | None, typer.Option(metavar="CODE", help="The answer's language. By default, the goal's.")]
Model = Annotated[
    str | None, typer.Option(metavar="KIND:NAME", help="ollama:NAME, remote:NAME or embedded:HUB_ID, for every role.")
]
Depth = Annotated[str | None, typer.Option(metavar="quick|standard|deep", help="How much to read.")]
MaxTokens = Annotated[int | None, typer.Option(metavar="N", help="Stop at N tokens, and write what was found.")]
MaxMinutes = Annotated[float | None, typer.Option(metavar="N", help="Stop after N minutes, and write what was found.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Leave out pages published before this.")]
AllowDomains = Annotated[
    list[str] | None, typer.Option("--allow-domain", metavar="DOMAIN", help="Read only these sites. May be repeated.")
]
DenyDomains = Annotated[
    list[str] | None, typer.Option("--deny-domain", metavar="DOMAIN", help="Never read these sites. May be repeated.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show each thought, action and observation.")]
NoSave = Annotated[bool, typer.Option("--no-save", help="Write no report and no journal.")]
ReportDir = Annotated[Path | None, typer.Option(metavar="DIR", help="Where runs are saved. By default, ./runs.")]
Judge = Annotated[bool, typer.Option("--judge", help="Let a small local entailment model settle paraphrases.")]
ShareFiles = Annotated[
    bool, typer.Option("--share-files", help="Let your files shape web queries and go to remote models.")
]
Again = Annotated[bool, typer.Option("--again", help="Start afresh, and do not go on from the last time.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The file's encoding, if not UTF-8 or UTF-16.")]
Parallel = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=1000, help="Goals at once. By default 1, or 100 with workers.")
]
Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, its report, or the name that runs lists.")]


def settings(**flags: object) -> "Settings":
    """From those flags that are named as a setting is. A switch that was left off leaves it to the environment."""
    from dossier.core.settings import Settings

    given = {name: ",".join(each) or None if isinstance(each, list | tuple) else each for name, each in flags.items()}
    return Settings.load(**{name: given[name] for name in Settings.model_fields if given.get(name, False) is not False})
