"""Dossier's own Markdown report, of which only the answer is audited: not what failed, the appendices or the trace."""

import re
from collections.abc import Sequence

_START, _END = "<!-- answer -->", "<!-- end of answer -->"
# For a report whose editor dropped the comments.
_AUDIT_HEADING = "## Citation audit (final answer)"
_APPENDICES = ("## Claims that failed", "## What changed", "## Not confirmed", "## Sources", _AUDIT_HEADING)

_MARK = re.compile(r" ?(?<![\\*])(\*{1,2})\([^\n]{1,600}?\)\1(?!\*)")
_TALLY = re.compile(r"[^.:]{1,60}: \d[^.]{0,60}[,;][^.\d]{0,40}\d[^.]{0,80}\.")
_ENTRY = re.compile(r"\[(\d{1,4})\] ")
_ADDRESS = re.compile(r"(?:^|: )(?:(<https?://[^<>]+>)|`+ ?([^`]+?) ?`+)\s*$")


def own_answer(lines: Sequence[str]) -> tuple[list[str], dict[int, str]] | None:
    """The answer's lines and its sources by number, or None for someone else's report. Code blocks are gone already."""
    bare = [line.strip() for line in lines]
    if _START not in bare and _AUDIT_HEADING not in bare:
        return None
    start = bare.index(_START) if _START in bare else next((n for n, s in enumerate(bare) if s and s[0] not in "#>"), 0)
    if _END in bare[start:]:
        # What an editor typed just outside the comments reads as part of the answer, so it is checked too.
        ends = (n for n in range(bare.index(_END, start), len(bare)) if bare[n].startswith("## "))
    else:
        ends = (n for n in range(start, len(bare)) if bare[n] in _APPENDICES)
    end = next(ends, len(bare))
    opening = [line for line in bare[:start] if not line.startswith(("# ", ">")) and not _TALLY.fullmatch(line)]
    sources: dict[int, str] = {}
    for line in bare[end:]:
        if entry := _ENTRY.match(line):
            rest = line[entry.end() :]
            address = _ADDRESS.search(rest[-5000:])
            sources.setdefault(int(entry[1]), (address[1] or f"`{address[2]}`") if address else rest)
    return [*opening, *(_MARK.sub("", line) for line in lines[start:end])], sources
