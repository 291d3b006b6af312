import json

import jsonschema
import pytest

from tests.memory.support import checkpoint, size
from tests.support.hub import Hub, fresh
from workspace_gateway.api.calls import OPERATIONS

WRITERS = {"workspace_remember", "workspace_checkpoint", "workspace_revise", "workspace_handoff"}
WRITERS |= {"file_propose", "file_patch", "file_delete", "file_move", "file_copy", "file_restore", "document_edit"}
WRITERS |= {"folder_create", "folder_access_request", "command_propose", "task_create", "task_update"}


@pytest.fixture(scope="module")
def tools(hub):
    return {tool["name"]: tool for tool in hub.rpc("tools/list")["tools"]}


def test_tools_are_small_plain_and_truly_annotated(tools):
    assert size([tools[each.name] for each in OPERATIONS if each.tool and each.service != "files"]) < 20_000
    for name, tool in tools.items():
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        assert not any(word in json.dumps(tool["inputSchema"]) for word in ("$ref", "anyOf", "oneOf", '"null"'))
        assert tool["annotations"]["readOnlyHint"] == (name not in WRITERS)
    assert tools["workspace_checkpoint"]["annotations"]["idempotentHint"]


def test_a_valid_checkpoint_passes_the_listed_schema(tools):
    jsonschema.validate({"checkpoint": checkpoint(fresh(), todo=["x"])}, tools["workspace_checkpoint"]["inputSchema"])


def test_an_unknown_tool_or_a_bare_envelope_gets_our_error(hub):
    assert hub.attempt("workspace_dream")["code"] == "not_found"
    assert hub.attempt("workspace_checkpoint", **checkpoint(fresh(), todo=["x"]))["field"] == "checkpoint"


def test_mcp_holds_no_stream_open_and_takes_a_trailing_slash(hub):
    assert hub.http.get("/mcp").status_code == 405
    assert hub.http.post("/mcp/", json={"jsonrpc": "2.0", "id": 1, "method": "ping"}).status_code == 200


@pytest.mark.parametrize(
    ("content", "status", "code"),
    [
        (b"", 422, "invalid_request"),
        (b"{not json", 422, "invalid_request"),
        (b"[]", 422, "invalid_request"),
        ('{"topic": "견적"}'.encode("cp949"), 422, "invalid_request"),
        (b"[" * 100_000, 422, "invalid_request"),
        (b'{"topic": "' + b"x" * 1_100_000 + b'"}', 413, "too_large"),
    ],
    ids=["empty", "broken", "a list", "not UTF-8", "nested", "huge"],
)
def test_a_bad_body_gets_our_error(hub, content, status, code):
    reply = Hub(hub.stack).http.post("/api/v1/notes", content=content, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["code"], reply.json()["field"]) == (status, code, "body")


def test_a_huge_body_with_no_stated_length_gets_our_error_from_mcp_too(hub):
    chunks = (b" " * 100_000 for _ in range(11))
    reply = Hub(hub.stack).http.post("/mcp", content=chunks, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["code"]) == (413, "too_large")


def test_json_sent_as_a_form_is_told_which_header_it_lacks(hub):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert "Content-Type" in hub.http.post("/api/v1/notes", content="{}", headers=headers).json()["message"]


def test_the_reference_is_public_and_loads_nothing_from_elsewhere(hub):
    page = Hub(hub.stack, "").http.get("/docs").text
    assert "POST /api/v1/checkpoints" in page and "memory:write" in page
    assert 'src="http' not in page and 'href="http' not in page
