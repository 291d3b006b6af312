"""The operations behind both the tools and the routes."""

from ai_workspace.api.documents import ReadDocument, SearchDocuments
from ai_workspace.common.client import Json
from workspace_gateway.access import Call

# A sleeping disk has to spin up, and an edited file is extracted on the spot.
DISK_SECONDS = 30
_READ_SECONDS = 55


async def search(call: Call, request: SearchDocuments) -> Json:
    return await call.hub.search.post("/search", request, timeout=DISK_SECONDS)


async def read(call: Call, request: ReadDocument) -> Json:
    return await call.hub.search.post("/read", request, timeout=_READ_SECONDS)
