"""A remote model with another behind it."""

from collections.abc import Callable

from dossier.core.errors import BadReply, ModelError, ModelUnavailable
from dossier.core.messages import ModelInfo, Reply, Request
from dossier.models.base import Model


def takeover_notice(remote: str, backup: str, error: ModelError) -> str:
    return f"{remote} failed, so {backup} takes over. {error}"


class Fallback:
    """The backup takes over for good once the remote model is unavailable or spoils two replies in a row."""

    def __init__(self, remote: Model, backup: Model, notify: Callable[[str], None]) -> None:
        self._remote = remote
        self._backup = backup
        self._notify = notify
        self._spoiled = 0
        self._failed = False

    @property
    def info(self) -> ModelInfo:
        remote, backup = self._remote.info, self._backup.info
        if self._failed:
            return backup
        # Any call may end up with the backup.
        both = {"native_tools": remote.native_tools and backup.native_tools, "local": remote.local and backup.local}
        return remote.model_copy(update=both)

    async def chat(self, request: Request) -> Reply:
        if not self._failed:
            try:
                reply = await self._remote.chat(request)
            except BadReply as error:
                self._spoiled += 1
                if self._spoiled < 2:
                    raise
                self._give_up(error)
            except ModelUnavailable as error:
                self._give_up(error)
            else:
                self._spoiled = 0
                return reply
        return await self._backup.chat(request)

    async def aclose(self) -> None:
        await self._remote.aclose()
        await self._backup.aclose()

    def _give_up(self, error: ModelError) -> None:
        if not self._failed:
            self._failed = True
            self._notify(takeover_notice(self._remote.info.name, self._backup.info.name, error))
