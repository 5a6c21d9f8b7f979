"""A small entailment model as the checker's second opinion. It needs the `judge` extra."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from dossier.core.errors import ModelUnavailable, UsageError
from dossier.core.extras import require

_WINDOW = 512
_BATCH = 8


class EntailmentModel:
    """Called with (premise, claim) pairs, it gives the probability that each premise entails its claim."""

    def __init__(self, tokenizer: Any, model: Any, label: int) -> None:
        self._tokenizer, self._model, self._label = tokenizer, model, label
        self._lock = threading.Lock()  # a fast tokenizer cannot be shared between threads

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        import torch

        scores: list[float] = []
        with self._lock, torch.inference_mode():
            for at in range(0, len(pairs), _BATCH):
                premises, claims = map(list, zip(*pairs[at : at + _BATCH], strict=True))
                batch = self._tokenizer(
                    premises, claims, padding=True, truncation=True, max_length=_WINDOW, return_tensors="pt"
                )
                scores += self._model(**batch).logits.softmax(-1)[:, self._label].tolist()
        return scores


@cache  # a server or a batch asks for it at each run
def load_judge(name: str) -> EntailmentModel:
    """`name` is a model on the Hugging Face hub, or a folder that holds one."""
    require("judge", "torch", "transformers")
    from transformers import AutoModelForSequenceClassification, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
        model = AutoModelForSequenceClassification.from_pretrained(name, use_safetensors=True).eval()
    except (OSError, ValueError) as error:
        raise ModelUnavailable(f"The judge {name} could not be loaded: {str(error).splitlines()[0]}") from error
    labels = {label.lower(): number for number, label in model.config.id2label.items()}
    if "entailment" not in labels:
        raise UsageError(f"{name} is not an entailment model: its labels are {', '.join(labels)}")
    return EntailmentModel(tokenizer, model, labels["entailment"])
