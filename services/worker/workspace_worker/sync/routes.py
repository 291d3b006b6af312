from fastapi import APIRouter

from ai_workspace.api.sync import BindRemote, SyncStatus
from ai_workspace.common.server.database import Pool
from workspace_worker.settings import WorkerSettings
from workspace_worker.sync import service, store


def sync_router(settings: WorkerSettings, pool: Pool) -> APIRouter:
    router = APIRouter(prefix="/sync")

    @router.get("")
    def status() -> SyncStatus:
        with pool.connection() as connection:
            binding = store.get(connection)
        return service.status(settings, binding)

    @router.post("/bind")
    def bind(request: BindRemote) -> SyncStatus:
        with pool.connection() as connection:
            service.bind(settings, connection, request)
        return status()

    @router.post("/unbind")
    def unbind() -> SyncStatus:
        with pool.connection() as connection:
            service.unbind(settings, connection)
        return status()

    @router.post("/resolve")
    def resolve() -> SyncStatus:
        with pool.connection() as connection:
            service.resolve(connection)
        return status()

    return router
