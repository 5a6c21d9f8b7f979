"""A recipe: the prompts and roster that turn the shared runtime to one job."""

from typing import Literal

from pydantic import ConfigDict, Field

from dossier.core.records import Record, SourcePolicy

ToolName = Literal["web_search", "browse_page", "fetch_raw"]
Words = tuple[str, ...]


class Part(Record):
    """People write these by hand, so a misspelt key is refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Specialist(Part):
    """The planner reaches one through `spawn_NAME` and `spawn_NAMEs`, which `description` describes."""

    name: str
    description: str
    prompt: str
    example: str = ""  # a worked exchange, shown only to models that answer under a schema
    tools: tuple[ToolName, ...] = ("web_search", "browse_page", "fetch_raw")
    task: str | None = None  # if set, it runs with this task even where the planner forgets it; {goal} is filled in
    after: tuple[str, ...] = ()  # specialists that must report first


class Planner(Part):
    prompt: str
    example: str = ""


class Column(Part):
    """What a table says of each row: read from the sources or, with `function`, computed."""

    key: str
    label: str = ""
    type: Literal["text", "number", "money", "flag"] = "text"
    unit: str = ""
    per: str = ""  # the period of an amount, such as "month"
    min: float | None = None  # a figure outside these is taken to be something else
    max: float | None = None
    better: Literal["low", "high"] | None = None
    show: Literal["always", "filled", "asked", "never"] = "always"

    data: Words = ()  # schema.org properties, best first
    fallback_data: Words = ()  # those that count only where no source says otherwise
    headings: Words = ()  # of a table's column, or a label beside the value
    periodic_headings: Words = ()  # those that count only where the period is stated
    avoid: Words = ()  # these beside a value mean that it is something else
    avoid_anywhere: Words = ()  # and so do these, anywhere in its sentence or the heading over it
    lesser: Words = ()  # an amount with these beside it counts only where there is no other
    unlabelled: bool = False  # an amount in the right currency or unit counts without a heading
    suffixes: Words = ()  # words after a number, as in "4 stars"
    words: dict[str, float] = Field(default_factory=dict)  # words that stand for a number
    patterns: Words = ()  # regular expressions, whose first group is the value
    yes: Words = ()  # for a flag: regular expressions
    no: Words = ()
    shared: bool = False  # stated once for all the rows of a group
    adds: bool = False  # several amounts in one source are summed
    ask: str = ""  # the question for the model, where code found nothing

    wanted: Words = ()  # words in a goal that ask for this flag or place, or that come before this text
    wish: bool = False  # a flag that is asked for adds to the score, and rules nothing out
    rules_out: Words = ()  # regular expressions for text that keeps a row from the picks, whatever the goal
    when: str = ""  # the column counts only if the goal asks for this other one
    assume: float | None = None  # stands in a sum for an unknown amount, and is marked

    function: Literal["sum", "ratio", "score", "nearest", "distance", "distances"] | None = None
    of: Words = ()
    weights: dict[str, float] = Field(default_factory=dict)
    to: str = ""  # a place's name, or a kind of place

    @property
    def title(self) -> str:
        return self.label or self.key.replace("_", " ").capitalize()

    @property
    def numeric(self) -> bool:
        return self.type in ("number", "money") or self.function not in (None, "nearest")


class Place(Part):
    """A point, or the line `through` all the places of one kind, in their order."""

    name: str
    kind: str = ""
    latitude: float | None = Field(default=None, ge=-90, le=90)
    longitude: float | None = Field(default=None, ge=-180, le=180)
    through: str = ""
    aliases: Words = ()
    approximate: bool = False


class EvidenceTable(Part):
    """One row for each thing. The fields from `name` to `longitude` hold the keys of columns with a special part."""

    columns: tuple[Column, ...] = Field(min_length=1)
    title: str = ""
    name: str = ""  # what a row is called; by default the first column
    group: str = ""  # what several rows belong to
    anchor: str = ""  # the number that says what sort of thing a row is
    measure: str = ""  # the figure that, beside the anchor or a name, makes a row out of running text
    address: str = ""
    latitude: str = ""
    longitude: str = ""
    same: Words = ()  # columns in which two listings of one thing agree
    rank: Words = ()  # columns to sort by, after the constraints
    summary: Words = ()  # columns shown for the picks

    types: Words = ()  # schema.org types of a row
    group_types: Words = ()
    generic: Words = ()  # regular expressions for headings that name nothing
    filler: Words = ()  # words that do not tell two names apart

    searches: Words = ()  # made by code, whatever the model does; {goal} is filled in
    follow: Words = ()  # labels of links worth opening on a site that was read
    wishes: Words = ()  # words in a goal that come before things to score by
    criteria: Words = ()  # words in a goal that come before further columns
    wish_weight: float = Field(default=2, gt=0)
    currency: str = ""  # of the assumed amounts
    stale_days: int = Field(default=90, ge=1)
    findings_title: str = ""
    topics: Words = ()  # where the specialists found nothing, a sentence on each is quoted from the other pages

    places: tuple[Place, ...] = ()
    distance_unit: Literal["km", "mi"] = "km"
    near: float = Field(default=1.5, gt=0)  # what "near" means in a goal
    reach: float = Field(default=50, gt=0)  # a place farther than this belongs to another area

    @property
    def name_key(self) -> str:
        return self.name or self.columns[0].key

    def column(self, key: str) -> Column:
        return next(column for column in self.columns if column.key == key)


class Recipe(Part):
    name: str
    description: str
    strategy: Literal["agents", "pipeline"] = "agents"
    default_goal: str | None = None
    planner: Planner | None = None
    specialists: tuple[Specialist, ...] = ()
    rubric: str = ""
    cove: bool = False  # for agents: verify the findings in fresh contexts before the answer is written
    critic: bool = False  # for agents: score the findings, and research their gaps once more
    prompts: dict[str, str] = Field(default_factory=dict)  # for a pipeline: each stage's prompt, by name
    # For a pipeline: overrides which model a stage uses.
    stages: dict[str, Literal["fast", "strong"]] = Field(default_factory=dict)
    sources: SourcePolicy = SourcePolicy()
    table: EvidenceTable | None = None
