"""Writing and revising memory."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from ai_workspace.api.base import Id, Reply, Request
from ai_workspace.api.checkpoint import Checkpoint
from ai_workspace.api.memory import ItemState, Label, Line, Lines, Links, Sentence, Stage, TopicName, check_total
from ai_workspace.api.operation import Operation, Tool, always
from ai_workspace.common.errors import InvalidRequest

LISTS = ("context", "status", "decisions", "todo", "failed_approaches", "links")


class Remember(Request):
    topic: TopicName = Field(description="The project or subject, in any script. Reuse an existing name.")
    context: Lines = Field([], description="Goals and background that stay true.")
    status: Lines = Field([], description="Where things stand. Replaces the whole earlier status.")
    decisions: Lines = Field([], description="Each with its reason.")
    todo: Lines = Field([], description="New open work. Earlier TODOs stay open until done.")
    failed_approaches: Lines = Field([], description="What was tried and why it failed.")
    links: Links = Field([], description="http(s) URLs.")
    done: Lines = Field([], description="Finished TODOs, by item id or exact text.")
    replaces: Lines = Field([], description="Decisions or context that no longer hold, by item id or exact text.")
    evidence: list[Id] = Field([], max_length=8, description="Ids from search_local that the decisions rest on.")
    next: Sentence = Field("", description="The one next step.")
    session: Label = Field("", description="Any id for this conversation.")
    model: Label = Field("", description="Your model's name.")
    request_id: Label = Field("", description="Unique to this write; makes a retry safe.")

    @model_validator(mode="after")
    def _says_something_that_fits(self) -> Self:
        texts = [text for name in (*LISTS, "done", "replaces") for text in getattr(self, name)]
        if not texts and not self.next.strip():
            raise InvalidRequest("Give something to remember, such as status, decisions or todo.", field="status")
        if self.evidence and not (self.decisions or self.status):
            raise InvalidRequest("Evidence supports decisions or a status. Send it with them.", field="evidence")
        check_total([*texts, self.next], "body")
        return self


class Revise(Request):
    action: Literal["retract", "forget", "rename", "merge", "stage"]
    topic: TopicName | None = None
    items: Annotated[list[Line], Field(max_length=100)] = Field([], description="Item ids; exact text too with topic.")
    into: TopicName | None = Field(None, description="The new name, or the topic to merge into.")
    stage: Literal["topic", "candidate", "project", "archive", "auto"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _forgets_no_topic_by_accident(cls, data: Any) -> Any:
        # A script whose search found nothing sends an empty list.
        if isinstance(data, dict) and data.get("action") == "forget" and data.get("items") in ([], ""):
            raise InvalidRequest("Name the items to forget. To erase the whole topic, leave items out.", field="items")
        return data

    @model_validator(mode="after")
    def _has_what_the_action_needs(self) -> Self:
        needed = {
            "retract": ["items"],
            "forget": [] if self.items else ["topic"],
            "rename": ["topic", "into"],
            "merge": ["topic", "into"],
            "stage": ["topic", "stage"],
        }[self.action]
        for name in needed:
            if not getattr(self, name):
                raise InvalidRequest(f"Add {name}: the action {self.action} needs it.", field=name)
        for name in ("items", "into", "stage"):
            if getattr(self, name) and name not in needed and (name, self.action) != ("items", "forget"):
                raise InvalidRequest(f"Remove {name}: the action {self.action} does not use it.", field=name)
        return self


class ItemRef(BaseModel):
    id: str
    text: str


class Miss(BaseModel):
    """A reference that closed nothing."""

    text: str
    candidates: list[ItemRef] = Field(description="Open items with similar text. Send one's id if it was meant.")
    state: ItemState | None = Field(None, description="Set when the item exists but was closed before.")


class Receipt(Reply):
    """The write is committed. It says nothing of publication."""

    id: str
    changed: bool
    topic: str
    unmatched: list[Miss] = Field([])
    possible_conflicts: list[ItemRef] = Field(
        [], description="Current decisions that resemble a new one. Both are kept."
    )
    warnings: list[str] = Field([])


class Revision(Reply):
    id: str | None = Field(None, description="The event, unless nothing changed.")
    changed: bool
    topic: str | None = None
    stage: Stage | None = None
    items: list[str] = Field([], description="The ids that were retracted or erased.")
    unmatched: list[Miss] = Field([])
    warnings: list[str] = Field([])


REMEMBER = Operation(
    name="workspace_remember",
    service="memory",
    scopes=("memory:write",),
    route="POST /notes",
    request=Remember,
    reply=Receipt,
    creates=always,
    tool=Tool("Save to work memory"),
    description=(
        "Saves what the next agent will need. Call it after a decision, a finished step or a failed approach, when "
        "the user says to remember, and before you stop. Send only what is new, as short confirmed facts; no "
        "transcripts, code blocks, secrets, contact details or home paths. Close finished TODOs with `done` and "
        "reversed decisions with `replaces`. In the reply, `unmatched` closed nothing, and `possible_conflicts` are "
        "still current: replace them if they no longer hold."
    ),
)

SAVE_CHECKPOINT = Operation(
    name="workspace_checkpoint",
    service="memory",
    scopes=("memory:write",),
    route="POST /checkpoints",
    request=Checkpoint,
    reply=Receipt,
    creates=always,
    tool=Tool("Save a v1 checkpoint", idempotent=True, wrapped_in="checkpoint"),
    description=(
        "Saves a confirmed summary in the strict v1 envelope; every key is required, and lists may be empty. Sending "
        "the same one again changes nothing. Prefer workspace_remember unless told to use checkpoints."
    ),
)

REVISE = Operation(
    name="workspace_revise",
    service="memory",
    scopes=("memory:write",),
    route="POST /revisions",
    request=Revise,
    reply=Revision,
    more_scopes=lambda request: ("admin",) if request.action == "forget" else (),
    # Renaming, merging and forgetting fold a whole topic again.
    timeout=60,
    tool=Tool("Correct work memory", destructive=True),
    description=(
        "retract: `items` were wrong; history keeps them. forget: erases `items` for good, or the whole `topic` if "
        "none are given; only when the user asks, and it needs the admin scope. rename, merge: `topic` `into` "
        "another; the old name still finds it. stage: sets `stage`; auto returns it to the rules."
    ),
)
