"""Which model plays which role, and which may see the user's files."""

from collections.abc import Callable, Sequence
from typing import Self, get_args

from dossier.core.errors import DossierError, ModelUnavailable, UsageError
from dossier.core.messages import Role
from dossier.core.records import Health
from dossier.core.settings import Settings
from dossier.models import weights
from dossier.models.base import Model
from dossier.models.catalogue import Catalogue, Choice, embedded_names
from dossier.models.fallback import Fallback, takeover_notice


class Roster:
    def __init__(self, settings: Settings, notify: Callable[[str], None]) -> None:
        self._settings = settings
        self._notify = notify
        self._catalogue = Catalogue(settings, notify)
        self._models: dict[Role, Model] = {}
        self._stand_ins: dict[Role, Model] = {}  # local models, for private calls
        self._told: set[str] = set()
        self.warnings: list[str] = []  # from opening it, when there is no report to put them in yet

    @classmethod
    async def open(cls, settings: Settings, notify: Callable[[str], None], roles: Sequence[Role]) -> Self:
        """Finds each role's model, which may mean a download. None is loaded before its first call."""
        roster = cls(settings, notify)
        try:
            for role in dict.fromkeys(roles):
                await roster._cast(role)
            await roster._find_stand_ins()
        except BaseException:
            await roster.aclose()
            raise
        return roster

    def model(self, role: Role, *, private: bool = False) -> Model:
        """`private` marks a call that holds text from the user's files, or anything derived from it."""
        model = self._models[role]
        if not private or model.info.local or self._settings.share_files:
            return model
        if role not in self._stand_ins:
            raise UsageError(
                f"{model.info.name} runs outside your network, so it may not read your files. "
                "Choose a local model with --model, or pass --share-files to allow it."
            )
        stand_in = self._stand_ins[role]
        if model.info.name not in self._told:
            self._told.add(model.info.name)
            self._notify(
                f"{model.info.name} runs outside your network, so {stand_in.info.name} reads your files in its place. "
                "--share-files lifts this."
            )
        return stand_in

    @property
    def names(self) -> tuple[str, ...]:
        """The roles' models, and any that has stood in for one."""
        stand_ins = [model for role, model in self._stand_ins.items() if self._models[role].info.name in self._told]
        return tuple(dict.fromkeys(model.info.name for model in (*self._models.values(), *stand_ins)))

    def describe(self) -> str:
        """One line, such as "Model: ollama:qwen3:8b (16,384-token window)"."""
        cast = _grouped({role: _label(model) for role, model in self._models.items()})
        return f"{'Models' if len(self.names) > 1 else 'Model'}: {cast}"

    async def aclose(self) -> None:
        await self._catalogue.aclose()

    async def _cast(self, role: Role) -> None:
        own = self._models[role] = await self._catalogue.open(Choice.for_role(role, self._settings))
        if own.info.local:
            self._stand_ins[role] = own
        if role == "strong" and _has_remote(self._settings):
            try:
                remote = await self._catalogue.open(Choice("remote"))
            except ModelUnavailable as error:
                self.warnings.append(takeover_notice(f"remote:{self._settings.remote_model}", own.info.name, error))
            else:
                self._models[role] = own if remote is own else Fallback(remote, own, self._notify)

    async def _find_stand_ins(self) -> None:
        lacking = [role for role in self._models if role not in self._stand_ins]
        if lacking and not self._settings.share_files:
            local = next(iter(self._stand_ins.values()), None) or await self._catalogue.local_stand_in()
            if local:
                self._stand_ins |= dict.fromkeys(lacking, local)


async def check_model(settings: Settings) -> Health:
    """Says what a run would use. It downloads, loads and generates nothing."""
    catalogue = Catalogue(settings, lambda _: None)
    choices: dict[Role, Choice] = {role: Choice.for_role(role, settings) for role in get_args(Role)}
    try:
        found = {choice: await _look_up(choice, catalogue, settings) for choice in dict.fromkeys(choices.values())}
        labels = {role: found[choice] for role, choice in choices.items()}
        if _has_remote(settings):
            labels["strong"] = await _look_up(Choice("remote"), catalogue, settings)
    except DossierError as error:
        detail, stop, fix = str(error).rpartition(". ")
        if not stop:
            detail, fix = fix.rstrip("."), "Correct that setting in the environment or in .env."
        return Health(name="Model", ok=False, detail=f"{detail}.", fix=fix)
    finally:
        await catalogue.aclose()
    return Health(name="Model", ok=True, detail=_grouped(labels))


async def _look_up(choice: Choice, catalogue: Catalogue, settings: Settings) -> str:
    if model := await catalogue.served(choice):
        return _label(model)
    weights.require_engine()
    names = embedded_names(choice)
    why = "" if choice.provider else f"{catalogue.why_not_ollama}; "
    if name := weights.cached(names, settings):
        return f"embedded:{name} ({why}ready)"
    return f"embedded:{' or '.join(names)} ({why}the first run downloads and prepares it)"


def _has_remote(settings: Settings) -> bool:
    return bool(settings.remote_base_url) and not settings.model


def _label(model: Model) -> str:
    where = "" if model.info.local else ", outside your network"
    return f"{model.info.name} ({model.info.window:,}-token window{where})"


def _grouped(labels: dict[Role, str]) -> str:
    roles = {label: [role for role in labels if labels[role] == label] for label in labels.values()}
    if len(roles) == 1:
        return next(iter(roles))
    return "; ".join(f"{', '.join(names)}: {label}" for label, names in roles.items())
