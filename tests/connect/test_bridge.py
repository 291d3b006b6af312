import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.support.commands import attempt
from tests.support.hub import fresh


def call(tool, number=1, **arguments):
    return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def converse(machine, server, *lines, wait="20"):
    command = [sys.executable, "-m", "ai_workspace.connect", "mcp", "--credentials", machine.credentials(*server)]
    sent = "\n".join(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in lines)
    done = attempt(*command, "--timeout", wait, input=sent, env=machine.environment, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def start_bridge(machine, server, wait="0"):
    command = [sys.executable, "-m", "ai_workspace.connect", "mcp", "--credentials", machine.credentials(*server)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([*command, "--timeout", wait], env=machine.environment, text=True, **pipes)


@contextmanager
def losing_the_first_answer(agent):
    """A reverse proxy whose gateway acts on the first request, but whose connection then breaks."""
    seen = []

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            reply = agent.http.post("/mcp", content=body, headers={"Content-Type": "application/json"})
            seen.append(body)
            self.send_response_only(200 if len(seen) > 1 else 502)
            self.end_headers()
            self.wfile.write(reply.content if len(seen) > 1 else b"Bad Gateway")

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", agent.token
        finally:
            proxy.shutdown()


@pytest.mark.anyio
async def test_a_call_made_while_the_server_restarts_is_answered(machine, public_hub):
    agent, topic, replies = public_hub.agent(), fresh(), []
    environment = machine.environment | {"AIW_URL": agent.stack.url, "AIW_TOKEN": agent.token}
    bridge = StdioServerParameters(command=sys.executable, args=["-m", "ai_workspace", "mcp"], env=environment)
    async with Client(bridge, mode="legacy") as client:

        async def remember():
            replies.append(await client.call_tool("workspace_remember", {"topic": topic, "todo": ["복구 훈련"]}))

        async with anyio.create_task_group() as calls:
            with public_hub.without("gateway"):
                calls.start_soon(remember)
                await anyio.wait_all_tasks_blocked()
        recalled = await client.call_tool("workspace_recall", {"query": topic})
    assert not replies[0].is_error
    assert [item["text"] for item in recalled.structured_content["results"][0]["todo"]] == ["복구 훈련"]


def test_a_note_whose_answer_was_lost_is_saved_once(machine, hub):
    agent, topic = hub.agent(), fresh()
    with losing_the_first_answer(agent) as proxy:
        [reply] = converse(machine, proxy, call("workspace_remember", topic=topic, todo=["Once"]))
    assert reply["result"]["structuredContent"]["ok"] and not reply["result"]["structuredContent"]["changed"]
    assert len(agent.tool("workspace_recall", query=topic)["results"][0]["todo"]) == 1


def test_any_other_write_whose_answer_was_lost_is_not_repeated(machine, hub):
    agent, topic = hub.agent(), fresh()
    with losing_the_first_answer(agent) as proxy:
        [reply] = converse(
            machine, proxy, call("workspace_handoff", action="send", topic=topic, to=agent.name, summary="Hi")
        )
    assert reply["result"]["isError"] and "whether this took effect" in reply["result"]["content"][0]["text"]
    assert len(agent.tool("workspace_inbox", topic=topic)["results"]) == 1


def test_bad_lines_are_answered_and_the_rest_still_work(machine, hub):
    ping, notice = (
        {"jsonrpc": "2.0", "id": "p", "method": "ping"},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
    )
    huge = call("workspace_recall", 2, query="x" * 1_100_000)
    replies = converse(machine, (hub.stack.url, hub.agent().token), "{oops", "", "7", notice, [ping, notice], huge)
    assert [{"jsonrpc": "2.0", "id": "p", "result": {}}] in replies
    singles = [reply for reply in replies if isinstance(reply, dict)]
    assert sorted(reply["error"]["code"] for reply in singles if reply["id"] is None) == [-32700, -32600]
    assert [reply["result"]["structuredContent"]["code"] for reply in singles if reply["id"] == 2] == ["too_large"]


def test_the_model_is_told_why_a_call_failed(machine, hub):
    [refused] = converse(machine, (hub.stack.url, "revoked"), call("workspace_topics"))
    assert "ai-workspace connect" in refused["result"]["structuredContent"]["message"]
    with losing_the_first_answer(hub) as closed_soon:
        pass
    [away] = converse(machine, closed_soon, call("workspace_topics"), wait="0.2")
    assert away["result"]["isError"] and away["result"]["structuredContent"]["code"] == "unavailable"


def test_of_two_windows_with_one_token_only_one_has_the_claim(machine, hub):
    agent = hub.agent()
    sent = hub.tool("workspace_handoff", action="send", topic=fresh(), to=agent.name, summary="Review it")
    claim = call("workspace_handoff", action="claim", handoff_id=sent["handoff_id"])
    first = converse(machine, (hub.stack.url, agent.token), claim, claim)
    [second] = converse(machine, (hub.stack.url, agent.token), claim)
    assert [reply["result"]["structuredContent"]["ok"] for reply in first] == [True, True]
    assert second["result"]["structuredContent"]["code"] == "conflict"
