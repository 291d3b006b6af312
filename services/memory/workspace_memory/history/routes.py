from fastapi import APIRouter, Request

from ai_workspace.api import base
from ai_workspace.api.history import (
    DELETE_HISTORY,
    HISTORY_PROJECTS,
    KNOWN_HISTORY,
    SAVE_HISTORY,
    SEARCH_HISTORY,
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
from ai_workspace.api.memory import Acting
from ai_workspace.common.server.operations import serve
from workspace_memory.context import memory_of
from workspace_memory.history import finding, service, store

router = APIRouter()


@serve(router, SAVE_HISTORY)
def save(call: Acting[Conversation], http: Request) -> Stored:
    return service.save(memory_of(http), call.request)


@serve(router, KNOWN_HISTORY)
def known(call: Acting[Revisions], http: Request) -> KnownRevisions:
    with memory_of(http).reading() as context:
        service.require_cold(context.settings)
        return KnownRevisions(known=store.known_revisions(context.connection, call.request.revisions))


@serve(router, SEARCH_HISTORY)
def search(call: Acting[SearchHistory], http: Request) -> Excerpts:
    with memory_of(http).reading() as context:
        service.require_cold(context.settings)
        return finding.search(context, memory_of(http).meaning.embedder, call.request)


# These two work while history is off, so that what was imported earlier can still be removed.
@serve(router, HISTORY_PROJECTS)
def projects(call: Acting[base.Request], http: Request) -> HistoryProjects:
    with memory_of(http).reading() as context:
        return HistoryProjects(results=store.projects(context.connection))


@serve(router, DELETE_HISTORY)
def delete(call: Acting[DeleteHistory], http: Request) -> Deleted:
    with memory_of(http).apart() as context:
        return Deleted(**store.delete(context.connection, call.request))
