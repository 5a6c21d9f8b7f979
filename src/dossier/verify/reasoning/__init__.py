"""Sentences that cite nothing: results of the calculator, conclusions, and words that claim nothing."""

from dossier.verify.reasoning.derivation import derive
from dossier.verify.reasoning.inference import infer
from dossier.verify.reasoning.notes import is_phrase, states_fact

__all__ = ["derive", "infer", "is_phrase", "states_fact"]
