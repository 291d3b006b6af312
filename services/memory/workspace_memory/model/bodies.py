"""Exactly what each type of event may hold. Whatever comes from outside is validated against these."""

from collections.abc import Iterator
from datetime import date
from hashlib import sha256
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from typing_extensions import TypedDict

from ai_workspace.api.base import Id, Matching, Storable
from ai_workspace.api.handoffs import HandoffType, Priority
from ai_workspace.api.memory import ItemState
from ai_workspace.api.names import MAX_KEY_BYTES, topic_key

MAX_TEXT, MAX_CONTENT = 2400, 16_000
# The user's preferences belong to no topic. They are filed under a key that no name can give.
PREFERENCES = "_preferences"


def item_id(event_id: str, list_name: str, position: int) -> str:
    return sha256(f"{event_id}:{list_name}:{position}".encode()).hexdigest()[:16]


def summary_id(handoff_id: str) -> str:
    """A handoff's summary is the item that stands for it."""
    return item_id(handoff_id, "summary", 0)


def _hex(digits: int) -> Matching:
    return Matching(f"[0-9a-f]{{{digits}}}", f"Use {digits} hex digits.")


def _is_key(value: str) -> str:
    if value != PREFERENCES and (not 0 < len(value.encode()) <= MAX_KEY_BYTES or topic_key(value) != value):
        raise ValueError("Use a topic key, such as customer-proposal.")
    return value


def _is_day(value: str) -> str:
    if date.fromisoformat(value).isoformat() != value:
        raise ValueError("Use a date such as 2026-01-05.")
    return value


EventId = Annotated[str, _hex(24)]
ItemId = Annotated[str, _hex(16)]
Digest = Annotated[str, _hex(64)]
Key = Annotated[str, Storable, AfterValidator(_is_key)]
Day = Annotated[str, AfterValidator(_is_day)]
Label = Annotated[str, Field(min_length=1, max_length=100), Storable]
Span = Annotated[list[Annotated[int, Field(ge=0, le=MAX_CONTENT)]], Field(min_length=2, max_length=2)]
# Null is a piece that was forgotten.
Texts = Annotated[list[Annotated[str, Field(min_length=1), Storable] | None], Field(min_length=1, max_length=1000)]
Lists = dict[str, Texts]


class Evidence(TypedDict):
    id: Id
    sha256: Digest | None


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    type: ClassVar[str]
    list_names: ClassVar[tuple[str, ...]] = ()
    # The fields and lists that came with format 2. A type that is new in it names itself.
    since_format_2: ClassVar[tuple[str, ...]] = ()

    lists: Lists = Field({})

    def stored(self) -> dict[str, Any]:
        """Empty values are left out."""
        return {name: value for name, value in self if value}

    @property
    def needs_format_2(self) -> bool:
        return not {self.type, *self.stored(), *self.lists}.isdisjoint(self.since_format_2)

    @property
    def targets(self) -> list[str]:
        """The items of other events that this one changes."""
        return [id for id, _ in self.endings()]

    def endings(self) -> Iterator[tuple[str, ItemState]]:
        yield from ()

    @model_validator(mode="after")
    def _has_only_its_own_lists(self) -> Self:
        for name, texts in self.lists.items():
            if name not in self.list_names:
                raise ValueError("Remove the list that this type of event does not have.")
            if name in ("summary", "content", "remark") and len(texts) > 1:
                raise ValueError(f"Give one text as {name}.")
            if any(len(text or "") > (MAX_CONTENT if name == "content" else MAX_TEXT) for text in texts):
                raise ValueError(f"Shorten the text in {name}.")
        return self


class Written(Body):
    """What can start a topic. `name` is the topic's as the writer gave it, where that is not the key."""

    name: Label | None = None
    model: Label | None = None


