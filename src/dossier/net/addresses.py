"""Which addresses are public, which are the user's own, and which a page may be read from."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from dossier.core.errors import SourceError, UsageError
from dossier.net import urls

Resolver = Callable[[str], Awaitable[Sequence[str]]]

_LOOKUP_SECONDS = 6
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Protocol assignments, and a cloud host's internal service at an address that looks public.
_NEVER_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "168.63.129.16/32")))
# 100.64.0.0/10 is where overlay networks such as Tailscale put the user's other machines.
_OWN = tuple(
    map(
        ip_network,
        (
            *("0.0.0.0/32", "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"),
            *("100.64.0.0/10", "::/127", "fc00::/7", "fe80::/10"),
        ),
    )
)


async def resolve(host: str) -> Sequence[str]:
    """The system's answer for a name. Raises OSError, which includes a time-out."""
    async with asyncio.timeout(_LOOKUP_SECONDS):
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: str) -> bool:
    ip = _unwrapped(ip_address(address))
    if isinstance(ip, IPv6Address):
        return ip in _GLOBAL_UNICAST and ip.is_global and ip.sixtofour is None and ip.teredo is None
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _NEVER_PUBLIC)


async def is_local(url: str, resolver: Resolver = resolve) -> bool:
    """Whether the host is on the user's own machine or network. A name that does not resolve is not."""
    host = urls.host(url if "//" in url else f"//{url}")
    addresses = await addresses_of(host, resolver) if host else ()
    return bool(addresses) and all(
        any(_unwrapped(ip_address(address)) in network for network in _OWN) for address in addresses
    )


async def addresses_of(host: str, resolver: Resolver) -> Sequence[str]:
    """The addresses of a name or a literal address: none if it does not resolve."""
    with suppress(ValueError):
        return [str(ip_address(host))]
    try:
        return await resolver(host)
    except (OSError, UnicodeError):
        return ()


class Guard:
    """Lets through public addresses, and the hosts that DOSSIER_ALLOW_HOSTS names."""

    def __init__(self, allow_hosts: Sequence[str] = (), resolver: Resolver = resolve) -> None:
        self._own = {_host_and_port(entry) for entry in allow_hosts}
        self._resolver = resolver

    def is_own(self, host: str, port: int) -> bool:
        host = host.lower().rstrip(".")
        return (host, port) in self._own or (host, None) in self._own

    async def addresses(self, host: str, port: int) -> list[str]:
        """What may be dialled for this host. Dial these, and not the name, which could resolve anew."""
        found = await addresses_of(host, self._resolver)
        if not found:
            raise SourceError("unreachable", f"{host} was not found: the name is wrong, or there is no network.")
        allowed = [address for address in found if self.is_own(host, port) or is_public(address)]
        if not allowed:
            name = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
            raise SourceError(
                "refused", f"{name} is not a public address. If it is yours, name it in DOSSIER_ALLOW_HOSTS."
            )
        return allowed


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(ip, IPv6Address):
        return IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip
    return ip


def _host_and_port(entry: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        return str(ip_address(entry)), None
    url = entry if "//" in entry else f"http://{entry}"
    if not urls.is_url(url) or "*" in entry or urlsplit(url).path.strip("/"):
        raise UsageError(f"DOSSIER_ALLOW_HOSTS cannot hold {entry!r}: write each as host or host:port.")
    return urls.host(url), urlsplit(url).port
