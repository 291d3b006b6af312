"""What Git has stored of a blocked file is kept from commands too, and Git goes on working."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.support.hub import eventually, fresh
from workspace_files.commands import Command, Runner
from workspace_files.runner.execution import Order

GIT = "git -c user.name=Ann -c user.email=ann@example.com -c protocol.file.allow=always"
KEY = "-----BEGIN OPENSSH PRIVATE" + " KEY-----"
HISTORY = f"""
    echo alpha > plan.md; echo A=wombat1 > .env; mkdir -p .aws/deep; echo wombat2 > .aws/deep/settings
    printf -- '{KEY}\\nwombat3\\n' > deploy; echo wombat4 > prod.tfvars; git add .; {GIT} commit -qm one
    git rm -q -r --cached .env .aws deploy prod.tfvars; printf '.env*\\n.aws\\ndeploy\\n*.tfvars\\n' > .gitignore
    echo beta >> plan.md; git add .; {GIT} commit -qm two
    echo wombat5 > .env.stashed; git add -f .env.stashed; {GIT} stash -q
    echo wombat6 > .env.unstaged; git add -f .env.unstaged; git reset -q
"""
# Git would open a file that is no older than the index, to see whether it has changed.
STAGED = "echo wombat7 > .env.staged; touch -t 202601010000 .env.staged; git add -f .env.staged"
KEPT = f"echo wombat8 > a.pem; touch -t 202601010000 a.pem; git add a.pem; {GIT} commit -q --amend --no-edit"
# With Git, and with each file of the store put into a repository in the scratch folder.
EVERYTHING = """
    exec 2>/dev/null; git init -q $TMPDIR/own
    for store in $(find . -type d -name objects); do
        git --git-dir=$store/.. cat-file --batch-all-objects --batch
        for pack in $store/pack/*.pack; do git -C $TMPDIR/own unpack-objects < $pack; done
        cp -r $store/?? $TMPDIR/own/.git/objects
    done
    git -C $TMPDIR/own cat-file --batch-all-objects --batch; grep -rs wom .git
"""


@contextmanager
def running(**variables):
    with TemporaryDirectory() as short, TemporaryDirectory() as projects:
        command = [sys.executable, "-m", "workspace_files.runner", Path(short, "s"), projects]
        with subprocess.Popen(command, env=os.environ | variables) as process:
            try:
                runner = Runner(Path(short, "s"))
                if eventually(lambda: (now := runner.condition()) != "unavailable" and now) != "confined":
                    pytest.skip("this kernel has no Landlock")
                yield runner, Path(projects)
            finally:
                process.terminate()


class Repository:
    def __init__(self, runner, projects, options=""):
        self.runner, self.folder = runner, projects / fresh("p")
        self.folder.mkdir()
        self.as_owner(f"git init -q {options}")

    def as_owner(self, script):
        return subprocess.check_output(["sh", "-ec", script], cwd=self.folder, text=True).strip()

    def run(self, command, folders=("",)):
        return Command("p", Order(self.folder.name, [*folders], command, 60, confined=True)).run(self.runner)

    def all_that_can_be_read(self, before="", **more):
        return self.run(before + EVERYTHING, **more).output


@pytest.fixture(scope="module")
def runner():
    with running() as started:
        yield started


@pytest.fixture
def repository(runner):
    return Repository(*runner)


@pytest.mark.parametrize(
    ("options", "packing"),
    [
        ("", ":"),
        ("", "git gc -q; git multi-pack-index write; git update-index --split-index"),
        ("--object-format=sha256", "git repack -qad"),
    ],
)
def test_no_stored_copy_is_read_and_git_still_works(runner, options, packing):
    repository = Repository(*runner, options)
    repository.as_owner(f"{HISTORY}\n{KEPT}\n{packing}\n{STAGED}")
    seen = repository.all_that_can_be_read()
    assert "alpha\nbeta" in seen and "wombat" not in seen and "masked" not in seen
    shown = repository.run("git show HEAD~:.env")
    assert shown.exit_code and "'.env in Git'" in shown.message
    work = repository.run(
        "echo gamma >> plan.md && git status -s && git diff -U0 plan.md | tail -1 && git reset -q && "
        f"git add plan.md && {GIT} commit -qm three && git log -p --format=%s plan.md | grep '^[+ot][a-z]'"
    )
    assert work.output == "A  .env.staged\n M plan.md\n+gamma\nthree\n+gamma\ntwo\n+beta\none\n+alpha\n"
    assert work.message == ""
    assert repository.as_owner("git fsck --no-dangling 2>/dev/null; git show HEAD~2:.env") == "A=wombat1"


def test_a_harmless_name_or_another_place_does_not_open_it(repository):
    repository.as_owner(f"{HISTORY}\ngit repack -qd; {STAGED}")
    ids = repository.as_owner("git hash-object .env .env.unstaged .env.staged").split()
    staging = "; ".join(f"git update-index --add --cacheinfo 100644,{each},{each}.txt" for each in ids)
    renaming = repository.run(f"{staging}; git rm -q --cached .env.staged; {GIT} commit -qm three")
    assert renaming.exit_code == 0
    moves = (
        "rm .git/objects/info/ai*; echo {} > .git/objects/info/ai-workspace.json; mv .git/objects/pack .git/refs/a; "
        "mv .git/objects .git/refs/b; for f in .git/objects/*/*; do ln $f .git/FOUND; mv $f .git/FOUND; done; "
    )
    before = sorted(repository.folder.glob(".git/objects/*/*"))
    assert "wombat" not in repository.all_that_can_be_read(moves)
    assert sorted(repository.folder.glob(".git/objects/*/*")) == before


