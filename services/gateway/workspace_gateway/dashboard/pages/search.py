"""One search over memory and documents, and the reader that a hit opens."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import Query, Request, Response

from ai_workspace.api.base import parse
from ai_workspace.api.documents import READ_DOCUMENT, SEARCH_DOCUMENTS
from ai_workspace.api.recall import Briefing, Item, Recall, RecallRequest
from workspace_gateway.api import memory
from workspace_gateway.api.calls import ask
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard.highlight import highlight
from workspace_gateway.web.browser import Owner
from workspace_gateway.web.page import attempt, page_router
from workspace_gateway.web.rendering import render

router = page_router()
Offset = Annotated[int, Query(ge=0)]

_MEMORY_BYTES = 8000
_FILES = 20
_ITEMS_OF_A_TOPIC = 6
_PAGE_CHARACTERS = 12_000
_CHARACTERS_BEFORE_A_HIT = 2000


@router.get("/search")
async def search(request: Request, call: Owner, q: str = "", folder: str = "", type: str = "") -> Response:
    remembered = files = None
    if q.strip():
        found = ask(call, SEARCH_DOCUMENTS, query=q, folder=folder, type=type, limit=_FILES)
        remembered, files = await asyncio.gather(attempt(_recall(call, q)), attempt(found))
    return render(
        request,
        "search.html",
        query=q,
        folder=folder,
        type=type,
        remembered=remembered,
        files=files,
        most_files=_FILES,
        gist=_gist,
        highlight=partial(highlight, query=q),
    )


@router.get("/documents/{artifact_id}")
async def reader(
    request: Request, call: Owner, artifact_id: str, q: str = "", at: Offset = 0, offset: Offset | None = None
) -> Response:
    """`at` is a hit's offset, and is shown with some of the text before it. `offset` is where a page starts."""
    start = max(at - _CHARACTERS_BEFORE_A_HIT, 0) if offset is None else offset
    document = await ask(call, READ_DOCUMENT, artifact_id=artifact_id, offset=start, limit=_PAGE_CHARACTERS)
    text, split = document.text, max(at - start, 0)
    return render(
        request,
        "reader.html",
        document=document,
        query=q,
        before=highlight(text[:split], q),
        from_hit=highlight(text[split:], q),
        previous_offset=max(min(start, document.total_characters) - _PAGE_CHARACTERS, 0) if start else None,
    )


async def _recall(call: Call, query: str) -> Recall:
    return (await memory.recall(call, parse(RecallRequest, {"query": query, "budget": _MEMORY_BYTES}))).read(Recall)


def _gist(briefing: Briefing) -> list[tuple[str, Item]]:
    """A result shows its answers, or else its status."""
    answers: list[tuple[str, Item]] = [("matches", item) for item in briefing.matches]
    return answers[:_ITEMS_OF_A_TOPIC] or [("status", item) for item in briefing.status]
