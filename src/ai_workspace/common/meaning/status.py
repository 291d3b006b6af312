"""A service's part of health, as far as it is about meaning."""

from ai_workspace.api.health import ServiceStatus
from ai_workspace.common.meaning.embedder import Embedder


def with_meaning(status: ServiceStatus, embedder: Embedder, waiting: int) -> ServiceStatus:
    state = embedder.check()
    status.facts["meaning"] = state
    if state != "off":
        status.components["embedder"] = "ok" if state == "on" else "unavailable"
        status.facts["waiting_for_meaning"] = waiting
    return status
