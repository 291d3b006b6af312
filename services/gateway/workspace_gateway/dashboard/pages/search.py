"""One search over memory and documents."""

import asyncio
from functools import partial

from fastapi import Request, Response

from ai_workspace.api.base import parse
from ai_workspace.api.library import LIBRARY_SEARCH
from ai_workspace.api.recall import Briefing, Item, Recall, RecallRequest
from workspace_gateway.api import memory
from workspace_gateway.api.calls import ask
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard.highlight import highlight
from workspace_gateway.dashboard.showing import helpers
from workspace_gateway.web.browser import Owner
from workspace_gateway.web.page import attempt, page_router
from workspace_gateway.web.rendering import render

router = page_router()

_MEMORY_BYTES = 8000
_FILES = 20
_ITEMS_OF_A_TOPIC = 6


@router.get("/search")
async def search(request: Request, call: Owner, q: str = "", folder: str = "", type: str = "") -> Response:
    remembered = files = None
    if q.strip():
        found = ask(call, LIBRARY_SEARCH, query=q, folder=folder, type=type, limit=_FILES)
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
        **helpers(request),
        highlight=partial(highlight, query=q),
    )


async def _recall(call: Call, query: str) -> Recall:
    return (await memory.recall(call, parse(RecallRequest, {"query": query, "budget": _MEMORY_BYTES}))).read(Recall)


def _gist(briefing: Briefing) -> list[tuple[str, Item]]:
    """A result shows its answers, or else its status."""
    answers: list[tuple[str, Item]] = [("matches", item) for item in briefing.matches]
    return answers[:_ITEMS_OF_A_TOPIC] or [("status", item) for item in briefing.status]
