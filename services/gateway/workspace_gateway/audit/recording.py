"""Decides what of a request goes into the audit log. An action is a name of ours, never the caller's text."""

import json
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ai_workspace.api.errors import HubError
from ai_workspace.api.tokens import OWNER
from ai_workspace.common.client import Json
from workspace_gateway.audit.store import Channel
from workspace_gateway.web.guard import OAUTH_PATHS

UNKNOWN = "unknown"


def record_tool_call(scope: Scope, tool: str, reply: Json) -> None:
    _record(scope, "mcp", tool, "ok" if reply["ok"] else reply["code"])


class Audited:
    """Records REST calls, refused MCP requests, the dashboard's forms and downloads. It goes outside the guard."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        channel = _channel(scope)
        if channel is None:
            return await self._app(scope, receive, send)
        status, outcome = 500, HubError.code

        async def watch(message: Message) -> None:
            nonlocal status, outcome
            if message["type"] == "http.response.start":
                status = message["status"]
                outcome = "ok" if status < 400 else f"http_{status}"
            elif status >= 400:
                with suppress(ValueError, KeyError, TypeError):
                    outcome = str(json.loads(message["body"])["code"])
            await send(message)

        try:
            await self._app(scope, receive, watch)
        finally:
            # A tool call records itself. 405 answers the stream that MCP clients try on every connection.
            if channel != "mcp" or (status >= 400 and status != 405):
                action = UNKNOWN if channel == "mcp" else getattr(scope.get("route"), "name", UNKNOWN)
                # A page has no error body, so it leaves its outcome in the request's state.
                _record(scope, channel, action, scope["state"].get("outcome", outcome))


def _channel(scope: Scope) -> Channel | None:
    if scope["type"] != "http":
        return None
    path = scope["path"]
    if path.startswith("/api/") or (path in OAUTH_PATHS and scope["method"] == "POST"):
        return "rest"
    if path.startswith("/mcp"):
        return "mcp"
    if path.startswith("/documents/") and path.endswith("/original"):
        return "dashboard"
    return "dashboard" if scope["method"] == "POST" and not path.startswith(("/flower/", "/preferences")) else None


def _record(scope: Scope, channel: Channel, action: str, outcome: str) -> None:
    state = scope["state"]
    caller = state["caller"].name if "caller" in state else OWNER if "session" in state else ""
    state["audit"].record(caller, channel, action, outcome)
    state["logged"] = {"action": action, "outcome": outcome}
