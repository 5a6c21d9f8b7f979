import pytest

from dossier.core.errors import UsageError
from dossier.net.addresses import Guard, is_local, is_public
from tests.support.failures import fails
from tests.support.wire import PUBLIC, resolver

DNS = resolver({"nas.lan": ["192.168.1.5"], "example.org": [PUBLIC], "both.example": ["10.0.0.1", PUBLIC]})


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
        *("255.255.255.255", "192.0.0.192", "::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:220:1::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"])
def test_public(address):
    assert is_public(address)


async def test_only_the_public_addresses_of_a_name_may_be_dialled():
    guard = Guard(resolver=DNS)
    assert await guard.addresses("both.example", 443) == [PUBLIC]
    assert "DOSSIER_ALLOW_HOSTS" in await fails(guard.addresses("nas.lan", 80), "refused")
    await fails(guard.addresses("unknown.example", 80), "unreachable")


async def test_an_allowed_host_is_allowed_on_the_port_named():
    guard = Guard(["NAS.lan:8080", "::1", "http://10.0.0.2:81/"], DNS)
    assert await guard.addresses("nas.lan", 8080) == ["192.168.1.5"]
    assert await guard.addresses("::1", 1234) == ["::1"]
    assert await guard.addresses("10.0.0.2", 81) == ["10.0.0.2"]
    await fails(guard.addresses("nas.lan", 22), "refused")


@pytest.mark.parametrize("entry", ["*", "nas.lan:web", "10.0.0.0/8"])
def test_a_bad_allowed_host_is_named(entry):
    with pytest.raises(UsageError, match="DOSSIER_ALLOW_HOSTS"):
        Guard([entry])


async def test_local_means_every_address_is_the_users_own():
    for url in ("http://127.0.0.1:11434", "nas.lan:11434", "http://[::1]", "0.0.0.0", "http://100.101.1.2/v1"):
        assert await is_local(url, DNS), url
    for url in ("https://example.org", "https://both.example", "https://unknown.example", "http://198.18.0.5", ""):
        assert not await is_local(url, DNS), url
