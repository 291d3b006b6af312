"""What the owner decides about items: doubts, twins, rules, deadlines and preferences."""

from typing import Literal
from urllib.parse import quote

from fastapi import Request, Response

from ai_workspace.api.browse import PREFERENCES, REVIEW
from ai_workspace.api.errors import Conflict, HubError
from ai_workspace.api.notes import REMEMBER, REVISE
from ai_workspace.api.undo import UNDO
from workspace_gateway.api.calls import ask
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard import browse
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import redirect, render

router = page_router()


@router.get("/review")
async def review(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page, size=20)
    found = await ask(call, REVIEW, **paging.window)
    if page > 1 and paging.offset >= found.total:
        # The last one on this page was just settled.
        paging = Paging(1, paging.size)
        found = await ask(call, REVIEW, **paging.window)
    return render(request, "review.html", found=found, paging=paging)


@router.get("/memory/preferences")
async def preferences(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    return await _preferences_page(request, call, Paging(page), typed={})


@router.post("/memory/preferences")
async def add_preference(request: Request, call: Owner, form: Fields) -> Response:
    try:
        # A note needs a topic, and one that holds only preferences leaves nothing in it.
        await ask(call, REMEMBER, topic="preferences", preferences=[form.get("text")])
    except HubError as error:
        return await _preferences_page(request, call, Paging(1), form, error)
    return redirect("/memory/preferences", "saved")


@router.post("/items/{item_id}/keep")
async def keep(call: Owner, item_id: str, form: Fields) -> Response:
    return await _settle(call, item_id, form, "keep", notice="kept")


@router.post("/items/{item_id}/retire")
async def retire(call: Owner, item_id: str, form: Fields) -> Response:
    return await _settle(call, item_id, form, "replaces", notice="retired")


@router.post("/items/{item_id}/pin")
async def pin(call: Owner, item_id: str, form: Fields) -> Response:
    await ask(call, REVISE, action="pin", items=[item_id])
    return redirect(form.get("next") or f"/items/{quote(item_id)}", "pinned")


@router.post("/items/{item_id}/unpin")
async def unpin(call: Owner, item_id: str, form: Fields) -> Response:
    await ask(call, REVISE, action="unpin", items=[item_id])
    return redirect(form.get("next") or f"/items/{quote(item_id)}", "unpinned")


@router.post("/items/{item_id}/due")
async def set_deadline(call: Owner, item_id: str, form: Fields) -> Response:
    item = await browse.item(call, item_id)
    if item.state != "current" or item.kind != "todo":
        raise Conflict("Only an open TODO can have a deadline.")
    await ask(call, REMEMBER, topic=item.topic, todo=[item.text], due=form.get("due"))
    return redirect(form.get("next") or f"/topics/{quote(item.topic)}", "saved")


@router.post("/topics/{name}/apart")
async def keep_apart(call: Owner, name: str, form: Fields) -> Response:
    topic = await browse.topic(call, name)
    receipt = await ask(call, REMEMBER, topic=topic.topic, keep=[form.get("other")])
    return redirect(form.get("next") or f"/topics/{quote(topic.topic)}", "apart", undo=receipt.id)


@router.post("/undo")
async def undo(call: Owner, form: Fields) -> Response:
    undone = await ask(call, UNDO, event=form.get("event"))
    return redirect(form.get("next", "/"), "undone" if undone.changed else "unchanged")


async def _preferences_page(
    request: Request, call: Call, paging: Paging, typed: dict[str, str], error: HubError | None = None
) -> Response:
    found = await ask(call, PREFERENCES, **paging.window)
    return render(request, "preferences.html", found=found, paging=paging, typed=typed, error=error)


async def _settle(call: Call, item_id: str, form: Fields, answer: Literal["keep", "replaces"], notice: str) -> Response:
    item, address = await browse.item(call, item_id), form.get("next") or "/review"
    if item.state != "current":
        return redirect(address, "unchanged")
    receipt = await ask(call, REMEMBER, topic=item.topic, **{answer: [item_id]})
    return redirect(address, notice, undo=receipt.id)
