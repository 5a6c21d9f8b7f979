"""What every model client offers."""

from typing import Protocol

from dossier.core.messages import ModelInfo, Reply, Request


class Model(Protocol):
    @property
    def info(self) -> ModelInfo: ...

    async def chat(self, request: Request) -> Reply:
        """Raises ModelUnavailable, ContextOverflow or BadReply. A prompt is never cut to fit."""

    async def aclose(self) -> None: ...
