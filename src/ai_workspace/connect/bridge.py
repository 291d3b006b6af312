"""MCP over stdio. The gateway is stateless, so each message is one POST and a restart loses no session."""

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

from ai_workspace.api.errors import HubError, Unauthorized, Unavailable
from ai_workspace.connect import outbox, rpc, state, switches, wire
from ai_workspace.connect.credentials import Credentials
from ai_workspace.connect.wire import Json

# Under the 60 seconds after which Codex gives a call up.
WAIT_SECONDS = 30.0
_CALL_SECONDS = 600
# What can be queued, or answered from disk, waits only this long for a server that is restarting.
_BRIEF_WAIT_SECONDS = 3.0
_QUICK_CALL_SECONDS = 15
_TEND_SECONDS = 60
# What a client asks before it offers any tool. With the last answers to these, it can start away from the server.
_OPENING = ("initialize", "server/discover", "tools/list", "prompts/list", "resources/list", "ping")
_QUEUED = "Queued on this machine, not saved yet: the server is away. It is sent when that is back; do not repeat it."
_PARALLEL_CALLS = 16
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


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
                    bridge.tend()
                    os._exit(0)

    def tend_now_and_then() -> None:
        while True:
            time.sleep(_TEND_SECONDS)
            bridge.tend()

    threading.Thread(target=tend_now_and_then, daemon=True).start()
    with suppress(KeyboardInterrupt):
        # Notes go one at a time, so that they are saved or queued in the order in which they were written.
        with ThreadPoolExecutor(_PARALLEL_CALLS) as calls, ThreadPoolExecutor(1) as notes:
            for line in filter(bytes.strip, sys.stdin.buffer):
                (notes if b'"workspace_remember"' in line else calls).submit(relay, line)
        # The client is gone. If it was killed, no hook has told of its last work.
        bridge.tend()


class Bridge:
    def __init__(self, server: Callable[[], Credentials], wait: float) -> None:
        self._server, self._wait = server, wait
        self._version = ""
        self._safe_to_repeat = {"workspace_remember"}
        self._started = time.time()
        self._session = secrets.token_hex(8)
        self._was_away = False

    def tend(self) -> None:
        """Sends what is queued, and reports the work of this agent's open chats."""
        from ai_workspace.connect.following import follow_own_chats

        with suppress(HubError):
            api = wire.Api(self._server(), _QUICK_CALL_SECONDS)
            outbox.send_all(api)
            if not switches.is_off_everywhere():
                follow_own_chats(api, self._started - _TEND_SECONDS)

    def answer_line(self, line: bytes) -> Json | list[Json] | None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return rpc.error_reply(None, rpc.PARSE_ERROR, "Send one JSON-RPC message a line, in UTF-8.")
        # Revision 2025-03-26 allows batches.
        if isinstance(message, list) and message:
            return [reply for each in message if (reply := self._answer(each))]
        return self._answer(message)

    def _answer(self, message: Any) -> Json | None:
        if not isinstance(message, dict) or not isinstance(message.get("params") or {}, dict):
            return rpc.error_reply(None, rpc.INVALID_REQUEST, "Send a JSON-RPC request.")
        if "id" not in message or "method" not in message:
            # A stateless server has no use for notifications, and asks nothing that would need a response.
            return None
        try:
            reply = self._reply_to(message)
            self._learn(message["method"], reply.get("result") or {})
        except HubError as error:
            return rpc.failure(message, error)
        except Exception:
            return rpc.error_reply(
                message["id"], rpc.INVALID_REQUEST, "This message could not be passed on. Check its form."
            )
        return reply | {"id": message["id"]}

    def _reply_to(self, message: Json) -> Json:
        params = message.get("params") or {}
        if message["method"] in _OPENING:
            return self._opening(message, params)
        arguments = params.get("arguments")
        if params.get("name") == "workspace_handoff" and isinstance(arguments, dict):
            self._sign_claim(arguments)
        if params.get("name") == "workspace_remember" and isinstance(arguments, dict):
            reply = self._note(message, arguments)
        else:
            reply = self._forward(message, self._wait, _CALL_SECONDS)
        if isinstance(content := reply.get("result", {}).get("content"), list):
            rpc.add_warnings(reply["result"], content, outbox.take_refusals(self._server()))
        return reply

    def _sign_claim(self, handoff: Json) -> None:
        """Two windows of one client share a token, and each has a bridge of its own."""
        if handoff.get("action") == "claim" and not handoff.get("session"):
            handoff["session"] = self._session

    def _opening(self, message: Json, params: Json) -> Json:
        version = params.get("protocolVersion") or (params.get("_meta") or {}).get(_VERSION_KEY)
        key = f"{self._server().holder} {message['method']} {version}"
        kept = state.read("answers", key)
        try:
            if kept:
                reply = self._forward(message, self._brief_wait, _BRIEF_WAIT_SECONDS)
            else:
                reply = self._forward(message, self._wait, _CALL_SECONDS)
        except Unavailable:
            if not kept:
                raise
            return kept
        if (unnumbered := reply | {"id": None}) != kept:
            state.write("answers", key, unnumbered)
        return reply

    def _note(self, message: Json, note: Json) -> Json:
        # With an id, a note can be sent again after a broken connection and still be saved once.
        note["request_id"] = note.get("request_id") or outbox.OWN_ID + secrets.token_hex(12)
        written = time.time()
        with suppress(Unavailable):
            reply = self._forward(message, self._brief_wait, _QUICK_CALL_SECONDS, after_queue=True)
            if reply.get("result", {}).get("structuredContent", {}).get("code") != Unavailable.code:
                return reply
        waiting = outbox.add(self._server(), note, written)
        return rpc.tool_result(
            message, {"ok": True, "queued": True, "saved": False, "waiting": waiting, "message": _QUEUED}
        )

    @property
    def _brief_wait(self) -> float:
        return 0 if self._was_away else min(self._wait, _BRIEF_WAIT_SECONDS)

    def _forward(self, message: Json, wait: float, seconds: float, *, after_queue: bool = False) -> Json:
        """Any tool call sends the queued notes first. With `after_queue`, it is not made until they are in."""
        deadline, pause = time.monotonic() + wait, 0.1
        body, headers = json.dumps(message).encode(), self._headers(message)
        while True:
            server = self._server()
            try:
                if message["method"] == "tools/call":
                    _send_queued(server, is_required=after_queue)
                reply = rpc.read_reply(*wire.send(server, "/mcp", body, headers, seconds))
                self._was_away = False
                return reply
            except wire.NoAnswer:
                if message["method"] == "tools/call" and message["params"].get("name") not in self._safe_to_repeat:
                    raise Unavailable(
                        "The connection to the server broke. Check whether this took effect before you repeat it."
                    ) from None
            except wire.NotSent:
                pass
            if time.monotonic() + pause > deadline:
                self._was_away = True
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
            return headers | {key: rpc.header_value(str(value)) for key, value in mirrored.items()}
        if self._version and message["method"] != "initialize":
            headers["MCP-Protocol-Version"] = self._version
        return headers

    def _learn(self, method: str, result: Json) -> None:
        if method == "initialize":
            self._version = result.get("protocolVersion", "")
        elif method == "tools/list":
            tools = result.get("tools", ())
            self._safe_to_repeat |= {t["name"] for t in tools if t.get("annotations", {}).get("idempotentHint")}


def _send_queued(server: Credentials, *, is_required: bool) -> None:
    try:
        outbox.send_all(wire.Api(server, _QUICK_CALL_SECONDS))
    except HubError as error:
        if is_required and not isinstance(error, Unauthorized):
            raise wire.NotSent from None
