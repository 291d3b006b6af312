"""The event format. Events outlive every release and travel between servers; docs/ledger.md specifies them."""

import json
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Literal, NamedTuple, Self

FORMAT_VERSION = 1

EventType = Literal["note", "retract", "forget", "rename", "merge", "stage", "handoff", "claim", "close", "cancel"]
Body = dict[str, Any]

# These change what was derived from earlier events, so their topics are folded again.
REFOLDING = frozenset({"forget", "rename", "merge"})


def digest_of(value: object) -> str:
    canonical = json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return sha256(canonical.encode()).hexdigest()


def item_id(event_id: str, list_name: str, position: int) -> str:
    return sha256(f"{event_id}:{list_name}:{position}".encode()).hexdigest()[:16]


def summary_id(handoff_id: str) -> str:
    """A handoff's summary is the item that stands for it."""
    return item_id(handoff_id, "summary", 0)


def session_key(writer: str, session: str) -> str:
    """Stands for a session without giving away the client's own id for it."""
    return sha256(f"{writer}:{session}".encode()).hexdigest()[:16]


def utc_text(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat(timespec="microseconds")


class Slot(NamedTuple):
    """One piece of text in an event."""

    id: str
    list_name: str
    position: int
    text: str


@dataclass(frozen=True)
class Event:
    id: str
    version: int
    digest: str
    type: EventType
    at: datetime
    topic: str
    by: str
    session: str
    body: Body

    @classmethod
    def create(
        cls, type: EventType, at: datetime, topic: str, by: str, body: Body, *, id: str = "", session: str = ""
    ) -> Self:
        """Fixes the digest. Empty values are left out of the body."""
        fields: dict[str, Any] = {
            "id": id or secrets.token_hex(12),
            "version": FORMAT_VERSION,
            "type": type,
            "topic": topic,
            "by": by,
            "session": session,
            "body": {name: value for name, value in body.items() if value},
        }
        return cls(**fields, at=at.astimezone(UTC), digest=digest_of(fields | {"at": utc_text(at)}))

    @property
    def order(self) -> str:
        """Sorts by instant and then id."""
        return f"{utc_text(self.at)} {self.id}"

    @property
    def lists(self) -> dict[str, list[str | None]]:
        """All of the event's text. A forgotten piece is None."""
        lists: dict[str, list[str | None]] = self.body.get("lists", {})
        return lists

    def slots(self) -> Iterator[Slot]:
        for name, texts in self.lists.items():
            for position, text in enumerate(texts):
                if text is not None:
                    yield Slot(item_id(self.id, name, position), name, position, text)

    @property
    def targets(self) -> list[str]:
        """The items of other events that this one closes, claims or forgets."""
        ids = [id for name in ("done", "replaces", "items", "quotes") for id in self.body.get(name, ())]
        return [*ids, summary_id(self.body["handoff"])] if "handoff" in self.body else ids
