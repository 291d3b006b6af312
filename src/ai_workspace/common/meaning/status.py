"""How far a service's vectors have come, for health and for an `embed` run."""

from fastapi import APIRouter

from ai_workspace.api.embedding import Backlog, Lane
from ai_workspace.api.health import ServiceStatus
from ai_workspace.common.meaning.embedder import Embedder
from ai_workspace.common.meaning.store import VectorStore
from ai_workspace.common.server.database import Pool


def with_meaning(status: ServiceStatus, embedder: Embedder, waiting: int) -> ServiceStatus:
    state = embedder.check()
    status.facts["meaning"] = state
    if state != "off":
        status.components["embedder"] = "ok" if state == "on" else "unavailable"
        status.facts["waiting_for_meaning"] = waiting
    return status


def backlog_routes(pool: Pool, embedder: Embedder, *stores: VectorStore) -> APIRouter:
    router, by_lane = APIRouter(), {store.lane: store for store in stores}

    @router.get("/backlog/{lane}")
    def backlog(lane: Lane, mark: int | None = None) -> Backlog:
        with pool.connection() as connection:
            mark, waiting = by_lane[lane].backlog(connection, mark)
        return Backlog(state=embedder.check() if waiting else embedder.state, mark=mark, waiting=waiting)

    return router
