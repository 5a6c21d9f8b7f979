import pytest

from dossier.core.errors import SourceError


async def fails(awaitable, failure):
    """Checks that a search or a fetch fails in the way named, and gives the message."""
    with pytest.raises(SourceError) as caught:
        await awaitable
    assert caught.value.failure == failure, caught.value
    return str(caught.value)
