"""How an operation is declared. Its MCP tool, REST twin, internal route and the gateway's call all come from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

from ai_workspace.api.tokens import Scope

RequestT = TypeVar("RequestT", bound=BaseModel)
ReplyT = TypeVar("ReplyT", bound=BaseModel)
Service = Literal["memory", "search", "gateway", "files", "worker"]
DATABASE_SERVICES = ("memory", "search", "gateway", "worker", "files")

DEFAULT_SECONDS = 10.0


@dataclass(frozen=True)
class Tool:
    """What an operation needs to be an MCP tool too."""

    title: str
    read_only: bool = False
    idempotent: bool = False
    destructive: bool = False
    # The reply has `data` and `mimeType`, which are sent as image content.
    gives_image: bool = False
    # Set when the whole request is one argument of this name.
    wrapped_in: str | None = None
    # The properties of the reply's schema, for the clients that ask for one.
    output: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Operation(Generic[RequestT, ReplyT]):
    name: str
    service: Service
    request: type[RequestT]
    reply: type[ReplyT]
    description: str = ""
    # Under /api/v1, such as "GET /documents/{artifact_id}". A name in braces is a field of the request.
    route: str | None = None
    tool: Tool | None = None
    # The caller needs all of `scopes`, one of `any_scope`, and those that `more_scopes` finds for the request.
    scopes: tuple[Scope, ...]
    any_scope: tuple[Scope, ...] = ()
    more_scopes: Callable[[RequestT], tuple[Scope, ...]] = lambda _: ()
    owner_only: bool = False
    timeout: float = DEFAULT_SECONDS
    status: int = 200
    # Where this is true of a request, the status is 201 when the reply says `changed`.
    creates: Callable[[RequestT], bool] | None = None
    # For a reply of memory's that only pages read, whose model requires its nullable fields.
    keeps_nulls: bool = False
    max_body_bytes: int | None = None

    @property
    def path(self) -> str:
        """Where its service answers."""
        return f"/operations/{self.name}"


def always(_: object) -> bool:
    return True
