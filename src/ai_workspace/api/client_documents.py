"""An OAuth client's own description of itself. The gateway looks up no outside name, so the worker fetches it."""

from typing import Any

from ai_workspace.api.base import Reply, Request
from ai_workspace.api.operation import Operation


class DocumentAddress(Request):
    url: str


class ClientDocument(Reply):
    document: dict[str, Any]


FETCH_CLIENT_DOCUMENT = Operation(
    name="fetch_client_document", service="worker", scopes=("admin",), request=DocumentAddress, reply=ClientDocument
)
