"""One call in a fresh context, for one job."""

from collections.abc import Sequence
from typing import Any

from dossier.core.errors import BadReply
from dossier.core.messages import Message, Schema, System, User
from dossier.models.base import Model
from dossier.runtime.budget import prompt_tokens
from dossier.runtime.complete import complete
from dossier.runtime.scope import Scope
from dossier.runtime.shapes import conform, loads


async def ask(
    scope: Scope,
    model: Model,
    shape: Schema,
    *,
    purpose: str,
    system: str,
    question: str,
    material: Sequence[str] = (),
    examples: Sequence[Message] = (),
    max_tokens: int | None = None,
    think: bool = False,
    closing: bool = False,
) -> dict[str, Any]:
    """The reply, in `shape`. Raises ModelError or CapReached.

    `material` comes before the question, best first: what does not fit the window is left off its end, with a notice.
    """
    correction = ""

    def fit(room: int) -> list[Message]:
        for kept in range(len(material), -1, -1):
            user = "\n\n".join(filter(None, ["\n".join(material[:kept]), question, correction]))
            messages: list[Message] = [System(content=system), *examples, User(content=user)]
            if kept <= 1 or prompt_tokens(messages) <= room:
                break
        if kept < len(material):
            scope.notice(f"{purpose}: {len(material) - kept} of {len(material)} items were left out to fit the window.")
        return messages

    for _ in range(2):
        reply = await complete(
            scope, model, fit, purpose, shape=shape, think=think, max_tokens=max_tokens, closing=closing
        )
        try:
            if reply.cut:
                raise ValueError("it was too long, and was cut off")
            answer: dict[str, Any] = conform(loads(reply.content), shape)
            return answer
        except ValueError as problem:
            fault = str(problem)
            keys = ", ".join(shape["properties"])
            correction = f"Your last reply was unusable: {fault}. Reply with one short JSON object with keys: {keys}."
    raise BadReply(f"The model's reply for {purpose} was unusable: {fault}.")
