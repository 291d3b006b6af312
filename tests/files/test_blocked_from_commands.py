"""Inside an approved folder, a command is kept from what the file tools block, and can still work."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import py_landlock
import pytest

import ai_workspace
import workspace_files
from tests.files.project import Project
from tests.support.hub import eventually
from workspace_files.commands import Command, Runner
from workspace_files.runner.execution import Order

GIT = "git -c user.name=Ann -c user.email=ann@example.com"
SECRETS = {
    ".env": "GREETING=wombat\n",
    "app/.env.local": "wombat",
    "app/tls/server.key": "wombat",
    ".aws/settings": "wombat",
    "deploy": "-----BEGIN OPENSSH PRIVATE" + " KEY-----\nwombat\n",
}


@pytest.fixture(autouse=True)
def _needs_landlock(hub):
    if hub.api("GET", "/projects")["commands"] != "confined":
        pytest.skip("this kernel has no Landlock")


@pytest.fixture
def repository(hub):
    project = Project(hub, files={"plan.md": "alpha\n", ".env.example": "GREETING=\n", "node_modules/a/ca.pem": "root"})
    remote = "git remote add origin https://ann:" + "wombat@example.com/a.git"
    subprocess.run(
        f"git init -q && git add . && {GIT} commit -qm one && {remote}", shell=True, cwd=project.folder, check=True
    )
    for path, content in SECRETS.items():
        project.put(path, content)
    return project


def run(project, command):
    return project.ended(project.run(command))


def test_no_way_to_a_blocked_file_reads_or_changes_it(repository):
    attempts = (
        "cat $f; cat ./app/../$f; cat /proc/self/cwd/$f; ln -s $f soft; cat soft; echo x > soft; ln $f hard; cat hard",
        "cp $f copy; cat copy; mv $f moved; mv $f node_modules; mv $f $TMPDIR; echo x >> $f; truncate -s0 $f",
        "chmod 0 $f; mv copy $f; rm -f $f soft",
    )
    modes = {path: (repository.folder / path).stat().st_mode for path in SECRETS}
    job = run(
        repository,
        f"exec 2>/dev/null; for f in {' '.join(SECRETS)}; do {'; '.join(attempts)}; done; mv .aws open; "
        "cp -r app $TMPDIR; mv app node_modules; mv app $TMPDIR; grep -r wom . $TMPDIR; echo end",
    )
    assert job["output"] == "end\n" and "'app/tls/server.key'" in job["message"]
    kept = [path for path in SECRETS if path != "deploy"]
    assert all(repository.bytes(path).decode() == SECRETS[path] for path in kept)
    assert all((repository.folder / path).stat().st_mode == modes[path] for path in kept)


def test_git_works_and_is_given_nothing_to_run(repository):
    config = repository.bytes(".git/config")
    job = run(repository, f"echo beta >> plan.md && git status -s -uno && {GIT} commit -qam two && git log --format=%s")
    assert (job["output"], job["exitCode"]) == (" M plan.md\ntwo\none\n", 0)
    attempts = (
        "echo x > .git/hooks/pre-commit",
        "cp plan.md new && mv new .git/hooks/pre-commit",
        "ln -s ../../plan.md .git/hooks/pre-commit",
        "git config core.pager x",
        "echo x >> .git/config",
        "mv .git old",
        "rm -r .git/objects",
        "git init -q app",
        "git init -q --bare app/bare",
        "echo x > .envrc",
    )
    job = run(repository, "; ".join(f"({each}) 2>/dev/null && echo {number}" for number, each in enumerate(attempts)))
    assert job["output"] == "" and repository.bytes(".git/config") == config
    assert run(repository, "git log --format=%s; git remote get-url origin")["output"] == (
        "two\none\nhttps://example.com/a.git\n"
    )


def test_an_ordinary_build_works_beside_blocked_files(repository):
    repository.put("Makefile", "include .env\nout/run: plan.md\n\tmkdir -p out\n\tcp /bin/cat out/run\n")
    steps = (
        "make -s && out/run plan.md .env.example node_modules/a/ca.pem",
        "cp -p out/run top && mv top tool && ./tool /dev/stdin < plan.md && ln tool twin && ln -s tool link",
        "sed -i s/alpha/omega/ plan.md && tar cf $TMPDIR/t plan.md && tar xOf $TMPDIR/t > /dev/stderr",
        "mkfifo pipe && (echo piped > pipe &) && cat pipe",
        "mv out $TMPDIR && rm -r pipe twin link node_modules",
        "echo x > $TMPDIR/test.pem && umask 077 && echo made > new.txt && stat -c %a new.txt",
    )
    job = run(repository, " && ".join(steps))
    assert (job["output"], job["exitCode"]) == ("alpha\nGREETING=\nrootalpha\nomega\npiped\n600\n", 0)


def test_a_command_changes_no_mode_outside_its_folders(hub):
    project = Project(hub, files={"open/a": "", "closed/b": ""})
    project.grant(approvedFolders=["open"])
    before = (project.folder / "closed/b").stat().st_mode
    assert run(project, "chmod 700 open/a && ! chmod 777 closed/b")["exitCode"] == 0
    assert (project.folder / "closed/b").stat().st_mode == before


def test_the_runner_needs_only_what_its_bundle_holds(tmp_path):
    for package in (py_landlock, ai_workspace, workspace_files):
        (tmp_path / package.__name__).symlink_to(Path(package.__file__).parent)
    subprocess.run([sys.executable, "-ESBc", "import workspace_files.runner.__main__"], cwd=tmp_path, check=True)


def test_a_kernel_without_landlock_runs_no_command(tmp_path):
    old_kernel = "import py_landlock; py_landlock.get_abi_version = lambda: 0"
    start = f"{old_kernel}; from workspace_files.runner.__main__ import main; main()"
    (tmp_path / "p").mkdir()
    with TemporaryDirectory() as short:
        runner = Runner(Path(short, "s"))
        with subprocess.Popen([sys.executable, "-c", start, Path(short, "s"), tmp_path]) as process:
            try:
                eventually(lambda: runner.condition() == "unsupported")
                ending = Command("p", Order("p", [""], ": > made", 30, confined=False)).run(runner)
            finally:
                process.terminate()
    assert ending.state == "failed" and not (tmp_path / "p/made").exists()
