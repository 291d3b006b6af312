from collections.abc import Sequence

from pydantic import BaseModel

from ai_workspace.api.checkpoint import Checkpoint
from ai_workspace.api.handoffs import HandoffRequest, InboxRequest
from ai_workspace.api.notes import Remember, Revise
from ai_workspace.api.recall import RecallRequest, TopicsRequest
from ai_workspace.api.tokens import ANY_AGENT, OWNER
from ai_workspace.common.client import Json
from ai_workspace.common.errors import HubError
from workspace_gateway.access import Call
from workspace_gateway.tokens import store as tokens
from workspace_gateway.upstream import TIMEOUT_SECONDS

_SEARCH_SECONDS_FOR_RECALL = 1.0
_SEARCH_SECONDS_FOR_A_WRITE = 5.0
# Renaming, merging and forgetting fold a whole topic again.
_REVISION_SECONDS = 60.0


async def recall(call: Call, request: RecallRequest) -> Json:
    reply = await _ask(call, "/recall", request)
    ids = reply.pop("evidence_ids", None)
    # File names take room, so memory lays the reply out again once they are known.
    if ids and (documents := await _fingerprints(call, ids, _SEARCH_SECONDS_FOR_RECALL)):
        return await _ask(call, "/recall", request, documents)
    return reply


async def recall_or_history(call: Call, request: RecallRequest) -> Json:
    reply = await recall(call, request)
    if reply["layer"] == "none" and "history:read" in call.caller.scopes:
        cold = await call.hub.memory.post("/history/recall", request)
        return cold if cold["results"] else reply
    return reply


async def save_checkpoint(call: Call, request: Checkpoint) -> Json:
    return await _ask(call, "/checkpoints", request)


async def remember(call: Call, request: Remember) -> Json:
    documents = await _fingerprints(call, request.evidence, _SEARCH_SECONDS_FOR_A_WRITE) if request.evidence else None
    return await _ask(call, "/notes", request, documents)


async def revise(call: Call, request: Revise) -> Json:
    if request.action == "forget":
        call.caller.require("admin")
    return await _ask(call, "/revisions", request, timeout=_REVISION_SECONDS)


async def topics(call: Call, request: TopicsRequest) -> Json:
    return await _ask(call, "/topics", request)


async def handoff(call: Call, request: HandoffRequest) -> Json:
    warnings = await _recipient_warnings(call, request) if request.action == "send" else []
    reply = await _ask(call, "/handoffs", request)
    return reply | {"warnings": reply["warnings"] + warnings}


async def inbox(call: Call, request: InboxRequest) -> Json:
    return await _ask(call, "/inbox", request)


async def _ask(
    call: Call, path: str, request: BaseModel, documents: list[Json] | None = None, *, timeout: float = TIMEOUT_SECONDS
) -> Json:
    """The body is an `Acting`."""
    actor = {"name": call.caller.name, "capabilities": call.caller.capabilities}
    body = {"actor": actor, "request": request.model_dump(exclude_unset=True), "documents": documents}
    return await call.hub.memory.post(path, body, timeout=timeout)


async def _fingerprints(call: Call, ids: Sequence[str], timeout: float) -> list[Json] | None:
    """None when search does not answer in time: memory never depends on it."""
    try:
        documents: list[Json] = (await call.hub.search.post("/fingerprints", {"ids": ids}, timeout=timeout))["results"]
    except HubError:
        return None
    if "documents:read" in call.caller.scopes:
        return documents
    return [document | {"filename": None} for document in documents]


async def _recipient_warnings(call: Call, request: HandoffRequest) -> list[str]:
    to = (request.to or ANY_AGENT).casefold()
    if to == OWNER or (to == ANY_AGENT and not request.requires):
        return []
    active = [token for token in await tokens.list_all(call.hub.pool) if not token.revoked_at]
    addressed = [token for token in active if to in (ANY_AGENT, token.name.casefold())]
    if not addressed and to != ANY_AGENT:
        known = ", ".join(sorted({token.name for token in active})[:10]) or "none yet"
        return [f"Sent, but no agent has this name, so it waits until one does. Known agents: {known}."]
    required = {capability.casefold() for capability in request.requires}
    if not any(required <= {each.casefold() for each in token.capabilities} for token in addressed):
        return ["Sent, but no agent that it is open to has declared all that it requires."]
    return []
