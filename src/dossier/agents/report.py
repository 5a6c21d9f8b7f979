"""What a specialist hands back, after the gate."""

from dataclasses import dataclass
from typing import Literal

from dossier.core.records import Passage, Source
from dossier.core.results import Claim

Grade = Literal["PASS", "WEAK", "FAIL"]


@dataclass(frozen=True)
class Report:
    task: str
    findings: tuple[Claim, ...] = ()
    rejected: tuple[Claim, ...] = ()
    passages: tuple[Passage, ...] = ()  # all that the specialist was shown
    opened: tuple[Source, ...] = ()
    stopped: str = ""  # why it ended without reporting
    outage: bool = False
    dead_end: bool = False  # another pass could not do better
    private: bool = False
    grade: Grade | None = None
    fault: str = ""  # the evaluator's

    @property
    def citation_check(self) -> str:
        """Gives verdicts and not the failed words, so that an invention is not read, and repeated, further on."""
        line = f"**Citation check:** {len(self.findings)} confirmed"
        if self.rejected:
            line += f", {len(self.rejected)} removed ({', '.join(sorted({c.verdict for c in self.rejected}))})"
        return f"{line}."