def test_nor_does_a_submodule_a_bare_copy_or_a_patch(repository):
    repository.as_owner(
        f"""git init -q origin; cd origin; {HISTORY} cd ..; git clone -q --bare origin mirror.git
        git init -q plain; cd plain; echo wombat8 > db.txt; git add .; {GIT} commit -qm one; cd ..
        {GIT} submodule -q add $PWD/origin library; {GIT} submodule -q add $PWD/plain secrets; rm -rf plain
        echo wombat9 > .env; git add .env; GIT_EDITOR='sed -i 1s/^/one/' {GIT} commit -qv
        mkdir -p .git/lfs/objects/ab; echo wombat10 > .git/lfs/objects/ab/cd"""
    )
    seen = repository.all_that_can_be_read("mv .git/lfs .git/refs/lfs; mv .git/COMMIT_EDITMSG .git/MESSAGE; ")
    assert "alpha\nbeta" in seen and "wombat" not in seen and "masked" not in seen
    assert repository.run("git -C library log --format=%s; git -C mirror.git show HEAD:plan.md").output == (
        "two\none\nalpha\nbeta\n"
    )
    hidden = repository.run("cd mirror.git/objects; chmod 0 ..; cat ??/* 2>/dev/null | wc -c; chmod 755 ..")
    assert hidden.output == "0\n"


def test_nor_is_anything_read_of_a_folder_that_is_not_approved(repository):
    repository.as_owner(
        f"""mkdir open; echo wombat1 > closed.md; git add .; {GIT} commit -qm one
        git init -q open/app; cd open/app; echo alpha > plan.md; git add .; {GIT} commit -qm one
        git worktree add -q ../../beside; cd ../../beside; echo wombat2 > draft.md; git add ."""
    )
    seen = repository.all_that_can_be_read("git show HEAD:closed.md; cd open; ", folders=["open"])
    assert "alpha" in seen and "wombat" not in seen


def test_content_that_the_command_can_read_anyway_is_not_withheld(repository):
    repository.as_owner(
        f"""echo A= | tee .env > .env.example; touch -t 202601010000 .env; git add .; {GIT} commit -qm one; git gc -q
        echo alpha > plan.md; git add plan.md; git reset -q"""
    )
    job = repository.run(f"git add plan.md && {GIT} commit -qm two && git show HEAD:plan.md HEAD:.env.example")
    assert (job.output, job.message) == ("alpha\nA=\n", "")


def test_with_no_git_in_the_image_no_object_is_read():
    with running(PATH="/usr/sbin") as started:
        repository = Repository(*started)
        repository.as_owner(HISTORY)
        job = repository.run("/bin/cat .git/objects/??/* 2>&-; /bin/cat plan.md")
    assert job.output == "alpha\nbeta\n" and "'.git/objects'" in job.message
