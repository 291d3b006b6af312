"""Keeps one runaway agent from taking the server's memory, or the other agents' turns."""

from collections import Counter

from starlette.types import ASGIApp, Receive, Scope, Send

from ai_workspace.api.errors import HubError
from ai_workspace.common.server.app import error_response

MAX_UNANSWERED = 64


class TooManyRequests(HubError):
    code, http_status, retryable = "too_many_requests", 429, True


class FairShare:
    """Counts each caller's unanswered requests on this replica. It goes inside the guard."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._unanswered: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not (caller := scope["state"].get("caller")):
            return await self._app(scope, receive, send)
        if self._unanswered[caller.name] >= MAX_UNANSWERED:
            error = TooManyRequests(f"This agent has {MAX_UNANSWERED} calls under way. Wait for their answers.")
            return await error_response(error, {"Retry-After": "1"})(scope, receive, send)
        self._unanswered[caller.name] += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._unanswered[caller.name] -= 1
