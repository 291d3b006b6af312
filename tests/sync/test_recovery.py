"""A sync that is cut off, or cannot get through, loses nothing."""

import itertools
import multiprocessing
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from ai_workspace.api.errors import HubError
from ai_workspace.common.server.database import connect
from tests.sync.servers import git
from workspace_worker.sync import service, store
from workspace_worker.sync.exchange import exchange

# The git commands that change nothing: a kill after one is the same as a kill after the step before it.
READING = {"ls-tree", "cat-file", "for-each-ref", "diff-tree", "log", "merge-base", "ls-remote"}


def sync_until_killed(settings, last_step):
    """A step is a git command that has just begun, a reply from memory, or a write of the worker's own state."""
    steps = itertools.count()

    def then_perhaps_die(function, counts=lambda *_: True):
        def call(*arguments, **options):
            result = function(*arguments, **options)
            if counts(*arguments) and next(steps) == last_step:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return call

    subprocess.Popen = then_perhaps_die(subprocess.Popen, lambda command: command[1] not in READING)
    httpx2.Client.send = then_perhaps_die(httpx2.Client.send)
    store.update = then_perhaps_die(store.update)
    list(exchange(settings))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_each_step_loses_nothing(a, remote):
    a.sync()
    for step in itertools.count():
        a.remember("atlas", todo=[f"Local {step}"])
        remote.commit({f"inbox/{step}.md": f"# atlas\n## TODO\n- Remote {step}"})
        child = multiprocessing.get_context("fork").Process(target=sync_until_killed, args=[a.settings, step])
        child.start()
        child.join(60)
        assert child.exitcode in (0, -signal.SIGKILL)
        a.sync()
        assert (a.status().state, a.status().commit) == ("verified", remote.head)
        page = remote.read("memory/atlas.md")
        assert page.count("- Local") == page.count("- Remote") == step + 1
        if child.exitcode == 0:
            break
    assert step >= 12
    assert len(a.sql("SELECT id FROM events")) == 2 * (step + 1)
    assert a.run("verify")["files_published"] == 0
    git(remote.path, "fsck", "--strict")


def test_stale_locks_and_a_damaged_clone_are_got_over(a, remote):
    a.sync()
    [clone] = a.settings.sync_dir.glob("clone-*")
    for name in ("index", "HEAD", "config", "packed-refs", "refs/hub/fetched", "refs/hub/draft"):
        (clone / f"{name}.lock").touch()
    remote.commit({"README.md": "Something to fetch"})
    a.remember("atlas", todo=["Past the locks"])
    a.sync()
    assert remote.holds("Past the locks")

    # As after a power cut.
    for path in clone.glob("objects/*/*"):
        path.unlink()
        path.touch()
    a.remember("atlas", todo=["Past the damage"])
    with pytest.raises(HubError):
        a.sync()
    a.sync()
    assert remote.holds("Past the damage")


def test_an_unreachable_remote_is_reported_and_then_caught_up_with(a, remote):
    a.sync()
    verified = remote.head
    away = remote.path.rename(remote.path.with_name("away"))
    a.remember("atlas", todo=["While it was away"])
    with pytest.raises(HubError, match="no such repository"):
        a.sync()
    status = a.status()
    assert (status.state, status.commit, status.conflicts) == ("waiting", verified, [])
    assert "Nothing is lost" in status.error
    away.rename(remote.path)
    a.sync()
    assert remote.holds("While it was away")
    assert (a.status().state, a.status().error) == ("verified", None)


def test_servers_that_push_at_once_all_get_through(a, b, c, remote):
    with ThreadPoolExecutor() as pool:
        for turn in range(2):
            for number, server in enumerate((a, b, c)):
                server.remember("atlas", todo=[f"Task {turn} of {number}"])
            list(pool.map(lambda server: server.sync(), (a, b, c)))
    assert remote.read("memory/atlas.md").count("- Task") == 6
    assert not git(remote.path, "rev-list", "--merges", "HEAD")


def test_a_sync_that_outlasts_an_unbind_removes_the_clone(a, remote):
    a.sync()
    remote.commit({"inbox/a.md": "# atlas\n## TODO\n- Remote"})
    running = exchange(a.settings)
    next(running)
    with connect(a.settings.conninfo) as connection:
        service.unbind(a.settings, connection)
    with pytest.raises(HubError, match="changed during this sync"):
        list(running)
    assert not list(a.settings.sync_dir.glob("clone-*"))


def test_a_clone_that_only_receives_is_packed(a, remote):
    a.sync()
    [clone] = a.settings.sync_dir.glob("clone-*")
    git(clone, "config", "fetch.unpackLimit", "1")
    git(clone, "config", "gc.autoPackLimit", "1")
    for number in range(4):
        remote.commit({"README.md": f"Edit {number}"})
        a.run("restore")
    assert len(list(clone.glob("objects/pack/*.pack"))) <= 2
