"""The one exception tree. A message names the cause and, where there is one, the fix."""

from typing import Literal

Failure = Literal[
    "empty",  # the service answered, and had nothing
    "throttled",
    "blocked",  # the site or service said no
    "misconfigured",
    "unreachable",
    "timeout",
    "refused",  # we said no: not a public address, or not one that a model may open
    "robots",
    "filtered",  # by the allow or deny list, the "since" date or domain quality
    "missing",  # 404, a soft 404, or no such file
    "challenge",
    "consent",
    "paywall",
    "needs_browser",
    "too_large",
    "scanned",
    "encrypted",
    "broken",
    "unsupported",
]


class DossierError(Exception):
    """Anything that Dossier can explain to its user."""

    exit_status = 1


class UsageError(DossierError):
    """A flag, setting or input file is wrong."""

    exit_status = 2


class SourceError(DossierError):
    """A search, page or file gave nothing to cite."""

    def __init__(self, failure: Failure, message: str) -> None:
        super().__init__(failure, message)
        self.failure: Failure = failure
        self.message = message

    def __str__(self) -> str:
        return self.message


class ModelError(DossierError):
    """A model call failed."""


class ModelUnavailable(ModelError):
    """The server is down, misconfigured or lacks the model, so asking again will not help."""


class ContextOverflow(ModelError):
    """The prompt does not fit the window."""


class BadReply(ModelError):
    """This sample is unusable, and another may be fine."""


class RunError(DossierError):
    """A run folder cannot be read or written."""
