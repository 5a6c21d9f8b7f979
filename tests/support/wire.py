"""Stand-ins for DNS and for public hosts, so that no test dials anything but loopback."""

import os

import httpcore2

PUBLIC = "93.184.216.34"


def resolver(names):
    """DNS that knows only these names. A value is a list of addresses, or a function that gives one."""

    async def resolve(host):
        if host not in names:
            raise OSError("no such name")
        return names[host]() if callable(names[host]) else names[host]

    return resolve


def without_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def public_leads_to(site, monkeypatch):
    """Connections to PUBLIC end at `site`, and any other off loopback fails. Gives the list of those dialled."""
    without_proxies(monkeypatch)
    connect, dialled = httpcore2.AnyIOBackend.connect_tcp, []

    async def rewired(self, host, port, *more, **named):
        dialled.append((host, port))
        assert host in (PUBLIC, "127.0.0.1")
        return await connect(self, "127.0.0.1", site.port if host == PUBLIC else port, *more, **named)

    monkeypatch.setattr(httpcore2.AnyIOBackend, "connect_tcp", rewired)
    return dialled
