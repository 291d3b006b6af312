from fastapi import APIRouter, Request

from ai_workspace.common.client import Json
from workspace_memory.context import memory_of
from workspace_memory.verification import service

router = APIRouter(prefix="/verification")


@router.post("/derived")
def repair_derived(http: Request) -> Json:
    return {"ok": True, "counts": service.repair_derived(memory_of(http))}


@router.get("/ledger")
def check_ledger(http: Request) -> Json:
    count, damaged = service.damaged_events(memory_of(http))
    return {"ok": True, "events": count, "damaged": damaged}
