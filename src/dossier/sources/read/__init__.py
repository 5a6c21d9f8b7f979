"""Turns the bytes of a page or file into a `Document`, in worker processes and under limits."""

from dossier.sources.read.reader import Reader

__all__ = ["Reader"]
