"""The compose stack under faults, with 16 agents at work. `make test-faults` runs every fault, and CI a few.

`ARGS="-k replicated"` runs one half, and `ARGS="-k 'not replicated'"` the other. `FAULTS="embedder kill:postgres wipe"`
runs only the faults of that service, that one fault, and those of that kind.
"""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import workspace_memory
from tests.compose.faults import cut, kill, kill_if_running, pause, wipe
from tests.compose.load import Load
from tests.compose.work import find_and_read, write_quotation
from tests.support.commands import run
from tests.support.hub import eventually

pytestmark = [pytest.mark.compose, pytest.mark.timeout(3600)]

FULL = os.environ.get("TEST_FAULTS") == "full"
SERVICES = (
    "postgres",
    "memory",
    "gateway",
    "search",
    "indexer",
    "embedder",
    "meilisearch",
    "redis",
    "worker",
    "flower",
)
REPLICAS = ("gateway", "memory")
WIPES = [(wipe, "redis"), (wipe, "meilisearch")]
EVERY_FAULT = [(fault, service) for fault in (kill, pause, cut) for service in SERVICES] + WIPES
# In the full run, a fault outlasts every time limit on a call or a connection.
FAULT_SECONDS = 25 if FULL else 3

CHOSEN = os.environ.get("FAULTS", "").split()
WRITES = 10_000 if FULL and not CHOSEN else 0

only_in_full = pytest.mark.skipif(not FULL, reason="`make test-faults` runs it")
unless_chosen = pytest.mark.skipif(bool(CHOSEN), reason="FAULTS names others")
alone_and_replicated = pytest.mark.parametrize("replicas", [(), REPLICAS], ids=["alone", "replicated"])


def chosen_or(usual):
    def names(fault, service):
        return {fault.__name__, service, f"{fault.__name__}:{service}"}

    unknown = set(CHOSEN).difference(*(names(*each) for each in EVERY_FAULT))
    assert not unknown, f"FAULTS takes kill, pause, cut, wipe, a service, or KIND:SERVICE, and not {unknown}."
    return [each for each in EVERY_FAULT if names(*each) & set(CHOSEN)] or usual


@contextmanager
def under_load(stack, writes=0):
    """Afterwards, each acknowledged write is in the ledger once, and what is derived from the ledger is right."""
    owner = stack.owner()
    with Load(owner, stack.urls).running() as load:
        yield load
        eventually(lambda: len(load.acknowledged) >= writes, 1800)
    stored = load.stored()
    assert [text for text in load.acknowledged if text not in stored] == []
    assert [text for text, times in stored.items() if times > 1] == []
    assert load.stale_reads == []
    counts = owner.finish("verify", 600)["counts"]
    assert (counts["topics_repaired"], counts["stray_rows_removed"], counts["events_damaged"]) == (0, 0, 0)
    if FULL:
        assert owner.finish("embed", 1800)["counts"]["pending"] == 0
        assert owner.api("GET", "/index")["meaning"]["state"] == "on"
    print(f"\n{len(load.acknowledged):,} acknowledged writes, none lost or doubled")


@contextmanager
def recovering(stack, load, name, *, gateway_is_hit=False):
    """Callers are told `unavailable` during the block, and all works again after it with no one's help."""
    owner, first = stack.owner(), len(load.refusals)
    yield
    ended = time.monotonic()
    for url in stack.urls:
        stack.wait_for(f"{url}/healthz")
    load.wait_for_every_client()
    serving = time.monotonic() - ended
    customer = write_quotation(stack.documents)
    eventually(lambda: owner.request("POST", "/runs", {"kind": "tick"}).is_success)
    eventually(lambda: owner.attempt("search_local", query=customer).get("results"), 180)
    assert "3,300,000원" in find_and_read(owner, customer)["text"]
    assert owner.tool("search_local", query="ExampleCo 견적서")["results"][0]["filename"].startswith("exampleco")
    owner.finish("tick")
    refusals = load.refusals[first:]
    expected = {"unavailable", "no_answer"} if gateway_is_hit else {"unavailable"}
    assert {each.code: each.message for each in refusals if each.code not in expected} == {}, name
    slowest = max((each.seconds for each in refusals if each.code == "unavailable"), default=0)
    print(f"\n{name}: {len(refusals)} refusals, the slowest in {slowest:.1f} s; serving {serving:.1f} s after", end="")


