"""The project as people install it: from a wheel or a git URL, with nothing of the checkout in reach."""

import re
import sys
import tomllib
import zipfile

import pytest

from tests.support.commands import CHECKOUT, attempt, clean_environment, copy_checkout, run

pytestmark = [pytest.mark.install, pytest.mark.timeout(900)]

UV = (sys.executable, "-m", "uv")
BASE_INSTALL_MEGABYTES = 50


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("repository"))
    git = ("git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=0")
    run(*git, "init")
    run(*git, "add", "--all")
    run(*git, "commit", "--message=Snapshot")
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built by way of the source distribution, so that a file missing from either is missed here."""
    folder = tmp_path_factory.mktemp("dist")
    run(*UV, "build", "--python", sys.executable, "--out-dir", folder, repository)
    return next(folder.glob("*.whl"))


def install(requirement, folder):
    """Returns the command, in a new environment with the locked versions."""
    run(*UV, "venv", "--python", sys.executable, folder / "venv")
    locked = CHECKOUT / "requirements.lock"
    run(*UV, "pip", "install", "--python", folder / "venv/bin/python", "-c", locked, requirement, cwd=folder)
    return folder / "venv/bin/ai-workspace"


def outside_the_checkout(folder):
    return {"cwd": folder, "env": clean_environment(AIW_HOME=folder / "home", COLUMNS=200)}


def test_the_wheel_holds_every_file_of_every_package_and_nothing_else(repository, wheel):
    packages = [
        marker.parent for marker in (*repository.glob("src/*/*.typed"), *repository.glob("services/*/*/*.typed"))
    ]
    files = {
        path.relative_to(each.parent).as_posix() for each in packages for path in each.rglob("*") if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        shipped = set(archive.namelist())
    assert "workspace_gateway/__main__.py" in files
    assert {name for name in shipped if ".dist-info/" not in name} == files
    assert any(name.endswith("licenses/LICENSE") for name in shipped)


def test_the_lock_has_every_declared_library():
    def names(requirements):
        return {re.sub("[_.]", "-", re.match(r"[\w.-]+", line)[0].lower()) for line in requirements}

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    declared = names(project["dependencies"]).union(*map(names, project["optional-dependencies"].values()))
    assert declared - names((CHECKOUT / "requirements.lock").read_text().splitlines()) == {project["name"]}


def test_the_base_install_is_light_and_its_cli_starts(wheel, tmp_path):
    command, options = install(wheel, tmp_path), outside_the_checkout(tmp_path)
    files = [path for path in (tmp_path / "venv/lib").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < BASE_INSTALL_MEGABYTES * 10**6
    assert not {"celery", "fastapi", "psycopg", "unstructured"} & {path.parent.name for path in files}
    assert "recall" in run(command, "--help", **options)
    for needs_the_server in ("serve", "demo"):
        refused = attempt(command, needs_the_server, **options)
        assert refused.returncode and "`server` extra" in refused.stderr, refused.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_passes(source, repository, wheel, tmp_path):
    url = wheel.as_uri() if source == "wheel" else f"git+{repository.as_uri()}"
    command = install(f"ai-workspace-hub[server] @ {url}", tmp_path)
    shown = run(command, "demo", **outside_the_checkout(tmp_path))
    assert "2,200,000원" in shown and "source_unavailable" in shown
    assert "A question in the other language" in shown and "may be outdated by" in shown
