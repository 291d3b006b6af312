"""Today, and the whole lists of which it shows the start."""

import asyncio
from datetime import timedelta
from typing import Annotated

from fastapi import Query, Request, Response

from ai_workspace.api.browse import ACTIVITY, DEADLINES, TODAY
from ai_workspace.api.errors import HubError
from ai_workspace.api.recall import LIST_TOPICS
from workspace_gateway.api.calls import ask
from workspace_gateway.api.health import health
from workspace_gateway.dashboard import browse
from workspace_gateway.dashboard.chart import chart
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.dashboard.visits import LONGEST_AWAY, Visit
from workspace_gateway.web.address import own_address
from workspace_gateway.web.browser import Owner, learn_zone
from workspace_gateway.web.page import attempt, page_router
from workspace_gateway.web.rendering import render

router = page_router()

_FEW = Paging(1, size=5)
_DAYS_AT_A_FIRST_VISIT = 7


@router.get("/")
async def home(request: Request, call: Owner, days: Annotated[int, Query(ge=0, le=LONGEST_AWAY.days)] = 0) -> Response:
    """Agents' work is that of the last `days`, or else since the last visit."""
    await attempt(learn_zone(request))
    visit = Visit.of(request)
    if days or not visit.previous:
        days = days or _DAYS_AT_A_FIRST_VISIT
        since = visit.now - timedelta(days=days)
    else:
        since = visit.previous
    today, topics, state, activity, shaken = await asyncio.gather(
        attempt(ask(call, TODAY, since=since.isoformat())),
        attempt(ask(call, LIST_TOPICS, **_FEW.window)),
        health(call.hub),
        attempt(ask(call, ACTIVITY)),
        attempt(browse.changed_evidence(call, None, _FEW)),
    )
    page = render(
        request,
        "home.html",
        today=today,
        topics=topics,
        health=state,
        chart=None if isinstance(activity, HubError) else chart(activity.results),
        shaken=shaken,
        visit=visit,
        days=days,
        address=own_address(request),
    )
    # News that could not be shown is still news.
    return page if isinstance(today, HubError) else visit.mark(page)


@router.get("/deadlines")
async def deadlines(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    return render(request, "deadlines.html", found=await ask(call, DEADLINES, **paging.window), paging=paging)


@router.get("/evidence")
async def changed_evidence(request: Request, call: Owner, page: PageNumber = 1) -> Response:
    paging = Paging(page)
    return render(request, "evidence.html", found=await browse.changed_evidence(call, None, paging), paging=paging)
