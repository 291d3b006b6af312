"""The event. Events outlive every release and travel between servers; docs/ledger.md specifies them."""

import json
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple, Self

from workspace_memory.model.bodies import Body, Forget, Lists, Naming, Undo, item_id

FORMAT_VERSIONS = (1, 2)


def digest_of(value: object) -> str:
    canonical = json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return sha256(canonical.encode()).hexdigest()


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
    at: datetime
    topic: str
    by: str
    session: str
    body: Body

    @classmethod
    def create(cls, body: Body, at: datetime, topic: str, by: str, *, id: str = "", session: str = "") -> Self:
        """Fixes the digest. It gets the oldest format that can hold it, so that older servers still take it in."""
        keys = topic + (body.into if isinstance(body, Naming) else "")
        version = 2 if body.needs_format_2 or any(symbol in keys for symbol in "+#_") else 1
        event = cls(id or secrets.token_hex(12), version, "", at.astimezone(UTC), topic, by, session, body)
        return replace(event, digest=digest_of(event.fields()))

    def fields(self) -> dict[str, Any]:
        """As JSON, without the digest, which is taken of these."""
        plain = {name: getattr(self, name) for name in ("id", "version", "type", "topic", "by", "session")}
        return plain | {"body": self.body.stored(), "at": utc_text(self.at)}

    @property
    def type(self) -> str:
        return self.body.type

    @property
    def order(self) -> str:
        """Sorts by instant and then id."""
        return f"{utc_text(self.at)} {self.id}"

    @property
    def lists(self) -> Lists:
        """All of the event's text. A forgotten piece is None."""
        return self.body.lists

    @property
    def targets(self) -> list[str]:
        return self.body.targets

    @property
    def keys(self) -> set[str]:
        return {self.topic, self.body.into} if isinstance(self.body, Naming) else {self.topic}

    @property
    def refolds(self) -> bool:
        """Whether it changes what was derived from earlier events, so that its topics are folded again."""
        return isinstance(self.body, Forget | Naming)

    def texts(self, list_name: str) -> list[str]:
        return [text for text in self.lists.get(list_name, ()) if text]

    def slots(self) -> Iterator[Slot]:
        for name, texts in self.lists.items():
            for position, text in enumerate(texts):
                if text is not None:
                    yield Slot(item_id(self.id, name, position), name, position, text)

    def item_ids(self) -> list[str]:
        """With those of the forgotten pieces."""
        return [
            item_id(self.id, name, position) for name, texts in self.lists.items() for position in range(len(texts))
        ]


def in_force(touching: Iterable[Event]) -> list[Event]:
    """The events that target one item, in order, without those that were undone."""
    ordered = sorted(touching, key=lambda event: event.order)
    undone = {event.body.undoes for event in ordered if isinstance(event.body, Undo)}
    return [event for event in ordered if event.id not in undone]
