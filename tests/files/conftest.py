import pytest

from tests.files.project import Project


@pytest.fixture
def project(hub):
    return Project(hub)


@pytest.fixture
def reviewed(hub):
    return Project(hub, "review")
