"""Settings, from flags, then the environment, then `.env`."""

import os
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from dossier.core import days
from dossier.core.env_file import read_env_file
from dossier.core.errors import UsageError
from dossier.core.paths import expand_home


def _split(value: object) -> object:
    return value.replace(",", " ").replace(";", " ").split() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_split)]
Count = Annotated[int, Field(ge=1)]
Folder = Annotated[Path, BeforeValidator(expand_home)]
Depth = Literal["quick", "standard", "deep"]

# These are spelled as they are in the environment. All others take DOSSIER_ before them.
_UNPREFIXED = (
    *("ollama_", "model_fast", "model_strong", "remote_", "planner_", "researcher_", "max_parallel_researchers"),
    *("evaluator_", "citation_", "verbose", "report_dir", "output_lang", "tavily_", "searxng_"),
)
_WANTED = {
    "int_parsing": "a whole number in digits alone, such as 8192",
    "float_parsing": "a number such as 0.5",
    "bool_parsing": "1 or 0",
}


def variable(field: str) -> str:
    """The environment variable behind a field."""
    return (field if field.startswith(_UNPREFIXED) else f"dossier_{field}").upper()


class Settings(BaseModel):
    """`Settings()` holds the defaults alone, and `Settings.load()` also reads the environment and `.env`."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True)

    model: str | None = None  # --model
    ollama_host: str = "http://localhost:11434"
    ollama_model: str | None = None
    ollama_model_planner: str | None = None
    ollama_model_researcher: str | None = None
    ollama_model_evaluator: str | None = None
    model_fast: str | None = None
    model_strong: str | None = None
    remote_base_url: str | None = None
    remote_api_key: SecretStr | None = None
    remote_model: str = "gpt-oss-120b"
    ollama_temperature: float = Field(default=0.2, ge=0, le=2)
    ollama_num_predict: int = Field(default=2048, ge=64)
    ollama_reasoning: bool = True
    context: int | None = Field(default=None, ge=2048)
    tool_calls: Literal["auto", "native", "schema"] = "auto"
    parallel_calls: Count | None = None  # to one model at a time

    planner_max_iters: Count = 8
    researcher_max_iters: Count = 6
    max_parallel_researchers: Count = 3
    evaluator_enabled: bool = True
    evaluator_retry: int = Field(default=1, ge=0)
    depth: Depth = "standard"
    max_tokens: Count | None = None
    max_minutes: float | None = Field(default=None, gt=0)

    citation_check: bool = True
    citation_strict: bool = False
    judge: bool = False
    judge_model: str = "cross-encoder/nli-deberta-v3-small"

    search: Names = ()  # providers, in order; by default those that are set up, else ddgs
    tavily_api_key: SecretStr | None = None
    searxng_url: str | None = None
    brave_api_key: SecretStr | None = None
    openalex_api_key: SecretStr | None = None
    contact: str | None = None  # the user's own, for services that ask for one
    allow_hosts: Names = ()
    allow_domains: Names = ()
    deny_domains: Names = ()
    since: Annotated[date, BeforeValidator(days.first_day)] | None = None
    domain_quality: Names = ()  # such as "example.org=2"
    chromium: str | None = None
    share_files: bool = False
    geocoder_url: str | None = None
    osrm_url: str | None = None

    verbose: bool = False
    output_lang: str | None = None
    report_dir: Folder = Path("runs")
    cache_dir: Folder = Field(default_factory=lambda: platformdirs.user_cache_path("dossier"))
    config_dir: Folder = Field(default_factory=lambda: platformdirs.user_config_path("dossier"))

    serve_token: SecretStr | None = None
    temporal_address: str | None = None
    temporal_namespace: str = "default"
    temporal_queue: str = "dossier"
    temporal_heartbeat: float = Field(default=60, ge=3, le=86_400)  # seconds of silence before a run is handed on

    @classmethod
    def load(cls, **flags: Any) -> Self:
        """Flags that are None, and variables that are empty, count as not given."""
        values: dict[str, Any] = {}
        for layer in (read_env_file(Path(".env"), [variable(name) for name in cls.model_fields]), os.environ):
            values |= {name: value for name in cls.model_fields if (value := (layer.get(variable(name)) or "").strip())}
        values |= {name: value for name, value in flags.items() if value is not None}
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            where = f"--{name.replace('_', '-')}" if flags.get(name) is not None else variable(name)
            wanted = _WANTED.get(problem["type"]) or problem["msg"].removeprefix("Input should be ")
            wanted = days.HOW if name == "since" else wanted
            raise UsageError(f"{where} cannot be {str(values[name])!r}. It must be {wanted}.") from None

    def secrets(self) -> tuple[str, ...]:
        """Every key, so that it can be kept out of what is saved and shown."""
        return tuple(value.get_secret_value() for _, value in self if isinstance(value, SecretStr))

    def without_keys(self, message: str) -> str:
        for secret in self.secrets():
            message = message.replace(secret, "(key)")
        return message
