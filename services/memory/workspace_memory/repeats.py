"""A `request_id` that the same agent sends again changes nothing."""

from dataclasses import dataclass
from typing import Self

from ai_workspace.api.handoffs import HandoffRequest
from ai_workspace.api.memory import Actor
from ai_workspace.api.notes import Remember
from ai_workspace.common.server.database import Connection
from workspace_memory.model.event import Event, digest_of
from workspace_memory.store import events as store

_DIFFERENT = "This request_id was used before for other content, so nothing was saved. Send it again with a new one."


@dataclass(frozen=True)
class RequestKey:
    key: str
    fingerprint: str

    @classmethod
    def of(cls, actor: Actor, request: Remember | HandoffRequest) -> Self | None:
        if not request.request_id:
            return None
        operation = request.action if isinstance(request, HandoffRequest) else "note"
        return cls(digest_of([actor.name, operation, request.request_id]), digest_of(request.model_dump()))

    def earlier(self, connection: Connection) -> tuple[Event, list[str]] | None:
        """The event that answered it, and any warning to give."""
        answered = store.answered(connection, self.key)
        if answered is None:
            return None
        return answered.event, [] if answered.fingerprint == self.fingerprint else [_DIFFERENT]

    def record(self, connection: Connection, event: Event) -> None:
        store.record_answer(connection, self.key, self.fingerprint, event)
