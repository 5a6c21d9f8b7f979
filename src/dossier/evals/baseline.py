"""The scores of the last evaluation that passed."""

import json
from collections.abc import Mapping
from pathlib import Path

from dossier.core.errors import UsageError
from dossier.core.records import Record, text_hash
from dossier.evals.reports import Scored
from dossier.evals.sets import Topic
from dossier.journal.folder import write_whole

FILE_NAME = "eval_latest.json"
LARGEST_FALL = 0.5  # a fall of this much fails


class Baseline(Record):
    cases: dict[str, Scored]


def case_key(topic: Topic, workflow: str) -> str:
    """Scores are comparable across models and versions, but not across topics, concepts or workflows."""
    return text_hash(json.dumps([topic.goal, sorted(topic.must_cover), workflow]))[:16]


def read_baseline(folder: Path) -> dict[str, Scored]:
    path = folder / FILE_NAME
    try:
        return Baseline.model_validate_json(path.read_text(encoding="utf-8-sig")).cases
    except FileNotFoundError:
        return {}
    except (OSError, ValueError):
        raise UsageError(f"{path} cannot be read, or is damaged. Restore it, or delete it to start anew.") from None


def update_baseline(folder: Path, scores: Mapping[str, Scored]) -> None:
    """Cases that were not run keep their scores."""
    write_whole(folder / FILE_NAME, Baseline(cases={**read_baseline(folder), **scores}).model_dump_json(indent=2))


def fault(now: Scored, before: Scored | None) -> str:
    """Why a case fails, or nothing."""
    if now.error:
        return "could not be run"
    if before and round(before.score - now.score, 2) >= LARGEST_FALL:
        return f"fell from {before.score:g}"
    return f"under its minimum of {now.expected_min_score:g}" if now.score < now.expected_min_score else ""
