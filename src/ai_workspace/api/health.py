"""Health, as each service reports it and as the gateway joins it. It holds no paths and no content."""

from typing import Literal

from pydantic import Field

from ai_workspace.api.base import Reply

Condition = Literal["ok", "unavailable"]


class ServiceStatus(Reply):
    """What a service answers at /status."""

    components: dict[str, Condition] = Field({}, description="What the service depends on, such as meilisearch.")
    facts: dict[str, int | str] = Field({}, description="Counts and times.")
    warnings: list[str] = Field([], description="What the owner should look at although the service works.")


class Health(Reply):
    status: Literal["ok", "degraded"]
    version: str
    time: str = Field(description="The server's clock.")
    services: dict[str, Condition]
    unavailable: list[str]
    warnings: list[str]
    facts: dict[str, dict[str, int | str]] = Field(description="Counts and times, by service.")
