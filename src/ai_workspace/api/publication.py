"""The repository's layout, and what the worker, which owns Git, and memory, which owns the rules, exchange about it."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ai_workspace.api.base import Reply
from ai_workspace.api.sync import SetAside, SyncConflict

FORMAT_FILE = "hub.json"
INBOX = "inbox"
INBOX_GUIDE = "inbox/README.md"
EVENTS = "events"
PAGE_FOLDERS = ("memory", "daily", "digests", "handoffs")
MAX_FILE_BYTES = 16 * 1024 * 1024

Role = Literal["format", "event", "page", "entry"]

_NAME = r"[^\x00-\x20/.\\]+"
_PAGE = re.compile(
    rf"(INDEX|HANDOFFS|(?:{'|'.join(PAGE_FOLDERS)})/{_NAME}|memory/{_NAME}/\d{{4}}-\d\d)(\.\d+)?\.md|inbox/README\.md"
)
_EVENT = re.compile(r"events/([0-9a-f]{2})/\1[0-9a-f]{22}\.json")


def role_of(path: str) -> Role | None:
    """None for what belongs to the owner alone, such as README.md. That is never read or changed."""
    if path == FORMAT_FILE:
        return "format"
    if _PAGE.fullmatch(path):
        return "page"
    if path.rpartition("/")[2].startswith("."):
        return None
    return "event" if path.startswith(f"{EVENTS}/") else "entry" if path.startswith(f"{INBOX}/") else None


def may_write(path: str) -> bool:
    return role_of(path) in ("format", "page") or bool(_EVENT.fullmatch(path))


def event_path(event_id: str) -> str:
    return f"{EVENTS}/{event_id[:2]}/{event_id}.json"


def stem_of(page: str) -> str:
    """Shared by the parts of a long page: INDEX.md, INDEX.2.md and so on."""
    return page.partition(".")[0]


class IncomingFile(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    path: str
    content: bytes
    written_at: int = Field(0, description="Of an inbox entry: its commit's time, in seconds since 1970.")
    resolve: bool = Field(False, description="The owner asked to settle this file's conflict.")


class Incoming(BaseModel):
    files: list[IncomingFile]


class Intake(Reply):
    received: int = 0
    time_zone: str | None = Field(None, description="From the format file, if that was among the files.")
    taken: list[str] = Field([], description="Inbox entries that are events now, and so leave the inbox.")
    set_aside: list[SetAside] = Field([])
    conflicts: list[SyncConflict] = Field([])


class Render(BaseModel):
    cursor: str | None = Field(description="From the last rendering that reached the remote. Null renders everything.")
    time_zone: str | None = Field(description="The repository's. Null starts a new one in this server's zone.")


class OutgoingFile(BaseModel):
    """Each line of a rendering, but the last."""

    path: str
    content: str
    objection: SyncConflict | None = Field(None, description="Why this must not be pushed, unless it is there already.")
    only_beside: list[str] | None = Field(None, description="It is written only if the repository has one of these.")


class Rendered(BaseModel):
    """The last line of a rendering. A page that it covers and did not give no longer exists."""

    cursor: str
    covers_all: bool
    covers: list[str] = Field(description="Stems of pages, and folders with a final slash.")
