"""The `files` profile: the service and its runner, in their own containers."""

import os

import pytest

from tests.files.project import Project

pytestmark = [pytest.mark.compose, pytest.mark.timeout(1800)]


@pytest.fixture
def projects(stack, tmp_path):
    (tmp_path / "projects").mkdir()
    yield tmp_path / "projects"
    stack.compose("rm", "--stop", "--force", "files", "runner")


def start(stack, projects, **settings):
    user = os.geteuid() or 1026
    settings |= {"COMPOSE_PROFILES": "files", "AIW_PROJECTS": projects, "PUID": user, "PGID": 100}
    (stack.folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    stack.compose("build", "files", "runner")
    owner = stack.up()
    project, sibling = (Project(owner, mode="delete", root=projects) for _ in range(2))
    for path in (projects, *projects.rglob("*")):
        os.chown(path, user, -1)
    return project, sibling


def approved(project, command):
    return project.ended(project.decide(project.run(command)))


def test_an_agent_changes_a_file_and_runs_a_command(stack, projects):
    project, sibling = start(stack, projects)
    change = project.patch()
    assert (change["state"], project.bytes()) == ("done", b"omega beta beta\n")
    built = approved(project, 'git --version && make --version && python3 -c \'open("made", "w").write("yes")\'')
    assert (built["exitCode"], project.bytes("made")) == (0, b"yes"), built
    assert project.decide(change, "undo")["state"] == "done" and project.bytes() == b"alpha beta beta\n"

    runner = stack.containers()["runner"]
    assert set(runner["NetworkSettings"]["Networks"]) == {"none"}
    assert {mount["Destination"] for mount in runner["Mounts"]} == {"/projects", "/run/runner"}
    if built["confined"]:
        assert "alpha" not in approved(project, f"cat ../{sibling.folder.name}/plan.md")["output"]


def test_commands_run_in_an_image_of_the_owners_that_has_no_python(stack, projects):
    project, _ = start(stack, projects, AIW_RUNNER_IMAGE=stack.containers()["redis"]["Config"]["Image"])
    assert "Redis server" in approved(project, "! command -v python3 && redis-server --version")["output"]
