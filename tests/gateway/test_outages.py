"""When one service is down, the others' tools keep working and health names the one."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.compose.load import HANG_SECONDS
from tests.memory.support import briefing, remember, texts
from tests.support.hub import Hub, eventually, fresh


def down(hub):
    return sorted(hub.tool("workspace_health")["unavailable"])


def is_unavailable(reply):
    return (reply["code"], reply["retryable"]) == ("unavailable", True)


def test_documents_work_without_memory(hub):
    hub.finish("index")
    with hub.without("memory"):
        assert down(hub) == ["memory"] and is_unavailable(hub.attempt("workspace_recall", query="x"))
        assert hub.tool("search_local", query="placeholder")["results"]
        probe = Hub(hub.stack, "").http
        assert [probe.get(path).status_code for path in ("/livez", "/healthz")] == [200, 503]


def test_memory_works_without_search_and_the_worker(hub):
    topic = fresh()
    with hub.without("search", "worker"):
        assert down(hub) == ["search", "worker"] and is_unavailable(hub.attempt("search_local", query="x"))
        assert hub.request("POST", "/runs", {"kind": "tick"}).status_code == 503
        remember(hub, topic, todo=["Still saved"])
        assert texts(briefing(hub, topic), "todo") == ["Still saved"]


def test_a_run_asked_for_while_redis_is_down_happens_when_it_is_back(hub):
    with hub.without("redis"):
        assert "redis" in down(hub)
        remember(hub, fresh(), todo=["Needs no broker"])
        first, second = (hub.api("POST", "/runs", {"kind": "index"}) for _ in range(2))
        assert (first["state"], first["id"]) == ("queued", second["id"])
    eventually(lambda: hub.api("GET", f"/runs/{first['id']}")["state"] == "done", 120)


def test_everything_recovers_from_a_restart_of_postgres(hub):
    topic, agent = fresh(), hub.agent()
    remember(agent, topic, todo=["Survives"])
    with hub.without("postgres"):
        assert "postgres" in down(hub)
        assert is_unavailable(agent.request("GET", "/recall", query=topic).json())
    assert texts(briefing(agent, topic), "todo") == ["Survives"]


def test_the_first_call_after_a_restart_of_postgres_is_answered_however_full_the_pools_were(hub):
    agent = hub.agent()
    with ThreadPoolExecutor(32) as pool:
        list(pool.map(lambda _: agent.api("GET", "/topics"), range(300)))
    # Not `without`, whose health checks would clear the dead connections away.
    for step in ("stopProcess", "startProcess"):
        hub.stack.supervisor.call(step, "postgres")
    agent.api("GET", "/topics")
    hub.stack.wait_until_ready()


@pytest.mark.parametrize(
    ("frozen", "path"),
    [("memory", "/export"), ("postgres", "/export"), ("meilisearch", "/documents?query=placeholder")],
)
def test_a_frozen_server_is_given_up_on_even_by_a_call_that_may_take_long(hub, frozen, path):
    hub.finish("index")
    with hub.frozen(frozen):
        reply = hub.http.get(f"/api/v1{path}", timeout=HANG_SECONDS).json()
    assert is_unavailable(reply) and frozen in reply["message"]
