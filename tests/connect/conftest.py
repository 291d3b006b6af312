from functools import partial

import pytest

from ai_workspace.cli.local.programs import free_ports
from tests.connect.client_site import running_site
from tests.connect.machine import Machine
from tests.support.stacks import MEMORY_ONLY, running_hub


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "home of 민수")


@pytest.fixture
def agent(hub):
    return hub.agent()


@pytest.fixture
def hook(machine, agent):
    return partial(machine.hook, agent)


@pytest.fixture
def owners(machine, hub):
    """A machine on which the owner's token is set."""
    return Machine(machine.home, AIW_URL=hub.stack.url, AIW_TOKEN=hub.token)


@pytest.fixture(scope="package")
def client_site():
    with running_site() as site:
        yield site


@pytest.fixture(scope="package")
def public_hub(client_site):
    """A stack with OAuth on. Loopback is the one address at which that needs no HTTPS."""
    port = str(free_ports("gateway")["gateway"])
    settings = {"AIW_PUBLIC_URL": f"http://127.0.0.1:{port}/", "AIW_OAUTH_REDIRECTS": "https://app.example/callback"}
    settings["AIW_ALLOWED_ORIGINS"] = "https://first.example, https://App.example/"
    settings["AIW_OAUTH_CLIENT_SITES"] = client_site.url
    with running_hub((*MEMORY_ONLY, "redis", "worker"), AIW_PORT=port, **settings) as owner:
        yield owner
