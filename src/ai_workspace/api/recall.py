"""Reading memory."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from ai_workspace.api.base import QueryText, Reply, Request
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.handoffs import HandoffView
from ai_workspace.api.history import Excerpt
from ai_workspace.api.memory import TRUST, Branch, Day, Instant, ItemState, Stage, unless_empty
from ai_workspace.api.operation import Operation, Tool
from ai_workspace.api.scans import Newer

ListName = Literal["rules", "context", "status", "decisions", "todo", "failed_approaches", "links", "handoffs"]
FoundBy = Literal["name", "similar_name", "contents", "meaning", "recency", "history"]
Layer = Literal["warm", "refined", "mixed", "cold", "none"]


def _as_list_name(value: Any) -> Any:
    """In the singular or the plural."""
    forms = [value + ending for ending in ("", "s", "es")] + [value[:-1]] if isinstance(value, str) else []
    return next((form.lower() for form in forms if form.lower() in get_args(ListName)), value)


class RecallRequest(Request):
    query: QueryText = Field(description="A topic's name, a question, or both.")
    budget: int = Field(4000, ge=1000, le=32_000, description="Most bytes in the reply.")
    depth: Literal["brief", "log", "digest"] = Field("brief", description="log: recent changes. digest: by month.")
    since: Instant | None = Field(None, description="ISO date or time: only what changed after it.")
    as_of: Instant | None = Field(None, description="ISO date or time: the state back then.")
    branch: Branch = Field("", description="Give this line of work's status and next step.")
    kind: Annotated[ListName, BeforeValidator(_as_list_name)] | None = Field(
        None, description="Only this list; across topics if the query names none."
    )
    due_before: Day | None = Field(None, description="YYYY-MM-DD: only TODOs due by then, soonest first.")

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if self.due_before and self.kind not in (None, "todo"):
            raise InvalidRequest("Only TODOs are due. Remove kind or due_before.", field="kind")
        if (self.kind or self.due_before) and self.depth != "brief":
            raise InvalidRequest("Remove depth: kind and due_before choose among a briefing's lists.", field="depth")
        return self


class Evidence(BaseModel):
    id: str
    filename: str | None = Field(None, description="Only for a token with documents:read.")
    state: Literal["unchanged", "changed", "missing", "offline", "unknown"]
    newer: Newer | None = Field(None, description="A later version of the file. Only with documents:read.")


class Later(BaseModel):
    """A later note that may have finished or reversed an item. Nobody has said yet whether it did."""

    id: str
    text: str
    at: str


class Item(BaseModel):
    id: str
    text: str
    at: str
    by: str
    due: str | None = None
    overdue: Literal[True] | None = None
    later: Later | None = None
    evidence: list[Evidence] | None = None


class Match(Item):
    kind: str
    state: ItemState
    replaced_by: Later | None = Field(None, description="What the note that replaced it said instead.")


class Parallel(BaseModel):
    """Other work in flight: another open branch, or a status that was written over by someone who had not seen it."""

    by: str
    branch: str | None = None
    status: list[str] = unless_empty()
    next: str | None = None
    at: str


class Change(BaseModel):
    at: str
    by: str
    kind: str = Field(
        description="The kind of item written, or done, replaced, retracted, done_unlisted, rename, merge or stage."
    )
    text: str
    id: str | None = None
    state: ItemState | None = Field(None, description="Given when the item written here no longer holds.")
    later: Later | None = None


class Period(BaseModel):
    """A day or a month."""

    period: str
    by: list[str]
    counts: dict[str, int]
    keywords: list[str]
    status: str | None = Field(None, description="The period's last status.")
    decisions: list[str] | None = Field(None, description="The period's newest decisions that still hold.")


class Unsaved(BaseModel):
    """What Git showed on one branch after the last save."""

    by: str
    branch: str
    at: str
    commits: list[str]
    files: list[str]
    omitted: dict[str, int] | None = None


class UnsavedChat(BaseModel):
    """The last exchange of a chat that went on after the last save."""

    by: str
    at: str
    asked: str | None = None
    answered: str | None = None


class Briefing(BaseModel):
    """One topic. Empty lists are left out."""

    topic: str
    name: str | None = Field(None, description="As first written, when that differs from the key.")
    repo: str | None = None
    stage: Stage
    updated: str
    age_days: int | None = Field(None, description="Given once nothing was written for a week.")
    found_by: FoundBy
    matches: list[Match] = unless_empty("The items that answer the query, best first, whatever their state.")
    rules: list[Item] = unless_empty()
    twins: list[str] = unless_empty("Topics that may be this one under another name.")
    branch: str | None = Field(None, description="The line of work that `status` and `next` are about.")
    active_agents: list[str] | None = Field(None, description="Other agents that wrote in the last 15 minutes.")
    next: str | None = None
    next_at: str | None = Field(None, description="Given when `next` is from an earlier day than `updated`.")
    earlier_next: Item | None = Field(None, description="A next step that its `later` finished or overtook.")
    context: list[Item] = unless_empty()
    status: list[Item] = unless_empty()
    parallel: list[Parallel] = unless_empty()
    unsaved: list[Unsaved] = unless_empty()
    unsaved_chat: UnsavedChat | None = Field(None, description="Only for a token with history:read.")
    decisions: list[Item] = unless_empty()
    todo: list[Item] = unless_empty()
    finished: list[Item] = unless_empty(
        "Since the status: work reported done that was no TODO, and handoffs' outcomes."
    )
    failed_approaches: list[Item] = unless_empty()
    links: list[Item] = unless_empty()
    handoffs: list[HandoffView] = unless_empty()
    log: list[Change] = unless_empty("With depth=log, oldest first.")
    days: list[Period] = unless_empty("With depth=log, newest first.")
    months: list[Period] = unless_empty("With depth=digest, newest first.")
    excerpts: list[Excerpt] = unless_empty("With the layer cold: old chats. `topic` is their project.")
    omitted: dict[str, int] = Field({}, description="How many of each list did not fit.")


class Preference(BaseModel):
    id: str
    text: str
    later: Later | None = None


class DocumentLead(BaseModel):
    id: str
    filename: str


class Recall(Reply):
    layer: Layer
    results: list[Briefing]
    preferences: list[Preference] = unless_empty("How the user wants things done everywhere.")
    excerpts: list[Excerpt] = unless_empty("Old chats that answer the query too. Only for a token with history:read.")
    suggestions: list[str] | None = None
    documents: list[DocumentLead] = unless_empty("When memory has nothing: documents that match the query.")
    notice: str | None = Field(None, description="Says when only words were searched.")
    # For the gateway, which takes it out.
    evidence_ids: SkipJsonSchema[list[str]] = unless_empty()
    omitted: dict[str, int] | None = Field(
        None, description="`results`: how many more topics fit the query. Under a list's name: its items in those."
    )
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
        "another agent. Pass the topic's name or the user's question, in Korean or English; \"what is overdue?\" "
        "works too. `matches` are the likeliest answers: check their `state`. Follow `rules` and `preferences`. An "
        "item with `later` may be outdated by that note: judge it, and settle it with workspace_remember. If `omitted` "
        "counts something you need, ask with `kind` or raise `budget`. Re-read evidence marked `changed`."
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
