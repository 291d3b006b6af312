import pytest
from hypothesis import HealthCheck, settings

from tests.support.stacks import running_hub

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    """The owner of one whole stack that the tests share. Use fresh names and folders, and leave it running."""
    with running_hub(AIW_COLD="true", AIW_PROJECTS=str(tmp_path_factory.mktemp("projects"))) as owner:
        yield owner


@pytest.fixture
def anyio_backend():
    return "asyncio"
