import json

from tests.memory.support import remember
from tests.support.hub import eventually, fresh


def lines_under(hub, request_id):
    lines = (line for path in hub.stack.home.logs.iterdir() for line in path.read_text().splitlines())
    return [json.loads(line) for line in lines if request_id in line]


def test_one_request_id_follows_a_call_through_the_services(hub):
    hub.finish("index")
    document = hub.tool("search_local", query="placeholder")["results"][0]["id"]
    call = {"name": "workspace_remember", "arguments": {"topic": fresh(), "decisions": ["a"], "evidence": [document]}}
    reply = hub.agent().http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    request_id = reply.headers["X-Request-Id"]
    lines = eventually(lambda: len(found := lines_under(hub, request_id)) == 3 and found)
    assert {line["service"]: line["action"] for line in lines} == {
        "gateway": "workspace_remember",
        "search": "fingerprint",
        "memory": "workspace_remember",
    }


def test_a_run_is_logged_under_its_id(hub):
    run = hub.finish("tick")["id"]
    eventually(lambda: {line["service"] for line in lines_under(hub, run)} == {"worker", "memory", "search"})


def test_logs_hold_no_text_and_no_token(hub):
    word, agent = fresh("w"), hub.agent()
    remember(agent, word, todo=[word])
    agent.api("GET", "/recall", query=word)
    agent.api("GET", "/documents", query=word)
    agent.attempt(word)
    for path in (f"/topics/{word}", f"/api/v1/documents/{word}", f"/{word}", f"/flower/{word}"):
        hub.http.get(path, headers={"X-Request-Id": word})
    last = hub.request("GET", "/topics").headers["X-Request-Id"]
    eventually(lambda: len(lines_under(hub, last)) == 2)
    logs = {path.name: path.read_text() for path in hub.stack.home.logs.iterdir()}
    assert [name for name, text in logs.items() if any(each in text for each in (word, agent.token, hub.token))] == []
