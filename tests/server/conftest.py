import pytest

from tests.server.served import Pause, Served
from tests.support.scripted import Scripted
from tests.support.world import World


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with World(Scripted(), tmp_path_factory.mktemp("served") / "runs") as world, Served(world) as served:
        yield served


@pytest.fixture
def served(shared_server):
    yield shared_server
    vars(shared_server.world.script).clear()


@pytest.fixture
def pause():
    pause = Pause()
    yield pause
    pause.lifted.set()
