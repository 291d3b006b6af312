from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from ai_workspace.api.transfer import (
    MAX_IMPORT_BYTES,
    Exported,
    ExportFolder,
    ExportPage,
    Folder,
    Import,
    Imported,
)
from ai_workspace.common.client import Json
from workspace_gateway.access import Call, needs

router = APIRouter(tags=["import and export"])

_SECONDS = 280


@router.post("/import", response_model=Imported, max_body_size=MAX_IMPORT_BYTES)
async def import_records(call: Annotated[Call, needs("admin")], request: Import) -> Json:
    """Takes in an export's records, or another tool's entries. What is here already stays as it is."""
    # The records are passed on unread, so that a bad one is refused by itself.
    body = request.model_dump(mode="json", exclude={"records"}) | {"records": request.records}
    return await call.hub.memory.post("/import", body, timeout=_SECONDS)


@router.get("/export", response_model=Exported)
async def export_records(
    call: Annotated[Call, needs("admin")], request: Annotated[ExportPage, Query()]
) -> JSONResponse:
    """A page of the lossless export. Chats need the history:read scope too."""
    if request.history:
        call.caller.require("history:read")
    return JSONResponse(await call.hub.memory.post("/export", request, timeout=_SECONDS))


@router.get("/export/aimemory", response_model=Folder)
async def export_folder(call: Annotated[Call, needs("admin")], request: Annotated[ExportFolder, Query()]) -> Json:
    """Memory as an AIMemory folder."""
    return await call.hub.memory.post("/export/aimemory", request, timeout=_SECONDS)
