"""What the hooks ask and tell about a project's folder."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from ai_workspace.api.base import Id, Matching, Reply, Request, Storable
from ai_workspace.api.history import MAX_MESSAGES, FreeName, Message, Stored
from ai_workspace.api.memory import Composed, Instant, TopicName
from ai_workspace.api.operation import Operation
from ai_workspace.api.recall import Later

Mark = Annotated[str, Matching("[0-9a-f]{32}", "Use 32 hex digits.")]
GitText = Annotated[str, Field(max_length=500), Composed, Storable]
Count = Annotated[int, Field(ge=0, le=1_000_000)]


class Locate(Request):
    names: list[TopicName] = Field([], max_length=4, description="What its topic may be called, likeliest first.")
    declared: TopicName | None = Field(None, description="The topic in its instructions block.")
    marks: list[Mark] = Field([], max_length=8, description="Digests of its remotes and of its first commit.")
    birthplace: Mark | None = Field(None, description="Stands for a repository until it has marks.")
    dry_run: bool = False
    may_tie: bool = Field(True, description="The gateway clears this for a token that cannot write.")


class Located(Reply):
    topic: str | None = Field(None, description="Absent for a folder that is neither a repository nor a topic.")
    name: str | None = Field(None, description="As a person would write it.")
    has_memory: bool = False
    taken: str | None = Field(None, description="The name that it would have had, which is another repository's.")
    elsewhere: list[str] = Field([], description="Other repositories' topics in which handoffs are waiting.")
    saved: datetime | None = Field(None, description="Work before this counts as saved, on any branch.")
    saved_branches: dict[str, datetime] = Field({}, description="Later saves that were about one branch.")
    saved_by_you: datetime | None = None
    agent: str
    can_save: bool
    keeps_chats: bool
    now: datetime


class BranchWork(Request):
    branch: GitText = ""
    at: Instant = Field(description="Of the newest commit or edit.")
    commits: list[GitText] = Field([], max_length=20, description="Subjects, newest first.")
    files: list[GitText] = Field([], max_length=30, description="Relative paths.")
    commit_count: Count = 0
    file_count: Count = 0


class WorkReport(Request):
    topic: TopicName
    place: Mark = Field(description="Stands for the checkout. A report replaces the one before it from there.")
    branches: list[BranchWork] = Field(max_length=5)
    is_own: bool = Field(True, description="If not, it is put down to the agent that was last there.")
    arrives: bool = Field(False, description="The caller works there from now on.")


class ChatLines(Request):
    topic: TopicName
    source: FreeName
    session: FreeName
    title: FreeName | None = None
    messages: list[Message] = Field(max_length=MAX_MESSAGES)


class HintsRequest(Request):
    topic: TopicName
    prompt: Annotated[str, Field(max_length=2000), Composed, Storable]
    given: list[Id] = Field([], max_length=1000, description="Items that the chat has been shown.")
    started: Instant | None = Field(None, description="What the caller has written since then is left out too.")


class Hint(BaseModel):
    id: str
    kind: str
    text: str
    at: str
    later: Later | None = None


class Hints(Reply):
    results: list[Hint]


LOCATE = Operation(
    name="locate_checkout",
    service="memory",
    scopes=("memory:read",),
    route="POST /checkouts/topic",
    request=Locate,
    reply=Located,
    description="Finds a repository's topic, and ties the two together if the topic is no other repository's.",
)

REPORT_WORK = Operation(
    name="report_work",
    service="memory",
    scopes=("memory:write",),
    route="POST /checkouts/work",
    request=WorkReport,
    reply=Reply,
    description="Tells what Git shows in a checkout since the last save. Briefings give it as `unsaved`.",
)

ADD_CHAT_LINES = Operation(
    name="add_chat_lines",
    service="memory",
    scopes=("memory:write",),
    route="POST /checkouts/chat",
    request=ChatLines,
    reply=Stored,
    max_body_bytes=4 * 1024 * 1024,
    description="Adds messages to a chat, when AIW_COLD is on. A message that is already stored is not changed.",
)

HINTS = Operation(
    name="hints_for_prompt",
    service="memory",
    scopes=("memory:read",),
    route="POST /checkouts/hints",
    request=HintsRequest,
    reply=Hints,
    description="The few items of a topic that bear on a prompt, best first. The prompt is not stored.",
)
