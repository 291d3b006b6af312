"""What the worker and the gateway ask of search, beside what users ask."""

from typing import Literal

from pydantic import BaseModel, Field

from ai_workspace.api.base import Reply, Request


class Scan(Reply):
    """One look for changed documents. `done` means that every file present at its start is searchable or skipped."""

    id: str
    state: Literal["scanning", "extracting", "done", "failed"]
    counts: dict[str, int] = Field({})
    error: str | None = None


class FingerprintRequest(Request):
    ids: list[str] = Field(max_length=500)


class Newer(BaseModel):
    """The latest version of a file."""

    id: str
    filename: str


class Fingerprint(BaseModel):
    """A file as it is now. `not_found` is an id that this server never gave out."""

    id: str
    state: Literal["available", "missing", "offline", "not_found"]
    filename: str | None = None
    content_sha256: str | None = None
    newer: Newer | None = None


class Fingerprints(Reply):
    results: list[Fingerprint]
