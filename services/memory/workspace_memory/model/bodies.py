"""Exactly what an event may hold. The ledger trusts an event's shape, so every file is held to this first."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from ai_workspace.api.base import Id, Matching, Storable
from ai_workspace.api.handoffs import HandoffType, Priority
from ai_workspace.api.memory import MAX_KEY_BYTES, topic_key
from workspace_memory.model.event import utc_text


def _hex(digits: int) -> Matching:
    return Matching(f"[0-9a-f]{{{digits}}}", f"Use {digits} hex digits.")


def _is_key(value: str) -> str:
    if not 0 < len(value.encode()) <= MAX_KEY_BYTES or topic_key(value) != value:
        raise ValueError("Use a topic key, such as customer-proposal.")
    return value


def _is_utc(value: str) -> str:
    # A year wider than what a writer may give, since that may be in any zone.
    with suppress(ValueError):
        if "1969" < value < "9001" and utc_text(datetime.fromisoformat(value)) == value:
            return value
    raise ValueError("Use UTC to the microsecond, as in 2026-01-05T01:00:00.000000+00:00.")


EventId = Annotated[str, _hex(24)]
ItemId = Annotated[str, _hex(16)]
Digest = Annotated[str, _hex(64)]
Key = Annotated[str, Storable, AfterValidator(_is_key)]
Label = Annotated[str, Field(min_length=1, max_length=100), Storable]
# Imported text may be longer than what an agent can write. Null is a piece that was forgotten.
Text = Annotated[str, Field(min_length=1, max_length=2400), Storable] | None
Content = Annotated[str, Field(max_length=16_000), Storable] | None
Texts = Annotated[list[Text], Field(max_length=1000)]
Span = Annotated[list[Annotated[int, Field(ge=0, le=16_000)]], Field(min_length=2, max_length=2)]


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Body(Closed):
    @model_validator(mode="before")
    @classmethod
    def _has_no_empty_value(cls, data: Any) -> Any:
        # The fold asks whether a field is there, and not what it holds.
        if isinstance(data, dict) and not all(data.values()):
            raise ValueError("Leave out empty, false and null fields.")
        return data


class Evidence(Closed):
    id: Id
    sha256: Digest | None


class NoteLists(Body):
    context: Texts = Field([])
    status: Texts = Field([])
    decisions: Texts = Field([])
    todo: Texts = Field([])
    failed_approaches: Texts = Field([])
    links: Texts = Field([])
    next: Texts = Field([])
    unmatched_done: Texts = Field([])
    unmatched_replaces: Texts = Field([])


class Note(Body):
    lists: NoteLists | None = None
    done: list[ItemId] = Field([])
    replaces: list[ItemId] = Field([])
    evidence: list[Evidence] = Field([], max_length=8)
    name: Label | None = None
    model: Label | None = None
    repo: Label | None = None
    business: bool = False
    explicit: bool = False
    source: Label | None = None
    fingerprint: Annotated[str, _hex(32)] | None = None
    content: Annotated[str, _hex(32)] | None = None

    @model_validator(mode="after")
    def _is_a_whole_checkpoint(self) -> Self:
        if self.source and not (self.fingerprint and self.content):
            raise ValueError("Give fingerprint and content along with source.")
        return self


class HandoffLists(Body):
    summary: list[Text] = Field(min_length=1, max_length=1)
    content: list[Content] = Field([], max_length=1)
    action_items: Texts = Field([])


class Handoff(Body):
    lists: HandoffLists
    to: Label
    type: HandoffType
    priority: Priority
    requires: list[Label] = Field([], max_length=8)
    handoff: EventId | None = None
    name: Label | None = None
    model: Label | None = None


class Answer(Body):
    handoff: EventId


class Claim(Answer):
    takes_over: EventId | None = None


class Retract(Body):
    items: list[ItemId]


class Forget(Retract):
    quotes: dict[ItemId, list[Span]] = Field({})
    whole_topic: bool = False


class Merge(Body):
    into: Key


class Rename(Merge):
    name: Label


class Stage(Body):
    stage: Literal["topic", "candidate", "project", "archive", "auto"]


BODIES: dict[str, type[Body]] = {
    "note": Note,
    "retract": Retract,
    "forget": Forget,
    "rename": Rename,
    "merge": Merge,
    "stage": Stage,
    "handoff": Handoff,
    "claim": Claim,
    "close": Answer,
    "cancel": Answer,
}


class Envelope(Closed):
    id: EventId
    version: int
    digest: Digest
    erased_digest: Digest | None = None
    type: str
    at: Annotated[str, AfterValidator(_is_utc)]
    topic: Key
    by: Label
    session: Annotated[str, Matching("[0-9a-f]{0,64}", "Use hex digits, or leave it empty.")]
    body: dict[str, Any]
