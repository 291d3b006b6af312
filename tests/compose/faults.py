"""What can go wrong with a container that the test started. Each fault lasts for a `with` block."""

import os
import subprocess
from contextlib import contextmanager

from tests.support.commands import run
from tests.support.hub import eventually


def kill_if_running(container):
    """Not `docker kill`, which the restart policy takes for the owner's wish."""
    process = run("docker", "inspect", "--format={{.State.Pid}}", container["Id"])
    command = [*(["sudo"] if os.geteuid() else []), "sh", "-c", f"kill -KILL {process}"]
    return int(process) > 1 and _succeeds(*command)


def _succeeds(*command):
    return subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode == 0


@contextmanager
def kill(container):
    assert kill_if_running(container)
    yield


@contextmanager
def pause(container):
    # On a busy machine, Docker gives up before a thread of low priority has had its turn to stop.
    eventually(lambda: _succeeds("docker", "pause", container["Id"]))
    try:
        yield
    finally:
        run("docker", "unpause", container["Id"])


@contextmanager
def cut(container):
    """From the other services. The gateway keeps its published port."""
    [(network, place)] = (each for each in container["NetworkSettings"]["Networks"].items() if "_default" in each[0])
    run("docker", "network", "disconnect", network, container["Id"])
    try:
        yield
    finally:
        aliases = [f"--alias={alias}" for alias in place["Aliases"]]
        run("docker", "network", "connect", *aliases, network, container["Id"])


@contextmanager
def wipe(container):
    """Redis or Meilisearch, while it runs. Meilisearch is then killed, as it would go on from its open files."""
    if container["Config"]["Labels"]["com.docker.compose.service"] == "redis":
        flush = "redis-cli -a \"$(awk '/^requirepass/ {print $2}' /run/secrets/redis.conf | tr -d '\"')\" flushall"
        assert run("docker", "exec", container["Id"], "sh", "-c", flush) == "OK"
        yield
    else:
        run("docker", "exec", container["Id"], "sh", "-c", "mv /meili_data/data.ms $(mktemp -d /meili_data/lost.XXXX)")
        with kill(container):
            yield
