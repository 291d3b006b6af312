from fastapi import Request, Response

from ai_workspace.api.browse import ALL_HANDOFFS, THREAD
from ai_workspace.api.errors import HubError
from ai_workspace.api.handoffs import HANDOFF
from workspace_gateway.api.calls import ask
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard import browse
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import redirect, render

router = page_router()


@router.get("/handoffs")
async def waiting_handoffs(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    return render(request, "handoffs.html", found=await ask(call, ALL_HANDOFFS, **paging.window), paging=paging)


@router.get("/handoffs/{handoff_id}")
async def one_handoff(request: Request, call: Owner, handoff_id: str) -> Response:
    return await _page(request, call, handoff_id, typed={})


@router.post("/handoffs/{handoff_id}")
async def answer_handoff(request: Request, call: Owner, handoff_id: str, form: Fields) -> Response:
    fields = {name: form.get(name) for name in ("action", "summary")}
    try:
        receipt = await ask(call, HANDOFF, handoff_id=handoff_id, **fields)
    except HubError as error:
        return await _page(request, call, handoff_id, form, error)
    address = form.get("next") or f"/handoffs/{handoff_id}"
    if not receipt.changed:
        return redirect(address, "unchanged")
    return redirect(address, form["action"], undo=None if form.get("summary") else handoff_id)


async def _page(
    request: Request, call: Call, handoff_id: str, typed: dict[str, str], error: HubError | None = None
) -> Response:
    thread = (await ask(call, THREAD, id=handoff_id)).results
    topic = await browse.topic(call, thread[0].topic)
    return render(
        request, "topic/handoff.html", topic=topic, thread=thread, handoff_id=handoff_id, typed=typed, error=error
    )
