from fastapi import APIRouter

from ai_workspace.api import base
from ai_workspace.api.memory import Acting
from ai_workspace.api.sync import BIND_REMOTE, RESOLVE_CONFLICTS, SYNC_STATUS, UNBIND_REMOTE, BindRemote, SyncStatus
from ai_workspace.common.server.database import Pool
from ai_workspace.common.server.operations import serve
from workspace_worker.settings import WorkerSettings
from workspace_worker.sync import service, store


def sync_router(settings: WorkerSettings, pool: Pool) -> APIRouter:
    router = APIRouter()

    def status() -> SyncStatus:
        with pool.connection() as connection:
            binding = store.get(connection)
        return service.status(settings, binding)

    @serve(router, SYNC_STATUS)
    def get_status(call: Acting[base.Request]) -> SyncStatus:
        return status()

    @serve(router, BIND_REMOTE)
    def bind(call: Acting[BindRemote]) -> SyncStatus:
        with pool.connection() as connection:
            service.bind(settings, connection, call.request)
        return status()

    @serve(router, UNBIND_REMOTE)
    def unbind(call: Acting[base.Request]) -> SyncStatus:
        with pool.connection() as connection:
            service.unbind(settings, connection)
        return status()

    @serve(router, RESOLVE_CONFLICTS)
    def resolve(call: Acting[base.Request]) -> SyncStatus:
        with pool.connection() as connection:
            service.resolve(connection)
        return status()

    return router
