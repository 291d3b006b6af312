"""Input past a limit of size, nesting or rate is refused by name, and the gateway does not take it all in."""

import json
import select
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from ai_workspace.api.errors import Unavailable
from ai_workspace.api.transfer import MAX_IMPORT_BYTES
from ai_workspace.common.server.database import open_pool
from tests.support.hub import fresh
from workspace_gateway.settings import GatewaySettings

MIB = 1024 * 1024


def send_without_end(hub, start, piece):
    """Returns the status, the body, and how many MiB went out before the server hung up or answered."""
    address, sent = urlsplit(hub.stack.url), 0
    with socket.create_connection((address.hostname, address.port), timeout=20) as connection:
        connection.sendall(start.replace("TOKEN", hub.token).encode())
        with suppress(ConnectionError):
            while sent < 200 * MIB and not _has_answer(connection):
                connection.sendall(piece)
                sent += len(piece)
        reply = connection.makefile("rb")
        head = b"".join(iter(reply.readline, b"\r\n")).lower()
        body = reply.read(int(head.partition(b"content-length:")[2].split()[0]))
    return int(head.split()[1]), json.loads(body), sent / MIB


def _has_answer(connection):
    return bool(select.select([connection], [], [], 0)[0])


CHUNKED = (
    "POST {} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer TOKEN\r\nContent-Type: application/json\r\n"
    "Accept: application/json\r\nTransfer-Encoding: chunked\r\n\r\n"
)
CHUNK = b"10000\r\n" + b" " * 0x10000 + b"\r\n"


@pytest.mark.parametrize(
    ("start", "piece", "status"),
    [
        ("GET /", b"a" * 4096, 431),
        ("GET /livez HTTP/1.1\r\nCookie: ", b"a" * 4096, 431),
        ("GET /livez HTTP/1.1\r\n", b"A: b\r\n" * 1000, 431),
        (CHUNKED.format("/api/v1/notes") + "0\r\n", b"A: b\r\n" * 1000, 431),
        *((CHUNKED.format(path), CHUNK, 413) for path in ("/api/v1/notes", "/api/v1/import", "/mcp")),
    ],
    ids=["address", "one header", "many headers", "trailers", "note", "import", "mcp"],
)
def test_a_request_with_no_end_is_cut_off(hub, start, piece, status):
    answered, body, sent = send_without_end(hub, start, piece)
    assert (answered, body["code"]) == (status, "too_large") and sent < 100


def test_a_whole_head_is_held_to_the_same_limit(hub):
    statuses = [hub.http.get("/livez", headers={"Cookie": "a" * size}).status_code for size in (59_000, 62_000)]
    assert statuses == [200, 431]


def test_what_is_not_http_gets_our_error(hub):
    status, body, _ = send_without_end(hub, "\x16\x03\x01", b"\0")
    assert (status, body["code"]) == (400, "invalid_request")


@pytest.mark.parametrize("depth", [150, 300, 900, 100_000])
def test_deep_nesting_is_the_callers_error(hub, depth):
    def post(path, body):
        content = json.dumps(body).replace('"DEEP"', "[" * depth + "]" * depth)
        return hub.http.post(path, content=content, headers={"Content-Type": "application/json"})

    note = {"topic": fresh(), "todo": "DEEP"}
    assert post("/api/v1/notes", note).json()["code"] == "invalid_request"
    imported = post("/api/v1/import", {"records": ["DEEP", {"event": {"body": "DEEP"}}]}).json()
    assert imported.get("code") == "invalid_request" or len(imported["skipped"]) == 2
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    reply = post("/mcp", call | {"params": {"name": "workspace_remember", "arguments": note}})
    assert reply.status_code == 400 or reply.json()["result"]["structuredContent"]["code"] == "invalid_request"


def test_a_runaway_agent_is_refused_at_once_and_holds_up_nobody(hub):
    runaway, other = hub.agent(), hub.agent()
    with ThreadPoolExecutor(70) as pool, hub.frozen("search"):
        calls = as_completed(pool.submit(runaway.request, "GET", "/documents", query="a") for _ in range(70))
        refused = [next(calls).result() for _ in range(6)]
        other.api("GET", "/topics")
    assert {(each.status_code, each.json()["code"], each.headers["Retry-After"]) for each in refused} == {
        (429, "too_many_requests", "1")
    }
    runaway.api("GET", "/topics")


def test_an_oversized_import_gets_its_413_even_from_a_client_that_sends_all_before_it_reads(hub):
    headers = hub.headers | {"Content-Type": "application/json", "Connection": "close"}
    with closing(HTTPConnection(urlsplit(hub.stack.url).netloc, timeout=60)) as connection:
        connection.request("POST", "/api/v1/import", b" " * (MAX_IMPORT_BYTES + 1), headers)
        reply = connection.getresponse()
        assert (reply.status, json.load(reply)["code"]) == (413, "too_large")


def test_a_pool_with_no_free_connection_is_busy_and_does_not_blame_postgres(hub):
    settings = GatewaySettings(
        database_url=hub.stack.layout.url("postgres"), secrets_dir=hub.stack.home.secrets / "gateway"
    )
    with (
        open_pool(settings.conninfo, max_size=1) as pool,
        pool.connection(60),
        pytest.raises(Unavailable, match="busy"),
    ):
        pool.getconn(timeout=0.05)
