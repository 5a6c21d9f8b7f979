"""Which model plays which role."""

from collections.abc import Callable, Sequence
from typing import Self

from dossier.core.messages import Role
from dossier.core.settings import Settings
from dossier.models import weights
from dossier.models.base import Model
from dossier.models.embedded import EmbeddedModel


class Roster:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.names = (model.info.name,)

    @classmethod
    async def open(cls, settings: Settings, notify: Callable[[str], None], roles: Sequence[Role]) -> Self:
        names = [settings.model.removeprefix("embedded:")] if settings.model else weights.defaults()
        return cls(EmbeddedModel(await weights.obtain(names, settings, notify), settings))

    def model(self, role: Role, *, private: bool = False) -> Model:
        return self._model

    def describe(self) -> str:
        return f"Model: {self.names[0]}"

    async def aclose(self) -> None:
        await self._model.aclose()
