import pytest

from tests.support.runs import document, folder_of, quick_reader  # noqa: F401
from tests.support.world import ASK_BRIDGE, ASK_HARBOUR, ASK_TOWER


@pytest.fixture(autouse=True)
def _quick(quick_reader):  # noqa: F811
    pass


@pytest.fixture
def run(world, capsys):
    """The folder of a finished run with three claims, each from a page of its own."""
    found = document(capsys, f"{ASK_BRIDGE} {ASK_TOWER} {ASK_HARBOUR}")
    world.site.requests.clear()
    world.model.requests.clear()
    world.model.log.clear()
    return folder_of(found["report"])
