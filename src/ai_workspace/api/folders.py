"""Listing the folders of the roots."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from ai_workspace.api.base import Reply, Request
from ai_workspace.api.documents import DISK_SECONDS, TRUST, PathText, is_absent
from ai_workspace.api.operation import Operation, Tool

FOLDER_PAGE = 100


class Browse(Request):
    folder: PathText = ""
    sort: Literal["name", "date"] = "name"
    offset: int = Field(0, ge=0, le=2_000_000_000)


class FolderEntry(BaseModel):
    filename: str
    kind: Literal["folder", "file"]
    modified_at: datetime | None = Field(description="For a folder, that of the newest file below it.")
    id: str | None = Field(None, exclude_if=is_absent)
    status: str | None = Field(None, exclude_if=is_absent, description="`available`, or why it cannot be read.")
    size: int | None = Field(None, exclude_if=is_absent, description="Bytes.")
    files: int | None = Field(None, exclude_if=is_absent, description="How many are below a folder, at any depth.")


class Listing(Reply):
    folder: str
    results: list[FolderEntry]
    total: int
    next_offset: int | None
    notices: list[str] = Field([])
    trust: str = TRUST


BROWSE_FOLDER = Operation(
    name="browse_local",
    service="search",
    scopes=("documents:read",),
    route="GET /folders",
    request=Browse,
    reply=Listing,
    timeout=DISK_SECONDS,
    tool=Tool("List a folder", read_only=True),
    description="Lists a `folder` of documents (documents/clients), or else the roots. `date`: newest first.",
)
