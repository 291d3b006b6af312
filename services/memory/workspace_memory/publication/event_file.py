"""An event as a file, and back. No I/O."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict

from ai_workspace.api.base import Matching, parse
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.publication import event_path
from ai_workspace.sensitive import find_sensitive
from workspace_memory.model.bodies import BODIES, Digest, EventId, Key, Label
from workspace_memory.model.erasure import BLOT
from workspace_memory.model.event import FORMAT_VERSIONS, Event, digest_of, utc_text

_NEWER = "A newer release may have written it, and it will be taken in after an upgrade."
_MAX_AHEAD = timedelta(days=366)


def _is_utc(value: str) -> str:
    # A year wider than what a writer may give, since that may be in any zone.
    with suppress(ValueError):
        if "1969" < value < "9001" and utc_text(datetime.fromisoformat(value)) == value:
            return value
    raise ValueError("Use UTC to the microsecond, as in 2026-01-05T01:00:00.000000+00:00.")


class _Envelope(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    id: EventId
    version: int
    digest: Digest
    erased_digest: Digest | None = None
    type: str
    at: Annotated[str, AfterValidator(_is_utc)]
    topic: Key
    by: Label
    session: Annotated[str, Matching("[0-9a-f]{0,64}", "Use hex digits, or leave it empty.")]
    body: dict[str, Any]


def write(event: Event) -> str:
    return json.dumps(fields_of(event), ensure_ascii=False, sort_keys=True, indent=1) + "\n"


def fields_of(event: Event) -> dict[str, Any]:
    fields = event.fields() | {"digest": event.digest}
    if _was_erased(event):
        # The digest is of the event as first written, so what is left of it needs a check of its own.
        fields["erased_digest"] = digest_of(event.fields())
    return fields


def read(path: str, content: bytes) -> Event:
    """Raises InvalidRequest, with the reason."""
    event = from_fields(json_object(content))
    if path != event_path(event.id):
        raise InvalidRequest("The file's name is not its event's id. Put new entries in inbox/.")
    return event


def from_fields(data: dict[str, Any]) -> Event:
    if "version" in data and data["version"] not in FORMAT_VERSIONS:
        raise InvalidRequest(f"This release does not know the event's format version. {_NEWER}")
    envelope = parse(_Envelope, data)
    if envelope.type not in BODIES:
        raise InvalidRequest(f"This release does not know the event's type. {_NEWER}")
    if not all(envelope.body.values()):
        raise InvalidRequest("Leave out empty, false and null fields.", field="body")
    fields = envelope.model_dump(exclude={"erased_digest", "type", "at", "body"})
    event = Event(**fields, at=datetime.fromisoformat(envelope.at), body=parse(BODIES[envelope.type], envelope.body))
    if digest_of(event.fields()) != ((_was_erased(event) and envelope.erased_digest) or event.digest):
        raise InvalidRequest("The event does not match its digest, so it was edited or damaged. Revert the change.")
    return event


def json_object(content: bytes | str) -> dict[str, Any]:
    try:
        data = json.loads(content)
    except json.JSONDecodeError as error:
        raise InvalidRequest(f"This is not valid JSON, at line {error.lineno}.") from None
    except (ValueError, RecursionError):
        raise InvalidRequest("This is not valid JSON in UTF-8.") from None
    if not isinstance(data, dict):
        raise InvalidRequest("This is not a JSON object.")
    return data


def is_intact(event: Event) -> bool:
    """As far as can be told: once something in it is forgotten, its digest says nothing of the rest."""
    return _was_erased(event) or digest_of(event.fields()) == event.digest


def sensitive_parts(event: Event) -> Iterator[tuple[str | None, str]]:
    """The item id and the kind of each finding in what people wrote. A name has no item id."""
    written: list[tuple[str | None, str]] = [(slot.id, slot.text) for slot in event.slots()]
    written += [(None, value) for name, value in event.body if value and name in ("name", "model", "repo", "branch")]
    for item, text in written:
        # A blot stands for a value that is gone, and must not be taken for one.
        for piece in filter(None, text.split(BLOT)):
            yield from ((item, finding.kind) for finding in find_sensitive(piece))


def reason_to_refuse(event: Event, now: datetime) -> str | None:
    """Why a well-formed event from elsewhere is not taken in."""
    if found := next(sensitive_parts(event), None):
        return f"This holds sensitive text ({found[1]}). Forget it on the server that wrote it."
    return wrong_date(event, now)


def wrong_date(event: Event, now: datetime) -> str | None:
    if event.at > now + _MAX_AHEAD:
        return "This is dated more than a year in the future. Check both servers' clocks."
    return None


def _was_erased(event: Event) -> bool:
    return any(text is None or BLOT in text for texts in event.lists.values() for text in texts)
