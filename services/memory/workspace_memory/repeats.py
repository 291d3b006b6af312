"""A `request_id` that the same agent sends again changes nothing."""

from dataclasses import dataclass
from typing import Self

from ai_workspace.api.errors import Conflict
from ai_workspace.api.handoffs import HandoffRequest
from ai_workspace.api.memory import Actor
from ai_workspace.api.notes import Remember
from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event, digest_of
from workspace_memory.store import events

_DIFFERENT = "This request_id was used before for other content, so nothing was saved. Send it again with a new one."


@dataclass(frozen=True)
class RequestKey:
    key: str
    fingerprint: str

    @classmethod
    def of(cls, actor: Actor, request: Remember | HandoffRequest) -> Self | None:
        if not request.request_id:
            return None
        content = request.content() if isinstance(request, Remember) else request.model_dump(exclude={"session"})
        operation = request.action if isinstance(request, HandoffRequest) else "note"
        return cls(digest_of([actor.name, operation, request.request_id]), digest_of(content))

    def earlier(self, connection: Connection) -> Event | None:
        """The event that answered it."""
        answered = events.answered(connection, self.key)
        if answered and answered.fingerprint != self.fingerprint:
            raise Conflict(_DIFFERENT, field="request_id")
        return answered.event if answered else None

    def record(self, connection: Connection, event: Event) -> None:
        events.record_answer(connection, self.key, self.fingerprint, event)
