"""Health, as each service reports it and as the gateway joins it. It holds no paths and no content."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from ai_workspace.api.base import Reply, Request
from ai_workspace.api.operation import Operation, Tool

Condition = Literal["ok", "unavailable"]


class Notice(BaseModel):
    """A warning. The dashboard words it from `code` and `values`, in the owner's language."""

    message: str
    code: str = ""
    values: dict[str, int | str] = Field({})
    service: str = ""


def notice(code: str, message: str, **values: int | str) -> Notice:
    return Notice(code=code, message=message.format(**values), values=values)


class ServiceStatus(Reply):
    """What a service answers at /status."""

    components: dict[str, Condition] = Field({}, description="What the service depends on, such as meilisearch.")
    facts: dict[str, int | str] = Field({}, description="Counts and times.")
    warnings: Sequence[Notice | str] = Field(
        [], description="What the owner should look at although the service works."
    )


class Health(Reply):
    status: Literal["ok", "degraded"]
    version: str
    time: str = Field(description="The server's clock.")
    services: dict[str, Condition]
    unavailable: list[str]
    warnings: list[str]
    notices: SkipJsonSchema[list[Notice]] = Field([], exclude=True)
    facts: dict[str, dict[str, int | str]] = Field(description="Counts and times, by service.")


HEALTH = Operation(
    name="workspace_health",
    service="gateway",
    scopes=(),
    route="GET /health",
    request=Request,
    reply=Health,
    tool=Tool("Check the workspace server", read_only=True),
    description=(
        "Shows which services are up, indexing progress and the server's time. Call it when another tool answers "
        "`unavailable`, or a document that should exist is not found."
    ),
)
