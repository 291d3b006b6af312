import os

import pytest

from tests.support.stacks import running_hub

PROGRAMS = "postgres,redis,meilisearch,memory,search,indexer,embedder,worker,flower,gateway"


@pytest.fixture(scope="session")
def owner():
    """A stack apart: on the shared one, each wait would be for all that the other tests have stored."""
    with running_hub(os.environ.get("TEST_PROGRAMS", PROGRAMS).split(","), AIW_COLD="true") as hub:
        yield hub