class Note(Written):
    type = "note"
    list_names = (
        *("context", "status", "decisions", "todo", "failed_approaches", "links", "next", "rules", "preferences"),
        *("unmatched_done", "unmatched_replaces"),
    )
    since_format_2 = ("rules", "preferences", "keep", "apart", "due", "branch", "overwrote")

    done: list[ItemId] = Field([])
    replaces: list[ItemId] = Field([])
    keep: list[ItemId] = Field([])
    apart: list[Key] = Field([], description="Topics that only look like this one.")
    due: list[Day | None] = Field([], description="For each TODO.")
    branch: Label | None = None
    overwrote: list[ItemId] = Field([], description="Other agents' statuses and next steps that the writer never saw.")
    evidence: list[Evidence] = Field([], max_length=50)
    repo: Label | None = None
    business: bool = False
    explicit: bool = False
    source: Label | None = None
    fingerprint: Annotated[str, _hex(32)] | None = None
    content: Annotated[str, _hex(32)] | None = None

    @property
    def needs_format_2(self) -> bool:
        return super().needs_format_2 or len(self.evidence) > 8

    @property
    def targets(self) -> list[str]:
        return [*self.done, *self.replaces, *self.keep]

    def endings(self) -> Iterator[tuple[str, ItemState]]:
        yield from ((id, "done") for id in self.done)
        yield from ((id, "replaced") for id in self.replaces)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.source and not (self.fingerprint and self.content):
            raise ValueError("Give fingerprint and content along with source.")
        if self.due and len(self.due) != len(self.lists.get("todo", ())):
            raise ValueError("Give a due date, or null, for each TODO.")
        return self


class Sending(Written):
    type = "handoff"
    list_names = ("summary", "content", "action_items")

    to: Label
    kind: HandoffType = Field(alias="type")
    priority: Priority
    requires: list[Label] = Field([], max_length=8)
    handoff: EventId | None = Field(None, description="The one that this answers, and so closes.")

    def stored(self) -> dict[str, Any]:
        return {"type" if name == "kind" else name: value for name, value in super().stored().items()}

    @property
    def needs_format_2(self) -> bool:
        return self.kind == "TASK"

    def endings(self) -> Iterator[tuple[str, ItemState]]:
        if self.handoff:
            yield summary_id(self.handoff), "done"

    @model_validator(mode="after")
    def _has_a_summary(self) -> Self:
        if "summary" not in self.lists:
            raise ValueError("Give the handoff a summary.")
        return self


class Move(Body):
    """A step in a handoff's life, with whatever its maker said."""

    list_names = since_format_2 = ("remark", "content", "action_items")

    handoff: EventId

    @property
    def targets(self) -> list[str]:
        return [summary_id(self.handoff)]


class Claim(Move):
    type = "claim"

    takes_over: EventId | None = None


class Close(Move):
    type = "close"

    def endings(self) -> Iterator[tuple[str, ItemState]]:
        yield summary_id(self.handoff), "done"


class Cancel(Move):
    type = "cancel"

    def endings(self) -> Iterator[tuple[str, ItemState]]:
        yield summary_id(self.handoff), "retracted"


class AboutItems(Body):
    since_format_2 = ("pin", "unpin", "undo")

    items: list[ItemId]

    @property
    def targets(self) -> list[str]:
        return self.items


class Retract(AboutItems):
    type = "retract"

    def endings(self) -> Iterator[tuple[str, ItemState]]:
        yield from ((id, "retracted") for id in self.items)


class Pin(AboutItems):
    type = "pin"


class Unpin(AboutItems):
    type = "unpin"


class Undo(AboutItems):
    """Takes back what one event did to `items`, and that the topics in `together` were kept apart."""

    type = "undo"

    items: list[ItemId] = Field([])
    undoes: EventId
    together: list[Key] = Field([])


class Forget(AboutItems):
    type = "forget"

    quotes: dict[ItemId, list[Span]] = Field({})
    whole_topic: bool = False

    @property
    def targets(self) -> list[str]:
        return [*self.items, *self.quotes]


class Naming(Body):
    since_format_2 = ("unmerge",)

    into: Key


class Merge(Naming):
    type = "merge"


class Rename(Naming):
    type = "rename"

    name: Label


class Unmerge(Naming):
    """`into` is the topic that the event's own is taken out of."""

    type = "unmerge"

    undoes: list[EventId]


class Staging(Body):
    type = "stage"

    stage: Literal["topic", "candidate", "project", "archive", "auto"]


BODIES: dict[str, type[Body]] = {
    body.type: body
    for body in (
        *(Note, Sending, Claim, Close, Cancel),
        *(Retract, Pin, Unpin, Undo, Forget, Merge, Rename, Unmerge, Staging),
    )
}
