from fastapi import APIRouter, Request

from ai_workspace.common.client import Json
from workspace_memory.context import memory_of
from workspace_memory.tick import service

router = APIRouter()


@router.post("/tick")
def tick(http: Request) -> Json:
    return {"ok": True, "counts": service.tick(memory_of(http))}


@router.get("/tick/due")
def is_due(http: Request) -> Json:
    with memory_of(http).reading() as context:
        return {"ok": True, "due": service.is_due(context)}
