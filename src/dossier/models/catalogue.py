"""Turns a model's name, or the lack of one, into a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from rapidfuzz.distance import OSA

from dossier.core.errors import ModelUnavailable, UsageError
from dossier.core.messages import Role
from dossier.core.settings import Settings
from dossier.models import hosts, ollama, openai, weights
from dossier.models.base import Model
from dossier.models.embedded import EmbeddedModel
from dossier.models.server import Rejected, Server, Unreachable

_PROVIDERS = ("ollama", "remote", "embedded")


@dataclass(frozen=True)
class Choice:
    """An empty provider or name is left to Dossier."""

    provider: str = ""
    name: str = ""

    @classmethod
    def parse(cls, text: str | None) -> Self:
        """A name without a provider is Ollama's."""
        provider, _, name = (text or "").partition(":")
        if provider.lower() in _PROVIDERS:
            return cls(provider.lower(), name.strip())
        return cls("ollama", text) if text else cls()

    @classmethod
    def for_role(cls, role: Role, settings: Settings) -> Self:
        own = {
            "planner": settings.ollama_model_planner,
            "researcher": settings.ollama_model_researcher,
            "evaluator": settings.ollama_model_evaluator,
            "fast": settings.model_fast,
            "strong": settings.model_strong,
        }[role]
        return cls.parse(settings.model or own or settings.ollama_model)


class Catalogue:
    """Opens each model once, so that roles with the same model share its queue and its memory."""

    def __init__(self, settings: Settings, notify: Callable[[str], None]) -> None:
        self._settings = settings
        self._notify = notify
        self._servers: dict[str, Server] = {}
        self._chosen: dict[Choice, Model] = {}
        self.opened: dict[str, Model] = {}
        self.why_not_ollama = ""  # once the automatic choice has passed it over

    async def open(self, choice: Choice) -> Model:
        """May download and quantise an embedded model."""
        if choice not in self._chosen:
            model = await self.served(choice)
            if model is None:
                if not choice.provider and "ollama_host" in self._settings.model_fields_set:
                    self._notify(f"OLLAMA_HOST is set, but {self.why_not_ollama}. The embedded engine is used instead.")
                name = await weights.obtain(embedded_names(choice), self._settings, self._notify)
                model = EmbeddedModel(name, self._settings)
            self._chosen[choice] = self.opened.setdefault(model.info.name, model)
        return self._chosen[choice]

    async def served(self, choice: Choice) -> Model | None:
        """The server's model that a choice stands for, or None where it falls to the embedded engine."""
        if choice.provider == "embedded":
            return None
        if choice.provider == "remote":
            return await self._remote(choice.name or self._settings.remote_model)
        server = await self._ollama()
        if choice.name:
            return ollama.OllamaModel(server, await _named_card(server, choice.name), self._settings)
        try:
            card = await ollama.best_card(server)
        except (Unreachable, Rejected):
            if choice.provider or not server.on_this_machine:  # the user meant that server
                raise
            self.why_not_ollama = f"no Ollama answers at {server.address}"
            return None
        if card:
            return ollama.OllamaModel(server, card, self._settings)
        if choice.provider or not server.on_this_machine:
            raise ModelUnavailable(
                f"Ollama at {server.address} has no chat model of its own. Pull one, or name one in OLLAMA_MODEL."
            )
        self.why_not_ollama = f"Ollama at {server.address} has no chat model of its own"
        return None

    async def local_stand_in(self) -> Model | None:
        """A local model that is ready to use, with no download."""
        for choice in dict.fromkeys((Choice.parse(self._settings.ollama_model), Choice())):
            try:
                model = await self.served(choice)
            except ModelUnavailable:
                continue
            if model is None and (name := weights.cached(embedded_names(choice), self._settings)):
                model = EmbeddedModel(name, self._settings)
            if model and model.info.local:
                return self.opened.setdefault(model.info.name, model)
        return None

    async def aclose(self) -> None:
        for model in self.opened.values():
            await model.aclose()
        for server in self._servers.values():
            await server.aclose()

    async def _ollama(self) -> Server:
        url = hosts.ollama_url(self._settings.ollama_host)
        return await self._server(url, "Start Ollama with `ollama serve`, or correct OLLAMA_HOST.")

    async def _remote(self, name: str) -> Model:
        settings = self._settings
        if not settings.remote_base_url:
            raise UsageError(f"remote:{name} needs REMOTE_BASE_URL, such as http://localhost:8080/v1.")
        key = settings.remote_api_key.get_secret_value().strip() if settings.remote_api_key else None
        if key and not (key.isascii() and key.isprintable()):
            raise UsageError("REMOTE_API_KEY holds a character that no key has. Copy it again.")
        url, fix = hosts.remote_url(settings.remote_base_url), "Start it, or correct REMOTE_BASE_URL."
        server = await self._server(url, fix, key)
        served = await openai.inspect(server, name)
        # Ollama's /v1 layer cuts long prompts silently, and does not tell its cloud models from its own.
        if url.endswith("/v1") and (await openai.peek(server, "../")).get("text") == "Ollama is running":
            server = await self._server(url.removesuffix("/v1"), fix, key)
            return ollama.OllamaModel(server, await ollama.read_card(server, name), settings, "remote")
        return openai.OpenAIModel(server, name, served, settings)

    async def _server(self, url: str, fix: str, key: str | None = None) -> Server:
        if url not in self._servers:
            self._servers[url] = await Server.at(url, self._settings, fix=fix, key=key)
        return self._servers[url]


async def _named_card(server: Server, name: str) -> ollama.Card:
    """Ollama's names have colons too, so a provider counts as misspelt only once the name is not found."""
    try:
        return await ollama.read_card(server, name)
    except ModelUnavailable:
        first, colon, rest = name.partition(":")
        meant = [provider for provider in _PROVIDERS if OSA.distance(first.lower(), provider) == 1]
        if colon and meant and first.lower() != "llama":  # which is a family of models
            raise ModelUnavailable(f"There is no provider {first!r}. Did you mean {meant[0]}:{rest}?") from None
        raise


def embedded_names(choice: Choice) -> list[str]:
    return [choice.name] if choice.name else weights.defaults()
