"""What a run produces: claims with verdicts, the body that arranges them, and what it cost."""

from typing import Literal, Self

from pydantic import model_validator

from dossier.core.records import Record, Source, Unread

Verdict = Literal[
    "quoted",
    "supported",
    "derived",
    "translated",
    "inferred",
    "partial",
    "conflict",
    "not_found",
    "unreadable",
    "unresolved",
    "uncited",
    "unchecked",  # with CITATION_CHECK=0, or where a bundle lacks what a claim rests on
]
PASSING: frozenset[Verdict] = frozenset({"quoted", "supported", "derived", "translated"})
FAILING: frozenset[Verdict] = frozenset({"partial", "conflict", "not_found", "unreadable", "unresolved", "uncited"})

Status = Literal["complete", "partial", "no_evidence"]
Value = str | int | float | bool | None


class Evidence(Record):
    """Where a claim was looked for. `quote` is exactly `start:end` of the saved text with that hash."""

    source: str
    quote: str | None = None
    page: int | None = None
    sha256: str | None = None
    start: int | None = None
    end: int | None = None


class Claim(Record):
    """One sentence or table cell, as plain text with no citation marks."""

    text: str
    verdict: Verdict
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()
    formula: str | None = None  # of a derived claim
    rests_on: tuple[str, ...] = ()  # the passing sentences behind a derived or inferred claim
    original: str | None = None  # the checked sentence behind a translated one
    repair: Literal["recited", "rewritten", "source_words"] | None = None
    draft: str | None = None  # what the model first wrote, where a repair changed the words
    change: Literal["holds", "changed", "gone", "unreached"] | None = None  # in a refresh
    previous: tuple[Evidence, ...] = ()  # in a refresh, what the earlier run saw

    @property
    def passed(self) -> bool:
        return self.verdict in PASSING

    @property
    def failed(self) -> bool:
        return self.verdict in FAILING

    @property
    def lapsed(self) -> bool:
        """It held once, and a refresh could not confirm it again."""
        return self.change not in (None, "holds")


class Cell(Record):
    """`text` is shown, `value` is sorted and exported (None is unknown), and `claims` index `Result.claims`."""

    text: str
    value: Value = None
    claims: tuple[int, ...] = ()


class Heading(Record):
    kind: Literal["heading"] = "heading"
    text: str
    level: int = 2


class Paragraph(Record):
    """Sentences, as indexes into `Result.claims`."""

    kind: Literal["paragraph"] = "paragraph"
    claims: tuple[int, ...]
    bullet: bool = False


class Note(Record):
    """Words that claim nothing about the world: a gap, a constraint, an assumption, a failure."""

    kind: Literal["note"] = "note"
    text: str
    bullet: bool = False


class Grid(Record):
    """A table. The one with `keys` is the recipe's evidence table, which also goes to the JSON and a CSV file."""

    kind: Literal["grid"] = "grid"
    caption: str = ""
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    keys: tuple[str, ...] = ()


class Pin(Record):
    label: str
    latitude: float
    longitude: float
    kind: Literal["row", "place"] = "row"


class Map(Record):
    """A sketch of where things are, drawn with no tile server."""

    kind: Literal["map"] = "map"
    caption: str = ""
    pins: tuple[Pin, ...]
    lines: tuple[tuple[Pin, ...], ...] = ()


Block = Heading | Paragraph | Note | Grid | Map


class Usage(Record):
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    largest_prompt_tokens: int = 0
    searches: int = 0
    pages_read: int = 0
    files_read: int = 0
    seconds: float = 0


class Job(Record):
    """What was asked for. For an audit, `goal` names the report."""

    kind: Literal["research", "audit", "ask", "refresh"] = "research"
    goal: str
    workflow: str = "research"
    given: tuple[str, ...] = ()  # --from
    web: bool = True
    lang: str = "en"
    review_plan: bool = False
    parent: str | None = None  # the run that this one follows up, refreshes or is audited against


class Outcome(Record):
    """What a strategy hands back. The rest of a result is read from the journal."""

    status: Status
    body: tuple[Block, ...] = ()
    claims: tuple[Claim, ...] = ()
    figures: tuple[tuple[str, str], ...] = ()
    claim_blocks: bool = False
    interrupted: bool = False


class Result(Record):
    """The outcome of any run. Claims that no block of `body` places are the "Not confirmed" ones.

    An audit's or a refresh's body places failing claims too, since it shows someone's text as it stands.
    """

    job: Job
    status: Status
    body: tuple[Block, ...] = ()
    claims: tuple[Claim, ...] = ()
    rejected: tuple[Claim, ...] = ()  # findings that failed on the way, and never reached the writer
    sources: tuple[Source, ...] = ()
    unread: tuple[Unread, ...] = ()
    queries: tuple[str, ...] = ()  # every query that left the machine
    withheld: tuple[str, ...] = ()  # those not sent, because they drew on the user's files
    shared_context: str = ""  # the ledger
    notices: tuple[str, ...] = ()
    figures: tuple[tuple[str, str], ...] = ()  # labelled measures of quality, such as coverage
    claim_blocks: bool = False  # list the audit as [CLAIM n] / [QUOTE n] / [SRC n]
    models: tuple[str, ...] = ()
    usage: Usage = Usage()
    interrupted: bool = False  # can be resumed
    reaudited: bool = False  # its verdicts are today's, and not the run's own
    started_at: str = ""
    report: str | None = None

    @model_validator(mode="after")
    def _places_its_own_claims(self) -> Self:
        if any(not 0 <= index < len(self.claims) for index in self.placed()):
            raise ValueError("the body names a claim that is not there")
        return self

    def placed(self) -> list[int]:
        """The indexes of the claims in the body, in reading order."""
        found: list[int] = []
        for block in self.body:
            if isinstance(block, Paragraph):
                found += block.claims
            elif isinstance(block, Grid):
                found += (index for row in block.rows for cell in row for index in cell.claims)
        return list(dict.fromkeys(found))

    def not_confirmed(self) -> list[Claim]:
        placed = set(self.placed())
        return [claim for index, claim in enumerate(self.claims) if index not in placed]
