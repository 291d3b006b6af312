from typing import Annotated

from fastapi import APIRouter

from ai_workspace.api.sync import BackupList, BindRemote, SyncStatus
from ai_workspace.common.client import Json
from workspace_gateway.access import Call, needs

router = APIRouter(tags=["sync"])
Admin = Annotated[Call, needs("admin")]


@router.get("/sync", response_model=SyncStatus)
async def sync_status(call: Admin) -> Json:
    """The publication state, with any conflicts and the files that were set aside."""
    return await call.hub.worker.get("/sync")


@router.put("/sync", response_model=SyncStatus)
async def bind_remote(call: Admin, request: BindRemote) -> Json:
    """Binds a Git remote. It is first contacted by the next `sync` or `restore` run."""
    return await call.hub.worker.post("/sync/bind", request)


@router.delete("/sync", response_model=SyncStatus)
async def unbind_remote(call: Admin) -> Json:
    """Stops syncing and deletes the token. Memory and the remote stay as they are."""
    return await call.hub.worker.post("/sync/unbind")


@router.post("/sync/resolve", response_model=SyncStatus)
async def resolve_conflicts(call: Admin) -> Json:
    """Lets the next `sync` run settle the resolvable conflicts that are listed now, as their messages describe."""
    return await call.hub.worker.post("/sync/resolve")


@router.get("/backups", response_model=BackupList)
async def list_backups(call: Admin) -> Json:
    """The database dumps that are kept. A `backup` run makes one."""
    return await call.hub.worker.get("/backups")
