from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse

from ai_workspace.api.checkpoint import Checkpoint
from ai_workspace.api.handoffs import HandoffReceipt, HandoffRequest, Inbox, InboxRequest
from ai_workspace.api.notes import Receipt, Remember, Revise, Revision
from ai_workspace.api.recall import Recall, RecallRequest, Topics, TopicsRequest
from ai_workspace.common.client import Json
from workspace_gateway.access import Call, needs
from workspace_gateway.memory import service

router = APIRouter(tags=["memory"])
Reader = Annotated[Call, needs("memory:read")]
Writer = Annotated[Call, needs("memory:write")]


def _created(reply: Json) -> JSONResponse:
    return JSONResponse(reply, 201 if reply["changed"] else 200)


@router.get("/recall", response_model=Recall)
async def recall(call: Reader, request: Annotated[RecallRequest, Query()]) -> JSONResponse:
    """What is true now of the topics that the query is about, within a byte budget."""
    return JSONResponse(await service.recall_or_history(call, request))


@router.post("/checkpoints", status_code=201, response_model=Receipt, responses={200: {"model": Receipt}})
async def save_checkpoint(call: Writer, request: Checkpoint) -> JSONResponse:
    """Saves a v1 checkpoint. A repeat gives 200, and the same ids with other content 409."""
    return _created(await service.save_checkpoint(call, request))


@router.post("/notes", status_code=201, response_model=Receipt, responses={200: {"model": Receipt}})
async def remember(call: Writer, request: Remember) -> JSONResponse:
    """The short way to write memory. A repeated request_id gives 200."""
    return _created(await service.remember(call, request))


@router.post("/revisions", response_model=Revision)
async def revise(call: Writer, request: Revise) -> JSONResponse:
    """Retracts, forgets, renames, merges or sets a stage. Forgetting needs the admin scope too."""
    return JSONResponse(await service.revise(call, request))


@router.get("/topics", response_model=Topics)
async def topics(call: Reader, request: Annotated[TopicsRequest, Query()]) -> JSONResponse:
    """Topics, most recently written first."""
    return JSONResponse(await service.topics(call, request))


@router.post("/handoffs", response_model=HandoffReceipt, responses={201: {"model": HandoffReceipt}})
async def handoff(call: Writer, request: HandoffRequest) -> JSONResponse:
    """Sends, claims, answers, closes or cancels a handoff. A new one gives 201."""
    reply = await service.handoff(call, request)
    return _created(reply) if request.action in ("send", "reply") else JSONResponse(reply)


@router.get("/handoffs", response_model=Inbox)
async def inbox(call: Reader, request: Annotated[InboxRequest, Query()]) -> JSONResponse:
    """The handoffs that are open to the caller, and those it has claimed, most urgent first."""
    return JSONResponse(await service.inbox(call, request))
