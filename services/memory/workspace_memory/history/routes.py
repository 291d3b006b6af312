from fastapi import APIRouter, Request, Response

from ai_workspace.api.history import (
    Conversation,
    Deleted,
    DeleteHistory,
    HistoryProjects,
    KnownRevisions,
    Revisions,
    SearchHistory,
    Stored,
)
from ai_workspace.api.recall import RecallRequest
from workspace_memory.context import memory_of
from workspace_memory.history import finding, service, store
from workspace_memory.replies import reply

router = APIRouter(prefix="/history")


@router.post("/save")
def save(http: Request, conversation: Conversation) -> Stored:
    return service.save(memory_of(http), conversation)


@router.post("/known")
def known(http: Request, request: Revisions) -> KnownRevisions:
    with memory_of(http).reading() as context:
        service.require_cold(context.settings)
        return KnownRevisions(known=store.known_revisions(context.connection, request.revisions))


@router.post("/search")
def search(http: Request, request: SearchHistory) -> Response:
    with memory_of(http).reading() as context:
        service.require_cold(context.settings)
        return reply(finding.search(context, request))


@router.post("/recall")
def recall(http: Request, request: RecallRequest) -> Response:
    with memory_of(http).reading() as context:
        return reply((context.settings.cold and finding.recall(context, request)) or {"ok": True, "results": []})


# These two work while history is off, so that what was imported earlier can still be removed.
@router.get("/projects")
def projects(http: Request) -> HistoryProjects:
    with memory_of(http).reading() as context:
        return HistoryProjects(results=store.projects(context.connection))


@router.post("/delete")
def delete(http: Request, request: DeleteHistory) -> Deleted:
    with memory_of(http).apart() as context:
        return Deleted(**store.delete(context.connection, request))
