import asyncio

from fastapi import Request, Response

from ai_workspace.api.browse import ACTIVITY, ALL_HANDOFFS, Handoffs
from ai_workspace.api.errors import HubError
from ai_workspace.api.memory import Stage
from ai_workspace.api.recall import LIST_TOPICS, Topics
from ai_workspace.api.tokens import OWNER
from workspace_gateway.api.calls import ask
from workspace_gateway.api.health import health
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard import browse
from workspace_gateway.dashboard.chart import chart
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.web.address import own_address
from workspace_gateway.web.browser import Owner, learn_zone
from workspace_gateway.web.page import attempt, page_router
from workspace_gateway.web.rendering import render

router = page_router()

_STAGES: tuple[Stage, ...] = ("project", "candidate", "topic", "session", "archive")
_TOPICS_OF_A_STAGE = 6
_FEW = Paging(1, size=3)
_MOST_URGENT = Paging(1, size=200)


@router.get("/")
async def home(request: Request, call: Owner) -> Response:
    await attempt(learn_zone(request))
    stages, state, activity, shaken, handoffs = await asyncio.gather(
        attempt(_by_stage(call)),
        health(call.hub),
        attempt(ask(call, ACTIVITY)),
        attempt(browse.changed_evidence(call, None, _FEW)),
        attempt(_stuck_handoffs(call)),
    )
    return render(
        request,
        "home.html",
        stages=stages,
        health=state,
        chart=None if isinstance(activity, HubError) else chart(activity.results),
        shaken=shaken,
        handoffs=handoffs,
        address=own_address(request),
    )


@router.get("/evidence")
async def changed_evidence(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    return render(request, "evidence.html", found=await browse.changed_evidence(call, None, paging), paging=paging)


async def _by_stage(call: Call) -> list[tuple[Stage, Topics]]:
    asked = (ask(call, LIST_TOPICS, stage=stage, limit=_TOPICS_OF_A_STAGE) for stage in _STAGES)
    return [(stage, found) for stage, found in zip(_STAGES, await asyncio.gather(*asked), strict=True) if found.results]


async def _stuck_handoffs(call: Call) -> Handoffs:
    """Agents pass most work on by themselves. The owner hears of what is theirs, blocks, or has waited for a day."""
    unfinished = (await ask(call, ALL_HANDOFFS, **_MOST_URGENT.window)).results
    mine = [each for each in unfinished if each.to.casefold() == OWNER]
    stuck = [
        each
        for each in unfinished
        if each not in mine and (each.priority == "BLOCKING" or (each.state == "open" and each.age_days))
    ]
    shown = [*mine, *stuck][: _FEW.size]
    return Handoffs(results=shown, omitted=len(unfinished) - len(shown))
