from typing import Annotated

from fastapi import APIRouter, Query

from ai_workspace.api.base import parse
from ai_workspace.api.documents import (
    AcceptRoot,
    DocumentText,
    ExplainFile,
    Explanations,
    IndexState,
    ListSkipped,
    ReadDocument,
    ReadRange,
    SearchDocuments,
    SearchResults,
    SkippedFiles,
)
from ai_workspace.api.scans import Scan
from ai_workspace.common.client import Json
from workspace_gateway.access import Call, needs
from workspace_gateway.documents import service

router = APIRouter(tags=["documents"])
Reader = Annotated[Call, needs("documents:read")]
Admin = Annotated[Call, needs("admin", "documents:read")]


@router.get("/documents", response_model=SearchResults)
async def search_documents(call: Reader, request: Annotated[SearchDocuments, Query()]) -> Json:
    """The files that match, best first. The twin of `search_local`."""
    return await service.search(call, request)


@router.get("/documents/{artifact_id}", response_model=DocumentText)
async def read_document(call: Reader, artifact_id: str, part: Annotated[ReadRange, Query()]) -> Json:
    """The text of a file as it is now. The twin of `read_local_artifact`."""
    return await service.read(call, parse(ReadDocument, {"artifact_id": artifact_id, **part.model_dump()}))


@router.get("/index", response_model=IndexState)
async def index_state(call: Reader) -> Json:
    """How many files are indexed, pending and skipped, and the state of each root."""
    return await call.hub.search.get("/index")


@router.get("/index/skipped", response_model=SkippedFiles)
async def skipped_files(call: Reader, request: Annotated[ListSkipped, Query()]) -> Json:
    """The files that are not indexed, each with its reason. An excluded folder is listed once."""
    return await call.hub.search.post("/index/skipped", request)


@router.get("/index/explain", response_model=Explanations)
async def explain_file(call: Admin, request: Annotated[ExplainFile, Query()]) -> Json:
    """Why a file is, or is not, found."""
    return await call.hub.search.post("/index/explain", request, timeout=service.DISK_SECONDS)


@router.post("/index/accept", status_code=202, response_model=Scan)
async def accept_root(call: Admin, request: AcceptRoot) -> Json:
    """Takes what is now in an emptied or replaced root for that root. Files that are not there leave the index."""
    return await call.hub.search.post("/index/accept", request, timeout=service.DISK_SECONDS)
