"""What the dashboard asks of memory, beside recall: whole lists and histories, a page at a time. It is internal."""

from datetime import date

from pydantic import BaseModel, Field

from ai_workspace.api.base import Id, Reply, Request
from ai_workspace.api.handoffs import HandoffView
from ai_workspace.api.memory import Instant, ItemState, Stage, TopicName
from ai_workspace.api.operation import Operation, ReplyT, RequestT
from ai_workspace.api.recall import Evidence, Later, Unsaved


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


class TodayRequest(Request):
    since: Instant = Field(description="Agents' work is told from then on.")


class Twin(BaseModel):
    topic: str
    name: str
    updated: str
    writers: list[str]
    samples: list[str] = Field(description="A few of its items, to know it by.")


# Two topics that may be one, the older first.
Twins = tuple[Twin, Twin]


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
    twins: list[Twins]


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

    id: str
    can_undo: bool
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


class ThreadLine(HandoffView):
    """A thread's last message."""

    topic_name: str
    opening: str = Field(description="The summary of its first message.")
    messages: int


class Handoffs(Page):
    results: list[ThreadLine]


class Thread(Reply):
    results: list[HandoffView] = Field(description="In full, oldest first.")


class Doubt(BaseModel):
    item: FullItem
    later: FullItem


class Review(Page):
    twins: list[Twins]
    doubts: list[Doubt]
    total: int


class UnsavedWork(Unsaved):
    topic: str
    topic_name: str | None = Field(description="None while nothing has been saved to it.")


class Deed(BaseModel):
    kind: str = Field(description="Of the item that was written, or `done`.")
    text: str


class TopicWork(BaseModel):
    topic: str
    topic_name: str
    deeds: list[Deed]
    omitted: int


class AgentsWork(BaseModel):
    agent: str
    at: str
    topics: list[TopicWork]
    omitted: int


class Today(Reply):
    day: date
    overdue: Items
    upcoming: Items = Field(description="Due today, or within a week.")
    questions: Handoffs = Field(description="Addressed to the owner.")
    stuck: Handoffs
    unsaved: list[UnsavedWork]
    more_unsaved: int
    agents: list[AgentsWork]
    more_agents: int
    to_review: int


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
THREAD = _view("thread", ItemRequest, Thread)
REVIEW = _view("review", PageRequest, Review)
TODAY = _view("today", TodayRequest, Today)
DEADLINES = _view("deadlines", PageRequest, Items)
PREFERENCES = _view("preferences", PageRequest, Items)
