"""Reading memory."""

from typing import Literal

from pydantic import BaseModel, Field

from ai_workspace.api.base import QueryText, Reply, Request
from ai_workspace.api.handoffs import HandoffView
from ai_workspace.api.history import Excerpt
from ai_workspace.api.memory import TRUST, Instant, ItemState, Stage
from ai_workspace.api.operation import Operation, Tool


class RecallRequest(Request):
    query: QueryText = Field(description="A topic's name, a question, or both.")
    budget: int = Field(4000, ge=1000, le=32_000, description="Most bytes in the reply.")
    depth: Literal["brief", "log", "digest"] = Field("brief", description="log: recent changes. digest: by month.")
    since: Instant | None = Field(None, description="ISO date or time: only what changed after it.")
    as_of: Instant | None = Field(None, description="ISO date or time: the state back then.")


class Evidence(BaseModel):
    id: str
    filename: str | None = Field(None, description="Only for a token with documents:read.")
    state: Literal["unchanged", "changed", "missing", "offline", "unknown"]


class Item(BaseModel):
    id: str
    text: str
    at: str
    by: str
    evidence: list[Evidence] | None = None


class Match(Item):
    kind: str
    state: ItemState


class Change(BaseModel):
    at: str
    by: str
    kind: str = Field(
        description="The kind of item written, or done, replaced, retracted, done_unlisted, rename, merge or stage."
    )
    text: str
    id: str | None = None
    state: ItemState | None = Field(None, description="Given when the item written here no longer holds.")


class Period(BaseModel):
    """A day or a month."""

    period: str
    by: list[str]
    counts: dict[str, int]
    keywords: list[str]
    status: str | None = Field(None, description="The period's last status.")
    decisions: list[str] | None = Field(None, description="The period's newest decisions that still hold.")


class Briefing(BaseModel):
    """One topic. Empty lists are left out."""

    topic: str
    name: str | None = Field(None, description="As first written, when that differs from the key.")
    repo: str | None = None
    stage: Stage
    updated: str
    age_days: int | None = Field(None, description="Given once nothing was written for a week.")
    found_by: Literal["name", "similar_name", "contents", "recency", "history"]
    active_agents: list[str] | None = Field(None, description="Other agents that wrote in the last 15 minutes.")
    next: str | None = None
    next_at: str | None = Field(None, description="Given when `next` is from an earlier day than `updated`.")
    context: list[Item] = Field([])
    status: list[Item] = Field([])
    decisions: list[Item] = Field([])
    todo: list[Item] = Field([])
    failed_approaches: list[Item] = Field([])
    links: list[Item] = Field([])
    matches: list[Match] = Field([])
    handoffs: list[HandoffView] = Field([])
    log: list[Change] = Field([], description="With depth=log, oldest first.")
    days: list[Period] = Field([], description="With depth=log, newest first.")
    months: list[Period] = Field([], description="With depth=digest, newest first.")
    excerpts: list[Excerpt] = Field([], description="With the layer cold: old chats. `topic` is their project.")
    omitted: dict[str, int] = Field({}, description="How many of each list did not fit.")


class Recall(Reply):
    layer: Literal["warm", "refined", "mixed", "cold", "none"]
    results: list[Briefing]
    suggestions: list[str] | None = None
    omitted: dict[str, int] | None = Field(None, description="`results`: how many more topics fit the query.")
    trust: str = TRUST


class TopicsRequest(Request):
    stage: Stage | None = None
    since: Instant | None = Field(None, description="ISO date or time: only topics written to after it.")
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=1_000_000)


class TopicLine(BaseModel):
    topic: str
    name: str | None = None
    repo: str | None = None
    stage: Stage
    updated: str
    next: str | None = None
    open_todo: int
    open_handoffs: int


class Topics(Reply):
    results: list[TopicLine]
    omitted: int = Field(0, description="How many more there are, past this page.")
    trust: str = TRUST


RECALL = Operation(
    name="workspace_recall",
    service="memory",
    scopes=("memory:read",),
    route="GET /recall",
    request=RecallRequest,
    reply=Recall,
    tool=Tool("Recall earlier work", read_only=True),
    description=(
        "Call this first when starting on a project, or when the user refers to earlier work, a past decision or "
        "another agent. Pass the topic's name or the user's question, in Korean or English; \"what did we do today?\" "
        "works too. The lists hold only what is true now, newest first. `matches` are other items that answer the "
        "query: check their `state`. If `omitted` counts something you need, ask more narrowly or raise `budget`. "
        "Re-read evidence marked `changed` before relying on it."
    ),
)

LIST_TOPICS = Operation(
    name="workspace_topics",
    service="memory",
    scopes=("memory:read",),
    route="GET /topics",
    request=TopicsRequest,
    reply=Topics,
    tool=Tool("List topics", read_only=True),
    description="Lists topics, most recent first, with stage, next step and open work. Use it to find a name.",
)

RECALL_HISTORY = Operation(
    name="recall_history",
    service="memory",
    scopes=("history:read",),
    request=RecallRequest,
    reply=Recall,
)
