"""MCP over stdio. The gateway is stateless, so each message is one POST and a restart loses no session."""

import base64
import json
import os
import secrets
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from ai_workspace.common.errors import HubError, InvalidRequest, TooLarge, Unauthorized, Unavailable
from ai_workspace.connect import wire
from ai_workspace.connect.credentials import Credentials
from ai_workspace.connect.wire import Json

# Under the 60 seconds after which Codex gives a call up.
WAIT_SECONDS = 30.0
_CALL_SECONDS = 600
_PARALLEL_CALLS = 16
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_PARSE_ERROR, _INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603


def run_bridge(server: Callable[[], Credentials], wait: float | None = None) -> None:
    """`server` is asked for each message, so a token that `connect` replaces is picked up."""
    bridge, writing = Bridge(server, WAIT_SECONDS if wait is None else wait), threading.Lock()

    def relay(line: bytes) -> None:
        if reply := bridge.answer_line(line):
            with writing:
                try:
                    sys.stdout.buffer.write(json.dumps(reply, separators=(",", ":")).encode() + b"\n")
                    sys.stdout.buffer.flush()
                except OSError:
                    os._exit(0)

    with suppress(KeyboardInterrupt), ThreadPoolExecutor(_PARALLEL_CALLS) as pool:
        for line in sys.stdin.buffer:
            if line.strip():
                pool.submit(relay, line)


class Bridge:
    def __init__(self, server: Callable[[], Credentials], wait: float) -> None:
        self._server, self._wait = server, wait
        self._version = ""
        self._safe_to_repeat = {"workspace_remember"}

    def answer_line(self, line: bytes) -> Json | list[Json] | None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return _error(None, _PARSE_ERROR, "Send one JSON-RPC message a line, in UTF-8.")
        # Revision 2025-03-26 allows batches.
        if isinstance(message, list) and message:
            return [reply for each in message if (reply := self._answer(each))]
        return self._answer(message)

    def _answer(self, message: Any) -> Json | None:
        if not isinstance(message, dict) or not isinstance(message.get("params") or {}, dict):
            return _error(None, _INVALID_REQUEST, "Send a JSON-RPC request.")
        if "id" not in message or "method" not in message:
            # A stateless server has no use for notifications, and asks nothing that would need a response.
            return None
        try:
            reply = self._forward(_with_request_id(message))
            self._learn(message["method"], reply.get("result") or {})
        except HubError as error:
            return _failure(message, error)
        except Exception:
            return _error(message["id"], _INVALID_REQUEST, "This message could not be passed on. Check its form.")
        return reply | {"id": message["id"]}

    def _forward(self, message: Json) -> Json:
        deadline, pause = time.monotonic() + self._wait, 0.1
        body, headers = json.dumps(message).encode(), self._headers(message)
        while True:
            server = self._server()
            try:
                return _read(*wire.send(server, "/mcp", body, headers, _CALL_SECONDS))
            except wire.NoAnswer:
                if message["method"] == "tools/call" and message["params"].get("name") not in self._safe_to_repeat:
                    raise Unavailable(
                        "The connection to the server broke. Check whether this took effect before you repeat it."
                    ) from None
            except wire.NotSent:
                pass
            if time.monotonic() + pause > deadline:
                raise wire.unreachable(server)
            time.sleep(pause)
            pause = min(pause * 2, 1)

    def _headers(self, message: Json) -> dict[str, str]:
        params = message.get("params") or {}
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        # From 2026-07-28 on there is no handshake: each request names its revision, and headers mirror the body.
        if version := (params.get("_meta") or {}).get(_VERSION_KEY):
            mirrored = {"MCP-Protocol-Version": version, "Mcp-Method": message["method"]}
            if name := params.get("name") or params.get("uri"):
                mirrored["Mcp-Name"] = name
            return headers | {key: _header_value(str(value)) for key, value in mirrored.items()}
        if self._version and message["method"] != "initialize":
            headers["MCP-Protocol-Version"] = self._version
        return headers

    def _learn(self, method: str, result: Json) -> None:
        if method == "initialize":
            self._version = result.get("protocolVersion", "")
        elif method == "tools/list":
            tools = result.get("tools", ())
            self._safe_to_repeat |= {t["name"] for t in tools if t.get("annotations", {}).get("idempotentHint")}


def _with_request_id(message: Json) -> Json:
    """With an id, a note can be sent again after a broken connection and still be saved once."""
    params = message.get("params") or {}
    arguments = params.get("arguments")
    if params.get("name") == "workspace_remember" and isinstance(arguments, dict) and not arguments.get("request_id"):
        arguments["request_id"] = secrets.token_hex(12)
    return message


def _read(status: int, content: bytes) -> Json:
    if status == 401:
        raise Unauthorized("The server refused this agent's token. Run `ai-workspace connect` for it again.")
    try:
        reply = json.loads(content)
    except ValueError:
        reply = None
    if isinstance(reply, dict) and "jsonrpc" in reply:
        return reply
    if isinstance(reply, dict) and reply.get("ok") is False:
        raise HubError.from_body(reply, status)
    if status == 413:
        raise TooLarge("The call is too large. Send less in one call.")
    if status >= 500:
        # A reverse proxy, answering for a gateway that is restarting.
        raise wire.NoAnswer
    raise InvalidRequest(f"The server answered HTTP {status}, and not in MCP. Check its address.")


def _header_value(value: str) -> str:
    if value.isascii() and value.isprintable() and value == value.strip():
        return value
    return f"=?base64?{base64.b64encode(value.encode()).decode()}?="


def _failure(message: Json, error: HubError) -> Json:
    """A failed tool call is a result, so that the model reads why."""
    if message["method"] != "tools/call":
        return _error(message["id"], _INTERNAL_ERROR, error.message)
    text = {"type": "text", "text": json.dumps(error.body(), ensure_ascii=False)}
    result = {"content": [text], "structuredContent": error.body(), "isError": True, "resultType": "complete"}
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def _error(request_id: object, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
