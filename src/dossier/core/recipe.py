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
    cove: bool = False  # for agents: verify the findings in fresh contexts before the answer is written
    critic: bool = False  # for agents: score the answer, and research its gaps once more
    prompts: dict[str, str] = {}  # for a pipeline: each stage's prompt, by name
    stages: dict[str, Literal["fast", "strong"]] = {}  # for a pipeline: overrides which model a stage uses
    sources: SourcePolicy = SourcePolicy()