def endure(stack, load, faults):
    for fault, service in faults:
        is_silent = service == "gateway" and fault is not cut
        with (
            recovering(stack, load, f"{fault.__name__} {service}", gateway_is_hit=is_silent),
            fault(stack.containers()[service]),
        ):
            time.sleep(1 if fault in (kill, wipe) else FAULT_SECONDS)


def test_no_fault_loses_or_doubles_a_write(throwaway):
    few = [(kill, "postgres"), (kill, "memory"), (pause, "memory"), (cut, "postgres"), (pause, "embedder"), *WIPES]
    faults = chosen_or(EVERY_FAULT if FULL else few)
    with under_load(throwaway, WRITES) as load:
        endure(throwaway, load, faults)


@only_in_full
@pytest.mark.parametrize("replicas", [REPLICAS], ids=["replicated"])
def test_nor_with_two_replicas_of_gateway_and_memory(stack, replicas):
    faults = chosen_or(EVERY_FAULT)
    with stack.replicated(*replicas), under_load(stack, WRITES) as load:
        endure(stack, load, faults)
        with pause(stack.containers()["memory"]):
            load.wait_for_every_client()


@only_in_full
@unless_chosen
@alone_and_replicated
def test_a_full_disk_refuses_writes_until_there_is_room(throwaway, replicas):
    stack = throwaway
    small = {"type": "tmpfs", "device": "tmpfs", "o": "size=400m,uid=999,gid=999"}
    # It fills the volume, and keeps it mounted while Postgres restarts.
    neighbour = {
        "image": stack.containers()["postgres"]["Image"],
        "entrypoint": "sleep infinity",
        "stop_signal": "SIGKILL",
        "network_mode": "none",
        "volumes": ["postgres:/var/lib/postgresql"],
    }
    stack.compose("down", "--volumes", "--timeout=1")
    stack.override({"services": {"neighbour": neighbour}, "volumes": {"postgres": {"driver_opts": small}}})
    stack.up()
    with stack.replicated(*replicas), under_load(stack) as load:
        with recovering(stack, load, "full disk"):
            stack.inside("neighbour", "sh", "-c", "cat /dev/zero > /var/lib/postgresql/ballast || true")
            eventually(lambda: any("disk is full" in each.message for each in load.refusals))
            time.sleep(FAULT_SECONDS)
            # With no room for its log, Postgres may have stopped by itself.
            kill_if_running(stack.containers()["postgres"])
            time.sleep(FAULT_SECONDS)
            stack.inside("neighbour", "rm", "/var/lib/postgresql/ballast")
        assert stack.owner().finish("backup")


@only_in_full
@unless_chosen
@alone_and_replicated
def test_a_migration_that_is_killed_is_done_again(throwaway, replicas, tmp_path):
    stack = throwaway
    package = stack.inside("memory", "python", "-c", "import workspace_memory as m; print(*m.__path__)")
    newest = max(Path(workspace_memory.__file__).parent.glob("migrations/v*.sql")).name[1:5]
    next_release = {
        "v9999_next.py": "from ai_workspace.common.server.migrations.upgrade import run_sql\n"
        f"revision, down_revision = '9999', '{newest}'\ndef upgrade(): run_sql(__file__)\n",
        # It waits halfway for as long as the test holds the lock.
        "v9999_next.sql": "ALTER TABLE events ADD mark int; UPDATE events SET mark = 1; "
        "SELECT pg_advisory_xact_lock(9999); CREATE TABLE added ()",
    }
    for name, text in next_release.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o644)
    mounts = [f"{tmp_path / name}:{package}/migrations/{name}:ro" for name in next_release]
    psql = ["docker", "exec", "-i", stack.containers()["postgres"]["Id"], "psql", "-At", "workspace"]

    def waiting():
        return run(*psql, input="SELECT pid FROM pg_locks WHERE objid = 9999 AND NOT granted")

    with stack.replicated(*replicas), under_load(stack) as load:
        with (
            recovering(stack, load, "killed migration"),
            subprocess.Popen(psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder,
        ):
            print("SELECT pg_advisory_lock(9999);", file=holder.stdin, flush=True)
            holder.stdout.readline()
            stack.override({"services": {"memory": {"volumes": mounts}}})
            stack.compose("up", "-d", "--no-deps", f"--scale=memory={2 if replicas else 1}", "memory")
            first = eventually(waiting)
            for container in stack.replicas("memory"):
                with kill(container):
                    pass
            eventually(lambda: waiting() not in ("", first))
            with kill(stack.containers()["postgres"]):
                pass
        assert run(
            *psql, input="SELECT version_num, (SELECT count(*) FROM memory.added) FROM memory.alembic_version"
        ) == ("9999|0")
