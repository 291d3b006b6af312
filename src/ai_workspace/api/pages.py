"""A page of a PDF, or a picture, as an image."""

from typing import Literal

from pydantic import Field

from ai_workspace.api.base import Reply, Request
from ai_workspace.api.documents import READ_SECONDS, TRUST, ArtifactId
from ai_workspace.api.operation import Operation, Tool


class ViewPage(Request):
    artifact_id: ArtifactId
    page: int = Field(1, ge=1, le=1_000_000)


class PageImage(Reply):
    status: Literal["ok"] = "ok"
    id: str
    filename: str
    content_sha256: str
    page: int
    pages: int
    width: int
    height: int
    mime_type: str = Field("image/jpeg", serialization_alias="mimeType")
    data: str = Field(description="The image in base64. MCP sends it as image content instead.")
    notices: list[str] = Field([])
    trust: str = TRUST


VIEW_PAGE = Operation(
    name="view_local_page",
    service="search",
    scopes=("documents:read",),
    route="GET /documents/{artifact_id}/pages/{page}",
    request=ViewPage,
    reply=PageImage,
    timeout=READ_SECONDS,
    tool=Tool("See a page", read_only=True, gives_image=True),
    description="Shows a PDF page or a picture as an image, to check an OCR digit or read a chart.",
)
