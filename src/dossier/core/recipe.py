"""A recipe: the prompts and roster that turn the shared runtime to one job."""

from typing import Literal

from dossier.core.records import Record, SourcePolicy

ToolName = Literal["web_search", "browse_page", "fetch_raw"]


class Specialist(Record):
    """The planner reaches one through `spawn_NAME` and `spawn_NAMEs`, which `description` describes."""

    name: str
    description: str
    prompt: str
    example: str = ""  # a worked exchange, shown only to models that answer under a schema
    tools: tuple[ToolName, ...] = ("web_search", "browse_page", "fetch_raw")
    task: str | None = None  # if set, it runs with this task even where the planner forgets it; {goal} is filled in
    after: tuple[str, ...] = ()  # specialists that must report first


class Planner(Record):
    prompt: str
    example: str = ""


class Recipe(Record):
    name: str
    description: str
    strategy: Literal["agents", "pipeline"] = "agents"
    default_goal: str | None = None
    planner: Planner | None = None
    specialists: tuple[Specialist, ...] = ()
    rubric: str = ""
    sources: SourcePolicy = SourcePolicy()
