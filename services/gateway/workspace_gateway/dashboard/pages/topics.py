"""Reading topics. Their forms are answered in corrections.py."""

import asyncio
import json
from itertools import groupby

from fastapi import Request, Response

from ai_workspace.api.browse import ALL_HANDOFFS, REPLACED, TIMELINE
from ai_workspace.api.errors import HubError
from ai_workspace.api.recall import LIST_TOPICS, Recall, RecallRequest
from workspace_gateway.api import memory
from workspace_gateway.api.calls import ask
from workspace_gateway.auth.caller import Call
from workspace_gateway.dashboard import browse
from workspace_gateway.dashboard.paging import PageNumber, Paging
from workspace_gateway.web.browser import Owner
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import redirect, render

router = page_router()


@router.get("/topics")
async def all_topics(request: Request, call: Owner, stage: str = "", page: PageNumber = 1) -> Response:
    paging = Paging(page)
    found = await ask(call, LIST_TOPICS, stage=stage, **paging.window)
    return render(request, "topics.html", found=found, stage=stage, paging=paging)


@router.get("/topics/{name}")
async def briefing(request: Request, call: Owner, name: str) -> Response:
    return await briefing_page(request, call, name, typed={})


async def briefing_page(
    request: Request, call: Call, name: str, typed: dict[str, str], error: HubError | None = None
) -> Response:
    topic = await browse.topic(call, name)
    asked = RecallRequest(query=topic.topic)
    recalled, shaken = await asyncio.gather(
        memory.recall(call, asked), browse.changed_evidence(call, topic.topic, Paging(1, size=5))
    )
    return render(
        request,
        "topic/briefing.html",
        topic=topic,
        briefing=next((each for each in recalled.read(Recall).results if each.topic == topic.topic), None),
        as_json=json.dumps(recalled.body, ensure_ascii=False, indent=2),
        budget=asked.budget,
        shaken=shaken,
        typed=typed,
        error=error,
    )


@router.get("/topics/{name}/lists/{list_name}")
async def whole_list(request: Request, call: Owner, name: str, list_name: str, page: PageNumber = 1) -> Response:
    topic, paging = await browse.topic(call, name), Paging(page)
    found = await browse.whole_list(call, topic.topic, list_name, paging)
    return render(request, "topic/list.html", topic=topic, list_name=list_name, found=found, paging=paging)


@router.get("/topics/{name}/timeline")
async def timeline(request: Request, call: Owner, name: str, page: PageNumber = 1) -> Response:
    topic, paging = await browse.topic(call, name), Paging(page)
    found = await ask(call, TIMELINE, topic=topic.topic, **paging.window)
    days = [(day, list(moments)) for day, moments in groupby(found.results, lambda moment: moment.at[:10])]
    return render(request, "topic/timeline.html", topic=topic, found=found, days=days, paging=paging)


@router.get("/topics/{name}/replaced")
async def replaced(request: Request, call: Owner, name: str, page: PageNumber = 1) -> Response:
    topic, paging = await browse.topic(call, name), Paging(page, size=15)
    found = await ask(call, REPLACED, topic=topic.topic, **paging.window)
    return render(request, "topic/replaced.html", topic=topic, found=found, paging=paging)


@router.get("/topics/{name}/handoffs")
async def topic_handoffs(request: Request, call: Owner, name: str, page: PageNumber = 1) -> Response:
    topic, paging = await browse.topic(call, name), Paging(page)
    found = await ask(call, ALL_HANDOFFS, topic=topic.topic, **paging.window)
    return render(request, "topic/handoffs.html", topic=topic, found=found, paging=paging)


@router.get("/topics/{name}/manage")
async def manage(request: Request, call: Owner, name: str) -> Response:
    return render(request, "topic/manage.html", topic=await browse.topic(call, name), typed={})


@router.get("/items/{item_id}")
async def one_item(request: Request, call: Owner, item_id: str) -> Response:
    return await item_page(request, call, item_id, typed={})


async def item_page(
    request: Request, call: Call, item_id: str, typed: dict[str, str], error: HubError | None = None
) -> Response:
    item = await browse.item(call, item_id)
    if item.kind == "preference":
        return redirect("/memory/preferences")
    topic = await browse.topic(call, item.topic)
    return render(request, "topic/item.html", topic=topic, item=item, typed=typed, error=error)
