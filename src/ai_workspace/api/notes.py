"""Writing and revising memory."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from ai_workspace.api.base import Id, Reply, Request
from ai_workspace.api.memory import ItemState, Label, Line, Lines, Links, Sentence, Stage, TopicName, check_total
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
