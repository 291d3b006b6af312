"""What the dashboard asks of memory, beside recall: whole lists and histories, a page at a time. It is internal."""

from datetime import date

from pydantic import BaseModel, Field

from ai_workspace.api.base import Id, Reply, Request
from ai_workspace.api.handoffs import HandoffView
from ai_workspace.api.memory import ItemState, Stage, TopicName
from ai_workspace.api.operation import Operation, ReplyT, RequestT
from ai_workspace.api.recall import Evidence, Later


class PageRequest(Request):
    offset: int = Field(0, ge=0, le=1_000_000)
    limit: int = Field(30, ge=1, le=200)


class TopicRequest(Request):
    topic: TopicName


class TopicPageRequest(PageRequest, TopicRequest):
    pass


class AnyTopicRequest(PageRequest):
    topic: TopicName | None = Field(None, description="Without it, every topic that is not archived.")


class ListRequest(TopicPageRequest):
    name: str = Field(description="One of a briefing's lists.")


class ItemRequest(Request):
    id: Id


class ActivityRequest(Request):
    days: int = Field(30, ge=1, le=366)


class Page(Reply):
    omitted: int = Field(description="How many more there are, past this page.")


class TopicHead(Reply):
    topic: str
    name: str
    repo: str | None
    stage: Stage
    updated: str
    writers: list[str] = Field(description="The latest first.")
    merged: list[str] = Field(description="The keys of the topics that were merged into it.")


class FullItem(BaseModel):
    id: str
    topic: str
    topic_name: str
    kind: str
    text: str
    at: str
    by: str
    state: ItemState
    ended_at: str | None
    ended_by: str | None
    evidence: list[Evidence]
    branch: str | None = None
    due: str | None = None
    overdue: bool = False
    later: Later | None = None


class Items(Page):
    results: list[FullItem]
    evidence_ids: list[str] = Field(description="The documents to ask search about, before asking again with them.")


class Moment(BaseModel):
    """One event."""

    type: str
    at: str
    by: str
    model: str | None
    subject: str | None = Field(description="The names of a rename or a merge, or the stage that was set.")
    settles: bool = Field(description="It said that an item still holds, or that two topics differ.")
    written: list[FullItem]
    touched: list[FullItem] = Field(description="What it closed, replaced, retracted or claimed.")
    unlisted_done: list[str] = Field(description="Reported as done, and matching no TODO.")


class Timeline(Page):
    results: list[Moment]


class Chains(Page):
    results: list[list[FullItem]] = Field(description="Decisions that replaced one another, newest first.")


class Handoffs(Page):
    results: list[HandoffView]


class Day(BaseModel):
    day: date
    writes: dict[str, int] = Field(description="By agent.")


class Activity(Reply):
    results: list[Day] = Field(description="Every day up to today, oldest first.")


def _view(name: str, request: type[RequestT], reply: type[ReplyT]) -> Operation[RequestT, ReplyT]:
    return Operation(
        name=f"browse_{name}", service="memory", scopes=("admin",), request=request, reply=reply, keeps_nulls=True
    )


ACTIVITY = _view("activity", ActivityRequest, Activity)
TOPIC_HEAD = _view("topic", TopicRequest, TopicHead)
ITEM = _view("item", ItemRequest, Items)
WHOLE_LIST = _view("list", ListRequest, Items)
CHANGED_EVIDENCE = _view("changed_evidence", AnyTopicRequest, Items)
TIMELINE = _view("timeline", TopicPageRequest, Timeline)
REPLACED = _view("replaced", TopicPageRequest, Chains)
ALL_HANDOFFS = _view("handoffs", AnyTopicRequest, Handoffs)
DOUBTED = _view("doubted", PageRequest, Items)
PREFERENCES = _view("preferences", PageRequest, Items)
