"""A model's own markup, kept out of the text that goes to it and comes from it."""

import json
import re

from dossier.text.surrogates import well_formed

_CONTROL_TOKEN = re.compile(r"<(?=[|｜][\w▁]{1,40}[|｜]>|(?:start|end)_of_turn>)|\[(?=/?INST\])")
_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def as_text(content: str) -> str:
    """Breaks up chat-template tokens, with which a page could otherwise end its turn and speak as the system."""
    return well_formed(_CONTROL_TOKEN.sub(r"\g<0> ", content))


def split_thinking(content: str, thinking: str = "") -> tuple[str, str]:
    """The answer and the thinking, with whatever the model left between think tags moved to the second."""
    if not _THINK_TAG.search(content) or _is_json(content):
        return _THINK_TAG.sub("", content).strip(), thinking.strip()
    first, *rest = _THINK_TAG.split(content)
    # Some templates open the tag themselves, so that the reply only closes it.
    opened_by_template = rest[0] == "/" and any(text.strip() for text in rest[1::2])
    answer, thoughts = ([], [thinking, first]) if opened_by_template else ([first], [thinking])
    for slash, text in zip(rest[::2], rest[1::2], strict=True):
        (answer if slash else thoughts).append(text)
    return "".join(answer).strip(), "\n".join(text.strip() for text in thoughts if text.strip())


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
