"""The library: folders and recent files, the state of the index, and why a file is not in it."""

import asyncio
from typing import Literal

from fastapi import Request, Response

from ai_workspace.api.documents import (
    ACCEPT_ROOT,
    EXPLAIN_FILE,
    INDEX_STATE,
    SKIPPED_FILES,
    Explanations,
    SkipReason,
)
from ai_workspace.api.folders import FOLDER_PAGE
from ai_workspace.api.library import LIBRARY_FOLDER, LIBRARY_RECENT
from ai_workspace.api.runs import START_RUN
from workspace_gateway.api.calls import ask
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.dashboard.showing import helpers
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import attempt, page_router
from workspace_gateway.web.rendering import redirect, render

router = page_router()
View = Literal["grid", "list"]

_RECENT_AT_FIRST, _RECENT_ON_A_PAGE = 10, 60


@router.get("/documents")
async def documents(
    request: Request,
    call: Owner,
    folder: str = "",
    sort: Literal["name", "date"] = "name",
    view: View = "grid",
    reason: SkipReason | Literal[""] = "",
    path: str = "",
    page: PageNumber = 1,
) -> Response:
    if folder.strip("/. "):
        paging = Paging(page, FOLDER_PAGE)
        shelf = await ask(call, LIBRARY_FOLDER, folder=folder, sort=sort, offset=paging.offset)
        return render(
            request, "library/folder.html", shelf=shelf, sort=sort, view=view, paging=paging, **helpers(request)
        )
    if reason or path or page > 1:
        return await unread(request, call, reason, path, page)
    index, recent = await asyncio.gather(
        attempt(ask(call, INDEX_STATE)), attempt(ask(call, LIBRARY_RECENT, limit=_RECENT_AT_FIRST))
    )
    return render(request, "documents.html", index=index, shelf=recent, **helpers(request))


@router.get("/documents/recent")
async def recent_files(request: Request, call: Owner, view: View = "grid", page: PageNumber = 1) -> Response:
    paging = Paging(page, _RECENT_ON_A_PAGE)
    shelf = await ask(call, LIBRARY_RECENT, **paging.window)
    return render(request, "library/recent.html", shelf=shelf, view=view, paging=paging, **helpers(request))


@router.get("/documents/unread")
async def unread(
    request: Request, call: Owner, reason: SkipReason | Literal[""] = "", path: str = "", page: PageNumber = 1
) -> Response:
    paging = Paging(page)
    index, skipped, explained = await asyncio.gather(
        attempt(ask(call, INDEX_STATE)),
        attempt(ask(call, SKIPPED_FILES, reason=reason, **paging.window)),
        attempt(_explain(call, path.strip())),
    )
    return render(
        request,
        "library/unread.html",
        index=index,
        skipped=skipped,
        found=explained,
        reason=reason,
        path=path,
        paging=paging,
    )


@router.get("/live/index")
async def live_index(request: Request, call: Owner) -> Response:
    return render(request, "live/index.html", index=await attempt(ask(call, INDEX_STATE)))


@router.post("/documents/rescan")
async def rescan(call: Owner) -> Response:
    await ask(call, START_RUN, kind="index")
    return redirect("/documents", "started")


@router.post("/documents/accept")
async def accept_root(call: Owner, form: Fields) -> Response:
    await ask(call, ACCEPT_ROOT, label=form.get("label"))
    return redirect("/documents", "started")


async def _explain(call: Call, path: str) -> Explanations | None:
    return await ask(call, EXPLAIN_FILE, path=path) if path else None
