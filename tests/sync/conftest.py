from contextlib import ExitStack
from datetime import timedelta

import pytest

from tests.support.stacks import running_hub
from tests.sync.outside import running_outside
from tests.sync.servers import Remote, running_server

CLOCKS = {
    "a": ("Asia/Seoul", timedelta()),
    "b": ("America/Los_Angeles", timedelta(days=-40, hours=-7)),
    "c": ("UTC", timedelta(hours=30)),
}


@pytest.fixture(scope="session")
def three_servers():
    with running_hub(["postgres"]) as hub, ExitStack() as running:
        yield [running.enter_context(running_server(hub.stack, name, *clock)) for name, clock in CLOCKS.items()]


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path / "owner" / "memory.git")


@pytest.fixture
def outside(tmp_path):
    with running_outside(tmp_path) as mock:
        yield mock


def _empty_and_bound(number):
    @pytest.fixture
    def server(three_servers, tmp_path, remote):
        server = three_servers[number].wiped(tmp_path / f"server {number}")
        server.bind(remote)
        return server

    return server


a, b, c = map(_empty_and_bound, range(3))
