import pytest

from tests.compose.images import base_images
from tests.compose.stack import ComposeStack
from tests.support.commands import copy_checkout


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    stack = ComposeStack(copy_checkout(tmp_path_factory.mktemp("clone")), base_images())
    try:
        stack.build()
        yield stack
    finally:
        stack.remove()


@pytest.fixture
def stack(built):
    """The stack, serving with no settings, whatever the test before did to it."""
    settings = [path for name in (".env", "compose.override.yaml") if (path := built.folder / name).exists()]
    for path in settings:
        path.unlink()
    if settings or not built.answers("/healthz"):
        built.up()
    return built


@pytest.fixture
def owner(stack):
    return stack.owner()


@pytest.fixture
def throwaway(stack):
    """For a test that leaves the volumes unfit for the next."""
    yield stack
    stack.compose("down", "--volumes", "--remove-orphans", "--timeout=1")
