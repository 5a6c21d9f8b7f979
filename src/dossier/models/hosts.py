"""Model servers' addresses, as users spell them."""

import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

from dossier.core.errors import UsageError


def ollama_url(host: str) -> str:
    """Follows Ollama's own reading of OLLAMA_HOST: a bare host has port 11434, and one with a scheme has its own."""
    text = host.strip().strip("\"'").strip()
    if text == "ollama.com":
        return "https://ollama.com"
    parts = _split(text, "OLLAMA_HOST", "localhost:11434")
    return _dial(parts, None if "://" in text else 11434).geturl()


def remote_url(base: str) -> str:
    """A bare host gets /v1, and https unless it has a port. The chat endpoint's own address is taken too."""
    parts = _split(base, "REMOTE_BASE_URL", "http://localhost:8080/v1")
    if "://" not in base and parts.port in (None, 443):
        parts = parts._replace(scheme="https")
    parts = _dial(parts, None)
    return parts._replace(path=(parts.path or "/v1").removesuffix("/chat/completions")).geturl()


def _split(text: str, variable: str, example: str) -> SplitResult:
    scheme, _, rest = text.rpartition("://")
    host, slash, path = rest.partition("/")
    try:
        if host.count(":") > 1 and not re.search(r"[\[@]", host):
            host = f"[{ipaddress.IPv6Address(host)}]"
        parts = urlsplit(f"{scheme or 'http'}://{host}{slash}{path}")
        (parts.hostname or "").encode("idna")
        if parts.scheme in ("http", "https") and parts.port != 0 and text.isprintable() and " " not in text:
            return parts
    except ValueError:
        pass
    raise UsageError(f"{variable} is not a server's address. It looks like {example}.")


def _dial(parts: SplitResult, default_port: int | None) -> SplitResult:
    """An address that a server listens on, such as 0.0.0.0, is reached through loopback."""
    host = parts.hostname or "0.0.0.0"
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    login, at, _ = parts.netloc.rpartition("@")
    port = parts.port or default_port
    netloc = login + at + (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
    return parts._replace(netloc=netloc, path=parts.path.rstrip("/"), fragment="")
