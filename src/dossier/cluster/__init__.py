"""Runs on other machines: Temporal says which worker has a run, and the shared runs folder holds all else."""

from dossier.cluster.client import count_workers, hand_over
from dossier.cluster.worker import work

__all__ = ["count_workers", "hand_over", "work"]
