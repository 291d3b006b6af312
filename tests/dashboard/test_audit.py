from tests.dashboard.support import gateway_database, words_of
from tests.support.hub import Hub, eventually, fresh


def test_the_log_has_who_what_and_outcome_and_no_text(hub):
    agent, private = hub.agent(scopes=["memory:read"]), fresh("private")
    agent.tool("workspace_recall", query=private)
    agent.attempt("workspace_remember", topic=private, todo=[private])
    agent.attempt(private)
    agent.request("GET", "/recall", query=private, budget=1)
    agent.request("GET", f"/documents/{private}")
    agent.request("GET", f"/{private}")
    Hub(hub.stack, private).request("GET", "/topics")
    with gateway_database(hub) as database:
        own = "SELECT channel, action, outcome FROM audit WHERE caller = %s ORDER BY id"
        assert eventually(lambda: len(rows := database.execute(own, [agent.name]).fetchall()) == 6 and rows) == [
            ("mcp", "workspace_recall", "ok"),
            ("mcp", "workspace_remember", "not_allowed"),
            ("mcp", "unknown", "not_found"),
            ("rest", "workspace_recall", "invalid_request"),
            ("rest", "read_local_artifact", "not_allowed"),
            ("rest", "unknown", "not_found"),
        ]
        assert "No valid token unknown" in words_of(hub, "/access/audit", failed=1)
        assert database.execute("SELECT * FROM audit WHERE strpos(audit::text, %s) > 0", [private]).fetchall() == []
    failures = words_of(hub, "/access/audit", who=agent.name, failed=1)
    assert "workspace_remember" in failures and failures.count("workspace_recall") == 1


def test_a_request_that_mcp_refuses_is_logged(hub):
    agent = hub.agent()
    assert agent.http.get("/mcp").status_code == 405
    assert agent.http.post("/mcp", content="{", headers={"Content-Type": "application/json"}).status_code == 400
    with gateway_database(hub) as database:
        own = "SELECT channel, action, outcome FROM audit WHERE caller = %s"
        assert eventually(lambda: database.execute(own, [agent.name]).fetchall()) == [("mcp", "unknown", "http_400")]


def test_a_call_does_not_wait_for_the_log_and_none_is_lost(hub):
    agent = hub.agent()
    with gateway_database(hub) as database:
        with database.transaction():
            database.execute("LOCK TABLE audit")
            for _ in range(5):
                agent.tool("workspace_topics")
            waiting = "SELECT 1 FROM pg_locks WHERE relation = 'audit'::regclass AND NOT granted"
            eventually(lambda: database.execute(waiting).fetchone())
            agent.tool("workspace_topics")
        total = "SELECT sum(calls) FROM audit WHERE caller = %s"
        eventually(lambda: database.execute(total, [agent.name]).fetchone() == (6,))
