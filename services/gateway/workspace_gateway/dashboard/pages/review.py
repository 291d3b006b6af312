"""What the owner decides about items: doubts, twins, rules, deadlines and preferences."""

from typing import Literal
from urllib.parse import quote

from fastapi import Request, Response

from ai_workspace.api.browse import DOUBTED, PREFERENCES
from ai_workspace.api.errors import Conflict
from ai_workspace.api.notes import REMEMBER, REVISE
from workspace_gateway.api.calls import ask
from workspace_gateway.dashboard import browse
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import redirect, render

router = page_router()


@router.get("/review")
async def doubted_items(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    return render(request, "review.html", found=await ask(call, DOUBTED, **paging.window), paging=paging)


@router.get("/memory/preferences")
async def preferences(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    return render(request, "preferences.html", found=await ask(call, PREFERENCES, **paging.window), paging=paging)


@router.post("/memory/preferences")
async def add_preference(call: Owner, form: Fields) -> Response:
    # A note needs a topic, and one that holds only preferences leaves nothing in it.
    await ask(call, REMEMBER, topic="preferences", preferences=[form.get("text")])
    return redirect("/memory/preferences", "saved")


@router.post("/items/{item_id}/keep")
async def keep(call: Owner, item_id: str, form: Fields) -> Response:
    return await _settle(call, item_id, form, "keep")


@router.post("/items/{item_id}/retire")
async def retire(call: Owner, item_id: str, form: Fields) -> Response:
    return await _settle(call, item_id, form, "replaces")


@router.post("/items/{item_id}/pin")
async def pin(call: Owner, item_id: str) -> Response:
    await ask(call, REVISE, action="pin", items=[item_id])
    return redirect(f"/items/{quote(item_id)}", "updated")


@router.post("/items/{item_id}/unpin")
async def unpin(call: Owner, item_id: str) -> Response:
    await ask(call, REVISE, action="unpin", items=[item_id])
    return redirect(f"/items/{quote(item_id)}", "updated")


@router.post("/items/{item_id}/due")
async def set_deadline(call: Owner, item_id: str, form: Fields) -> Response:
    item = await browse.item(call, item_id)
    if item.state != "current" or item.kind != "todo":
        raise Conflict("Only an open TODO can have a deadline.")
    await ask(call, REMEMBER, topic=item.topic, todo=[item.text], due=form.get("due"))
    return redirect(f"/topics/{quote(item.topic)}", "saved")


@router.post("/topics/{name}/apart")
async def keep_apart(call: Owner, name: str, form: Fields) -> Response:
    topic = await browse.topic(call, name)
    await ask(call, REMEMBER, topic=topic.topic, keep=[form.get("other")])
    return redirect(f"/topics/{quote(topic.topic)}", "updated")


async def _settle(call: Owner, item_id: str, form: Fields, answer: Literal["keep", "replaces"]) -> Response:
    item = await browse.item(call, item_id)
    is_open = item.state == "current"
    if is_open:
        await ask(call, REMEMBER, topic=item.topic, **{answer: [item_id]})
    return redirect(form.get("next") or "/review", "updated" if is_open else "unchanged")
