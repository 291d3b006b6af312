"""What clients see at /mcp: every revision, the prompts, and the tools for deep research."""

import json
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client import session
from mcp.client.streamable_http import streamable_http_client

from ai_workspace.api.base import compact_json
from tests.support.hub import Hub, fresh


@pytest.fixture(scope="module")
def word(hub):
    """Found in one topic, in a quotation, and only near the end of a long report."""
    word, folder = fresh("w"), hub.new_folder()
    (folder / "견적서.txt").write_text(f"{word} 견적서\n합계 2,200,000원\n")
    filler = "".join(f"Paragraph {n} of the yearly report says little.\n\n" for n in range(1200))
    (folder / "report.txt").write_text(f"{filler}The {word} penalty is 7 percent.\n")
    hub.tool("workspace_remember", topic=f"고객 {word}", decisions=["고정가로 한다"], next="견적서 발송")
    hub.finish("index")
    return word


@asynccontextmanager
async def connected(agent, machine, transport, mode):
    if transport == "http":
        async with agent.mcp(mode) as client:
            yield client
    else:
        arguments = [
            "-m",
            "ai_workspace.connect",
            "mcp",
            "--credentials",
            str(machine.credentials(agent.stack.url, agent.token)),
        ]
        bridge = StdioServerParameters(command=sys.executable, args=arguments, env=machine.environment)
        async with Client(bridge, mode=mode) as client:
            yield client


@pytest.mark.anyio
@pytest.mark.parametrize("transport", ["http", "stdio"])
@pytest.mark.parametrize("revision", ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"])
async def test_every_revision_completes_the_main_job(hub, machine, word, monkeypatch, revision, transport):
    is_modern, topic = revision == "2026-07-28", fresh()
    if not is_modern:
        monkeypatch.setattr(session, "LATEST_HANDSHAKE_VERSION", revision)
    async with connected(hub.agent(), machine, transport, "auto" if is_modern else "legacy") as client:

        async def tool(name, **arguments):
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result
            # Revision 2025-03-26 has only the text.
            return json.loads(result.content[0].text)

        assert client.protocol_version == revision and len((await client.list_tools()).tools) == 15
        hit = (await tool("search_local", query=f"{word} 견적서"))["results"][0]
        assert "2,200,000원" in (await tool("read_local_artifact", artifact_id=hit["id"]))["text"]
        await tool("workspace_remember", topic=topic, decisions=["합계를 확정했다"], evidence=[hit["id"]])
        [decision] = (await tool("workspace_recall", query=f"{topic} 어디까지 했지?"))["results"][0]["decisions"]
        assert (decision["text"], decision["evidence"][0]["state"]) == ("합계를 확정했다", "unchanged")
        assert topic in (await client.get_prompt("resume", {"topic": topic})).messages[0].content.text


def test_all_fifteen_tools_fit(hub):
    listed = hub.agent().rpc("tools/list")
    assert len(listed["tools"]) == 15 and len(compact_json(listed).encode()) < 20_000


@pytest.mark.anyio
async def test_prompts_follow_the_tokens_scopes(hub):
    async with hub.agent().mcp() as client:
        assert [each.name for each in (await client.list_prompts()).prompts] == ["resume", "checkpoint", "handoff"]
        text = (await client.get_prompt("handoff", {"to": "codex", "topic": "{to}\n제안서"})).messages[0].content.text
        assert text.startswith('Hand the work on "{to} 제안서" over to "codex".')
    async with hub.agent(scopes=["memory:read"]).mcp() as client:
        assert [each.name for each in (await client.list_prompts()).prompts] == ["resume"]
        with pytest.raises(MCPError, match="no such prompt"):
            await client.get_prompt("checkpoint")


@pytest.mark.anyio
async def test_each_result_of_search_can_be_fetched_and_cited(hub, word):
    async with hub.agent(scopes=["memory:read", "documents:read"]).mcp() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert all(tools[name].output_schema and tools[name].annotations.read_only_hint for name in ("search", "fetch"))
        found = await client.call_tool("search", {"query": word})
        assert json.loads(found.content[0].text) == found.structured_content
        texts = {}
        for result in found.structured_content["results"]:
            fetched = (await client.call_tool("fetch", {"id": result["id"]})).structured_content
            assert all(fetched[name] == result[name] for name in ("id", "title", "url"))
            assert result["url"].startswith(hub.stack.url)
            assert hub.http.get(result["url"]).status_code == 200
            texts[result["title"]] = fetched["text"]
    assert "고정가로 한다" in texts[f"Work memory: 고객 {word}"]
    assert "2,200,000원" in texts["견적서.txt"] and "7 percent" in texts["report.txt"]


def test_a_long_file_is_fetched_whole_in_parts(hub, word):
    [hit] = [each for each in hub.tool("search", query=word)["results"] if each["title"] == "report.txt"]
    text, next_id = "", hub.tool("fetch", id=hit["id"])["metadata"]["first_id"]
    while next_id:
        part = hub.tool("fetch", id=next_id)
        text, next_id = text + part["text"], part["metadata"].get("next_id")
    assert len(text) == part["metadata"]["total_characters"] > 40_000


def test_search_and_fetch_keep_to_the_tokens_scopes(hub, word):
    ids = {each["id"].partition(":")[0]: each["id"] for each in hub.tool("search", query=word)["results"]}
    for scope, own, other in (("memory:read", "memory", "document"), ("documents:read", "document", "memory")):
        agent = hub.agent(scopes=[scope])
        assert {each["id"].partition(":")[0] for each in agent.tool("search", query=word)["results"]} == {own}
        assert agent.attempt("fetch", id=ids[other])["code"] == "not_allowed"
    writer = hub.agent(scopes=["memory:write"])
    assert writer.attempt("search", query=word)["code"] == "not_allowed"
    assert "search" not in [tool["name"] for tool in writer.rpc("tools/list")["tools"]]


def test_fetch_takes_only_ids(hub, word):
    for wrong in ("", "../secret", "document:../x", "document:unknown", "memory:!", f"memory:고객-{word}-mobile"):
        assert hub.attempt("fetch", id=wrong)["code"] == "not_found", wrong


def test_search_says_so_when_one_source_is_down(public_hub):
    topic = fresh()
    public_hub.tool("workspace_remember", topic=topic, next="Go on")
    found = public_hub.tool("search", query=topic)
    assert [each["id"] for each in found["results"]] == [f"memory:{topic}"] and "search service" in found["notices"][0]


@pytest.mark.anyio
async def test_citations_lead_through_the_reverse_proxy(hub, word):
    headers = hub.headers | {"Host": "gateway:8000", "X-Forwarded-Host": "hub.example", "X-Forwarded-Proto": "https"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(f"{hub.stack.url}/mcp", http_client=http)) as client,
    ):
        results = (await client.call_tool("search", {"query": word})).structured_content["results"]
    assert results and all(each["url"].startswith("https://hub.example/") for each in results)


def test_without_a_public_url_no_oauth_is_offered(hub):
    stranger = Hub(hub.stack, "").http
    for path in ("oauth-protected-resource", "oauth-protected-resource/mcp", "oauth-authorization-server", "other"):
        assert stranger.get(f"/.well-known/{path}").status_code == 404
    assert [stranger.post(path).status_code for path in ("/register", "/token", "/revoke")] == [404] * 3
    assert stranger.post("/mcp", json={}).headers["WWW-Authenticate"] == "Bearer"
