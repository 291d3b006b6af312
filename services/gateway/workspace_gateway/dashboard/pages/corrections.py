"""The owner's changes to memory: the same notes and revisions that agents write. A refused form keeps its text."""

from urllib.parse import quote

from fastapi import Request, Response

from ai_workspace.api.base import parse
from ai_workspace.api.errors import Conflict, HubError, InvalidRequest
from ai_workspace.api.names import topic_key
from ai_workspace.api.notes import LISTS, REMEMBER, REVISE, Receipt, Remember, Revision
from workspace_gateway.api.calls import ask
from workspace_gateway.api.memory import renew
from workspace_gateway.dashboard import browse
from workspace_gateway.dashboard.pages.topics import briefing_page, item_page
from workspace_gateway.web.browser import Fields, Owner
from workspace_gateway.web.page import page_router
from workspace_gateway.web.rendering import redirect, render

router = page_router()


@router.post("/topics")
async def start_topic(request: Request, call: Owner, form: Fields) -> Response:
    try:
        receipt = await ask(call, REMEMBER, topic=form.get("topic"), context=[form.get("text")])
    except HubError as error:
        return render(request, "new_topic.html", typed=form, error=error)
    return _saved(receipt)


@router.get("/new-topic")
async def new_topic(request: Request, _: Owner) -> Response:
    return render(request, "new_topic.html", typed={})


@router.post("/topics/{name}")
async def add_item(request: Request, call: Owner, name: str, form: Fields) -> Response:
    list_name, text = form.get("list", ""), form.get("text", "")
    try:
        if list_name not in (*LISTS, "rules", "next"):
            raise InvalidRequest("Choose what kind of item this is.", field="list")
        return _saved(await ask(call, REMEMBER, topic=name, **{list_name: text if list_name == "next" else [text]}))
    except HubError as error:
        return await briefing_page(request, call, name, form, error)


@router.post("/items/{item_id}/done")
async def tick_off(call: Owner, item_id: str, form: Fields) -> Response:
    item = await browse.item(call, item_id)
    address = form.get("next") or _address(item.topic)
    if item.state != "current" or item.kind not in ("todo", "next"):
        return redirect(address, "unchanged")
    receipt = await ask(call, REMEMBER, topic=item.topic, done=[item_id])
    return redirect(address, "done", undo=receipt.id)


@router.post("/items/{item_id}/replace")
async def replace_item(request: Request, call: Owner, item_id: str, form: Fields) -> Response:
    item = await browse.item(call, item_id)
    list_name = {"rule": "rules", "decision": "decisions", "context": "context"}.get(item.kind)
    try:
        if item.state != "current" or not list_name:
            raise Conflict("Only a current decision or context can be replaced. Add your text as a new item.")
        note = {
            list_name: [form.get("text")],
            "evidence": [each.id for each in item.evidence if each.id in form],
        }
        renewal = parse(Remember, {"topic": item.topic, "replaces": [item_id], **note})
        return _saved((await renew(call, renewal)).read(Receipt))
    except HubError as error:
        return await item_page(request, call, item_id, form, error)


@router.post("/items/{item_id}/retract")
async def retract_item(call: Owner, item_id: str) -> Response:
    return _revised(await ask(call, REVISE, action="retract", items=[item_id]), "retracted")


@router.post("/items/{item_id}/forget")
async def forget_item(call: Owner, item_id: str) -> Response:
    return _revised(await ask(call, REVISE, action="forget", items=[item_id]), "forgotten")


@router.post("/topics/{name}/manage")
async def revise_topic(request: Request, call: Owner, name: str, form: Fields) -> Response:
    topic, action = await browse.topic(call, name), form.get("action")
    try:
        if action == "forget" and topic_key(form.get("name", "")) != topic.topic:
            raise InvalidRequest("Type the topic's name to forget it.", field="name")
        meant = form.get("merged") if action == "unmerge" else name
        revision = await ask(call, REVISE, action=action, topic=meant, into=form.get("into"), stage=form.get("stage"))
    except HubError as error:
        return render(request, "topic/manage.html", topic=topic, typed=form, error=error)
    if action == "merge" and revision.changed and revision.topic:
        return redirect(form.get("next") or _address(revision.topic), "merged", undo=revision.id)
    return _revised(revision, "forgotten" if action == "forget" else "updated")


def _saved(receipt: Receipt) -> Response:
    return redirect(_address(receipt.topic), "similar" if receipt.possible_conflicts else "saved")


def _revised(revision: Revision, notice: str) -> Response:
    # A topic with nothing left in it has no stage, and no page.
    address = _address(revision.topic) if revision.topic and revision.stage else "/topics"
    return redirect(address, notice if revision.changed else "unchanged")


def _address(topic: str) -> str:
    return f"/topics/{quote(topic)}"
