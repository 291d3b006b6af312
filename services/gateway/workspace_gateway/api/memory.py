"""Adds to memory what it cannot know: the state of the evidence, old chats, and which agents exist."""

import asyncio
import json
from collections.abc import Sequence

from ai_workspace.api.base import compact_json
from ai_workspace.api.checkouts import LOCATE, Locate
from ai_workspace.api.documents import SEARCH_DOCUMENTS, SearchDocuments
from ai_workspace.api.errors import HubError
from ai_workspace.api.handoffs import AGENT_OF_MODEL, HANDOFF, HandoffRequest, ModelName
from ai_workspace.api.notes import REMEMBER, Remember
from ai_workspace.api.recall import RECALL, RECALL_HISTORY, RecallRequest
from ai_workspace.api.tokens import ANY_AGENT, OWNER
from ai_workspace.common.client import Json
from workspace_gateway.api.reads import hashes_read
from workspace_gateway.api.relay import relay
from workspace_gateway.auth import tokens
from workspace_gateway.auth.caller import Call
from workspace_gateway.upstream import Answer

_SEARCH_SECONDS_FOR_RECALL = 1.0
_SEARCH_SECONDS_FOR_A_WRITE = 5.0
_SEARCH_SECONDS_FOR_LEADS = 2.0
_LEADS = 3
_PERSON = ("user", "사용자")


async def recall(call: Call, request: RecallRequest, *, with_chats: bool = False) -> Answer:
    operation = RECALL_HISTORY if with_chats else RECALL
    answer = await relay(call, operation, request)
    if not (ids := answer.body.pop("evidence_ids", None)):
        return answer
    # File names take room, so memory lays the reply out again once they are known.
    if documents := await fingerprints(call, ids, _SEARCH_SECONDS_FOR_RECALL):
        return await relay(call, operation, request, documents=documents)
    return Answer.of(answer.body)


async def recall_or_history(call: Call, request: RecallRequest) -> Answer:
    answer = await recall(call, request, with_chats=call.caller.may(RECALL_HISTORY))
    return await _with_leads(call, request, answer) if answer.body["layer"] == "none" else answer


async def locate(call: Call, request: Locate) -> Answer:
    return await relay(call, LOCATE, request.model_copy(update={"may_tie": "memory:write" in call.caller.scopes}))


async def remember(call: Call, request: Remember) -> Answer:
    documents = await _as_read(call, request.evidence) if request.evidence else None
    return await relay(call, REMEMBER, request, documents=documents)


async def renew(call: Call, request: Remember) -> Answer:
    """The owner was shown that the evidence has changed, and confirms it as it is now."""
    documents = await fingerprints(call, request.evidence, _SEARCH_SECONDS_FOR_A_WRITE) if request.evidence else None
    return await relay(call, REMEMBER, request, documents=documents)


async def handoff(call: Call, request: HandoffRequest) -> Answer:
    request, warnings = await _addressed(call, request) if request.action == "send" else (request, [])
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


async def _with_leads(call: Call, request: RecallRequest, answer: Answer) -> Answer:
    """Memory has nothing, and a document may."""
    if not call.caller.may(SEARCH_DOCUMENTS):
        return answer
    try:
        async with asyncio.timeout(_SEARCH_SECONDS_FOR_LEADS):
            found = await relay(call, SEARCH_DOCUMENTS, SearchDocuments(query=request.query, limit=_LEADS))
    except (HubError, TimeoutError):
        return answer
    leads = [{"id": hit["id"], "filename": hit["filename"]} for hit in found.body["results"]]
    while leads and len(compact_json(answer.body | {"documents": leads}).encode()) > request.budget:
        leads.pop()
    return Answer.of(answer.body | {"documents": leads}) if leads else answer


async def _as_read(call: Call, ids: Sequence[str]) -> list[Json]:
    """Each document as the caller read it. Only one that it never opened is taken as it is now."""
    read = await hashes_read(call, ids)
    documents = [{"id": id, "state": "available", "content_sha256": sha256} for id, sha256 in read.items()]
    if unread := [id for id in ids if id not in read]:
        documents += await fingerprints(call, unread, _SEARCH_SECONDS_FOR_A_WRITE) or []
    return documents


async def _addressed(call: Call, request: HandoffRequest) -> tuple[HandoffRequest, list[str]]:
    """An agent's own name comes first, then the owner as `user`, then the agent that has given this as its model."""
    to = (request.to or ANY_AGENT).casefold()
    if to == OWNER or (to == ANY_AGENT and not request.requires):
        return request, []
    active = [token for token in await tokens.list_all(call.hub.pool) if not token.revoked_at]
    if to != ANY_AGENT and not any(token.name.casefold() == to for token in active):
        if to in _PERSON:
            return request.model_copy(update={"to": OWNER}), []
        agent = (await relay(call, AGENT_OF_MODEL, ModelName(model=to))).body.get("agent")
        if not any(token.name == agent for token in active):
            known = ", ".join(sorted({token.name for token in active})[:10]) or "none yet"
            return request, [f"Sent, but no agent has this name, so it waits until one does. Known agents: {known}."]
        request, to = request.model_copy(update={"to": agent}), str(agent).casefold()
    addressed = [token for token in active if to in (ANY_AGENT, token.name.casefold())]
    required = {capability.casefold() for capability in request.requires}
    if not any(required <= {each.casefold() for each in token.capabilities} for token in addressed):
        return request, ["Sent, but no agent that it is open to has declared all that it requires."]
    return request, []
