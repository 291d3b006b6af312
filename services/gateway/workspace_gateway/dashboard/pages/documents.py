"""The state of the index, and why a file is not in it."""

import asyncio

from fastapi import Request, Response

from ai_workspace.api.base import parse
from ai_workspace.api.documents import AcceptRoot, ExplainFile, ListSkipped
from ai_workspace.api.runs import StartRun
from ai_workspace.common.client import Json
from workspace_gateway.access import Call
from workspace_gateway.access.browser import Fields, Owner
from workspace_gateway.dashboard.page import attempt, page_router
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.dashboard.rendering import redirect, render
from workspace_gateway.documents.service import DISK_SECONDS

router = page_router()


@router.get("/documents")
async def documents(request: Request, call: Owner, reason: str = "", path: str = "", page: PageNumber = 1) -> Response:
    paging = Paging(page)
    index, skipped, explained = await asyncio.gather(
        attempt(call.hub.search.get("/index")),
        attempt(call.hub.search.post("/index/skipped", parse(ListSkipped, {"reason": reason, **paging.window}))),
        attempt(_explain(call, path.strip())),
    )
    return render(
        request,
        "documents.html",
        index=index,
        skipped=skipped,
        explained=explained,
        reason=reason,
        path=path,
        paging=paging,
    )


@router.get("/live/index")
async def live_index(request: Request, call: Owner) -> Response:
    return render(request, "live/index.html", index=await attempt(call.hub.search.get("/index")))


@router.post("/documents/rescan")
async def rescan(call: Owner) -> Response:
    await call.hub.worker.post("/runs", StartRun(kind="index"))
    return redirect("/documents", "started")


@router.post("/documents/accept")
async def accept_root(call: Owner, form: Fields) -> Response:
    await call.hub.search.post("/index/accept", parse(AcceptRoot, {"label": form.get("label")}), timeout=DISK_SECONDS)
    return redirect("/documents", "started")


async def _explain(call: Call, path: str) -> Json | None:
    if not path:
        return None
    return await call.hub.search.post("/index/explain", parse(ExplainFile, {"path": path}), timeout=DISK_SECONDS)
