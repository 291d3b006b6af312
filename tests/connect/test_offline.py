"""A laptop that is away from the server."""

import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.connect.test_bridge import call, converse, start_bridge
from tests.support.hub import fresh


@pytest.fixture
def link(agent):
    """The way to the server. Each request and its answer get through as `passes` says."""

    class Proxy(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            if proxy.passes != "nothing":
                reply = agent.http.request(self.command, self.path, content=body, headers=dict(self.headers))
            if proxy.passes == "all":
                self.send_response_only(reply.status_code)
                self.end_headers()
                self.wfile.write(reply.content)

        do_GET = do_POST = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.passes, proxy.server = "all", (f"http://127.0.0.1:{proxy.server_port}", agent.token)
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        yield proxy
        proxy.shutdown()


def say(bridge, message):
    print(json.dumps(message), file=bridge.stdin, flush=True)
    return json.loads(bridge.stdout.readline())["result"]


def test_notes_queued_by_a_bridge_that_is_killed_arrive_once_in_order_and_dated(machine, agent, link):
    topic, listing = fresh(), {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    [tools] = converse(machine, link.server, listing)
    link.passes = "requests"
    with start_bridge(machine, link.server) as bridge:
        assert say(bridge, listing) == tools["result"]
        replies = [say(bridge, call("workspace_remember", topic=topic, todo=["First"]))]
        link.passes = "nothing"
        for note in ({"todo": ["Second"]}, {"no_such_input": 1}, {"todo": ["Third"], "done": ["Second"]}):
            replies.append(say(bridge, call("workspace_remember", topic=topic, **note)))
        bridge.kill()
    assert [(each["structuredContent"]["queued"], each["structuredContent"]["saved"]) for each in replies] == [
        (True, False)
    ] * 4
    link.passes, back = "all", datetime.now(UTC).isoformat()

    [reply] = converse(machine, link.server, call("workspace_recall", query=topic, depth="log", as_of=back))
    answer = reply["result"]["structuredContent"]
    log = [(change["kind"], change["text"]) for change in answer["results"][0]["log"]]
    assert log[:2] == [("todo", "First"), ("todo", "Second")] and sorted(log[2:]) == [
        ("done", "Second"),
        ("todo", "Third"),
    ]
    [warning] = answer["warnings"]
    assert "was not saved" in warning and "no_such_input" in machine.state() and "Third" not in machine.state()


def test_the_start_hook_gives_the_last_briefing_with_its_age_and_later_sends_the_queue(machine, hub, agent, link):
    project = machine.repository(fresh("p"), "acme")
    agent.tool("workspace_remember", topic=project.name, next="Ship it")
    machine.hook(link.server, "start", project)
    link.passes = "nothing"
    converse(machine, link.server, call("workspace_remember", topic=project.name, next="Announce it"), wait="0")
    said = machine.hook(link.server, "start", project)
    assert "Next: Ship it" in said and "The server is away" in said and " ago" in said and "(1 so far)" in said
    link.passes = "all"
    said = machine.hook(link.server, "start", project)
    assert "Next: Announce it" in said and "The server is away" not in said
