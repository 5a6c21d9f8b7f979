"""What the agents of one run know of each other's work."""

from dataclasses import dataclass, field
from textwrap import shorten
from typing import Literal

from dossier.core.results import Claim

Kind = Literal["Searched", "Opened", "Reported"]
_DIGEST_LINES = 6  # of each kind; the latest are kept


@dataclass
class Ledger:
    findings: list[Claim] = field(default_factory=list)  # that passed: what a run cut short can still say
    rejected: list[Claim] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)  # queries not sent, because they drew on the user's files
    _entries: dict[tuple[Kind, str], bool] = field(default_factory=dict)

    def add(self, kind: Kind, text: str, *, private: bool) -> None:
        self._entries.setdefault((kind, shorten(text, 240, placeholder="…")), private)

    def digest(self, *, private: bool) -> str:
        """For a prompt. Without `private`, it holds nothing drawn from the user's files."""
        return self._lines(private, _DIGEST_LINES)

    def whole(self) -> str:
        return self._lines(True, len(self._entries))

    def _lines(self, private: bool, most: int) -> str:
        lines = []
        for kind in ("Searched", "Opened", "Reported"):
            texts = [text for (k, text), secret in self._entries.items() if k == kind and (private or not secret)]
            if texts:
                lines.append(f"{kind}: " + "; ".join(texts[-most:]))
        return "\n".join(lines)
