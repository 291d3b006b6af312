"""Documents as the dashboard shows them to the owner. None of this is a tool or a REST route."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ai_workspace.api.base import CauseCode, Reply, Request
from ai_workspace.api.documents import DISK_SECONDS, READ_SECONDS, ArtifactId, Hit, SearchDocuments, ShortText
from ai_workspace.api.folders import Browse, FolderEntry
from ai_workspace.api.health import Notice
from ai_workspace.api.operation import Operation, ReplyT, RequestT
from ai_workspace.api.scans import Newer

# Where search streams a file's bytes, given a `NamedFile`. Its name comes percent-encoded in this header.
ORIGINAL_PATH, FILENAME_HEADER = "/original", "X-Filename"

Position = Annotated[int, Field(ge=0, le=2_000_000_000)]


class Card(BaseModel):
    """A file in a list."""

    id: str
    filename: str
    type: str
    folder: str = Field(description="A root's label and the path below it.")
    size: int
    modified_at: datetime
    status: str = Field(description="`available`, `pending`, or why it has no text.")
    stamp: str = Field(description="Changes whenever its pictures may. Empty if it has none.")
    opening: str = ""
    newer: Newer | None = None


class Branch(BaseModel):
    """A folder in the tree. Only those on the way to the open one have their children."""

    name: str
    folder: str
    files: int
    children: list["Branch"] = []
    more: int = Field(0, description="How many children are left out.")


class Shelf(Reply):
    folder: str
    tree: list[Branch]
    folders: list[FolderEntry] = Field([])
    files: list[Card]
    has_more: bool
    excluded: int = 0
    offline: str | None = None


class FoundFiles(Reply):
    results: list[Hit]
    notices: list[Notice]


class ListRecent(Request):
    offset: Position = 0
    limit: int = Field(12, ge=1, le=100)


class NamedFile(Request):
    artifact_id: ArtifactId


class OpenDocument(NamedFile):
    """The part that holds `page`, or else `offset`, or else the first match of `find` from `at` on."""

    page: int | None = Field(None, ge=1, le=1_000_000)
    offset: Position | None = None
    at: Position | None = None
    find: ShortText = ""


class Line(BaseModel):
    """A paragraph, or a row with its cells."""

    offset: int
    end: int
    cells: list[str]


class Block(BaseModel):
    kind: Literal["text", "heading", "remark", "ocr", "table"]
    lines: list[Line]
    head: list[Line] = []


class Section(BaseModel):
    """A page, a sheet, a slide or an attachment, or all the text of a file that has none."""

    location: str
    offset: int
    page: int | None = Field(None, description="The page to draw beside it.")
    blocks: list[Block] = []


class Step(BaseModel):
    """One of a series, with the offsets of its neighbours."""

    number: int
    total: int
    previous: int | None = None
    next: int | None = None


class Version(BaseModel):
    id: str
    filename: str
    modified_at: datetime


class OpenedDocument(Reply):
    file: Card
    path: str
    versions: list[Version] = Field(description="The latest first, with the file itself. Empty if it has no others.")
    detail: str = Field("", description="Why it has no text, where `file.status` leaves that open.")
    cause: CauseCode = ""
    content_sha256: str = ""
    sections: list[Section] = Field([])
    contents: list[Section] = Field([], description="Its sheets and attachments, without their blocks.")
    pages: int = 0
    part: Step | None = None
    match: Step | None = None
    hit: int | None = Field(None, description="The offset to scroll to.")
    ocr: bool = False
    ocr_pending: bool = False
    redactions: int = 0


class CompareVersions(NamedFile):
    older_id: ArtifactId
    offset: Position = 0
    limit: int = Field(50, ge=1, le=100)


class Change(BaseModel):
    offset: int = Field(description="In the newer file.")
    location: str
    header: str = Field(description="Of the table that it is in.")
    before: str = Field(description="The start of the line above it.")
    removed: list[str]
    added: list[str]


class Comparison(Reply):
    older: Version
    newer: Version
    changes: list[Change]
    total: int
    has_masks: bool
    has_ocr: bool


class DrawPage(NamedFile):
    page: int = Field(1, ge=1, le=1_000_000)
    thumbnail: bool = False


class Picture(Reply):
    data: str = Field(description="A JPEG in base64. Empty if the page cannot be shown.")
    stamp: str = Field(description="As on its card. Empty if the picture must not be kept.")


def _for_the_owner(
    name: str, request: type[RequestT], reply: type[ReplyT], timeout: float
) -> Operation[RequestT, ReplyT]:
    return Operation(
        name=name,
        service="search",
        scopes=("documents:read",),
        owner_only=True,
        request=request,
        reply=reply,
        timeout=timeout,
    )


LIBRARY_FOLDER = _for_the_owner("library_folder", Browse, Shelf, DISK_SECONDS)
LIBRARY_RECENT = _for_the_owner("library_recent", ListRecent, Shelf, DISK_SECONDS)
LIBRARY_SEARCH = _for_the_owner("library_search", SearchDocuments, FoundFiles, DISK_SECONDS)
OPEN_DOCUMENT = _for_the_owner("open_document", OpenDocument, OpenedDocument, READ_SECONDS)
COMPARE_VERSIONS = _for_the_owner("compare_versions", CompareVersions, Comparison, READ_SECONDS)
DRAW_PAGE = _for_the_owner("draw_page", DrawPage, Picture, READ_SECONDS)
