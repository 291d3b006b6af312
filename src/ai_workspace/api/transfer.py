"""Importing other tools' memory, and the lossless export."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from ai_workspace.api.base import Matching, NotBlank, Reply, Request, Storable
from ai_workspace.api.handoffs import HandoffType, Priority
from ai_workspace.api.history import Conversation
from ai_workspace.api.memory import Composed, Instant, Label, TopicName
from ai_workspace.api.operation import Operation
from ai_workspace.api.publication import MAX_FILE_BYTES
from ai_workspace.api.zones import Zone

EXPORT_FORMAT, EXPORT_VERSION = "ai-workspace-export", 1
# Room for the largest event that sync takes.
MAX_IMPORT_BYTES = MAX_FILE_BYTES + 1024 * 1024
# In the pages of an exported AIMemory folder, which only repeat what its logs hold.
GENERATED_MARK = "<!-- Exported from AI Workspace Hub. -->"

EventId = Annotated[str, Matching("[0-9a-f]{24}", "Use 24 hex digits.")]
Digest = Annotated[str, Matching("[0-9a-f]{32,64}", "Use hex digits.")]
Texts = Annotated[list[Annotated[str, Field(max_length=100_000), Composed, Storable, NotBlank]], Field(max_length=500)]
ListName = Literal["context", "status", "decisions", "todo", "failed_approaches", "links", "next", "rules"]


class EntryHandoff(Request):
    to: Annotated[Label, NotBlank]
    type: HandoffType
    priority: Priority
    summary: Annotated[str, Composed, Storable, NotBlank]
    content: Annotated[str, Storable] = ""
    action_items: Texts = Field([])
    requires: list[Annotated[Label, NotBlank]] = Field([], max_length=8)


class Origin(Request):
    """The topic and the writer that an exported AIMemory folder names."""

    topic: TopicName
    by: Label


class Entry(Request):
    """One thing that another tool logged. It becomes an event of this id, so a second import changes nothing."""

    id: EventId
    at: Instant
    topic: TopicName
    by: Annotated[Label, NotBlank]
    session: Label = ""
    origin: Origin | None = None
    lists: dict[ListName, Texts] = Field({})
    done: Texts = Field([], description="Closes the TODOs of this text that were open at the time.")
    replaces: Texts = Field([])
    repo: Annotated[str, Matching("[a-z0-9][a-z0-9-]{0,63}", "Use a slug such as billing-api.")] | None = None
    business: bool = False
    handoff: EntryHandoff | None = None
    closes: EventId | None = Field(None, description="The id of a handoff's entry.")
    stage: Literal["topic", "candidate", "project", "archive"] | None = None

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        is_note = any(self.lists.values()) or self.done or self.replaces
        if sum(map(bool, (is_note, self.handoff, self.closes, self.stage))) != 1:
            raise ValueError("Give one of: lists with something in them, handoff, closes and stage.")
        return self


class Answer(Request):
    """Lets a retried request stay a repeat."""

    key: Annotated[str, Matching("[0-9a-f]{24,64}", "Use hex digits.")]
    fingerprint: Annotated[str, Matching("[0-9a-f]{0,64}", "Use hex digits.")]


class Record(BaseModel):
    """One line of an export, or an entry. It holds one of `event`, `conversation`, `deleted_messages` and `entry`."""

    event: dict[str, Any] | None = Field(None, description="As in docs/ledger.md.")
    refined: bool | None = None
    answers: list[Answer] | None = None
    conversation: Conversation | None = None
    deleted_messages: list[tuple[Digest, Digest]] | None = Field(None, description="Each of a message and its chat.")
    entry: Entry | None = None


class Import(Request):
    records: list[Any] = Field(max_length=500, description="Each a `Record`. A bad one costs only itself.")
    time_zone: Zone | None = Field(None, description="For entries' times with no offset. Default: the server's.")
    dry_run: bool = False
    undelete: bool = Field(False, description="Takes in chat messages that were deleted here.")


class Remark(BaseModel):
    position: int = Field(description="Of the record, from 0.")
    message: str


class Imported(Reply):
    added: int = 0
    unchanged: int = 0
    skipped: list[Remark] = Field([])
    masked: list[Remark] = Field([])
    notices: list[Remark] = Field([])


_CURSOR = r"(event:\d{1,18}|chat:\d{1,18}:\d{1,8}|deleted:[0-9a-f]{0,64})"


class ExportPage(Request):
    after: Annotated[str, Matching(_CURSOR, "Use `next` as it was given.")] = "event:0"
    history: bool = True


class Exported(Reply):
    records: list[Record]
    next: str | None = Field(None, description="The next page's `after`. Absent on the last.")


class ExportFolder(Request):
    topic: TopicName | None = Field(None, description="Default: all of them, in one folder.")


class Folder(Reply):
    files: dict[str, str] = Field(description="The text of each file of an AIMemory folder, by its path.")


_SECONDS = 280

IMPORT = Operation(
    name="import_records",
    service="memory",
    scopes=("admin",),
    route="POST /import",
    request=Import,
    reply=Imported,
    timeout=_SECONDS,
    max_body_bytes=MAX_IMPORT_BYTES,
    description="Takes in an export's records, or another tool's entries. What is here already stays as it is.",
)

EXPORT = Operation(
    name="export_records",
    service="memory",
    scopes=("admin",),
    route="GET /export",
    request=ExportPage,
    reply=Exported,
    more_scopes=lambda request: ("history:read",) if request.history else (),
    timeout=_SECONDS,
    description="A page of the lossless export. Chats need the history:read scope too.",
)

EXPORT_FOLDER = Operation(
    name="export_folder",
    service="memory",
    scopes=("admin",),
    route="GET /export/aimemory",
    request=ExportFolder,
    reply=Folder,
    timeout=_SECONDS,
    description="Memory as an AIMemory folder.",
)
