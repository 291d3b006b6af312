"""Access tokens."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, Field

from ai_workspace.api.base import Matching, Reply, Request
from ai_workspace.api.causes import Cause

Scope = Literal[
    "memory:read",
    "memory:write",
    "documents:read",
    "history:read",
    "files:read",
    "files:write",
    "commands:run",
    "admin",
]
ALL_SCOPES: frozenset[Scope] = frozenset(get_args(Scope))
AGENT_SCOPES: tuple[Scope, ...] = ("memory:read", "memory:write", "documents:read")
OWNER = "owner"
ANY_AGENT = "any"

Name = Annotated[
    str,
    Matching(
        r"\w([\w .@+-]{0,62}[\w.+])?",
        "Use a name of up to 64 letters, digits, spaces, dots and hyphens, such as claude-code.",
    ),
]


def _not_reserved(name: str) -> str:
    if name.casefold() in (OWNER, ANY_AGENT):
        raise ValueError(Cause.RESERVED_NAME)
    return name


class CreateToken(Request):
    name: Annotated[Name, AfterValidator(_not_reserved)] = Field(description="Shown as `by` on what the agent writes.")
    scopes: list[Scope] = Field(min_length=1, max_length=32)
    vendor: Name | None = None
    capabilities: list[Name] = Field([], max_length=32, description="Matched against a handoff's `requires`.")


class TokenInfo(BaseModel):
    id: str
    name: str
    scopes: list[Scope]
    vendor: str | None
    capabilities: list[str]
    created_at: datetime
    last_used_at: datetime | None
    revoked_at: datetime | None


class TokenReply(TokenInfo, Reply):
    pass


class NewToken(TokenReply):
    token: str = Field(description="Shown once. The server keeps only its hash.")


class TokenList(Reply):
    results: list[TokenInfo]


class Identity(Reply):
    name: str
    scopes: list[str]
    vendor: str | None
    capabilities: list[str]
    public_url: str | None = Field(description="Set when OAuth is on.")
    now: datetime = Field(description="The server's clock, to pass as `since` later.")
