"""How a topic stands, as its owner would say it. Stages are for agents."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from ai_workspace.api.browse import TopicHead
from ai_workspace.api.recall import TopicLine

_QUIET_AFTER = timedelta(days=14)


def standing(topic: TopicHead | TopicLine) -> Literal["active", "quiet", "archive"]:
    if topic.stage == "archive":
        return "archive"
    return "quiet" if datetime.now(UTC) - datetime.fromisoformat(topic.updated) > _QUIET_AFTER else "active"
