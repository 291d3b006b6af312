import pytest

from tests.search.library import Library
from tests.support.stacks import running_hub

PROGRAMS = ("postgres", "redis", "meilisearch", "search", "indexer", "worker", "gateway")


@pytest.fixture(scope="session")
def library():
    """A stack of its own, since these tests stop its parts and take its roots away."""
    with running_hub(PROGRAMS, AIW_EXCLUDE="private/, *.bak.txt, !keep.bak.txt, 비공개*", AIW_MAX_FILE_MIB="2") as hub:
        yield Library(hub)


@pytest.fixture
def folder(library):
    return library.hub.new_folder()
