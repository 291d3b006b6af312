import asyncio
import re
from itertools import zip_longest
from urllib.parse import quote

from ai_workspace.api.documents import READ_DOCUMENT, SEARCH_DOCUMENTS, ReadDocument, SearchDocuments
from ai_workspace.api.errors import HubError, NotFound, Unavailable
from ai_workspace.api.names import topic_key
from ai_workspace.api.recall import RecallRequest
from ai_workspace.api.research import Fetch, Search
from ai_workspace.common.briefing import briefing_text
from ai_workspace.common.client import Json
from workspace_gateway.api import memory, reads
from workspace_gateway.api.relay import relay
from workspace_gateway.auth.caller import Call
from workspace_gateway.upstream import Answer
from workspace_gateway.web.address import dashboard_address

_DOCUMENTS_FOUND = 8
_SEARCH_BUDGET, _FETCH_BUDGET = 6000, 24_000
_PART_CHARACTERS = 20_000
# How much of a long file comes before the passage that matched.
_LEAD_CHARACTERS = 4000
_ID = re.compile(r"memory:(?P<topic>.{1,200})|document:(?P<document>[\w-]{1,64})(?::(?P<offset>[0-9]{1,9}))?")


async def search(call: Call, request: Search) -> Answer:
    """One source that is down leaves the other's results, with a notice."""
    finders = {"memory:read": _find_topics, "documents:read": _find_documents}
    searches = [find(call, request.query) for scope, find in finders.items() if scope in call.caller.scopes]
    outcomes = await asyncio.gather(*searches, return_exceptions=True)
    failures = [each for each in outcomes if isinstance(each, BaseException)]
    for failure in failures:
        if not isinstance(failure, Unavailable) or len(failures) == len(outcomes):
            raise failure
    found = [each for each in outcomes if not isinstance(each, BaseException)]
    results = [result for rank in zip_longest(*(results for results, _ in found)) for result in rank if result]
    notices = [notice for _, notices in found for notice in notices]
    notices += [each.message for each in failures if isinstance(each, HubError)]
    return Answer.of({"ok": True, "results": results, **({"notices": notices} if notices else {})})


async def fetch(call: Call, request: Fetch) -> Answer:
    parts = _ID.fullmatch(request.id)
    if not parts:
        raise NotFound("Use an id exactly as search gave it.", field="id")
    if parts["topic"]:
        fetched = await _fetch_topic(call, parts["topic"])
    else:
        fetched = await _fetch_document(call, parts["document"], int(parts["offset"] or 0))
    return Answer.of({"ok": True, "id": request.id, **fetched})


async def _find_topics(call: Call, query: str) -> tuple[list[Json], list[str]]:
    recalled = (await memory.recall(call, RecallRequest(query=query, budget=_SEARCH_BUDGET))).body
    return [{"id": f"memory:{each['topic']}", **_topic_citation(call, each)} for each in recalled["results"]], []


async def _find_documents(call: Call, query: str) -> tuple[list[Json], list[str]]:
    def result(hit: Json) -> Json:
        is_in_first_part = hit["offset"] <= _PART_CHARACTERS - _LEAD_CHARACTERS
        offset = 0 if is_in_first_part else hit["offset"] - _LEAD_CHARACTERS
        part_id = f"document:{hit['id']}" + (f":{offset}" if offset else "")
        return {"id": part_id, **_document_citation(call, hit, offset), "text": hit["snippet"]}

    found = (await relay(call, SEARCH_DOCUMENTS, SearchDocuments(query=query, limit=_DOCUMENTS_FOUND))).body
    return [result(hit) for hit in found["results"]], found.get("notices", [])


async def _fetch_topic(call: Call, topic: str) -> Json:
    call.caller.require("memory:read")
    key = topic_key(topic)
    recalled = (
        (await memory.recall(call, RecallRequest(query=key, budget=_FETCH_BUDGET))).body if key else {"results": []}
    )
    # A renamed topic answers to its old name, but "atlas-mobile" must not be answered with atlas.
    named = [each for each in recalled["results"] if each.get("found_by") == "name"]
    exact = [each for each in named if each["topic"] == key] or [each for each in named if each["topic"] not in key]
    if not exact:
        raise NotFound("No topic has this name now. Search again.", field="id")
    briefing = exact[0]
    metadata = {"source": "memory", "updated": briefing["updated"], "trust": recalled["trust"]}
    return {**_topic_citation(call, briefing), "text": briefing_text(briefing), "metadata": metadata}


async def _fetch_document(call: Call, artifact_id: str, offset: int) -> Json:
    call.caller.require("documents:read")
    asked = ReadDocument(artifact_id=artifact_id, offset=offset, limit=_PART_CHARACTERS)
    read = (await reads.read(call, READ_DOCUMENT, asked)).body
    facts = ("path", "modified_at", "offset", "total_characters", "ocr", "redactions", "notices", "trust")
    metadata = {"source": "document", **{name: read[name] for name in facts if name in read}}
    if read["offset"]:
        metadata["first_id"] = f"document:{read['id']}"
    if read["next_offset"] is not None:
        metadata["next_id"] = f"document:{read['id']}:{read['next_offset']}"
    return {**_document_citation(call, read, offset), "text": read["text"], "metadata": metadata}


def _topic_citation(call: Call, briefing: Json) -> Json:
    title = f"Work memory: {briefing.get('name') or briefing['topic']}"
    return {"title": title, "url": f"{dashboard_address(call.request)}/topics/{quote(briefing['topic'])}"}


def _document_citation(call: Call, document: Json, offset: int) -> Json:
    path = f"/documents/{document['id']}" + (f"?offset={offset}" if offset else "")
    return {"title": document["filename"], "url": dashboard_address(call.request) + path}
