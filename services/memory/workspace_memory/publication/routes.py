from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from ai_workspace.api.publication import Incoming, Intake, Render
from ai_workspace.common.client import Json
from workspace_memory.context import memory_of
from workspace_memory.publication import receiving, service

router = APIRouter(prefix="/publication")


@router.post("/receive")
def receive(http: Request, incoming: Incoming) -> Intake:
    return receiving.receive(memory_of(http), incoming.files)


@router.post("/render")
def render(http: Request, request: Render) -> Response:
    return StreamingResponse(service.render(memory_of(http), request), media_type="application/jsonl")


@router.get("/waiting")
def waiting(http: Request, cursor: str) -> Json:
    with memory_of(http).reading() as context:
        return {"ok": True, "events": service.waiting(context, cursor)}
