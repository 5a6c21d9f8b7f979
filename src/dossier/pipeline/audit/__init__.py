"""The audit: someone's report, checked claim by claim against what it cites, with no language model."""

from dossier.pipeline.audit.earlier import EarlierRun
from dossier.pipeline.audit.strategy import Submission, run_audit

__all__ = ["EarlierRun", "Submission", "run_audit"]
