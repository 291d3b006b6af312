from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from ai_workspace.api.base import parse
from ai_workspace.api.history import (
    Conversation,
    Deleted,
    DeleteHistory,
    Excerpts,
    HistoryProjects,
    KnownRevisions,
    Revisions,
    SearchHistory,
    Stored,
)
from ai_workspace.common.client import Json
from workspace_gateway.access import Call, needs

router = APIRouter(tags=["history"])
Reader = Annotated[Call, needs("history:read")]
Admin = Annotated[Call, needs("admin")]

_SECONDS = 55


@router.post("/history", status_code=201, response_model=Stored, responses={200: {"model": Stored}})
async def save_history(call: Admin, conversation: Conversation) -> JSONResponse:
    """Stores one conversation, with sensitive values masked. A repeat gives 200."""
    stored = await call.hub.memory.post("/history/save", conversation, timeout=_SECONDS)
    return JSONResponse(stored, 201 if stored["changed"] else 200)


@router.get("/history", response_model=Excerpts)
async def search_history(call: Reader, request: Annotated[SearchHistory, Query()]) -> Json:
    """Messages, best first, each with its neighbours."""
    return await call.hub.memory.post("/history/search", request)


@router.delete("/history", response_model=Deleted)
async def delete_history(
    call: Admin,
    project: str | None = None,
    session: str | None = None,
    everything: bool = False,
    body: DeleteHistory | None = None,
) -> Json:
    """Deletes a project's chats, a session's, or all. Name them in the query or in the body."""
    named = {"project": project, "session": session, "everything": everything}
    request = parse(DeleteHistory, named | (body.model_dump(exclude_defaults=True) if body else {}))
    return await call.hub.memory.post("/history/delete", request, timeout=_SECONDS)


@router.get("/history/projects", response_model=HistoryProjects)
async def history_projects(call: Reader) -> Json:
    """What was imported, by project."""
    return await call.hub.memory.get("/history/projects")


@router.post("/history/known", response_model=KnownRevisions)
async def known_history(call: Admin, request: Revisions) -> Json:
    """Which of these revisions are stored already, so that an import need not read their files again."""
    return await call.hub.memory.post("/history/known", request)
