"""Fetches an OAuth client's metadata document, from an address that the gateway has allowed."""

import json
import time

import httpx2

from ai_workspace.api.client_documents import ClientDocument
from ai_workspace.api.errors import InvalidRequest, Unavailable

# Hosted clients give an OAuth request 10 seconds.
_SECONDS = 4
_MAX_BYTES = 16_000


def fetch(url: str) -> ClientDocument:
    """It follows no redirect, which could lead to an address that was not allowed."""
    content, deadline = b"", time.monotonic() + _SECONDS
    try:
        with httpx2.stream("GET", url, timeout=_SECONDS, headers={"Accept-Encoding": "identity"}) as reply:
            if reply.status_code != 200:
                raise InvalidRequest(f"The app's site answered {reply.status_code} for its description.")
            for chunk in reply.iter_raw():
                content += chunk
                if len(content) > _MAX_BYTES or time.monotonic() > deadline:
                    raise InvalidRequest("The app's description is too large, or came too slowly.")
    except httpx2.HTTPError:
        raise Unavailable("The app's site cannot be reached for its description. Try again shortly.") from None
    try:
        return ClientDocument(document=json.loads(content))
    except (ValueError, RecursionError):
        raise InvalidRequest("The app's description is not a JSON object.") from None
