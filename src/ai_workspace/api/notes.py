"""Writing and revising memory."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from ai_workspace.api.base import Id, NotBlank, Reply, Request, Storable
from ai_workspace.api.checkpoint import Checkpoint
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.memory import (
    AsList,
    Branch,
    Composed,
    Day,
    Instant,
    ItemState,
    Label,
    Masked,
    Stage,
    Text,
    Texts,
    TopicName,
    check_total,
    is_link,
    unless_empty,
)
from ai_workspace.api.operation import Operation, Tool, always
from ai_workspace.api.recall import Parallel

# The lists that a note, a checkpoint and a briefing all have.
LISTS = ("context", "status", "decisions", "todo", "failed_approaches", "links")
NOTE_LISTS = (*LISTS, "rules", "preferences")
REFERENCES = ("done", "replaces", "keep")
OTHER_NUMBER = {
    "contexts": "context",
    "statuses": "status",
    "decision": "decisions",
    "todos": "todo",
    "failed_approach": "failed_approaches",
    "link": "links",
    "rule": "rules",
    "preference": "preferences",
    "replace": "replaces",
}
_MAX_CHARACTERS = 32_000
_NEWER_INPUTS = ("rules", "preferences", "keep", "due", "branch")


def _joined(value: Any) -> Any:
    is_texts = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return "; ".join(value) if is_texts else value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Remember(Request):
    likely_meant: ClassVar = {
        **dict.fromkeys(("project", "subject", "title", "name", "repo"), "topic"),
        **dict.fromkeys(("note", "notes", "content", "text", "goal", "goals", "facts", "background"), "context"),
        **dict.fromkeys(("summary", "progress", "state", "blockers"), "status"),
        **dict.fromkeys(("task", "tasks", "action_items", "next_steps"), "todo"),
        **dict.fromkeys(("completed", "completed_todo", "finished"), "done"),
        **dict.fromkeys(("next_step", "next_context", "next_action"), "next"),
        **dict.fromkeys(("deadline", "due_date"), "due"),
        **dict.fromkeys(("url", "urls"), "links"),
        **dict.fromkeys(("failures", "dead_ends"), "failed_approaches"),
        "supersedes": "replaces",
        "constraints": "rules",
    }

    topic: TopicName = Field(description="The project or subject, in any script. Reuse an existing name.")
    context: Texts = Field([], description="The goal, and background that stays true.")
    status: Texts = Field([], description="Where things stand. Replaces the whole earlier status.")
    decisions: Texts = Field([], description="Each with its reason.")
    todo: Texts = Field([], description="New open work. Earlier TODOs stay open until done.")
    failed_approaches: Texts = Field([], description="What was tried and why it failed.")
    links: Texts = Field([], description="http(s) URLs.")
    rules: Texts = Field([], description="What must always or never be done in this topic.")
    preferences: Texts = Field([], description="How the user wants things done in every topic.")
    done: Texts = Field([], description="Finished TODOs, by id or exact text; or a finished branch.")
    replaces: Texts = Field([], description="Items that no longer hold, by id or exact text.")
    keep: Texts = Field([], description="Ids of items that still hold; or a like-named topic that is not this one.")
    evidence: Annotated[list[Id], Field(max_length=50), AsList] = Field(
        [], description="Ids of the documents that the decisions rest on."
    )
    next: Annotated[Text, BeforeValidator(_joined)] = Field("", description="The one next step.")
    due: Day | None = Field(None, description="YYYY-MM-DD, for this call's TODOs.")
    branch: Branch = Field("", description="The line of work that status and next are about.")
    session: Label = Field("", description="Any id for this conversation.")
    model: Label = Field("", description="Your model's name.")
    request_id: Label = Field("", description="Unique to this write; makes a retry safe.")
    # For a bridge that kept the note while the server was away. A model has no use for it.
    written_at: SkipJsonSchema[Instant | None] = None

    def content(self) -> dict[str, Any]:
        """What a repeat is known by. Stored digests of it lack the newer inputs, so those count only when filled."""
        given = self.model_dump(exclude={"written_at"})
        return {name: value for name, value in given.items() if value or name not in _NEWER_INPUTS}

    @model_validator(mode="before")
    @classmethod
    def _takes_either_number(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = dict(data)
        for other, name in OTHER_NUMBER.items():
            if given := data.pop(other, None):
                data[name] = [*_listed(data.get(name) or []), *_listed(given)]
        return data

    @model_validator(mode="after")
    def _says_something_that_fits(self) -> Self:
        texts = [text for name in (*NOTE_LISTS, *REFERENCES) for text in getattr(self, name)]
        if not texts and not self.next.strip():
            raise InvalidRequest("Give something to remember, such as status, decisions or todo.", field="status")
        if self.evidence and not (self.decisions or self.status):
            raise InvalidRequest("Evidence supports decisions or a status. Send it with them.", field="evidence")
        if self.due and not self.todo and not self.next.strip():
            raise InvalidRequest("Send due with the todo that it is for. Repeat a TODO to move its date.", field="due")
        check_total([*texts, self.next], "body", _MAX_CHARACTERS)
        # A link with words around it is worth keeping, and is background.
        if described := [text for text in self.links if not is_link(text.strip())]:
            self.context = [*self.context, *described]
        self.links = [text.strip() for text in self.links if text not in described]
        return self


_NEEDED = {
    "retract": ["items"],
    "pin": ["items"],
    "unpin": ["items"],
    "rename": ["topic", "into"],
    "merge": ["topic", "into"],
    "unmerge": ["topic"],
    "stage": ["topic", "stage"],
}
_Reference = Annotated[str, Field(max_length=2400), Composed, Storable, NotBlank]


def _one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class Revise(Request):
    action: Literal["retract", "forget", "rename", "merge", "unmerge", "pin", "unpin", "stage"]
    topic: TopicName | None = None
    items: Annotated[list[_Reference], Field(max_length=100), BeforeValidator(_one_or_many)] = Field(
        [], description="Item ids; exact text too with topic."
    )
    into: TopicName | None = Field(None, description="The new name, or the topic to merge into.")
    stage: Literal["topic", "candidate", "project", "archive", "auto"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _forgets_no_topic_by_accident(cls, data: Any) -> Any:
        # A script whose search found nothing sends an empty list, or null.
        if isinstance(data, dict) and data.get("action") == "forget" and not data.get("items", True):
            raise InvalidRequest("Name the items to forget. To erase the whole topic, leave items out.", field="items")
        return data

    @model_validator(mode="after")
    def _has_what_the_action_needs(self) -> Self:
        needed = _NEEDED.get(self.action, ["items" if self.items else "topic"])
        for name in needed:
            if not getattr(self, name):
                raise InvalidRequest(f"Add {name}: the action {self.action} needs it.", field=name)
        for name in ("items", "into", "stage"):
            if getattr(self, name) and name not in needed:
                raise InvalidRequest(f"Remove {name}: the action {self.action} does not use it.", field=name)
        return self


class ItemRef(BaseModel):
    id: str
    text: str
    kind: str | None = None
    topic: str | None = Field(None, description="Given where it may be another topic's.")


class Miss(BaseModel):
    """A reference that closed nothing."""

    text: str
    candidates: list[ItemRef] = Field(description="Open items like it. Send one's id if it was meant.")
    state: ItemState | None = Field(None, description="Set when the item exists but was closed before.")


class Receipt(Reply):
    """The write is committed. It says nothing of publication."""

    id: str
    changed: bool
    topic: str
    new_topic: Literal[True] | None = Field(None, description="No topic had this name before.")
    settle: str | None = Field(None, description="What to do about `unmatched`, `possible_conflicts` and `twins`.")
    unmatched: list[Miss] = Field([])
    possible_conflicts: list[ItemRef] = Field(
        [], description="Current items that the note may have reversed, finished or restated. All are kept."
    )
    twins: list[str] = unless_empty("Topics that may be this one under another name.")
    parallel: list[Parallel] = unless_empty("Statuses that this one was written over, unseen.")
    masked: list[Masked] = unless_empty()
    warnings: list[str] = Field([])


class Revision(Reply):
    id: str | None = Field(None, description="The event, unless nothing changed.")
    changed: bool
    topic: str | None = None
    stage: Stage | None = None
    items: list[str] = Field([], description="The ids that were retracted, pinned, unpinned or erased.")
    unmatched: list[Miss] = Field([])
    still_mentioned: list[ItemRef] = unless_empty("After a forget: other items that hold its words.")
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
        "the user says to remember, and before you stop. Send only what is new, as short confirmed facts. Close "
        "finished TODOs with `done` and reversed decisions with `replaces`. If the reply has `settle`, follow it."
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
        "items is left out; only when the user asks. rename, merge: `topic` `into` another; the old name still finds "
        "it. unmerge: `topic` is the name that was merged away. pin, unpin: make `items` rules, or no longer. "
        "stage: sets `stage`."
    ),
)
