"""Adds to memory what it cannot know: the state of the evidence, old chats, and which agents exist."""

import json
from collections.abc import Sequence

from ai_workspace.api.handoffs import HANDOFF, HandoffRequest
from ai_workspace.api.notes import REMEMBER, Remember
from ai_workspace.api.recall import RECALL, RECALL_HISTORY, RecallRequest
from ai_workspace.api.tokens import ANY_AGENT, OWNER
from ai_workspace.common.client import Json
from ai_workspace.common.errors import HubError
from workspace_gateway.access import Call
from workspace_gateway.api.reads import hashes_read
from workspace_gateway.api.relay import relay
from workspace_gateway.tokens import store as tokens
from workspace_gateway.upstream import Answer

_SEARCH_SECONDS_FOR_RECALL = 1.0
_SEARCH_SECONDS_FOR_A_WRITE = 5.0


async def recall(call: Call, request: RecallRequest) -> Answer:
    answer = await relay(call, RECALL, request)
    if not (ids := answer.body.pop("evidence_ids", None)):
        return answer
    # File names take room, so memory lays the reply out again once they are known.
    if documents := await fingerprints(call, ids, _SEARCH_SECONDS_FOR_RECALL):
        return await relay(call, RECALL, request, documents=documents)
    return Answer.of(answer.body)


async def recall_or_history(call: Call, request: RecallRequest) -> Answer:
    answer = await recall(call, request)
    if answer.body["layer"] == "none" and call.caller.may(RECALL_HISTORY):
        cold = await relay(call, RECALL_HISTORY, request)
        return cold if cold.body["results"] else answer
    return answer


async def remember(call: Call, request: Remember) -> Answer:
    documents = await _as_read(call, request.evidence) if request.evidence else None
    return await relay(call, REMEMBER, request, documents=documents)


async def renew(call: Call, request: Remember) -> Answer:
    """The owner was shown that the evidence has changed, and confirms it as it is now."""
    documents = await fingerprints(call, request.evidence, _SEARCH_SECONDS_FOR_A_WRITE) if request.evidence else None
    return await relay(call, REMEMBER, request, documents=documents)


async def handoff(call: Call, request: HandoffRequest) -> Answer:
    warnings = await _recipient_warnings(call, request) if request.action == "send" else []
    answer = await relay(call, HANDOFF, request)
    return Answer.of(answer.body | {"warnings": answer.body["warnings"] + warnings}) if warnings else answer


async def fingerprints(call: Call, ids: Sequence[str], timeout: float) -> list[Json] | None:
    """None when search does not answer in time: memory never depends on it."""
    try:
        answer = await call.hub.search.post("/fingerprints", json.dumps({"ids": ids}), timeout=timeout)
    except HubError:
        return None
    documents: list[Json] = answer.body["results"]
    if "documents:read" in call.caller.scopes:
        return documents
    return [document | {"filename": None} for document in documents]


async def _as_read(call: Call, ids: Sequence[str]) -> list[Json]:
    """Each document as the caller read it. Only one that it never opened is taken as it is now."""
    read = await hashes_read(call, ids)
    documents = [{"id": id, "state": "available", "content_sha256": sha256} for id, sha256 in read.items()]
    if unread := [id for id in ids if id not in read]:
        documents += await fingerprints(call, unread, _SEARCH_SECONDS_FOR_A_WRITE) or []
    return documents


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
